#include "BlockSize.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace stalemate {

/// In half bytes, since about every other instruction has a prefix.
static unsigned estimateX86(const MachineInstr &MI) {
  if (MI.isReturn() && !MI.isCall())
    return 2;
  if (MI.isBranch())
    return MI.isIndirectBranch() ? 5 : 7;
  if (MI.getNumExplicitOperands() == 1 && MI.getOperand(0).isReg() &&
      !MI.isCall())
    return 3; // Push and pop.
  unsigned Halves = MI.isCall() ? 2 : 5;
  for (const MachineOperand &Operand : MI.explicit_operands()) {
    if (Operand.isReg())
      continue;
    if (!Operand.isImm() || !isInt<8>(Operand.getImm()))
      Halves += 8;
    else if (MI.isMoveImmediate())
      Halves += 5;
    else if (Operand.getImm() != 0 && Operand.getImm() != 1)
      Halves += 3;
  }
  return Halves;
}

uint32_t estimateSize(const MachineBasicBlock &MBB) {
  const MachineFunction &MF = *MBB.getParent();
  bool IsX86 = MF.getTarget().getTargetTriple().isX86();
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  uint32_t Halves = 0;
  for (const MachineInstr &MI : MBB)
    if (!MI.isMetaInstruction())
      Halves += IsX86 ? estimateX86(MI) : 2 * TII.getInstSizeInBytes(MI);
  return std::max(Halves / 2, 1U);
}

} // namespace stalemate
