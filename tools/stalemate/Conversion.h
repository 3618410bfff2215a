// The steps that `convert` and `record` share.

#ifndef STALEMATE_TOOLS_CONVERSION_H
#define STALEMATE_TOOLS_CONVERSION_H

#include "stalemate/Samples/Recording.h"

namespace stalemate {

/// Adds a file of any format, or stdin for `-`.
llvm::Error readInput(llvm::StringRef Path, Recording &Into);

/// Attributes the samples, lays out each function, writes the profile and
/// prints the summary.
llvm::Error writeRecording(Recording &Samples, llvm::StringRef OutputPath);

} // namespace stalemate

#endif
