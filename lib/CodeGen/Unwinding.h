#ifndef STALEMATE_LIB_CODEGEN_UNWINDING_H
#define STALEMATE_LIB_CODEGEN_UNWINDING_H

#include "stalemate/CodeGen/Snapshot.h"

namespace stalemate {

/// A function's sections, and their blocks, as they are emitted.
using Parts = std::vector<std::vector<BlockIndex>>;

/// Moves as few blocks as it takes for LLVM to get the unwind tables right.
/// Blocks only move to earlier sections, which may leave one empty.
void orderForUnwinding(const Snapshot &Function, Parts &Sections);

/// Whether the unwind tables would be wrong for a second copy of the block.
bool needsSoleCopy(const llvm::MachineBasicBlock &MBB);

} // namespace stalemate

#endif
