#ifndef STALEMATE_LIB_INFER_ROUTES_H
#define STALEMATE_LIB_INFER_ROUTES_H

#include "stalemate/Graph/Graph.h"

namespace stalemate {

/// For each block, a way from one of the roots, or to one, that takes as few
/// edges without flow as there can be.
struct Routes {
  enum Heading : uint8_t { FromRoots, ToRoots };

  Routes(const Graph &Cfg, const Flow &Counts, const std::vector<bool> &IsRoot,
         Heading Way);

  /// The blocks with a route, roots aside; each after those on its route.
  std::vector<BlockIndex> Order;
  /// By block, the edge next to it and the block at that edge's other end.
  std::vector<EdgeIndex> Via;
  std::vector<BlockIndex> Parent;
  /// By block, the edges without flow on its route.
  std::vector<unsigned> Gaps;
};

} // namespace stalemate

#endif
