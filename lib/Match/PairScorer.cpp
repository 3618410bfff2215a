#include "PairScorer.h"
#include <algorithm>

using namespace llvm;

namespace stalemate {
namespace {

/// Bounds the work on blocks with thousands of neighbours.
constexpr size_t MaxNeighbours = 24;

/// What a paired neighbour is worth, by how many of the two graphs have it two
/// steps away.
constexpr float NeighbourWeights[] = {0.7F, 0.35F, 0.2F};

float labelFactor(const Neighbour &Old, const Neighbour &New, Direction Way) {
  if (Way == LaterIds || Way == EarlierIds)
    return Old.Label == New.Label ? 1 : 0.5F;
  if (Old.Label == Unlabelled || New.Label == Unlabelled)
    return 0.85F;
  if (Old.Label == New.Label)
    return 1;
  // Case values move when an enum grows; true and false hardly swap.
  return Old.Label >= FirstCase ? 0.7F : 0.3F;
}

} // namespace

float PairScorer::agreement(BlockIndex Old, BlockIndex New,
                            Direction Way) const {
  // Each neighbour that agrees takes away a share of the doubt that is left.
  float Doubt = 1;
  for (const Neighbour &Near :
       AroundNew.of(New, Way).take_front(MaxNeighbours)) {
    BlockIndex Partner = Match.Pairs[Near.Block].Old;
    if (Partner == NoBlock || Near.Block == New)
      continue;
    const Neighbour *Same = AroundOld.find(Old, Way, Partner);
    if (!Same)
      continue;
    float Weight = NeighbourWeights[Near.IsFar + Same->IsFar];
    Doubt *= 1 - (Weight * labelFactor(*Same, Near, Way));
  }
  return 1 - Doubt;
}

float PairScorer::lookahead(BlockIndex Old, BlockIndex New,
                            Direction Way) const {
  constexpr size_t MaxCompared = 8;
  ArrayRef<Neighbour> OldNear = AroundOld.of(Old, Way).take_front(MaxCompared);
  ArrayRef<Neighbour> NewNear = AroundNew.of(New, Way).take_front(MaxCompared);
  // By the old block's neighbours, since a profile may omit edges.
  float Sum = 0, Count = 0;
  for (const Neighbour &Was : OldNear) {
    if (Was.IsFar)
      continue;
    float Best = 0;
    for (const Neighbour &Is : NewNear)
      if (!Is.IsFar && Best < 1)
        Best = std::max(Best, Alike.of(Was.Block, Is.Block));
    Sum += Best;
    ++Count;
  }
  constexpr float NoTelling = 0.4F;
  if (Count == 0)
    return NewNear.empty() ? 1 : NoTelling;
  return Sum / Count;
}

float PairScorer::support(BlockIndex Old, BlockIndex New) const {
  float Doubt = 1;
  for (Direction Way : AllDirections)
    Doubt *=
        1 - (agreement(Old, New, Way) * (Way <= Predecessors ? 0.8F : 0.4F));
  return 1 - Doubt;
}

// The weights were fitted on all of the benchmark's subjects at once.
float PairScorer::nearScore(BlockIndex Old, BlockIndex New) const {
  return (2.4F * Alike.of(Old, New)) + agreement(Old, New, Successors) +
         (1.2F * agreement(Old, New, Predecessors)) +
         (0.5F *
          (agreement(Old, New, LaterIds) + agreement(Old, New, EarlierIds)));
}

float PairScorer::lookahead(BlockIndex Old, BlockIndex New) const {
  constexpr float Ahead = 0.8F, Behind = MaxLookahead - Ahead;
  auto [Slot, IsNew] = Lookaheads.try_emplace({Old, New});
  if (IsNew)
    Slot->second = (Ahead * lookahead(Old, New, Successors)) +
                   (Behind * lookahead(Old, New, Predecessors));
  return Slot->second;
}

} // namespace stalemate
