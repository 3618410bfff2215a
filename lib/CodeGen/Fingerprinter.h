#ifndef STALEMATE_LIB_CODEGEN_FINGERPRINTER_H
#define STALEMATE_LIB_CODEGEN_FINGERPRINTER_H

#include "stalemate/Graph/Graph.h"
#include "llvm/ADT/DenseMap.h"

namespace llvm {
class BasicBlock;
class DataLayout;
class Function;
class GlobalValue;
class Instruction;
class MachineBasicBlock;
class MachineInstr;
class Value;
} // namespace llvm

namespace stalemate {

/// The function that a call instruction names, if it is one of the module's.
const llvm::GlobalValue *directCallee(const llvm::MachineInstr &MI);

/// Graph::Context.
uint32_t hashUsers(const llvm::Function &F);

/// Computes the fingerprints of one function's blocks. A change to what it
/// computes needs a new SchemeVersion.
class Fingerprinter {
public:
  explicit Fingerprinter(const llvm::DataLayout &Layout) : Layout(Layout) {}

  /// Sets the block's Print and Callees.
  void describe(const llvm::MachineBasicBlock &MBB, Block &Described);

private:
  struct IrSummary {
    uint64_t Exact = 0;
    uint64_t Shape = 0;
    /// Names of functions and globals, and contents of strings.
    llvm::SmallVector<uint16_t, 8> Names;
    llvm::SmallVector<uint16_t, Fingerprint::MaxTokens> Others;
  };

  struct GlobalHash {
    uint64_t Whole = 0;
    /// Without a function's namespace, template arguments and signature.
    uint64_t Lasting = 0;
  };

  const IrSummary &summarize(const llvm::BasicBlock &BB);
  void addInstruction(const llvm::Instruction &I, IrSummary &Summary);
  uint64_t hashOperation(const llvm::Instruction &I);
  GlobalHash hashGlobal(const llvm::GlobalValue &Global);
  uint64_t hashAccess(const llvm::Value &Pointer) const;

  const llvm::DataLayout &Layout;
  llvm::DenseMap<const llvm::BasicBlock *, IrSummary> Summaries;
  llvm::DenseMap<const llvm::GlobalValue *, GlobalHash> GlobalHashes;
};

} // namespace stalemate

#endif
