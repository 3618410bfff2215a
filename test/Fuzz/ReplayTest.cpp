// Runs the harnesses without a fuzzer, on their seeds and on past findings.

#include "Harnesses.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"
#include <filesystem>

using namespace llvm;
using namespace stalemate::fuzz;

namespace {

class Replay : public testing::TestWithParam<Harness> {};

// A seed that is refused would keep the fuzzer at the parser's door.
TEST_P(Replay, AcceptsAllButTheFilesNamedRefused) {
  std::filesystem::path Inputs = STALEMATE_TEST_DIR "/Fuzz/Inputs";
  unsigned Files = 0;
  for (const auto &Entry :
       std::filesystem::directory_iterator(Inputs / GetParam().Name.str())) {
    auto File = MemoryBuffer::getFile(Entry.path().string());
    ASSERT_TRUE(File) << Entry.path();
    std::string Name = Entry.path().filename().string();
    EXPECT_EQ(GetParam().Run((*File)->getBuffer()),
              !StringRef(Name).starts_with("refused-"))
        << Name;
    ++Files;
  }
  EXPECT_GT(Files, 0U);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Replay, testing::ValuesIn(Harnesses),
                         [](const auto &Info) {
                           return Info.param.Name.str();
                         });

} // namespace
