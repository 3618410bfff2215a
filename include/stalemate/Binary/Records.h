// Splits the section that Graph/Codec.h describes into its records.

#ifndef STALEMATE_BINARY_RECORDS_H
#define STALEMATE_BINARY_RECORDS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <vector>

namespace stalemate {

struct Record {
  uint8_t Version = 0;
  uint64_t Address = 0;
  /// For decodeGraph(), if the version is ours. Points into the section.
  llvm::StringRef Bytes;
};

llvm::Expected<std::vector<Record>> readRecords(llvm::StringRef Section,
                                                bool IsLittleEndian = true);

} // namespace stalemate

#endif
