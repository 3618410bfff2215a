#include "Sections.h"
#include "llvm/CodeGen/BasicBlockSectionUtils.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace stalemate {
namespace {

bool mayEmitNothing(const MachineInstr &MI) {
  return MI.isMetaInstruction() || MI.isInlineAsm();
}

/// Such as the block behind a switch whose default is unreachable.
bool isVacant(const MachineBasicBlock &MBB) {
  return MBB.succ_empty() && all_of(MBB, mayEmitNothing);
}

/// On AArch64 a branch between sections may go through a linker's thunk, which
/// overwrites x16. Where x16 is live, LLVM makes the branch an indirect one, and
/// under BTI its target has no landing instruction.
bool mayNeedIndirectBranches(const MachineFunction &MF) {
  if (!MF.getTarget().getTargetTriple().isAArch64() ||
      !MF.getFunction().hasFnAttribute("branch-target-enforcement"))
    return false;
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  auto IsX16 = [&](MCRegister Reg) {
    return any_of(TRI.subregs_inclusive(Reg), [&](MCRegister Part) {
      return StringRef(TRI.getName(Part)) == "W16";
    });
  };
  if (any_of(seq(1U, TRI.getNumRegs()), [&](unsigned Reg) {
        return MF.getRegInfo().isReserved(Reg) && IsX16(Reg);
      }))
    return true;
  return any_of(MF, [&](const MachineBasicBlock &MBB) {
    return any_of(MBB.liveins_dbg(),
                  [&](const auto &Live) { return IsX16(Live.PhysReg); });
  });
}

/// An empty section still gets an unwind record, at the address of whatever
/// follows it, and the unwinder may take that one for the real one.
Layout withoutVacantSections(const Snapshot &Function, Layout Blocks) {
  std::vector<BlockIndex> Homeless;
  std::vector<BlockIndex> *Home = nullptr;
  auto Check = [&](std::vector<BlockIndex> &Section) {
    if (is_contained(Section, EntryBlock)) {
      Home = &Section;
    } else if (all_of(Section, [&](BlockIndex B) {
                 return isVacant(*Function.Blocks[B]) &&
                        !Function.Blocks[B]->isEHPad();
               })) {
      append_range(Homeless, Section);
      Section.clear();
    }
  };
  for_each(Blocks.Clusters, Check);
  Check(Blocks.Cold);
  if (Home)
    append_range(*Home, Homeless);
  return Blocks;
}

/// A landing pad at offset zero of its section reads as "no landing pad". LLVM's
/// own guard is fooled by an earlier block that holds only debug instructions.
void keepPadsOffSectionStarts(MachineFunction &MF) {
  bool HasCode = false;
  for (MachineBasicBlock &MBB : MF) {
    HasCode &= !MBB.isBeginSection();
    if (!HasCode && MBB.isEHPad()) {
      auto Label = find_if(MBB, std::mem_fn(&MachineInstr::isEHLabel));
      if (Label != MBB.end())
        MF.getSubtarget().getInstrInfo()->insertNoop(MBB, Label);
    }
    HasCode = HasCode || !all_of(MBB, mayEmitNothing);
  }
}

} // namespace

bool mayBeSplit(const MachineFunction &MF) {
  return MF.getSubtarget().getInstrInfo()->isFunctionSafeToSplit(MF) &&
         !mayNeedIndirectBranches(MF);
}

void applyLayout(MachineFunction &MF, const Snapshot &Function,
                 const Layout &Blocks) {
  Layout Final = withoutVacantSections(Function, Blocks);
  for (auto [Number, Cluster] : enumerate(Final.Clusters))
    for (BlockIndex B : Cluster)
      Function.Blocks[B]->setSectionID(static_cast<unsigned>(Number));
  for (BlockIndex B : Final.Cold)
    Function.Blocks[B]->setSectionID(MBBSectionID::ColdSectionID);

  std::vector<size_t> Position(MF.getNumBlockIDs());
  for (auto [Index, B] : enumerate(Final.order()))
    Position[Function.Blocks[B]->getNumber()] = Index;
  MF.setBBSectionsType(BasicBlockSection::List);
  sortBasicBlocksAndUpdateBranches(
      MF, [&](const MachineBasicBlock &A, const MachineBasicBlock &B) {
        return Position[A.getNumber()] < Position[B.getNumber()];
      });
  keepPadsOffSectionStarts(MF);
}

} // namespace stalemate
