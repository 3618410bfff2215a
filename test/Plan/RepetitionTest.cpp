#include "stalemate/Plan/Repetition.h"
#include "stalemate/Plan/Merge.h"
#include "stalemate/Profile/Trimming.h"
#include "stalemate/Profile/Writer.h"
#include "gtest/gtest.h"
#include <random>

using namespace llvm;
using namespace stalemate;

namespace {

/// A branch with two arms that join again.
FunctionProfile diamond(uint64_t Left, uint64_t Right) {
  FunctionProfile Function;
  Function.Names = {"f"};
  Graph &Cfg = Function.Cfg;
  Cfg.HasFingerprints = true;
  for (uint32_t Id = 0; Id < 4; ++Id)
    Cfg.Blocks[Cfg.addBlock(Id)].Print.Exact = Id + 1;
  for (auto [From, To] : {std::pair(0, 1), {0, 2}, {1, 3}, {2, 3}})
    Cfg.addEdge(From, To);
  Flow{{Left + Right, Left, Right, Left + Right}, {Left, Right, Left, Right}}
      .storeIn(Cfg);
  return Function;
}

CountSummary summary(uint64_t Total, uint64_t Hot) {
  CountSummary Summary;
  Summary.Total = Total;
  for (const uint32_t Share : CountSummary::shares())
    Summary.Cutoffs.push_back({Share, Hot, 1});
  return Summary;
}

CountSummary usual() { return summary(100000, 20); }

FunctionProfile builtWith(FunctionProfile Recorded, const FunctionProfile &Then,
                          const CountSummary &Summary = usual()) {
  Recorded.Built = encodeBuiltCounts({Summary, Then.Samples, Flow::of(Then.Cfg),
                                      Then.IndirectCalls, Then.Values},
                                     Then.Cfg);
  return Recorded;
}

using Arms = std::pair<uint64_t, uint64_t>;

Arms chosen(FunctionProfile Function, const CountSummary &Recorded = usual()) {
  Repetition(Recorded, usual()).chooseCounts(Function);
  const Flow Counts = Flow::of(Function.Cfg);
  return {Counts.Blocks[1], Counts.Blocks[2]};
}

std::unique_ptr<ProfileIndex> stored(const Profile &Data) {
  std::string Text;
  raw_string_ostream OS(Text);
  writeProfile(OS, Data);
  return cantFail(ProfileIndex::create(
      MemoryBuffer::getMemBufferCopy(Text, "a.prof"),
      [](const std::string &Message) { ADD_FAILURE() << Message; }));
}

TEST(Repetition, KeepsTheBuiltCountsThroughNoise) {
  std::mt19937 Random(1);
  std::uniform_int_distribution<uint64_t> Count(1, 5000), Percent(50, 200);
  for (int Trial = 0; Trial < 200; ++Trial) {
    const Arms Then = {Count(Random), Count(Random)};
    const FunctionProfile Now = diamond(Then.first * Percent(Random) / 100,
                                        Then.second * Percent(Random) / 100);
    EXPECT_EQ(chosen(builtWith(Now, diamond(Then.first, Then.second))), Then);
  }
}

TEST(Repetition, FollowsCountsThatMovedFar) {
  const FunctionProfile Then = diamond(1000, 10);
  for (const Arms &Now : {Arms(10, 1000), Arms(9000, 90), Arms(0, 0)})
    EXPECT_EQ(chosen(builtWith(diamond(Now.first, Now.second), Then)), Now);
}

TEST(Repetition, FollowsASmallPartOfALargeFunction) {
  EXPECT_EQ(chosen(builtWith(diamond(30000, 500), diamond(30000, 0))),
            Arms(30000, 500));
}

TEST(Repetition, IgnoresMovesAmongCountsThatAreNotHot) {
  EXPECT_EQ(chosen(builtWith(diamond(0, 15), diamond(12, 0))), Arms(12, 0));
}

TEST(Repetition, FollowsANewCallTarget) {
  FunctionProfile Then = diamond(1000, 10), Now = diamond(1100, 10);
  Then.IndirectCalls = {{1, 1000, "circle"}};
  Now.IndirectCalls = {{1, 1100, "circle"}};
  EXPECT_EQ(chosen(builtWith(Now, Then)), Arms(1000, 10));
  Now.IndirectCalls.front().Callee = "square";
  EXPECT_EQ(chosen(builtWith(Now, Then)), Arms(1100, 10));
}

TEST(Repetition, FollowsAnEdgeThoughNoBlockMovedFar) {
  auto Triangle = [](uint64_t Into, uint64_t Past) {
    FunctionProfile Function = diamond(0, 0);
    Function.Cfg.addEdge(0, 3);
    Flow{{Into + Past, Into, 0, Into + Past}, {Into, 0, Into, 0, Past}}.storeIn(
        Function.Cfg);
    return Function;
  };
  EXPECT_EQ(chosen(builtWith(Triangle(400, 600), Triangle(1000, 0))).first,
            400U);
}

TEST(Repetition, FollowsValuesThatOnlyCountersShow) {
  const FunctionProfile Sampled = diamond(1100, 10);
  FunctionProfile Counted = diamond(1000, 10);
  Counted.Values = {{ValueCount::MemoryOperation, 1, 0, 64, 1000}};
  EXPECT_EQ(chosen(builtWith(Counted, Sampled)), Arms(1000, 10));
  EXPECT_EQ(chosen(builtWith(Sampled, Counted)), Arms(1000, 10));
}

TEST(Repetition, FollowsATargetThatWasMergedIntoPlainSamples) {
  FunctionProfile Then = diamond(1000, 10), Now = diamond(1100, 10);
  Then.Samples = Now.Samples = SampleKind::Plain;
  Then.IndirectCalls = {{1, 1000, "circle"}};
  EXPECT_EQ(chosen(builtWith(Now, Then)), Arms(1000, 10));
  Now.IndirectCalls = {{1, 1100, "square"}};
  EXPECT_EQ(chosen(builtWith(Now, Then)), Arms(1100, 10));
}

TEST(Repetition, HoldsForARecordingOfAnyLength) {
  const FunctionProfile Then = diamond(1001, 303);
  EXPECT_EQ(chosen(builtWith(diamond(110, 28), Then), summary(10000, 2)),
            Arms(1001, 303));
  const CountSummary Longer = summary(900000, 170);
  EXPECT_EQ(chosen(builtWith(diamond(9100, 2500), Then), Longer),
            Arms(8008, 2424));
  EXPECT_EQ(Repetition(Longer, usual()).summary().hotCount(), 160U);
}

TEST(Repetition, BringsNewCountsToTheOldScale) {
  EXPECT_EQ(chosen(diamond(11, 3), summary(10000, 2)), Arms(110, 30));
}

TEST(Repetition, EndsWhenTheHotCountMovesFar) {
  const CountSummary Peaked = summary(100000, 200);
  EXPECT_EQ(Repetition(Peaked, usual()).summary().hotCount(), 200U);
  EXPECT_EQ(chosen(builtWith(diamond(990, 9), diamond(1000, 10)), Peaked),
            Arms(990, 9));
}

TEST(Repetition, LeavesOutWhatAnotherProfileBuilt) {
  EXPECT_EQ(chosen(builtWith(diamond(990, 9), diamond(1000, 10),
                             summary(100001, 20))),
            Arms(990, 9));
}

TEST(Repetition, PrefersCountedBranchesToFittedOnes) {
  FunctionProfile Then = diamond(1000, 10), Now = diamond(990, 9);
  Then.Samples = SampleKind::Plain;
  EXPECT_EQ(chosen(builtWith(Now, Then)), Arms(990, 9));
  Now.Samples = SampleKind::Plain;
  EXPECT_EQ(chosen(builtWith(Now, Then)), Arms(1000, 10));
}

TEST(Repetition, MergingKeepsTheCountsOfTheNewestBuild) {
  const FunctionProfile Newest = builtWith(diamond(90, 9), diamond(100, 10));
  const auto Older =
      stored({{}, {}, {builtWith(diamond(80, 7), diamond(70, 5))}});
  const auto Newer = stored({{}, {}, {Newest}});
  const auto Counted = stored({{}, {}, {diamond(85, 8)}});
  const MergeResult Sum = cantFail(
      mergeProfiles({{Older.get(), 1}, {Newer.get(), 0.5}, {Counted.get(), 1}},
                    /*Normalize=*/false, [](const std::string &) {}));
  EXPECT_EQ(Sum.Data.IrFunctions.front().Built, Newest.Built);
  EXPECT_EQ(stored(Sum.Data)->builtSummary().value_or(CountSummary()).Total,
            usual().Total);
}

TEST(Repetition, KeepingSimilarCountsTakesTheNewBuild) {
  const FunctionProfile Now = builtWith(diamond(99, 11), diamond(100, 10));
  Profile Data{{}, {}, {Now}};
  EXPECT_EQ(keepSimilar(Data, {{}, {}, {diamond(100, 10)}}, 0.5), 1U);
  EXPECT_EQ(Data.IrFunctions.front().Built, Now.Built);
}

TEST(BuiltCounts, ComeBackWhole) {
  FunctionProfile Then = diamond(UINT64_MAX / 2, 0);
  Then.IndirectCalls = {{1, 7, "circle", 2}};
  Then.Values = {{ValueCount::MemoryOperation, 3, 1, 64, 5}};
  const std::string Bytes = builtWith(Then, Then).Built;
  const BuiltCounts Read = cantFail(decodeBuiltCounts(Bytes, Then.Cfg));
  EXPECT_EQ(Read.Counts.Edges, Flow::of(Then.Cfg).Edges);
  EXPECT_EQ(Read.IndirectCalls.at(0).Callee, "circle");
  EXPECT_EQ(Read.Values.at(0).Value, 64U);
  EXPECT_EQ(encodeBuiltCounts(Read, Then.Cfg), Bytes);
}

TEST(BuiltCounts, AreRefusedIfCutShortOrTooLong) {
  const FunctionProfile Then = diamond(300, 2);
  const std::string Bytes = builtWith(Then, Then).Built + '\0';
  for (size_t Size = 0; Size <= Bytes.size(); ++Size)
    EXPECT_EQ(
        errorToBool(
            decodeBuiltCounts(Bytes.substr(0, Size), Then.Cfg).takeError()),
        Size != Bytes.size() - 1);
}

} // namespace
