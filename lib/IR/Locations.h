// The debug locations that marks need. They are what tells inlined copies
// apart, and what ties a machine call to its site.

#ifndef STALEMATE_LIB_IR_LOCATIONS_H
#define STALEMATE_LIB_IR_LOCATIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/Function.h"

namespace stalemate {

/// In a module without debug information, gives the functions locations that
/// name no file or line, and for which LLVM emits nothing.
void addBlankLocations(llvm::Module &M,
                       llvm::ArrayRef<llvm::Function *> Functions);

/// Changes discriminators until no two calls have the same keyOf().
void tellCallsApart(llvm::ArrayRef<llvm::Function *> Functions);

} // namespace stalemate

#endif
