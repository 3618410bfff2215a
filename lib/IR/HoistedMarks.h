#ifndef STALEMATE_LIB_IR_HOISTEDMARKS_H
#define STALEMATE_LIB_IR_HOISTEDMARKS_H

#include "llvm/IR/PassInstrumentation.h"

namespace stalemate {

/// To turn `if (a) if (b)` into one branch, LLVM copies the second block into
/// the first, labels and all. Its marks would then count the first block's
/// runs, so this drops them.
void dropHoistedMarks(llvm::PassInstrumentationCallbacks &Callbacks);

} // namespace stalemate

#endif
