#ifndef STALEMATE_CODEGEN_SNAPSHOT_H
#define STALEMATE_CODEGEN_SNAPSHOT_H

#include "stalemate/Graph/Graph.h"

namespace llvm {
class MachineBasicBlock;
class MachineBlockHashInfo;
class MachineFunction;
} // namespace llvm

namespace stalemate {

class Fingerprinter;

/// A machine function as a graph with fingerprints.
struct Snapshot {
  Graph Cfg;
  /// By block index; in the order of the function at the time.
  std::vector<llvm::MachineBasicBlock *> Blocks;

  /// Without `Hashes`, the blocks have none.
  static Snapshot take(llvm::MachineFunction &MF,
                       llvm::MachineBlockHashInfo *Hashes = nullptr);
  /// Without `Prints`, they have no fingerprints.
  static Snapshot take(llvm::MachineFunction &MF,
                       llvm::MachineBlockHashInfo *Hashes,
                       Fingerprinter *Prints);
};

} // namespace stalemate

#endif
