#ifndef STALEMATE_LIB_IR_VECTORMARKS_H
#define STALEMATE_LIB_IR_VECTORMARKS_H

#include "llvm/IR/PassInstrumentation.h"

namespace stalemate {

/// The vectoriser writes a new loop, and leaves the marks in the old one, which
/// then runs only the last few trips. This gives the new loop marks that count
/// for as many trips as it does at once.
void markVectorLoops(llvm::PassInstrumentationCallbacks &Callbacks);

} // namespace stalemate

#endif
