#include "stalemate/Host/ModuleCopy.h"
#include "stalemate/Host/Diagnostics.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticHandler.h"

using namespace llvm;

namespace stalemate {

// Unlike a clone, a copy through bitcode keeps the order of uses, on which the
// results of some passes depend.
std::unique_ptr<Module> copyModule(const Module &M, LLVMContext &Into) {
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
  Into.setDiagnosticHandler(std::make_unique<Silent>());
  Into.setDiscardValueNames(M.getContext().shouldDiscardValueNames());
  return orExit(
      parseBitcodeFile({Bitcode.str(), M.getModuleIdentifier()}, Into));
}

} // namespace stalemate
