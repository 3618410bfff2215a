// Single instructions in executable memory. The processor itself then gives
// their meaning, and no arithmetic has to be modelled.

#ifndef STALEMATE_LIB_BURSTS_STUBS_H
#define STALEMATE_LIB_BURSTS_STUBS_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <unordered_map>

namespace stalemate {

inline constexpr llvm::StringLiteral WithoutStubs =
    "bursts need memory that is writable and executable, in the recorder "
    "alone; allow `execmem` in SELinux, or turn off systemd's "
    "MemoryDenyWriteExecute: ";

class Stubs {
public:
  Stubs() = default;
  Stubs(const Stubs &) = delete;
  Stubs &operator=(const Stubs &) = delete;
  ~Stubs();

  /// `Epilogue` is the code that follows each instruction. One that faults is
  /// left for `Resume`. They may be run by the calling thread only. If
  /// this fails, errno tells why.
  bool open(llvm::StringRef Epilogue, void (*Resume)());

  /// Null if there is no room.
  const void *add(llvm::StringRef Instruction);
  bool isFull() const;
  void clear();

  /// Whether a stub has faulted since this was last asked.
  static bool takeFault();

private:
  std::string Epilogue;
  size_t Used = 0;
  bool IsOpen = false;
  std::unordered_map<std::string, const void *> Known;
};

} // namespace stalemate

#endif
