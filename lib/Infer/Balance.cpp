// One sweep passes each block's inflow on, in the proportions of its edges.
// That settles code without loops. What is then left over is sent on to an
// exit, and what is lacking is fetched from the entry.

#include "Balance.h"
#include "Routes.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace stalemate {

Flow balanceFlow(const Graph &Cfg, const Terminals &Ends, Flow Counts) {
  auto Sum = [&](ArrayRef<EdgeIndex> Edges) {
    uint64_t Total = 0;
    for (EdgeIndex E : Edges)
      Total += Counts.Edges[E];
    return Total;
  };
  for (BlockIndex B : Cfg.reversePostOrder()) {
    uint64_t In = Sum(Cfg.Blocks[B].In), Out = Sum(Cfg.Blocks[B].Out);
    if (In > 0 && !Ends.MayStart[B])
      Counts.Blocks[B] = In;
    for (EdgeIndex E : Cfg.Blocks[B].Out)
      if (uint64_t &Count = Counts.Edges[E]; Count > 0)
        Count = std::max<uint64_t>(
            1,
            std::llround(static_cast<double>(Count) / static_cast<double>(Out) *
                         static_cast<double>(Counts.Blocks[B])));
  }

  Routes Inward(Cfg, Counts, Ends.MayStart, Routes::FromRoots);
  Routes Outward(Cfg, Counts, Ends.MayStop, Routes::ToRoots);
  std::vector<uint64_t> Lacking(Cfg.size()), LeftOver(Cfg.size());
  for (auto [B, Count] : enumerate(Counts.Blocks)) {
    uint64_t In = Sum(Cfg.Blocks[B].In), Out = Sum(Cfg.Blocks[B].Out);
    Count = std::max({Count, In, Out});
    // A loop that nothing enters needs a way in.
    Count += Count > 0 && Inward.Gaps[B] > 0;
    Lacking[B] = Count - In;
    LeftOver[B] = Count - Out;
  }
  auto Send = [&](const Routes &Along, std::vector<uint64_t> &Amounts) {
    for (BlockIndex B : reverse(Along.Order)) {
      Counts.Edges[Along.Via[B]] += Amounts[B];
      Counts.Blocks[Along.Parent[B]] += Amounts[B];
      Amounts[Along.Parent[B]] += Amounts[B];
    }
  };
  Send(Inward, Lacking);
  Send(Outward, LeftOver);
  return Counts;
}

} // namespace stalemate
