#pragma once
#include "llvm/Support/CommandLine.h"
namespace stalemate {
inline llvm::cl::opt<unsigned> Trial("stalemate-trial", llvm::cl::Hidden);
}
