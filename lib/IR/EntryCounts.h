// LLVM derives each block's count from its function's entry count. These keep
// that number right while the optimiser changes the function.

#ifndef STALEMATE_LIB_IR_ENTRYCOUNTS_H
#define STALEMATE_LIB_IR_ENTRYCOUNTS_H

#include "llvm/IR/PassManager.h"

namespace stalemate {

/// Inlining takes each call's count from the callee's. That can leave a
/// function cold although calls to it remain, of which the profile knew too few
/// or none.
struct MendEntryCounts : llvm::PassInfoMixin<MendEntryCounts> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &Analyses);
};

/// Turns tail recursion into a loop just before LLVM would. Only under its own
/// PGO does LLVM take those calls off the entry count.
struct CountTailRecursion : llvm::PassInfoMixin<CountTailRecursion> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &Analyses);
};

} // namespace stalemate

#endif
