#include "IdleCode.h"
#include "stalemate/Host/Internals.h"
#include "stalemate/Host/ModuleView.h"
#include "llvm/Analysis/InlineAdvisor.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace stalemate {

/// The inliner is the first pass to ask what is cold.
static InlineAdvisor *makeAdvisor(Module &M, FunctionAnalysisManager &Analyses,
                                  InlineParams Limits, InlineContext Where) {
  if (hasOurSummary(M)) {
    host::switchOffHarmfulUsesOfCounts();
    Limits.ColdThreshold = std::nullopt;
    Limits.ColdCallSiteThreshold = std::nullopt;
  }
  return new DefaultInlineAdvisor(M, Analyses, Limits, Where);
}

void keepIdleCodeFast(PassBuilder &Builder) {
  if (host::hasOtherInlineAdvisor())
    return;
  Builder.registerAnalysisRegistrationCallback(
      [](ModuleAnalysisManager &Analyses) {
        Analyses.registerPass(
            [] { return PluginInlineAdvisorAnalysis(makeAdvisor); });
      });
}

} // namespace stalemate
