// Callgrind's counts by object file, and their way into binaries.

#ifndef STALEMATE_LIB_SAMPLES_CALLGRINDOBJECTS_H
#define STALEMATE_LIB_SAMPLES_CALLGRINDOBJECTS_H

#include "stalemate/Samples/Recording.h"

namespace stalemate {

/// Valgrind knows an object by its `.text` section alone. Code in any other,
/// such as `.text.hot`, is filed under this name, at its run-time address.
inline constexpr llvm::StringLiteral NamelessObject = "???";

struct CallgrindObject {
  AddressCounts Executed;
  /// Jumps and calls, by the path of the object that they go to.
  std::map<std::string, AddressPairCounts> Branches;
  /// The lowest address that ran under each function name.
  std::map<std::string, uint64_t> Functions;
};

/// The objects of one process, by path.
using CallgrindObjects = std::map<std::string, CallgrindObject>;

llvm::Error addObjects(const CallgrindObjects &Objects, Recording &Into);

} // namespace stalemate

#endif
