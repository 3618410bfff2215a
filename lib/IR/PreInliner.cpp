#include "PreInliner.h"
#include "stalemate/Host/Diagnostics.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;

namespace stalemate {

PreservedAnalyses PreInliner::run(Module &M,
                                  ModuleAnalysisManager &Analyses) const {
  constexpr int Threshold = 75, HintThreshold = 325;
  InlineParams Limits;
  Limits.DefaultThreshold = Threshold;
  Limits.HintThreshold = IsForSize ? Threshold : HintThreshold;
  FunctionPassManager Cleanup;
  Cleanup.addPass(SROAPass(SROAOptions::ModifyCFG));
  Cleanup.addPass(EarlyCSEPass());
  Cleanup.addPass(
      SimplifyCFGPass(SimplifyCFGOptions().convertSwitchRangeToICmp(true)));
  Cleanup.addPass(InstCombinePass());
  ModuleInlinerWrapperPass Inliner(Limits, /*MandatoryFirst=*/true,
                                   {Phase, InlinePass::EarlyInliner});
  Inliner.getPM().addPass(createCGSCCToFunctionPassAdaptor(
      std::move(Cleanup), /*EagerlyInvalidate=*/true));
  ModulePassManager Passes;
  Passes.addPass(std::move(Inliner));
  Passes.addPass(GlobalDCEPass());
  return Passes.run(M, Analyses);
}

// Unlike a clone, a copy through bitcode keeps the order of uses, on which the
// inliner's result depends. In a context of its own, it shares no constants
// with the module and sends the user no remarks.
void PreInliner::runOnCopy(const Module &M, ModuleAnalysisManager &Analyses,
                           function_ref<void(Module &)> Look) const {
  SmallString<0> Bitcode;
  raw_svector_ostream OS(Bitcode);
  WriteBitcodeToFile(M, OS, /*ShouldPreserveUseListOrder=*/true);
  struct Silent : DiagnosticHandler {
    bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
    bool isAnalysisRemarkEnabled(StringRef) const override { return false; }
    bool isMissedOptRemarkEnabled(StringRef) const override { return false; }
    bool isPassedOptRemarkEnabled(StringRef) const override { return false; }
    bool isAnyRemarkEnabled() const override { return false; }
  };
  LLVMContext Context;
  Context.setDiagnosticHandler(std::make_unique<Silent>());
  Context.setDiscardValueNames(M.getContext().shouldDiscardValueNames());
  const std::unique_ptr<Module> Copy = orExit(
      parseBitcodeFile({Bitcode.str(), M.getModuleIdentifier()}, Context));
  run(*Copy, Analyses);
  Look(*Copy);
  Analyses.clear(*Copy, Copy->getName());
}

} // namespace stalemate
