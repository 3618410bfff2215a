// A mark travels through the optimiser as a debug label. LLVM copies a label
// wherever it copies the block, and by its own rules never lets debug
// information change the code. docs/fingerprints.md gives the layout.

#ifndef STALEMATE_IR_MARKLABELS_H
#define STALEMATE_IR_MARKLABELS_H

#include "stalemate/Graph/Marks.h"
#include "llvm/IR/BasicBlock.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include <map>

namespace stalemate {

/// A hash of the calls through which code was inlined, innermost first.
using InlinePath = uint32_t;
InlinePath inlinePathOf(const llvm::DILocation &Place);

/// A number for a place in the source, whatever it was inlined into. Never 0.
uint32_t keyOf(const llvm::DILocation &Place);

/// The location for the label of a call's site. Its line is the call's key,
/// and that of a block's label is 0.
const llvm::DILocation &siteLocation(const llvm::DILocation &Call);
inline uint32_t siteKeyOf(const llvm::DbgLabelRecord &Copy) {
  return Copy.getDebugLoc().getLine();
}

/// What a label stands for where its inline path starts with the key. The
/// longest such path counts. `Function` is 0 where it stands for nothing.
using LabelMeanings = std::map<InlinePath, Mark>;

/// `Number` comes back from numberOf(). In a finished label it is hashName() of
/// the function whose entry the label marks, and otherwise 0.
llvm::DILabel *makeLabel(llvm::DILocalScope &Scope,
                         const LabelMeanings &Meanings, uint32_t Number);
uint32_t numberOf(const llvm::DILabel &Label);

/// The same label for code that does the work of `Runs` runs at once.
llvm::DILabel *multiplied(const llvm::DILabel &Label, uint32_t Runs);

bool isMarkLabel(const llvm::DILabel &Label);
llvm::SmallVector<llvm::DbgLabelRecord *, 4>
markLabelsBefore(const llvm::Instruction &I);
llvm::SmallVector<llvm::DbgLabelRecord *, 4>
markLabelsIn(const llvm::BasicBlock &BB);

/// The mark that this copy of a label stands for.
std::optional<Mark> markOf(const llvm::DbgLabelRecord &Copy);

} // namespace stalemate

#endif
