// The samples that a function would draw, given how often it is entered and the
// odds of its branches; and the derivatives of how badly they fit the real
// ones.

#ifndef STALEMATE_LIB_INFER_SAMPLEMODEL_H
#define STALEMATE_LIB_INFER_SAMPLEMODEL_H

#include "MarkovChain.h"
#include "stalemate/Infer/SampleFit.h"

namespace stalemate {

/// A negative log-likelihood and its derivative.
struct Misfit {
  double Value = 0, Slope = 0;
};

/// Of seeing `Samples` where `Mean` were expected. They are Poisson, but their
/// rate is off by an unknown factor, since one cache miss outweighs dozens of
/// instructions. The greater the `Trust`, the nearer that factor is to one.
Misfit misfit(double Samples, double Mean, double Trust);

/// Visits are in samples for each instruction.
class SampleModel {
public:
  SampleModel(const SampledFunction &Function, MarkovChain Chain);

  /// By edge, in any unit; the input of predict().
  std::vector<double> Odds;
  /// By block; the result of predict().
  std::vector<double> Visits;

  /// Returns the samples that the whole function would draw.
  double predict(double Entries);
  double probability(EdgeIndex E) const { return Probabilities[E]; }

  /// Compares the prediction with the samples. `Worth` comes in with what else
  /// a visit to each block adds to the misfit. It leaves with all that a visit
  /// adds from there on, and `Slopes` with the derivative by each log of odds.
  double compare(std::vector<double> &Worth, std::vector<double> &Slopes);

private:
  /// The graph's own edges and blocks are too large to stay in the cache.
  struct Arc {
    BlockIndex Source, Target;
    /// In instructions, which are charged to the target.
    double Cost;
  };

  const SampledFunction &Function;
  const Graph &Cfg;
  MarkovChain Chain;
  std::vector<Arc> Arcs;
  std::vector<double> Probabilities;
  /// By block.
  std::vector<double> BlockCosts, Trusts, Means, MeanSlopes, Sums;
};

} // namespace stalemate

#endif
