// Prints what the analysis found, for tests and for the curious:
//
//     function f: matched 3 of 4 blocks by hash ...
//       bb.0 id=0 fingerprint=1a2b3c4d:5e6f:7081 old=0 exact weight=100
//         -> bb.2 weight=60

#include "Passes.h"
#include "stalemate/CodeGen/BasicBlockMatchingAndInference.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace stalemate {
namespace {

void printMatch(raw_ostream &OS, const Plan &Decided, BlockIndex B) {
  if (Decided.Match.Pairs.empty())
    return;
  if (const BlockPair &Pair = Decided.Match.Pairs[B])
    OS << " old=" << Decided.Source->Cfg.Blocks[Pair.Old].Id
       << (Pair.isExact() ? " exact" : " loose");
  else
    OS << " unmatched";
}

class Printer : public MachineFunctionPass {
public:
  static char ID;

  Printer() : MachineFunctionPass(ID) {}

  StringRef getPassName() const override { return "Stalemate Printer"; }

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<BasicBlockMatchingAndInference>();
    AU.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(AU);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const auto &Analysis = getAnalysis<BasicBlockMatchingAndInference>();
    const Plan &Decided = Analysis.getPlan();
    const auto &[Cfg, Blocks] = Analysis.getSnapshot();
    std::optional<WeightInfo> Weights = Analysis.getWeightInfo(MF.getName());

    buffer_ostream OS(errs());
    OS << "function " << MF.getName() << ": " << summarize(Decided, Cfg)
       << '\n';
    for (auto [Index, B, MBB] : enumerate(Cfg.Blocks, Blocks)) {
      OS << formatv("  bb.{0} id={1} fingerprint={2:x-8}:{3:x-4}:{4:x-4}",
                    MBB->getNumber(), B.Id, B.Print.Exact, B.Print.Shape,
                    B.Print.Code);
      printMatch(OS, Decided, Index);
      if (!Weights) {
        OS << '\n';
        continue;
      }
      OS << " weight=" << Weights->BlockWeights.lookup(MBB)
         << (Decided.IsCold[Index] ? " cold\n" : "\n");
      for (EdgeIndex E : B.Out) {
        const MachineBasicBlock *Target = Blocks[Cfg.Edges[E].Target];
        OS << "    -> bb." << Target->getNumber()
           << " weight=" << Weights->EdgeWeights.lookup({MBB, Target}) << '\n';
      }
    }
    return false;
  }
};

char Printer::ID = 0;

} // namespace

const PassInfo &printerPass() {
  return describePass<Printer>("stalemate-print",
                               "Print block matches and weights");
}

} // namespace stalemate
