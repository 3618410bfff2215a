#ifndef STALEMATE_LIB_PLAN_UNITS_H
#define STALEMATE_LIB_PLAN_UNITS_H

#include "stalemate/Graph/Graph.h"
#include <cmath>
#include <numeric>

namespace stalemate {

/// Brings a function's counts to a fixed range. A profile and any whole
/// multiple of it come out the same, and so get the same layout.
class Units {
public:
  explicit Units(const Graph &Profiled) {
    uint64_t Largest = 0;
    auto Include = [&](std::optional<uint64_t> Count) {
      Divisor = std::gcd(Divisor, Count.value_or(0));
      Largest = std::max(Largest, Count.value_or(0));
    };
    for (const Block &B : Profiled.Blocks)
      Include(B.Count);
    for (const Edge &E : Profiled.Edges)
      Include(E.Count);
    if (Largest == 0) {
      Divisor = 1;
      return;
    }
    uint64_t Reduced = Largest / Divisor;
    Shift = LargestBit - std::ilogb(static_cast<double>(Reduced));
  }

  double of(uint64_t Count) const {
    uint64_t Reduced = Count / Divisor;
    return std::ldexp(static_cast<double>(Reduced), Shift);
  }

  /// What one unit is worth in the profile.
  long double scale() const {
    return std::ldexp(static_cast<long double>(Divisor), -Shift);
  }

private:
  static constexpr int LargestBit = 36;

  uint64_t Divisor = 0;
  int Shift = 0;
};

} // namespace stalemate

#endif
