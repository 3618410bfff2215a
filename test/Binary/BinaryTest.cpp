#include "stalemate/Binary/Binary.h"
#include "stalemate/Binary/Records.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace stalemate;

namespace {

void addPart(BinaryFunction &Function,
             const std::vector<std::pair<uint64_t, uint32_t>> &Extents) {
  for (const auto &Extent : Extents) {
    CodeBlock &Code = Function.Blocks.emplace_back();
    std::tie(Code.Address, Code.Size) = Extent;
    Code.StartsPart = &Extent == &Extents.front();
  }
}

/// Two functions whose cold parts, below them, the linker folded into one.
Binary folded() {
  Binary File;
  File.Functions.resize(2);
  addPart(File.Functions[0], {{0x100, 5}, {0x110, 0}, {0x110, 8}});
  addPart(File.Functions[0], {{0x20, 4}});
  addPart(File.Functions[1], {{0x200, 1}});
  addPart(File.Functions[1], {{0x20, 4}});
  File.index();
  return File;
}

std::string where(uint64_t Address, std::optional<uint32_t> Preferred = {}) {
  const std::optional<Place> At = folded().find(Address, Preferred);
  return At ? std::to_string(At->Function) + "." + std::to_string(At->Block)
            : "nowhere";
}

TEST(Binary, FindsTheBlockOfAnyAddress) {
  EXPECT_EQ(where(0x1f), "nowhere");
  EXPECT_EQ(where(0x104), "0.0");
  EXPECT_EQ(where(0x10f), "0.0") << "padding";
  EXPECT_EQ(where(0x110), "0.2") << "not the empty block";
  EXPECT_EQ(where(0x117), "0.2");
  EXPECT_EQ(where(0x118), "nowhere");
}

TEST(Binary, SharedCodeGoesToTheFunctionThatJumpedThere) {
  EXPECT_EQ(where(0x22, 0), "0.3");
  EXPECT_EQ(where(0x22, 1), "1.1");
  EXPECT_EQ(where(0x200, 0), "1.0");
}

TEST(Records, AreSplitByTheirLengthsAndRefusedWhenCut) {
  const std::string One("\x09\x10\x20\0\0\0\0\0\0\x03xyz", 13), Two = One + One;
  const std::vector<Record> Records = cantFail(readRecords(Two));
  ASSERT_EQ(Records.size(), 2U);
  EXPECT_EQ(Records[1].Version, 9);
  EXPECT_EQ(Records[1].Address, 0x2010U);
  EXPECT_EQ(Records[1].Bytes, "xyz");
  for (size_t Size = 1; Size < One.size(); ++Size)
    EXPECT_TRUE(errorToBool(readRecords(One.substr(0, Size)).takeError()));
}

} // namespace
