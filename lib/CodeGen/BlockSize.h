#ifndef STALEMATE_LIB_CODEGEN_BLOCKSIZE_H
#define STALEMATE_LIB_CODEGEN_BLOCKSIZE_H

#include <cstdint>

namespace llvm {
class MachineBasicBlock;
} // namespace llvm

namespace stalemate {

/// The bytes that a block will take: as the target says, or estimated on x86,
/// where it does not.
uint32_t estimateSize(const llvm::MachineBasicBlock &MBB);

} // namespace stalemate

#endif
