// Which way of a branch is "true", in terms that survive the optimiser's habit
// of inverting a comparison and swapping the successors.

#ifndef STALEMATE_LIB_CODEGEN_BRANCHSENSE_H
#define STALEMATE_LIB_CODEGEN_BRANCHSENSE_H

#include "stalemate/CodeGen/Snapshot.h"
#include <optional>

namespace llvm {
class CmpInst;
} // namespace llvm

namespace stalemate {

/// One form for a comparison and its inverse: `x > 4` is `x < 5`, inverted.
struct CanonicalCompare {
  enum Relation : uint8_t { Equal, SignedLess, UnsignedLess, Floating };

  Relation Kind = Equal;
  std::optional<int64_t> Bound;
  bool IsInverted = false;

  explicit CanonicalCompare(const llvm::CmpInst &Compare);
};

/// Sets the label of every edge. A change needs a new SchemeVersion.
void labelEdges(Snapshot &Function);

} // namespace stalemate

#endif
