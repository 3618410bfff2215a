// LLVM optimises for size whatever a profile calls cold, and hardly inlines
// there. But an old profile has not seen today's workload, so such code is
// compiled as it would be without a profile, and only placed far away.

#ifndef STALEMATE_LIB_IR_IDLECODE_H
#define STALEMATE_LIB_IR_IDLECODE_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace stalemate {

/// It touches only modules that have our weights, also after an LTO link.
void keepIdleCodeFast(llvm::PassBuilder &Builder);

} // namespace stalemate

#endif
