#include "stalemate/CodeGen/BasicBlockMatchingAndInference.h"
#include "ProfileLoader.h"
#include "stalemate/CodeGen/Pipeline.h"
#include "llvm/CodeGen/MachineBlockHashInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace stalemate {

char BasicBlockMatchingAndInference::ID = 0;

BasicBlockMatchingAndInference::BasicBlockMatchingAndInference()
    : MachineFunctionPass(ID) {
  initializePasses(*PassRegistry::getPassRegistry());
}

void BasicBlockMatchingAndInference::getAnalysisUsage(AnalysisUsage &AU) const {
  AU.addRequired<ProfileLoader>();
  AU.addRequired<MachineBlockHashInfo>();
  AU.setPreservesAll();
  MachineFunctionPass::getAnalysisUsage(AU);
}

bool BasicBlockMatchingAndInference::runOnMachineFunction(MachineFunction &MF) {
  const auto &Loader = getAnalysis<ProfileLoader>();
  Name = MF.getName();
  Decided = {};
  Current = Snapshot::take(MF, &getAnalysis<MachineBlockHashInfo>());
  if (!Loader.hasProfile()) {
    Decided.Reason = "no profile was given";
  } else if (MF.empty() || MF.getFunction().hasFnAttribute(Attribute::Naked)) {
    Decided.Outcome = Verdict::Skipped;
    Decided.Reason = "its body is not the compiler's to arrange";
  } else {
    Decided = Loader.plan(MF.getFunction(), Current.Cfg, /*WantLayout=*/true);
  }
  return false;
}

std::optional<WeightInfo>
BasicBlockMatchingAndInference::getWeightInfo(StringRef FunctionName) const {
  if (FunctionName != Name || !Decided.hasCounts())
    return std::nullopt;
  Flow Counts = Decided.profileCounts(Current.Cfg);
  WeightInfo Weights;
  for (auto [MBB, Count] : zip_equal(Current.Blocks, Counts.Blocks))
    Weights.BlockWeights[MBB] = Count;
  for (auto [E, Count] : zip_equal(Current.Cfg.Edges, Counts.Edges))
    Weights.EdgeWeights[{Current.Blocks[E.Source], Current.Blocks[E.Target]}] =
        Count;
  return Weights;
}

} // namespace stalemate
