#ifndef STALEMATE_HOST_MODULECOPY_H
#define STALEMATE_HOST_MODULECOPY_H

#include "llvm/IR/Module.h"

namespace stalemate {

/// Copies the module into an unused context. Passes do to the copy what they
/// would do to the module, but touch nothing of it and send the user no
/// remarks.
std::unique_ptr<llvm::Module> copyModule(const llvm::Module &M,
                                         llvm::LLVMContext &Into);

} // namespace stalemate

#endif
