#include "GivenClusters.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace stalemate {

Layout givenClusters(const FunctionProfile &Profiled, const Graph &Cfg,
                     const BlockMatch &Match) {
  DenseMap<uint64_t, BlockIndex> BlockOfId;
  for (auto [Index, B] : enumerate(Cfg.Blocks)) {
    if (Match.IsUnchanged)
      BlockOfId.try_emplace(B.Id, Index);
    else if (const BlockPair &Pair = Match.Pairs[Index])
      BlockOfId[Profiled.Cfg.Blocks[Pair.Old].Id] = Index;
  }

  Layout Result;
  BitVector IsPlaced(Cfg.size());
  for (const std::vector<BlockName> &Names : Profiled.Clusters) {
    std::vector<BlockIndex> &Cluster = Result.Clusters.emplace_back();
    for (BlockName Name : Names) {
      BlockIndex B = BlockOfId.lookup_or(Name.Base, NoBlock);
      if (B == NoBlock || Name.Clone != 0)
        continue;
      do {
        Cluster.push_back(B);
        IsPlaced.set(B++);
      } while (!Match.IsUnchanged && B < Cfg.size() && !Match.Pairs[B]);
    }
  }
  for (BlockIndex B = 0; B < Cfg.size(); ++B) {
    if (IsPlaced[B])
      continue;
    bool IsKnown = Match.IsUnchanged || Match.Pairs[B];
    (IsKnown ? Result.Cold : Result.Clusters.front()).push_back(B);
  }
  return Result;
}

} // namespace stalemate
