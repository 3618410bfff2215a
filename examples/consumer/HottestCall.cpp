// A machine pass that prints the hottest call of each function, by the weights
// that Stalemate infers from a stale profile.

#include "stalemate/CodeGen/BasicBlockMatchingAndInference.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/GlobalValue.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using stalemate::BasicBlockMatchingAndInference;

namespace {

struct HottestCall : MachineFunctionPass {
  static inline char ID = 0;

  HottestCall() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<BasicBlockMatchingAndInference>();
    AU.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(AU);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const std::optional<stalemate::WeightInfo> Weights =
        getAnalysis<BasicBlockMatchingAndInference>().getWeightInfo(
            MF.getName());
    if (!Weights)
      return false;

    const GlobalValue *Callee = nullptr;
    uint64_t Most = 0;
    for (const MachineBasicBlock &MBB : MF)
      for (const MachineInstr &MI : MBB)
        if (MI.isCall() && MI.getNumOperands() > 0 &&
            MI.getOperand(0).isGlobal() &&
            Weights->BlockWeights.lookup(&MBB) > Most) {
          Callee = MI.getOperand(0).getGlobal();
          Most = Weights->BlockWeights.lookup(&MBB);
        }
    if (Callee)
      errs() << MF.getName() << " calls " << Callee->getName() << ' ' << Most
             << " times\n";
    return false;
  }
};

const RegisterPass<HottestCall> Registered("hottest-call", "Hottest Call");

// Stalemate's passes follow `bbsections-prepare`. This plugin links to that
// one, so its callback runs later, and its pass comes after them.
const RegisterTargetPassConfigCallback Callback([](TargetMachine &TM,
                                                   legacy::PassManagerBase &,
                                                   TargetPassConfig *Config) {
  if (TM.getBBSectionsType() != BasicBlockSection::List)
    return;
  const PassInfo *Anchor = PassRegistry::getPassRegistry()->getPassInfo(
      StringRef("bbsections-prepare"));
  Config->insertPass(Anchor->getTypeInfo(), &HottestCall::ID);
});

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "HottestCall", "1", [](PassBuilder &) {}};
}
