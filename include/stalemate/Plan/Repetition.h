// Two recordings of one workload never give quite the same counts. The
// optimiser would inline, promote and unroll a little differently with each,
// and the machine level, which describes the profiled code, would not fit. So a
// function gets the very counts that it was built with last time, until the
// recorded ones are far from those.

#ifndef STALEMATE_PLAN_REPETITION_H
#define STALEMATE_PLAN_REPETITION_H

#include "stalemate/Profile/BuiltCounts.h"
#include "stalemate/Profile/Index.h"

namespace stalemate {

class Repetition {
public:
  /// `Built` is empty if the binary was built with no profile.
  Repetition(const CountSummary &Recorded,
             const std::optional<CountSummary> &Built);
  explicit Repetition(const ProfileIndex &Index)
      : Repetition(Index.summary(), Index.builtSummary()) {}

  /// What the optimiser is told.
  const CountSummary &summary() const { return Summary; }
  /// One recorded count, in the units of summary().
  long double unit() const { return Unit; }

  /// Gives a function of the IR level the counts to build it with, in the units
  /// of summary(). Returns whether they are those of the last build.
  bool chooseCounts(FunctionProfile &Function) const;

private:
  bool isFar(const FunctionProfile &Recorded,
             const FunctionProfile &Built) const;

  CountSummary Summary;
  long double Unit = 1;
  /// The total in the summary that is repeated; zero if none is.
  uint64_t BuiltTotal = 0;
  /// A power of two, by which built counts grow without rounding.
  long double Growth = 1;
};

} // namespace stalemate

#endif
