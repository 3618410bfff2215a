// LLVM optimises for size whatever a profile calls cold. But an old profile has
// not seen today's workload, so such code is compiled as it would be without a
// profile, and only placed far away.

#ifndef STALEMATE_LIB_IR_IDLECODE_H
#define STALEMATE_LIB_IR_IDLECODE_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace stalemate {

/// Acts only on a module that has our weights.
struct KeepIdleCodeFast : llvm::PassInfoMixin<KeepIdleCodeFast> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &Analyses);
};

/// For modules that got their weights in an earlier process.
void keepIdleCodeFastInLinks(llvm::PassBuilder &Builder);

} // namespace stalemate

#endif
