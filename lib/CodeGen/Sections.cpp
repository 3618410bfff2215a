#include "Sections.h"
#include "Parts.h"
#include "Unwinding.h"
#include "stalemate/Host/Settings.h"
#include "stalemate/Llvm/Names.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/CodeGen/BasicBlockSectionUtils.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Constants.h"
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

bool keepsX16(const MachineFunction &MF) {
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  auto IsLowHalf = [&](MCRegister Reg) {
    return StringRef(TRI.getName(Reg)) == host::aarch64::LowHalfOfX16;
  };
  // A tuple of registers is reserved if any of them is, such as x18.
  if (any_of(seq(1U, TRI.getNumRegs()), [&](unsigned Reg) {
        return MF.getRegInfo().isReserved(Reg) && IsLowHalf(Reg);
      }))
    return true;
  return any_of(MF, [&](const MachineBasicBlock &MBB) {
    return any_of(MBB.liveins_dbg(), [&](const auto &Live) {
      return any_of(TRI.subregs_inclusive(Live.PhysReg), IsLowHalf);
    });
  });
}

/// On AArch64 a branch between sections may go through a linker's thunk, which
/// overwrites x16. Where x16 is live, LLVM spills it or, out of the cold
/// section, branches indirectly. Under BTI the target then has no landing
/// instruction; a spill needs a function without a red zone; and a section
/// whose first block is reached in both ways gets its symbol twice.
bool breaksFarBranches(const MachineFunction &MF, const Layout &Blocks) {
  if (!MF.getTarget().getTargetTriple().isAArch64())
    return false;
  bool ColdMayEnterSection =
      is_contained(Blocks.Cold, EntryBlock) ||
      (!Blocks.Cold.empty() && Blocks.Clusters.size() > 1);
  return (ColdMayEnterSection ||
          MF.getFunction().hasFnAttribute(host::attribute::GuardsTargets) ||
          !MF.getSubtarget().getInstrInfo()->isFunctionSafeToSplit(MF)) &&
         keepsX16(MF);
}

/// The kernel gives its named sections a meaning, such as `noinstr`. Its tools
/// know one other part of a function, `f.cold`, and find `f` by that name. For
/// a weak function, the name may be another's.
bool confusesKernel(const MachineFunction &MF, const Layout &Blocks) {
  const Function &F = MF.getFunction();
  return settings().ForKernel &&
         (F.hasSection() || F.isWeakForLinker() || Blocks.Clusters.size() > 1 ||
          is_contained(Blocks.Cold, EntryBlock));
}

bool mustStayWhole(const MachineFunction &MF, const Layout &Blocks) {
  return needsOneSection(MF) || breaksFarBranches(MF, Blocks) ||
         confusesKernel(MF, Blocks);
}

/// The sections as they will be emitted, the entry's first.
Parts partsOf(const Layout &Blocks, ArrayRef<MBBSectionID> SectionOf) {
  Parts Sections;
  for (BlockIndex B : Blocks.order()) {
    if (Sections.empty() || SectionOf[B] != SectionOf[Sections.back().back()])
      Sections.emplace_back();
    Sections.back().push_back(B);
  }
  return Sections;
}

/// An empty section still gets an unwind record, at the address of whatever
/// follows it, and the unwinder may take that one for the real one.
void dissolveVacantSections(const Snapshot &Function, Parts &Sections) {
  for (std::vector<BlockIndex> &Part : drop_begin(Sections))
    if (all_of(Part, [&](BlockIndex B) {
          return isVacant(*Function.Blocks[B]) &&
                 !Function.Blocks[B]->isEHPad();
        })) {
      append_range(Sections.front(), Part);
      Part.clear();
    }
}

/// A jump table's unused entries lead to an empty block. objtool stops reading
/// the table there, unless that is the end of the function's first part.
void moveEmptyBlocksToEnd(const Snapshot &Function, Parts &Sections) {
  std::vector<BlockIndex> Empty;
  auto IsEmpty = [&](BlockIndex B) {
    const MachineBasicBlock &MBB = *Function.Blocks[B];
    return B != EntryBlock && MBB.succ_empty() &&
           all_of(MBB, [](const MachineInstr &MI) {
             return MI.isMetaInstruction();
           });
  };
  for (std::vector<BlockIndex> &Part : Sections) {
    copy_if(Part, std::back_inserter(Empty), IsEmpty);
    erase_if(Part, IsEmpty);
  }
  append_range(Sections.front(), Empty);
}

/// Where each block goes, once the layout has been made safe to emit.
struct Placement {
  Placement(const Snapshot &Function, const Layout &Blocks)
      : SectionOf(Function.Cfg.size(), MBBSectionID::ColdSectionID) {
    for (auto [Number, Cluster] : enumerate(Blocks.Clusters))
      for (BlockIndex B : Cluster)
        SectionOf[B] = static_cast<unsigned>(Number);
    Parts Sections = partsOf(Blocks, SectionOf);
    auto Ids = map_to_vector(
        Sections, [&](const auto &Part) { return SectionOf[Part.front()]; });
    orderForUnwinding(Function, Sections);
    dissolveVacantSections(Function, Sections);
    if (settings().ForKernel)
      moveEmptyBlocksToEnd(Function, Sections);
    for (auto [Id, Part] : zip_equal(Ids, Sections))
      for (BlockIndex B : Part) {
        SectionOf[B] = Id;
        Order.push_back(B);
      }
  }

  std::vector<MBBSectionID> SectionOf;
  std::vector<BlockIndex> Order;
};

/// Whether the function may hold `&&a - &&b`.
bool computesWithLabels(const Function &F) {
  return any_of(F, [](const BasicBlock &BB) {
    const BlockAddress *Address = BlockAddress::lookup(&BB);
    return Address && any_of(Address->users(), IsaPred<ConstantExpr>);
  });
}

Layout currentLayout(const Snapshot &Function) {
  Layout Current;
  for (auto [B, MBB] : enumerate(Function.Blocks)) {
    if (MBB->getSectionID() == MBBSectionID::ColdSectionID) {
      Current.Cold.push_back(B);
      continue;
    }
    if (B == EntryBlock || !MBB->sameSection(Function.Blocks[B - 1]))
      Current.Clusters.emplace_back();
    Current.Clusters.back().push_back(B);
  }
  return Current;
}

bool isInEffect(const Snapshot &Function, const Placement &Wanted) {
  for (BlockIndex B = 1; B < Function.Cfg.size(); ++B)
    if (Wanted.Order[B] != B ||
        Function.Blocks[B]->sameSection(Function.Blocks[B - 1]) !=
            (Wanted.SectionOf[B] == Wanted.SectionOf[B - 1]))
      return false;
  return true;
}

/// A landing pad at offset zero of its section reads as "no landing pad".
/// LLVM's own guard is fooled by an earlier block that holds only debug
/// instructions.
void keepPadsOffSectionStarts(MachineFunction &MF) {
  bool HasCode = false;
  for (MachineBasicBlock &MBB : MF) {
    HasCode &= !MBB.isBeginSection();
    if (!HasCode && MBB.isEHPad()) {
      auto Label = find_if(MBB, std::mem_fn(&MachineInstr::isEHLabel));
      if (Label != MBB.end() && std::all_of(MBB.begin(), Label, mayEmitNothing))
        MF.getSubtarget().getInstrInfo()->insertNoop(MBB, Label);
    }
    HasCode = HasCode || !all_of(MBB, mayEmitNothing);
  }
}

} // namespace

bool mayBeSplit(const MachineFunction &MF, const Layout &Blocks) {
  return MF.getSubtarget().getInstrInfo()->isFunctionSafeToSplit(MF) &&
         !mustStayWhole(MF, Blocks);
}

void applyLayout(MachineFunction &MF, const Snapshot &Function,
                 const Layout &Blocks) {
  Placement Final(Function, Blocks);
  std::vector<size_t> Position(MF.getNumBlockIDs());
  for (auto [Index, B] : enumerate(Final.Order)) {
    MachineBasicBlock &MBB = *Function.Blocks[B];
    Position[MBB.getNumber()] = Index;
    MBB.setSectionID(Final.SectionOf[B]);
    MBB.setIsBeginSection(false);
    MBB.setIsEndSection(false);
  }
  MF.setBBSectionsType(BasicBlockSection::List);
  sortBasicBlocksAndUpdateBranches(
      MF, [&](const MachineBasicBlock &A, const MachineBasicBlock &B) {
        return Position[A.getNumber()] < Position[B.getNumber()];
      });
  keepPadsOffSectionStarts(MF);
}

bool mendLayout(MachineFunction &MF, const Snapshot &Function, bool Split) {
  if (!MF.hasBBSections())
    return false;
  // A computed goto by itself works across sections.
  Graph Limits = Function.Cfg;
  if (!computesWithLabels(MF.getFunction()))
    for (auto [B, MBB] : zip_equal(Limits.Blocks, Function.Blocks))
      B.IsPinned =
          !MF.getSubtarget().getInstrInfo()->isMBBSafeToSplitToCold(*MBB);
  Layout Blocks = currentLayout(Function);
  legalize(Limits, Blocks);
  if (!Split || mustStayWhole(MF, Blocks))
    Blocks = {{Blocks.order()}, {}};
  if (isInEffect(Function, Placement(Function, Blocks))) {
    keepPadsOffSectionStarts(MF);
    return false;
  }
  applyLayout(MF, Function, Blocks);
  return true;
}

} // namespace stalemate
