#ifndef STALEMATE_LIB_IR_SURPLUSMARKS_H
#define STALEMATE_LIB_IR_SURPLUSMARKS_H

#include "llvm/IR/PassInstrumentation.h"

namespace stalemate {

/// Labels cost the inliner nothing and outlive their code, so nested calls that
/// fold away could pile up any number of them. This limits those of one block.
void dropSurplusMarks(llvm::PassInstrumentationCallbacks &Callbacks);

} // namespace stalemate

#endif
