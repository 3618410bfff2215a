// Sorts x86-64 instructions into the few that are modelled, those that the
// processor may run in a stub, and the rest.
//
// A stub holds only an instruction that X86Mnemonics.h lists, encoded anew, and
// with its memory operand turned to a window of our own.

#ifndef STALEMATE_LIB_BURSTS_X86DECODER_H
#define STALEMATE_LIB_BURSTS_X86DECODER_H

#include "CycleModel.h"
#include "X86Mnemonics.h"
#include "stalemate/Llvm/X86Names.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"

namespace stalemate {

struct X86Instruction {
  static constexpr size_t MaxLength = 15;
  /// An entry of Registers::General that is always zero.
  static constexpr uint8_t NoRegister = 31;

  X86Action Action = X86Action::Unforeseeable;
  uint8_t Length = MaxLength;
  uint8_t Register = NoRegister;
  /// With an address, `Value` is its displacement. Otherwise it is a constant
  /// or the target of a jump. Neither is relative to the instruction.
  bool HasAddress = false, IsThreadLocal = false;
  uint8_t Base = NoRegister, Index = NoRegister, Scale = 0;
  /// As in the low bits of a conditional jump's opcode.
  uint8_t Condition = 0;
  /// In bytes: of the memory operand, of the elements of a string or a gather,
  /// or of the result of `lea`.
  uint8_t Width = 0;
  bool Repeats = false;
  /// `Register` numbers a bit, which may lie far from the address.
  bool TestsBit = false;
  /// Of a gather, in which `Register`, `Index` and `Mask` are vectors.
  uint8_t Mask = 0, IndexWidth = 0, Elements = 0;
  uint64_t Value = 0;
  InstructionCost Cost;
};

class X86Decoder {
public:
  /// `Window` is the address that stubs are to use for their memory operand.
  explicit X86Decoder(int32_t Window) : Window(Window) {}
  llvm::Error open();
  /// Decodes the usual opcodes once. The first of each loads LLVM's tables and
  /// searches the list of mnemonics, and a few such would use up a burst's
  /// time.
  void warmUp();

  /// For an instruction that computes, `Stub` gets the code to run.
  X86Instruction decode(llvm::ArrayRef<uint8_t> Bytes, uint64_t Address,
                        llvm::SmallVectorImpl<char> &Stub);

private:
  using Bank = X86Bank;

  /// What all instructions of one opcode share.
  struct Kind {
    X86Family Family = X86Family::Unlisted;
    std::string Mnemonic;
    /// Of the memory operand; zero if there is none, or it has no one size.
    uint8_t Width = 0;
  };

  const Kind &kindOf(const llvm::MCInst &Code);
  InstructionCost costOf(const llvm::MCInst &Code,
                         const X86Instruction &Decoded) const;
  bool readGather(const llvm::MCInst &Code, const Kind &Facts,
                  X86Instruction &Into) const;
  void sortRegisters();
  Bank bankOf(const llvm::MCOperand &Operand) const {
    return Operand.isReg() ? Banks[Operand.getReg().id()] : Bank::Other;
  }
  bool readAddress(llvm::ArrayRef<llvm::MCOperand> Parts, uint64_t Next,
                   X86Instruction &Into) const;
  bool readOperand(llvm::ArrayRef<llvm::MCOperand> Parts, uint64_t Next,
                   X86Instruction &Into) const;
  bool model(const llvm::MCInst &Code, uint64_t Next,
             X86Instruction &Into) const;
  X86Action confine(llvm::MCInst &Code, const Kind &Facts, uint64_t Next,
                    X86Instruction &Into) const;

  const int32_t Window;
  Ticks AtomicTime = 0;
  const llvm::MCTargetOptions Options;
  std::unique_ptr<llvm::MCRegisterInfo> RegisterInfo;
  std::unique_ptr<llvm::MCAsmInfo> AsmInfo;
  std::unique_ptr<llvm::MCSubtargetInfo> Subtarget;
  std::unique_ptr<llvm::MCInstrInfo> Opcodes;
  std::unique_ptr<llvm::MCContext> Context;
  std::unique_ptr<llvm::MCDisassembler> Disassembler;
  std::unique_ptr<llvm::MCCodeEmitter> Encoder;
  std::unique_ptr<llvm::MCInstPrinter> Printer;
  /// By LLVM's register number.
  std::vector<Bank> Banks;
  /// By the same, its bit in the sets of InstructionCost, or none.
  std::vector<uint64_t> CostBits;
  llvm::DenseMap<unsigned, Kind> Kinds;
  /// Many opcodes share a mnemonic, and to search the list for it is slow.
  llvm::StringMap<X86Family> Families;
};

} // namespace stalemate

#endif
