// The `c` lines of a fresh profile.

#ifndef STALEMATE_PLAN_CLUSTERS_H
#define STALEMATE_PLAN_CLUSTERS_H

#include "stalemate/Profile/Profile.h"

namespace stalemate {

/// Replaces the function's clusters with the layout of its own counts and
/// block sizes, and drops its clone paths, which the old clusters named.
void assignClusters(FunctionProfile &Function);

} // namespace stalemate

#endif
