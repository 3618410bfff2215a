#include "stalemate/Plan/Clusters.h"
#include "Units.h"
#include "stalemate/Layout/Layout.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace stalemate {

void assignClusters(FunctionProfile &Function) {
  const Graph &Cfg = Function.Cfg;
  Function.Clusters.clear();
  Function.ClonePaths.clear();
  if (Cfg.Blocks.empty())
    return;

  Flow Counts = Flow::of(Cfg);
  Units Unit(Cfg);
  for (uint64_t &Count : concat<uint64_t>(Counts.Blocks, Counts.Edges))
    Count = static_cast<uint64_t>(std::ceil(Unit.of(Count)));
  BitVector IsCold(Cfg.size());
  for (BlockIndex B = 0; B < Cfg.size(); ++B)
    IsCold[B] = Cfg.Blocks[B].Count == 0U;

  for (const auto &Cluster :
       layOut(Cfg, Counts, IsCold, Objective::Stock).Clusters) {
    std::vector<BlockName> &Names = Function.Clusters.emplace_back();
    for (BlockIndex B : Cluster)
      Names.push_back({Cfg.Blocks[B].Id, 0});
  }
}

} // namespace stalemate
