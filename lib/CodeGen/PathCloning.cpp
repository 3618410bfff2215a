// A path `p a b c` gives the edge from `a` to `b` copies of `b` and `c` of its
// own. The n-th path that copies block `b` makes the block `b.n`. LLVM has a
// pass for this, but it runs before anyone knows if the function has changed.

#include "PathCloning.h"
#include "Unwinding.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include <map>

using namespace llvm;

namespace stalemate {
namespace {

bool isCopyable(const MachineBasicBlock &MBB) {
  return !MBB.isEHPad() && !MBB.hasAddressTaken() &&
         !MBB.isInlineAsmBrIndirectTarget() && !needsSoleCopy(MBB) &&
         none_of(MBB, [](const MachineInstr &MI) {
           // Unwind directives are brought into order after layout.
           return (MI.isNotDuplicable() && !MI.isCFIInstruction()) ||
                  MI.isConvergent() ||
                  MI.getOpcode() == TargetOpcode::INLINEASM_BR;
         });
}

/// Every step has to be a direct branch, or there is nothing to redirect.
bool isClonable(ArrayRef<MachineBasicBlock *> Path,
                const TargetInstrInfo &TII) {
  if (is_contained(Path, nullptr))
    return false;
  return all_of(zip(Path, Path.drop_front()), [&](const auto &Step) {
    auto [From, To] = Step;
    MachineBasicBlock *Taken = nullptr, *NotTaken = nullptr;
    SmallVector<MachineOperand, 4> Condition;
    return From->isSuccessor(To) && isCopyable(*To) &&
           !TII.analyzeBranch(*From, Taken, NotTaken, Condition);
  });
}

void spellOutFallThrough(MachineBasicBlock &MBB, const TargetInstrInfo &TII) {
  if (MachineBasicBlock *Next = MBB.getFallThrough(/*JumpToFallThrough=*/false))
    TII.insertUnconditionalBranch(MBB, Next, MBB.findBranchDebugLoc());
}

MachineBasicBlock *copy(MachineBasicBlock &Original, unsigned CloneId,
                        const TargetInstrInfo &TII) {
  MachineFunction &MF = *Original.getParent();
  MachineBasicBlock *Clone = MF.CreateMachineBasicBlock(
      Original.getBasicBlock(),
      UniqueBBID{Original.getBBID().value_or(UniqueBBID{}).BaseID, CloneId});
  MF.push_back(Clone);
  for (const MachineInstr &MI : Original)
    TII.duplicate(*Clone, Clone->end(), MI);
  for (auto Next = Original.succ_begin(); Next != Original.succ_end(); ++Next)
    Clone->copySuccessor(&Original, Next);
  for (const auto &Live : Original.liveins_dbg())
    Clone->addLiveIn(Live);
  return Clone;
}

} // namespace

void clonePaths(MachineFunction &MF, const FunctionProfile &Profiled,
                unsigned &Refused) {
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  DenseMap<uint64_t, MachineBasicBlock *> BlockOfId;
  for (MachineBasicBlock &MBB : MF)
    if (std::optional<UniqueBBID> Id = MBB.getBBID())
      BlockOfId[Id->BaseID] = &MBB;

  DenseMap<uint64_t, unsigned> Clones;
  for (ArrayRef<uint32_t> Ids : Profiled.ClonePaths) {
    SmallVector<MachineBasicBlock *, 8> Path;
    for (uint32_t Id : Ids)
      Path.push_back(BlockOfId.lookup(Id));
    // Numbers are used up either way, so that later paths keep their names.
    for (uint32_t Id : Ids.drop_front())
      ++Clones[Id];
    if (!isClonable(Path, TII)) {
      ++Refused;
      continue;
    }
    for (MachineBasicBlock *MBB : Path)
      spellOutFallThrough(*MBB, TII);
    // All copies come first: a path may lead back through its first block.
    SmallVector<MachineBasicBlock *, 8> Copies = {Path.front()};
    for (size_t I = 1; I < Path.size(); ++I)
      Copies.push_back(copy(*Path[I], Clones[Ids[I]], TII));
    for (size_t I = 1; I < Path.size(); ++I)
      Copies[I - 1]->ReplaceUsesOfBlockWith(Path[I], Copies[I]);
  }
}

Layout clustersWithClones(const Snapshot &Function,
                          const FunctionProfile &Profiled) {
  std::map<std::pair<uint32_t, uint32_t>, BlockIndex> Unplaced;
  for (auto [Index, MBB] : enumerate(Function.Blocks))
    Unplaced[{Function.Cfg.Blocks[Index].Id,
              MBB->getBBID().value_or(UniqueBBID{}).CloneID}] = Index;
  Layout Result;
  for (const std::vector<BlockName> &Names : Profiled.Clusters) {
    std::vector<BlockIndex> &Cluster = Result.Clusters.emplace_back();
    for (BlockName Name : Names)
      if (auto Found = Unplaced.extract({Name.Base, Name.Clone}))
        Cluster.push_back(Found.mapped());
  }
  append_range(Result.Cold, make_second_range(Unplaced));
  sort(Result.Cold);
  legalize(Function.Cfg, Result);
  return Result;
}

} // namespace stalemate
