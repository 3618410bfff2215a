#include "stalemate/Plan/Repetition.h"
#include "stalemate/Plan/Tuning.h"
#include "stalemate/Profile/CountPairs.h"
#include <cmath>

using namespace llvm;

namespace stalemate {

static CountSummary grown(CountSummary Summary, long double Factor) {
  auto Grow = [&](uint64_t &Count) {
    Count = SaturatingMultiply(Count, static_cast<uint64_t>(Factor));
  };
  Grow(Summary.Total);
  Grow(Summary.MaxBlock);
  Grow(Summary.MaxEntry);
  for (CountSummary::Cutoff &Each : Summary.Cutoffs)
    Grow(Each.LeastCount);
  return Summary;
}

Repetition::Repetition(const CountSummary &Recorded,
                       const std::optional<CountSummary> &Built)
    : Summary(Recorded) {
  if (!Built || Built->Total == 0 || Recorded.Total == 0)
    return;
  const long double Ratio =
      static_cast<long double>(Recorded.Total) / Built->Total;
  // What is hot has changed, and with it the inlining of every function.
  if (std::abs(std::log(Built->hotCount() * Ratio / Recorded.hotCount())) >
      std::log(PlanConstants.FarHotCount))
    return;
  // A longer recording must not lose its detail to the old scale.
  Growth = std::exp2(std::clamp(std::round(std::log2(Ratio)), 0.0L, 62.0L));
  BuiltTotal = Built->Total;
  Summary = grown(*Built, Growth);
  Unit = Growth / Ratio;
}

/// Adds up what lies beyond the noise, in each edge and each value.
bool Repetition::isFar(const FunctionProfile &Recorded,
                       const FunctionProfile &Built) const {
  const auto Hot = static_cast<double>(Summary.hotCount());
  double Excess = 0;
  auto AddRise = [&](double From, double To) {
    Excess += std::max(0.0, To - Hot - (PlanConstants.FarCount * From));
  };
  const CountPairs Pairs(Recorded, Built);
  for (const auto &[Now, Then] : Pairs.OfFlow)
    AddRise(std::min(Now, Then), std::max(Now, Then));
  // Not every recording shows values, so one that is missing may not be gone.
  for (const auto &[Now, Then] : Pairs.OfValues)
    AddRise(Then, Now);
  const double Own =
      std::max(Recorded.Cfg.totalCount(), Built.Cfg.totalCount());
  return Excess > std::min(PlanConstants.FarShareOfFunction * Own,
                           PlanConstants.FarShareOfProgram *
                               static_cast<double>(Summary.Total));
}

bool Repetition::chooseCounts(FunctionProfile &Function) const {
  scaleCounts(Function, Unit);
  if (Function.Built.empty())
    return false;
  std::optional<BuiltCounts> Built =
      expectedToOptional(decodeBuiltCounts(Function.Built, Function.Cfg));
  if (!Built || Built->Summary.Total != BuiltTotal)
    return false;
  // Counts that were fitted to plain samples give way to counted ones.
  if (Built->Samples == SampleKind::Plain &&
      Function.Samples != SampleKind::Plain)
    return false;
  FunctionProfile Then = Function;
  Built->Counts.storeIn(Then.Cfg);
  Then.Samples = Built->Samples;
  Then.IndirectCalls = std::move(Built->IndirectCalls);
  Then.Values = std::move(Built->Values);
  scaleCounts(Then, Growth);
  if (isFar(Function, Then))
    return false;
  Function = std::move(Then);
  return true;
}

} // namespace stalemate
