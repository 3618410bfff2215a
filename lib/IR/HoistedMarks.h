#ifndef STALEMATE_LIB_IR_HOISTEDMARKS_H
#define STALEMATE_LIB_IR_HOISTEDMARKS_H

#include "llvm/IR/PassInstrumentation.h"

namespace stalemate {

/// LLVM moves cheap code in front of the branch that guards it, labels and all,
/// as when it turns `if (a) if (b)` into one branch. Those marks would count
/// too many runs, so this drops them.
void dropHoistedMarks(llvm::PassInstrumentationCallbacks &Callbacks);

} // namespace stalemate

#endif
