// LLVM's inliner, with two changes for modules that have our weights. A call
// that did not run is judged as without a profile. One that ran gets more than
// that only if the copy is worth its place in the cache.

#ifndef STALEMATE_LIB_IR_INLINEADVICE_H
#define STALEMATE_LIB_IR_INLINEADVICE_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace stalemate {

/// Does nothing if the user has chosen another of LLVM's advisors.
void adviseInliner(llvm::PassBuilder &Builder);

} // namespace stalemate

#endif
