// Follows IR blocks through the code generator. Up to register allocation, a
// machine block's ID tells which IR block it starts. The passes after that copy
// and join blocks, so there each start carries a label.

#ifndef STALEMATE_LIB_CODEGEN_BLOCKTRAILS_H
#define STALEMATE_LIB_CODEGEN_BLOCKTRAILS_H

#include "stalemate/CodeGen/Snapshot.h"
#include "llvm/IR/BasicBlock.h"

namespace stalemate {

/// By block of the snapshot, the IR blocks that start in it, in order.
using BlockStarts = std::vector<llvm::SmallVector<const llvm::BasicBlock *, 2>>;

/// Takes the labels out. Leaves out a start that other IR blocks' runs reach
/// too, as where equal blocks were merged.
BlockStarts takeBlockStarts(const Snapshot &Function);

} // namespace stalemate

#endif
