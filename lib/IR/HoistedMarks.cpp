#include "HoistedMarks.h"
#include "PassWatching.h"
#include "stalemate/IR/MarkLabels.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace stalemate {

namespace {

/// Of the labels before an instruction, those that look as if they were
/// hoisted.
SmallVector<DbgLabelRecord *, 4> suspectsBefore(const Instruction &I) {
  if (!I.hasDbgRecords())
    return {};
  SmallVector<DbgLabelRecord *, 4> Labels = markLabelsBefore(I);
  // LLVM takes the location from an instruction that it makes unconditional.
  // A chain of such comparisons may have become a switch already.
  if (I.isTerminator() ? isa<SwitchInst>(I) : !I.getDebugLoc())
    return Labels;
  // From arms that start alike, it hoists each arm's copy of a label.
  SmallVector<DbgLabelRecord *, 4> Repeated;
  for (auto [First, Second] : zip(Labels, drop_begin(Labels, !Labels.empty())))
    if (First->isEquivalentTo(*Second))
      Repeated.push_back(Second);
  return Repeated;
}

class HoistWatcher {
public:
  void before(Function &F) {
    Innocent.clear();
    for (Instruction &I : instructions(F))
      if (!suspectsBefore(I).empty())
        Innocent.emplace_back(&I);
  }

  void after(Function &F) {
    const SmallPtrSet<const Value *, 8> Known(from_range, Innocent);
    for (const Instruction &I : instructions(F))
      for (DbgLabelRecord *Copy : suspectsBefore(I))
        if (!Known.contains(&I))
          Copy->eraseFromParent();
  }

private:
  /// Those that looked so before the pass, as in an unrolled loop.
  std::vector<WeakVH> Innocent;
};

/// Loop rotation moves a small last block, such as `i++`, in front of the test
/// that comes before it, with its locations.
class LatchWatcher {
public:
  void before(Loop &Own) {
    Marks.clear();
    BasicBlock *Last = Own.getLoopLatch();
    BasicBlock *Before = Last ? Last->getSinglePredecessor() : nullptr;
    if (!Before || !Last->getSingleSuccessor() || !Own.isLoopExiting(Before))
      return;
    Latch = Last;
    Test = Before->getTerminator();
    for (const DbgLabelRecord *Copy : markLabelsIn(*Last))
      Marks.emplace_back(Copy->getLabel(), Copy->getDebugLoc());
  }

  void after(Loop & /*Own*/) {
    if (Marks.empty() || Latch || !Test)
      return;
    for (DbgLabelRecord *Copy :
         markLabelsIn(*cast<Instruction>(Test)->getParent()))
      if (is_contained(Marks, Marked(Copy->getLabel(), Copy->getDebugLoc())))
        Copy->eraseFromParent();
  }

private:
  using Marked = std::pair<const DILabel *, const DILocation *>;

  WeakVH Latch, Test;
  SmallVector<Marked, 2> Marks;
};

} // namespace

void dropHoistedMarks(PassInstrumentationCallbacks &Callbacks) {
  watchPasses<HoistWatcher, Function, SimplifyCFGPass, LoopSimplifyPass>(
      Callbacks);
  watchPasses<LatchWatcher, Loop, LoopRotatePass>(Callbacks);
}

} // namespace stalemate
