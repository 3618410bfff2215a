#include "stalemate/Graph/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace stalemate {

StringRef stableName(StringRef Name) {
  while (true) {
    size_t Dot = Name.rfind('.');
    if (Dot == StringRef::npos || Dot == 0)
      return Name;
    StringRef Suffix = Name.drop_front(Dot + 1);
    bool IsNumber = !Suffix.empty() && all_of(Suffix, isDigit);
    if (!IsNumber && Suffix != "cfi")
      return Name;
    Name = Name.take_front(Dot);
    if (IsNumber && !Name.consume_back(".llvm"))
      Name.consume_back(".__uniq");
  }
}

uint32_t hashName(StringRef Name) {
  return static_cast<uint32_t>(xxh3_64bits(stableName(Name)));
}

} // namespace stalemate
