#ifndef STALEMATE_PROFILE_COUNTPAIRS_H
#define STALEMATE_PROFILE_COUNTPAIRS_H

#include "stalemate/Profile/Profile.h"

namespace stalemate {

/// One thing's count in two profiles. It is 0 in one that lacks the thing.
struct CountPair {
  double Now = 0;
  double Then = 0;
};

/// Two profiles of one graph, side by side.
struct CountPairs {
  CountPairs(const FunctionProfile &Now, const FunctionProfile &Then);

  /// The entry and each edge.
  std::vector<CountPair> OfFlow;
  /// Each call target, each side of a select, and each size.
  std::vector<CountPair> OfValues;
};

} // namespace stalemate

#endif
