#ifndef STALEMATE_LIB_IR_MARKING_H
#define STALEMATE_LIB_IR_MARKING_H

#include "stalemate/IR/MarkLabels.h"
#include "stalemate/IR/Snapshot.h"
#include <unordered_map>

namespace stalemate {

/// Marks a module for graphs that are taken from it, or from a copy of it in
/// which small functions were inlined.
class Marker {
public:
  /// Puts a numbered label in each block, and at each call through a pointer.
  explicit Marker(llvm::Module &M);

  /// Lets the labels that ended up in a graph stand for its blocks and sites.
  void explain(const IrSnapshot &Function, uint64_t Id);

  /// Writes the meanings into the labels, and removes those that have none.
  void finish();

private:
  struct Label {
    llvm::DbgLabelRecord *Record = nullptr;
    const llvm::Function *Owner = nullptr;
    bool IsEntry = false;
    LabelMeanings Meanings;
  };

  void place(llvm::Instruction &Before, const llvm::DILocation &Place,
             bool IsEntry);

  std::vector<Label> Labels;
  /// By keyOf() its call, the number of a site's label.
  std::unordered_map<uint32_t, uint32_t> Sites;
  /// The paths along which a function is part of other functions' graphs.
  llvm::DenseMap<const llvm::Function *, llvm::SmallVector<InlinePath, 2>>
      Inlined;
};

} // namespace stalemate

#endif
