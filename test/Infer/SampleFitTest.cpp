#include "stalemate/Infer/SampleFit.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"
#include <random>

using namespace llvm;
using namespace stalemate;

namespace {

using EdgeList = std::vector<std::pair<BlockIndex, BlockIndex>>;

/// Blocks of 20 instructions.
struct Sampled {
  Sampled(const EdgeList &Edges, const std::vector<double> &Samples) {
    Cfg.HasFingerprints = true;
    for (const double Count : Samples) {
      const BlockIndex B = Cfg.addBlock(Cfg.size());
      Cfg.Blocks[B].Print.Exact = B + 1;
      Blocks.push_back({Count, 20, 0, NoBlock});
    }
    for (const auto &[Source, Target] : Edges) {
      const uint8_t Label = WhenTrue + Cfg.Blocks[Source].Out.size() % 200;
      Cfg.Edges[Cfg.addEdge(Source, Target)].Label = Label;
    }
  }

  SampledFunction function(uint32_t Name = 1) const {
    return {&Cfg, Blocks, {Name}};
  }
  Flow fit() const { return fitSamples({function()}).front(); }

  Graph Cfg;
  std::vector<BlockSamples> Blocks;
};

double ratio(const Flow &Counts, BlockIndex A, BlockIndex B) {
  return double(Counts.Blocks[A]) / double(Counts.Blocks[B]);
}

EdgeList diamond() { return {{0, 1}, {0, 2}, {1, 3}, {2, 3}}; }

TEST(SampleFit, SamplesOverruleThePrior) {
  Sampled F(diamond(), {1000, 100, 900, 1000});
  F.Cfg.Edges[0].Prior = 0.625;
  F.Cfg.Edges[1].Prior = 0.375;
  EXPECT_NEAR(ratio(F.fit(), 1, 0), 0.1, 0.03);
}

TEST(SampleFit, ALongBlockDrawsMoreSamplesForEachVisit) {
  Sampled F(diamond(), {1000, 2000, 800, 1000});
  F.Blocks[1].Instructions = 200;
  EXPECT_NEAR(ratio(F.fit(), 1, 0), 0.2, 0.05);
}

TEST(SampleFit, FindsTripCountsAndEndlessLoops) {
  const Sampled Loop({{0, 1}, {1, 1}, {1, 2}}, {50, 5000, 50});
  EXPECT_NEAR(ratio(Loop.fit(), 1, 0), 100, 20);
  const Flow Endless =
      Sampled({{0, 1}, {1, 2}, {1, 3}, {2, 1}, {3, 1}}, {0, 1000, 200, 800})
          .fit();
  EXPECT_GT(Endless.Blocks[0], 0U);
  EXPECT_NEAR(ratio(Endless, 2, 1), 0.2, 0.05);
}

TEST(SampleFit, ABlockThatEveryCallPassesIsHotWithoutSamples) {
  Sampled F({{0, 1}, {1, 2}}, {9000, 0, 9000});
  EXPECT_DOUBLE_EQ(ratio(F.fit(), 1, 0), 1);
}

TEST(SampleFit, NoSamplesMeanColdOnlyAmongMany) {
  EXPECT_GT(Sampled(diamond(), {5, 0, 5, 5}).fit().Blocks[1], 0U);
  EXPECT_EQ(Sampled(diamond(), {5000, 0, 5000, 5000}).fit().Blocks[1], 0U);
  EXPECT_GT(Sampled(diamond(), {5000, 1, 5000, 5000}).fit().Blocks[1], 0U);
}

TEST(SampleFit, ACalleeTellsHowOftenItsCallerRan) {
  Sampled Caller(diamond(), {400, 0, 0, 400});
  Caller.Blocks[1].Instructions = Caller.Blocks[2].Instructions = 0.01;
  Caller.Cfg.Blocks[1].Callees = {2};
  const Sampled Callee({}, {380});
  EXPECT_GT(ratio(fitSamples({Caller.function(), Callee.function(2)})[0], 1, 0),
            0.7);
  const SampledFunction NeverHit{nullptr, {}, {2}};
  EXPECT_LT(ratio(fitSamples({Caller.function(), NeverHit})[0], 1, 0), 0.1);
}

TEST(SampleFit, AnInlinedCopyLendsItsBias) {
  const Sampled Hot(diamond(), {1000, 10, 990, 1000});
  const Sampled Faint(diamond(), {1, 0, 0, 1});
  EXPECT_NEAR(ratio(Faint.fit(), 1, 0), 0.5, 0.01);
  EXPECT_LT(ratio(fitSamples({Hot.function(), Faint.function(2)})[1], 1, 0),
            0.4);
}

TEST(SampleFit, ADenseGraphFallsBackToItsSamples) {
  constexpr BlockIndex Size = 260;
  EdgeList Edges;
  for (BlockIndex B = 0; B < Size * Size; ++B)
    Edges.emplace_back(B / Size, B % Size);
  std::vector<double> Samples(Size, 10);
  Samples[5] = 70;
  EXPECT_DOUBLE_EQ(ratio(Sampled(Edges, Samples).fit(), 5, 6), 7);
}

TEST(SampleFit, KeepsWhatWasHitAndNearlyConservesFlow) {
  std::mt19937 Random(1);
  for (int Trial = 0; Trial < 100; ++Trial) {
    const BlockIndex Size = 3 + Random() % 20;
    EdgeList Edges;
    std::vector<double> Samples = {1};
    for (BlockIndex B = 1; B < Size; ++B) {
      Edges.emplace_back(B - 1, B);
      if (const BlockIndex Other = 1 + Random() % (Size - 1); Other != B)
        Edges.emplace_back(B - 1, Other);
      Samples.push_back(Random() % 2 ? 0 : 1U << Random() % 12);
    }
    const Sampled F(Edges, Samples);
    const Flow Counts = F.fit();
    for (BlockIndex B = 1; B < Size; ++B) {
      double In = 0;
      for (const EdgeIndex E : F.Cfg.Blocks[B].In)
        In += double(Counts.Edges[E]);
      EXPECT_TRUE(Samples[B] == 0 || In > 0) << Trial;
      EXPECT_NEAR(In, Counts.Blocks[B], 0.05 * Counts.Blocks[0] + Size)
          << Trial;
    }
  }
}

} // namespace
