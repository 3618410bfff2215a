#ifndef STALEMATE_LIB_CODEGEN_HOSTOPTIONS_H
#define STALEMATE_LIB_CODEGEN_HOSTOPTIONS_H

#include "llvm/Support/CommandLine.h"

namespace stalemate {

/// An option of LLVM's that has no header, if the user gave it. `Value` has to
/// be the type that LLVM declares it with.
template <typename Value>
llvm::cl::opt<Value> *givenOption(llvm::StringRef Name) {
  llvm::cl::Option *Found = llvm::cl::getRegisteredOptions().lookup(Name);
  if (!Found || Found->getNumOccurrences() == 0)
    return nullptr;
  return static_cast<llvm::cl::opt<Value> *>(Found);
}

} // namespace stalemate

#endif
