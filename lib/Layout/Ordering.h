// The two ways to order the blocks that ran. `Hot` starts with the entry, and
// so does the result.

#ifndef STALEMATE_LIB_LAYOUT_ORDERING_H
#define STALEMATE_LIB_LAYOUT_ORDERING_H

#include "stalemate/Layout/Layout.h"

namespace stalemate {

bool canFallThrough(const Graph &Cfg, const Edge &E);

/// LLVM's ext-TSP, which takes quadratic time.
std::vector<BlockIndex> extTspOrder(const Graph &Cfg, const Flow &Counts,
                                    llvm::ArrayRef<BlockIndex> Hot,
                                    Objective Goal);

/// Joins blocks into chains along the heaviest edges, in O(n log n).
std::vector<BlockIndex> chainOrder(const Graph &Cfg, const Flow &Counts,
                                   llvm::ArrayRef<BlockIndex> Hot);

} // namespace stalemate

#endif
