#ifndef STALEMATE_LIB_PLAN_GIVENCLUSTERS_H
#define STALEMATE_LIB_PLAN_GIVENCLUSTERS_H

#include "stalemate/Layout/Layout.h"
#include "stalemate/Match/BlockMatch.h"
#include "stalemate/Profile/Profile.h"

namespace stalemate {

/// The function's `c` lines, less their clones, in terms of today's blocks. In
/// a changed function, a block without a partner follows the one before it.
Layout givenClusters(const FunctionProfile &Profiled, const Graph &Cfg,
                     const BlockMatch &Match);

} // namespace stalemate

#endif
