#include "stalemate/Graph/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/xxhash.h"
#include <memory>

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

std::string baseName(StringRef Symbol) {
  // The demangler recurses, and a name is the user's text.
  constexpr size_t MaxDemangledLength = 2048;
  std::string Name = stableName(Symbol).str();
  if (!Symbol.starts_with("_Z") || Name.size() > MaxDemangledLength)
    return Name;
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Name.c_str()))
    return Name;
  std::unique_ptr<char, decltype(&std::free)> Base(
      Demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  return Base ? Base.get() : Name;
}

bool isNumbered(StringRef Name) {
  return Name != stableName(Name) ||
         (Name.starts_with("_Z") &&
          (Name.contains("$_") || Name.contains("Ul") || Name.contains("Ut")));
}

uint32_t hashName(StringRef Name) {
  return static_cast<uint32_t>(xxh3_64bits(stableName(Name)));
}

} // namespace stalemate
