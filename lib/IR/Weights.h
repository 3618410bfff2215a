// Gives the optimiser what LLVM's own PGO gives it.

#ifndef STALEMATE_LIB_IR_WEIGHTS_H
#define STALEMATE_LIB_IR_WEIGHTS_H

#include "stalemate/IR/Snapshot.h"
#include "stalemate/Plan/Plan.h"

namespace stalemate {

/// On a function whose inline hint comes from the profile, not from the source.
inline constexpr llvm::StringLiteral HintAttribute = "stalemate-hint";

/// Sets the module's profile summary.
void setSummary(llvm::Module &M, const CountSummary &Summary);

/// Branch weights, the entry count, and whether the function is hot or idle.
/// Returns false if the match is too poor for any of it.
bool setWeights(llvm::Function &F, const IrSnapshot &Function,
                const CountPlan &Counted, const CountSummary &Summary);

} // namespace stalemate

#endif
