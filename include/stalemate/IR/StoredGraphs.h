// The graphs that marks and counters refer to, on their way into the binary.

#ifndef STALEMATE_IR_STOREDGRAPHS_H
#define STALEMATE_IR_STOREDGRAPHS_H

#include "stalemate/Graph/PackedMarks.h"
#include "llvm/IR/Function.h"

namespace stalemate {

IrFunction describeIr(const llvm::Function &F, const Graph &Cfg);

/// Makes the module emit the section IrSectionName, also after an LTO link.
void storeIrFunctions(llvm::Module &M, llvm::ArrayRef<IrFunction> Functions);
/// What the module will emit there. Functions that ThinLTO imported are not
/// among them.
IrFunctionsById storedIrFunctions(const llvm::Module &M);

} // namespace stalemate

#endif
