// Some of LLVM's passes leave marks where they count wrongly. No extension
// point is next to those passes, but the hooks of `-print-after` are.

#ifndef STALEMATE_LIB_IR_PASSWATCHING_H
#define STALEMATE_LIB_IR_PASSWATCHING_H

#include "llvm/IR/Function.h"
#include "llvm/IR/PassInstrumentation.h"

namespace stalemate {

/// Calls the watcher's before() and after() around each run of these function
/// passes. It may change labels, on which no analysis depends, and nothing
/// else.
template <typename Watcher, typename... Passes>
void watchPasses(llvm::PassInstrumentationCallbacks &Callbacks) {
  auto Own = std::make_shared<Watcher>();
  auto Watched = [](llvm::StringRef Pass,
                    const llvm::Any &Unit) -> llvm::Function * {
    if (((Pass != Passes::name()) && ...))
      return nullptr;
    const auto *F = llvm::any_cast<const llvm::Function *>(Unit);
    return F->getSubprogram() ? const_cast<llvm::Function *>(F) : nullptr;
  };
  Callbacks.registerBeforeNonSkippedPassCallback(
      [=](llvm::StringRef Pass, const llvm::Any &Unit) {
        if (llvm::Function *F = Watched(Pass, Unit))
          Own->before(*F);
      });
  Callbacks.registerAfterPassCallback([=](llvm::StringRef Pass,
                                          const llvm::Any &Unit,
                                          const llvm::PreservedAnalyses &) {
    if (llvm::Function *F = Watched(Pass, Unit))
      Own->after(*F);
  });
}

} // namespace stalemate

#endif
