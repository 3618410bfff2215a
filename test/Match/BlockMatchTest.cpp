#include "stalemate/Match/BlockMatch.h"
#include "Support/Graphs.h"
#include "gtest/gtest.h"

using namespace stalemate;
using namespace stalemate::test;

namespace {

constexpr BlockIndex None = NoBlock;
using Blocks = std::vector<BlockIndex>;

Blocks partners(const BlockMatch &Match) {
  Blocks Old;
  for (const BlockPair &Pair : Match.Pairs)
    Old.push_back(Pair.Old);
  return Old;
}

class ByContent : public testing::TestWithParam<MatchBasis> {};

INSTANTIATE_TEST_SUITE_P(Match, ByContent,
                         testing::Values(MatchBasis::Fingerprints,
                                         MatchBasis::Hashes));

TEST_P(ByContent, AGraphMatchesItselfHoweverItIsNumbered) {
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    Random Dice(Seed);
    const Graph Old = randomGraph(Dice, 2 + (Seed % 60));
    Blocks Origin;
    const Graph New = shuffled(Old, Dice, Origin);
    ASSERT_EQ(partners(matchBlocks(Old, New, GetParam())), Origin) << Seed;
  }
}

TEST_P(ByContent, TwinsAreToldApartByTheirNeighbours) {
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    // A chain of tests, each of which guards one of many identical blocks.
    std::vector<uint64_t> Contents;
    std::vector<Arrow> Arrows;
    for (BlockIndex Test = 0; Test < 2 * (2 + (Seed % 20)); Test += 2) {
      Contents.insert(Contents.end(), {100 + Test, 7});
      Arrows.insert(Arrows.end(),
                    {{Test, Test + 1}, {Test, Test + 2}, {Test + 1, Test + 2}});
    }
    Contents.push_back(1);
    Random Dice(Seed);
    Blocks Origin;
    const Graph Old = makeGraph(Contents, Arrows);
    const Graph New = shuffled(Old, Dice, Origin);
    ASSERT_EQ(partners(matchBlocks(Old, New, GetParam())), Origin) << Seed;
  }
}

TEST_P(ByContent, IsOneToOneWhateverTheGraphs) {
  unsigned Matched = 0;
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    Random Dice(Seed);
    const Graph Old = randomGraph(Dice, 1 + (Dice() % 50), 5);
    const Graph New = randomGraph(Dice, 1 + (Dice() % 50), 5);
    const BlockMatch Match = matchBlocks(Old, New, GetParam(),
                                         Seed % 2 ? MatchScope::Fragment
                                                  : MatchScope::WholeFunction);
    for (auto [B, Pair] : llvm::enumerate(Match.Pairs))
      ASSERT_TRUE(!Pair || Match.NewOf[Pair.Old] == B) << Seed;
    for (auto [B, Partner] : llvm::enumerate(Match.NewOf))
      ASSERT_TRUE(Partner == None || Match.Pairs[Partner].Old == B) << Seed;
    Matched += Match.matchedBlocks();
  }
  EXPECT_GT(Matched, 1000U);
}

const Graph Diamond =
    makeGraph({1, 2, 3, 4}, {{0, 1, 9}, {0, 2, 1}, {1, 3, 9}, {2, 3, 1}});

TEST_P(ByContent, KnowsAnUnchangedFunction) {
  EXPECT_TRUE(matchBlocks(Diamond, Diamond, GetParam()).IsUnchanged);
}

TEST_P(ByContent, AnEditedBlockIsFoundByItsPlace) {
  Graph New = Diamond;
  setContent(New.Blocks[1], 99);
  const BlockMatch Match = matchBlocks(Diamond, New, GetParam());
  EXPECT_EQ(partners(Match), (Blocks{0, 1, 2, 3}));
  EXPECT_FALSE(Match.IsUnchanged);
  EXPECT_FALSE(Match.Pairs[1].isExact());
  EXPECT_LT(Match.Pairs[1].Confidence, Match.Pairs[2].Confidence);
}

TEST_P(ByContent, AnAddedBlockHasNoPartner) {
  const Graph New =
      makeGraph({1, 99, 2, 3, 4}, {{0, 1}, {1, 2}, {0, 3}, {2, 4}, {3, 4}});
  EXPECT_EQ(partners(matchBlocks(Diamond, New, GetParam())),
            (Blocks{0, None, 1, 2, 3}));
}

TEST(Match, IdenticalArmsFollowTheSenseOfTheirBranch) {
  Graph Old =
      makeGraph({1, 2, 2, 4}, {{0, 1, 5}, {0, 2, 5}, {1, 3, 5}, {2, 3, 5}});
  Graph New = Old;
  Old.Edges[0].Label = New.Edges[1].Label = WhenTrue;
  Old.Edges[1].Label = New.Edges[0].Label = WhenFalse;
  std::swap(New.Blocks[1].Id, New.Blocks[2].Id);
  setContent(New.Blocks[3], 99);
  EXPECT_EQ(partners(matchBlocks(Old, New, MatchBasis::Fingerprints)),
            (Blocks{0, 2, 1, 3}));
}

TEST(Match, ByIdsDropsBothEndsOfALostEdge) {
  const Graph New = makeGraph({5, 6, 7, 8}, {{0, 1}, {0, 2}, {1, 3}, {2, 1}});
  EXPECT_EQ(partners(matchBlocks(Diamond, New, MatchBasis::BlockIds)),
            (Blocks{0, 1, None, None}));
}

} // namespace
