// Unwind directives hold from one address to the next, so after layout LLVM
// adds some wherever a block's frame differs from that of the block before it.
// It manages this only for some orders, and for the others silently writes
// tables that lose exceptions:
//
// - It does not see the directives in a block that nothing leads to.
// - On AArch64 (CFIFixup) it starts at the end of the prologue, of which it
//   expects one, in order. Blocks before that are taken to have no frame.
// - There, if the tables need to be exact only at calls, it looks at no block
//   but the first of each section.

#include "Unwinding.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace stalemate {
namespace {

bool usesCfiFixup(const MachineFunction &MF) {
  return MF.getTarget().Options.EnableCFIFixup && MF.needsFrameMoves();
}

/// By its code, since branch protection adds its directives only after layout.
bool isInPrologue(const MachineBasicBlock &MBB) {
  return !MBB.isEHPad() && any_of(MBB, [](const MachineInstr &MI) {
    return MI.getFlag(MachineInstr::FrameSetup);
  });
}

bool undoesFrame(const MachineBasicBlock &MBB) {
  return any_of(MBB, [](const MachineInstr &MI) {
    return MI.isCFIInstruction() && MI.getFlag(MachineInstr::FrameDestroy);
  });
}

/// The blocks that `Start` leads to, itself included, going on only from those
/// that `Passes`.
BitVector reach(const Graph &Cfg, BlockIndex Start,
                function_ref<bool(BlockIndex)> Passes) {
  BitVector Seen(Cfg.size());
  Seen.set(Start);
  for (std::vector<BlockIndex> Work = {Start}; !Work.empty();) {
    BlockIndex B = Work.back();
    Work.pop_back();
    if (!Passes(B))
      continue;
    for (EdgeIndex E : Cfg.Blocks[B].Out)
      if (BlockIndex Next = Cfg.Edges[E].Target; !Seen[Next]) {
        Seen.set(Next);
        Work.push_back(Next);
      }
  }
  return Seen;
}

/// The blocks from the prologue to the epilogues, both included.
BitVector framedBlocks(const Snapshot &Function, BlockIndex Start) {
  BitVector Framed = reach(Function.Cfg, Start, [&](BlockIndex B) {
    return !undoesFrame(*Function.Blocks[B]);
  });
  // An epilogue need not have directives.
  Framed.reset(reach(Function.Cfg, EntryBlock,
                     [&](BlockIndex B) { return B != Start; }));
  return Framed.set(Start);
}

/// Puts the prologue's blocks where the first block with a frame stands.
void hoist(ArrayRef<BlockIndex> Prologue, const BitVector &Framed,
           Parts &Sections) {
  auto IsFramed = [&](BlockIndex B) { return Framed[B]; };
  auto &Home = *find_if(
      Sections, [&](const auto &Part) { return any_of(Part, IsFramed); });
  auto Place = find_if(Home, IsFramed) - Home.begin();
  for (std::vector<BlockIndex> &Part : Sections)
    erase_if(Part, [&](BlockIndex B) { return is_contained(Prologue, B); });
  Home.insert(Home.begin() + Place, Prologue.begin(), Prologue.end());
}

} // namespace

void orderForUnwinding(const Snapshot &Function, Parts &Sections) {
  const Graph &Cfg = Function.Cfg;
  BitVector IsLive = reach(Cfg, EntryBlock, [](BlockIndex) { return true; });
  for (std::vector<BlockIndex> &Part : Sections)
    std::stable_partition(Part.begin(), Part.end(), [&](BlockIndex B) {
      return IsLive[B] || none_of(*Function.Blocks[B],
                                  std::mem_fn(&MachineInstr::isCFIInstruction));
    });

  MachineFunction &MF = *Function.Blocks.front()->getParent();
  if (!usesCfiFixup(MF))
    return;
  // A loop that probes the stack makes it several blocks.
  std::vector<BlockIndex> Prologue = Cfg.reversePostOrder();
  erase_if(Prologue, [&](BlockIndex B) {
    return !IsLive[B] || !isInPrologue(*Function.Blocks[B]);
  });
  if (Prologue.empty())
    return;
  BitVector Framed = framedBlocks(Function, Prologue.front());
  for (BlockIndex B : Prologue)
    Framed.set(B);
  hoist(Prologue, Framed, Sections);

  if (MF.getSubtarget().getFrameLowering()->enableFullCFIFixup(MF))
    return;
  for (std::vector<BlockIndex> &Part : Sections)
    if (auto First = find_if(Part, [&](BlockIndex B) { return Framed[B]; });
        First != Part.end() && *First != Prologue.front())
      std::rotate(Part.begin(), First, std::next(First));
}

bool needsSoleCopy(const MachineBasicBlock &MBB) {
  return usesCfiFixup(*MBB.getParent()) && isInPrologue(MBB);
}

} // namespace stalemate
