// The analysis that gives the blocks and edges of today's machine code weights
// from a stale profile. examples/consumer shows a pass that uses it.

#ifndef STALEMATE_CODEGEN_BASICBLOCKMATCHINGANDINFERENCE_H
#define STALEMATE_CODEGEN_BASICBLOCKMATCHINGANDINFERENCE_H

#include "stalemate/CodeGen/Snapshot.h"
#include "stalemate/Plan/Plan.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/CodeGen/MachineFunctionPass.h"

namespace stalemate {

/// A weight for every block and edge, in the profile's units. What enters a
/// block leaves it, except at the entry, at exits and in endless loops.
struct WeightInfo {
  using Edge = std::pair<const llvm::MachineBasicBlock *,
                         const llvm::MachineBasicBlock *>;

  llvm::DenseMap<const llvm::MachineBasicBlock *, uint64_t> BlockWeights;
  llvm::DenseMap<Edge, uint64_t> EdgeWeights;
};

class BasicBlockMatchingAndInference : public llvm::MachineFunctionPass {
public:
  static char ID;

  BasicBlockMatchingAndInference();

  llvm::StringRef getPassName() const override {
    return "Stalemate Basic Block Matching and Inference";
  }
  void getAnalysisUsage(llvm::AnalysisUsage &AU) const override;
  bool runOnMachineFunction(llvm::MachineFunction &MF) override;

  /// The weights of the function that is being compiled. Nothing if that is not
  /// `FunctionName`, or if it has no counts that can be trusted.
  std::optional<WeightInfo> getWeightInfo(llvm::StringRef FunctionName) const;

  /// The function as it was when the analysis ran, and all that was decided.
  const Snapshot &getSnapshot() const { return Current; }
  const Plan &getPlan() const { return Decided; }

private:
  std::string Name;
  Snapshot Current;
  Plan Decided;
};

} // namespace stalemate

#endif
