#include "SurplusMarks.h"
#include "PassWatching.h"
#include "stalemate/IR/MarkLabels.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;

namespace stalemate {

namespace {

struct PileWatcher {
  template <typename Unit> static void before(const Unit & /*Code*/) {}

  static void after(const Function &F) {
    constexpr size_t MaxLabelsInBlock = 512;
    for (const BasicBlock &BB : F)
      if (const auto Labels = markLabelsIn(BB);
          Labels.size() > MaxLabelsInBlock)
        for (DbgLabelRecord *Copy : drop_begin(Labels, MaxLabelsInBlock))
          Copy->eraseFromParent();
  }

  static void after(const LazyCallGraph::SCC &Functions) {
    for (const LazyCallGraph::Node &Each : Functions)
      after(Each.getFunction());
  }
};

} // namespace

void dropSurplusMarks(PassInstrumentationCallbacks &Callbacks) {
  watchPasses<PileWatcher, LazyCallGraph::SCC, InlinerPass>(Callbacks);
  watchPasses<PileWatcher, Function, SimplifyCFGPass>(Callbacks);
}

} // namespace stalemate
