#ifndef STALEMATE_LIB_INFER_FLOWNETWORK_H
#define STALEMATE_LIB_INFER_FLOWNETWORK_H

#include "stalemate/Graph/Graph.h"
#include "llvm/ADT/ArrayRef.h"

namespace stalemate {

/// What it costs for one block or edge to carry another flow than its target.
struct Price {
  uint64_t Target = 0;
  /// For each unit short of the target, and each unit past it.
  int64_t Under = 0;
  int64_t Over = 0;
  /// It carries at least one unit, whatever that costs.
  bool IsRequired = false;
};

/// Where flow may enter a graph and where it may leave: see inferFlow().
struct Terminals {
  std::vector<bool> MayStart, MayStop;

  explicit Terminals(const Graph &Cfg);
  bool conserves(const Graph &Cfg, const Flow &Counts) const;
};

/// The conserved flow of least total price, among those that keep close to
/// where flow is wanted.
Flow cheapestFlow(const Graph &Cfg, const Terminals &Ends,
                  llvm::ArrayRef<Price> BlockPrices,
                  llvm::ArrayRef<Price> EdgePrices);

} // namespace stalemate

#endif
