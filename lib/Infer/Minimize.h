// Limited-memory BFGS with a backtracking line search (Nocedal and Wright,
// Numerical Optimization, algorithm 7.5).

#ifndef STALEMATE_LIB_INFER_MINIMIZE_H
#define STALEMATE_LIB_INFER_MINIMIZE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include <vector>

namespace stalemate {

/// Gives the value at a point, and sets the gradient there.
using Objective = llvm::function_ref<double(const std::vector<double> &Point,
                                            std::vector<double> &Gradient)>;

/// Moves `Point` downhill, until that stops paying or after `MaxRounds`.
/// `Curvature` is a rough guess at the second derivative in each coordinate.
void minimize(Objective Evaluate, std::vector<double> &Point,
              const std::vector<double> &Curvature, unsigned MaxRounds);

} // namespace stalemate

#endif
