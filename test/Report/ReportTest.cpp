// Reports on programs that exist only in memory.

#include "stalemate/Graph/Codec.h"
#include "stalemate/Graph/Names.h"
#include "stalemate/Profile/Writer.h"
#include "stalemate/Report/FunctionOrder.h"
#include "stalemate/Report/Writers.h"
#include "llvm/Support/JSON.h"
#include "gtest/gtest.h"
#include <random>

using namespace llvm;
using namespace stalemate;

namespace {

void failOnWarning(const std::string &Message) { ADD_FAILURE() << Message; }

/// A chain of blocks that each ran `Count` times. `Seed` is its identity.
Graph chain(unsigned Seed, unsigned Length, uint64_t Count) {
  std::mt19937 Random(Seed);
  Graph Cfg;
  Cfg.HasFingerprints = true;
  for (BlockIndex B = 0; B < Length; ++B) {
    Block &Added = Cfg.Blocks[Cfg.addBlock(B)];
    Added.Size = 8;
    Added.Count = Count;
    Added.Print.Exact = Random();
    Added.Print.Shape = Random();
    Added.Print.Tokens = {static_cast<uint16_t>(Random())};
    if (B > 0)
      Cfg.Edges[Cfg.addEdge(B - 1, B)].Count = Count;
  }
  return Cfg;
}

class Scene {
public:
  Scene() {
    Data.Header.Scheme = currentScheme();
    Data.Header.Samples = SampleKind::Exact;
  }

  void profiled(StringRef Name, const Graph &Cfg, StringRef Module = "") {
    FunctionProfile &Function = Data.Functions.emplace_back();
    Function.Names = {Name.str()};
    Function.Module = Module;
    Function.Cfg = Cfg;
    Function.Samples = SampleKind::Exact;
  }

  BinaryFunction &linked(StringRef Name, const Graph &Cfg,
                         StringRef Module = "") {
    BinaryFunction &Function = File.Functions.emplace_back();
    Function.Names = {Name.str()};
    Function.Module = Module;
    Function.IsLocal = !Module.empty();
    Function.Record = encodeGraph(Cfg);
    for (const Block &B : Cfg.Blocks)
      Function.Blocks.emplace_back().Id = B.Id;
    return Function;
  }

  void both(StringRef Name, const Graph &Cfg, StringRef Module = "") {
    profiled(Name, Cfg, Module);
    linked(Name, Cfg, Module);
  }

  Replanner &program() {
    if (Program)
      return *Program;
    std::string Text;
    raw_string_ostream OS(Text);
    writeProfile(OS, Data);
    Index = cantFail(ProfileIndex::create(
        MemoryBuffer::getMemBufferCopy(Text, "test.prof"), failOnWarning));
    Program = cantFail(Replanner::create(File, *Index, {}, failOnWarning));
    return *Program;
  }

  Report report() { return cantFail(buildReport(program())); }

private:
  Profile Data;
  Binary File;
  std::unique_ptr<ProfileIndex> Index;
  std::unique_ptr<Replanner> Program;
};

TEST(Report, AccountsForEveryCountOnce) {
  for (unsigned Seed = 0; Seed < 20; ++Seed) {
    std::mt19937 Random(Seed);
    Scene Made;
    Made.both("main", chain(0, 1, 1));
    std::array<double, 3> Expected = {1, 0, 0};
    for (unsigned I = 1; I < 15; ++I) {
      const Graph Cfg = chain(Seed * 100 + I, 4 + Random() % 8, 1 + Random());
      const std::string Name = "f" + std::to_string(I);
      const unsigned Kind = Random() % 3;
      Made.profiled(Name, Cfg);
      Expected[Kind] += Cfg.totalCount();
      if (Kind < 2)
        Made.linked(Kind == 0 ? Name : "renamed_" + Name, Cfg);
      if (Kind < 2 && Random() % 2 == 0)
        Made.linked("copy_" + Name, Cfg);
    }
    const Report Result = Made.report();
    EXPECT_NEAR(Result.Count.Exact, Expected[0], 1) << Seed;
    EXPECT_NEAR(Result.Count.Renamed, Expected[1], 1) << Seed;
    EXPECT_NEAR(Result.Count.Lost, Expected[2], 1) << Seed;
    EXPECT_EQ(Result.Functions.size(), 15U);
  }
}

TEST(Report, CountsPastSixtyFourBitsAddUp) {
  Scene Made;
  Made.both("kept", chain(1, 3, UINT64_MAX));
  Made.profiled("gone", chain(2, 1, UINT64_MAX));
  EXPECT_EQ(Made.report().matchedPercent(), 75);
  EXPECT_TRUE(Made.report().isStale());
}

TEST(Report, SaysWhenAFunctionLacksFingerprints) {
  Scene Made;
  Made.both("main", chain(1, 3, 1));
  Made.profiled("f", chain(2, 3, 9));
  Made.linked("f", chain(2, 3, 9)).Record.clear();
  const FunctionReport Row = Made.report().Functions.front();
  EXPECT_EQ(Row.State, Status::Lost);
  EXPECT_EQ(Row.Detail, "it was compiled without the plugin");
}

TEST(Report, SeesAnOrderThatACacheKept) {
  Scene Made;
  Made.profiled("f", chain(1, 4, 10));
  BinaryFunction &Function = Made.linked("f", chain(1, 4, 10));
  std::swap(Function.Blocks[1], Function.Blocks[2]);
  const Report Result = Made.report();
  EXPECT_EQ(Result.Taken.Planned, 0);
  EXPECT_EQ(Result.Taken.Linked, 30);
  EXPECT_FALSE(Result.isApplied());
}

TEST(Writers, NamesStayText) {
  const std::string Name = "<b>\"\\N&lt;\xff\x1b";
  Graph Cfg = chain(1, 3, 5);
  Cfg.Blocks[1].Callees = {hashName(Name)};
  Scene Made;
  Made.profiled("f", Cfg);
  Made.linked(Name, Cfg);

  std::string Text;
  raw_string_ostream OS(Text);
  writeJson(OS, Made.report());
  const json::Value Json = cantFail(json::parse(Text));
  const json::Value &Row = Json.getAsObject()->getArray("functions")->front();
  EXPECT_EQ(Row.getAsObject()->getString("name"), "<b>\"\\N&lt;\uFFFD?");

  std::string Dot;
  const std::string Page =
      cantFail(renderHtml(Made.report(), Made.program(), [&](StringRef Given) {
        Dot = Given;
        return std::string("<svg/>");
      }));
  EXPECT_TRUE(StringRef(Page).contains("&lt;b&gt;&quot;\\N&amp;lt;"));
  EXPECT_FALSE(StringRef(Page).contains("<b>\""));
  EXPECT_TRUE(StringRef(Dot).contains(R"(<b>\"\\N&amp;lt;)"));
}

TEST(Writers, ALargeGraphIsCutAndStaysInOnePiece) {
  Graph Cfg = chain(1, 300, 1);
  Cfg.Edges[Cfg.addEdge(250, 250)].Count = 999;
  Cfg.Blocks[250].Count = 1000;
  Scene Made;
  Made.both("f", Cfg);
  unsigned Drawings = 0;
  cantFail(renderHtml(Made.report(), Made.program(), [&](StringRef Dot) {
    ++Drawings;
    EXPECT_LE(Dot.count("label="), 40U);
    EXPECT_TRUE(Dot.contains("#250  1.00k"));
    EXPECT_EQ(Dot.count("via hidden blocks"), 1U);
    return std::string("<svg/>");
  }));
  EXPECT_EQ(Drawings, 2U);
}

TEST(Replanner, TellsNamesakesApartByFile) {
  Scene Made;
  Made.both("step", chain(1, 3, 1), "a.c");
  Made.both("step", chain(2, 3, 1), "b.c");
  EXPECT_EQ(cantFail(Made.program().lookup("b.c:step")), 1U);
  EXPECT_EQ(toString(Made.program().lookup("step").takeError()),
            "'step' fits several functions:\n  a.c:step\n  b.c:step");
}

TEST(FunctionOrder, KeepsCalleesByTheirCallers) {
  Scene Made;
  for (unsigned I = 0; I < 6; ++I) {
    Graph Caller = chain(I, 3, 10 << I);
    Caller.Blocks[1].Callees = {hashName("callee" + std::to_string(I))};
    Made.both("caller" + std::to_string(I), Caller);
    Made.both("callee" + std::to_string(I), chain(50 + I, 3, 10 << I));
  }
  Made.linked("unprofiled", chain(99, 3, 0));
  const auto Names =
      cantFail(orderFunctions(Made.program(), OrderNames::Symbols));
  ASSERT_EQ(Names.size(), 12U);
  for (unsigned I = 0; I < 12; ++I)
    EXPECT_EQ(Names[I].back(), static_cast<char>('5' - I / 2));
}

} // namespace
