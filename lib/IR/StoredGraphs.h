// The graphs that marks and counters refer to, on their way into the binary.

#ifndef STALEMATE_LIB_IR_STOREDGRAPHS_H
#define STALEMATE_LIB_IR_STOREDGRAPHS_H

#include "stalemate/Graph/Marks.h"
#include "llvm/IR/Function.h"

namespace stalemate {

IrFunction describeIr(const llvm::Function &F, const Graph &Cfg);

/// Makes the module emit the section IrSectionName, also after an LTO link.
void storeIrFunctions(llvm::Module &M, llvm::ArrayRef<IrFunction> Functions);

} // namespace stalemate

#endif
