// Everything that is asked of Linux perf.

#ifndef STALEMATE_TOOLS_PERF_H
#define STALEMATE_TOOLS_PERF_H

#include "stalemate/Samples/Recording.h"

namespace stalemate {

/// Reads a perf.data file through `perf script`.
llvm::Error readPerfData(llvm::StringRef Path, Recording &Into);

/// Runs a command with the best source of samples that the machine has, adds
/// the samples, and gives the command's exit status. A `Frequency` of zero
/// stands for one that suits the source.
llvm::Expected<int> recordWithPerf(llvm::ArrayRef<std::string> Command,
                                   unsigned Frequency, Recording &Into);

} // namespace stalemate

#endif
