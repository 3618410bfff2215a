#if defined(__x86_64__)

#include "X86Decoder.h"
#include "stalemate/Llvm/Assembler.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace stalemate {

namespace x86 = host::x86;

/// LLVM's operands for an address.
enum : uint8_t { BasePart, ScalePart, IndexPart, OffsetPart, SegmentPart };
static constexpr size_t AddressParts = SegmentPart + 1;

/// Processors take from 5 to 25 cycles, so it is timed against multiplications,
/// which take three on all of them.
static Ticks measureAtomic() {
  auto Quickest = [](auto Operation) {
    auto Least = Lookahead::Clock::duration::max();
    for (unsigned Try = 0; Try < 8; ++Try) {
      const auto Start = Lookahead::Clock::now();
      for (unsigned Each = 0; Each < 2000; ++Each)
        Operation();
      Least = std::min(Least, Lookahead::Clock::now() - Start);
    }
    return std::max<double>(Least.count(), 1);
  };
  uint64_t Value = 1;
  const double Atomic = Quickest([&] {
    asm volatile("lock incq %0" : "+m"(Value));
  });
  const double SixCycles = Quickest([Value]() mutable {
    asm volatile("imul %0, %0; imul %0, %0" : "+r"(Value));
  });
  return std::clamp(6 * Atomic / SixCycles, 4.0, 40.0) * TicksPerCycle;
}

Error X86Decoder::open() {
  AtomicTime = measureAtomic();
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  const Triple Host("x86_64-unknown-linux-gnu");
  std::string Problem;
  const Target *X86 = TargetRegistry::lookupTarget(Host, Problem);
  if (!X86)
    return createStringError(Twine(Problem));
  RegisterInfo.reset(X86->createMCRegInfo(Host));
  AsmInfo.reset(X86->createMCAsmInfo(*RegisterInfo, Host, Options));
  Subtarget.reset(X86->createMCSubtargetInfo(Host, sys::getHostCPUName(), ""));
  if (!Subtarget->getSchedModel().hasInstrSchedModel())
    Subtarget.reset(X86->createMCSubtargetInfo(Host, "x86-64-v3", ""));
  Opcodes.reset(X86->createMCInstrInfo());
  Context = host::makeContext(Host, *AsmInfo, *RegisterInfo, *Subtarget);
  Disassembler.reset(X86->createMCDisassembler(*Subtarget, *Context));
  Encoder.reset(X86->createMCCodeEmitter(*Opcodes, *Context));
  constexpr unsigned IntelSyntax = 1;
  Printer.reset(X86->createMCInstPrinter(Host, IntelSyntax, *AsmInfo, *Opcodes,
                                         *RegisterInfo));
  sortRegisters();
  return Error::success();
}

void X86Decoder::warmUp() {
  // What precedes the opcode: in general instructions, in SSE, and in AVX.
  static constexpr StringLiteral Prefixes[] = {
      "\x48",         "\x0f",     "\x66\x0f", "\xf2\x0f",    "\xf3\x0f",
      "\x66\x0f\x38", "\xc5\xfc", "\xc5\xfd", "\xc4\xe2\x7d"};
  constexpr uint8_t TwoRegisters = 0xc0;
  for (const StringRef Prefix : Prefixes)
    for (unsigned Opcode = 0; Opcode < 256; ++Opcode) {
      SmallVector<uint8_t> Bytes(Prefix.bytes());
      Bytes.append({uint8_t(Opcode), TwoRegisters, 0, 0, 0, 0});
      SmallString<16> Stub;
      decode(Bytes, 0, Stub);
    }
}

void X86Decoder::sortRegisters() {
  Banks.assign(RegisterInfo->getNumRegs(), Bank::Other);
  for (const MCRegisterClass &Class : RegisterInfo->regclasses()) {
    const Bank Own = x86::meaningOf(RegisterInfo->getRegClassName(&Class),
                                    x86::RegisterClasses);
    // ptrace's structure lacks the registers that APX adds.
    for (const MCPhysReg Register : Class)
      if (Own == Bank::Vector ||
          (Own != Bank::Other && RegisterInfo->getEncodingValue(Register) < 16))
        Banks[Register] = Own;
  }
  for (unsigned Register = 1; Register < Banks.size(); ++Register)
    Banks[Register] = x86::meaningOf(RegisterInfo->getName(Register),
                                     x86::Registers, Banks[Register]);
  CostBits.assign(Banks.size(), 0);
  for (unsigned Register = 1; Register < Banks.size(); ++Register) {
    const StringRef Name = RegisterInfo->getName(Register);
    const unsigned Number = RegisterInfo->getEncodingValue(Register);
    // The processor keeps track of the stack pointer at no cost.
    constexpr unsigned Rsp = 4, Flags = Rsp, Vectors = 16, Masks = 48, X87 = 56;
    if (Name == x86::FlagsRegister)
      CostBits[Register] = 1ULL << Flags;
    else if (Banks[Register] == Bank::Vector)
      CostBits[Register] =
          1ULL << (x86::fits(Name, x86::X87Registers)
                       ? X87
                       : Number + (x86::fits(Name, x86::MaskRegisters)
                                       ? Masks
                                       : Vectors));
    else if ((Banks[Register] == Bank::Narrow ||
              Banks[Register] == Bank::Wide) &&
             Number != Rsp)
      CostBits[Register] = 1ULL << Number;
  }
}

bool X86Decoder::readAddress(ArrayRef<MCOperand> Parts, uint64_t Next,
                             X86Instruction &Into) const {
  if (Parts.size() != AddressParts || !Parts[ScalePart].isImm() ||
      !Parts[OffsetPart].isImm())
    return false;
  auto IsAbsent = [](const MCOperand &Part) {
    return Part.isReg() && !Part.getReg();
  };
  auto ReadRegister = [&](const MCOperand &Part, uint8_t &Number) {
    if (bankOf(Part) != Bank::Wide)
      return IsAbsent(Part);
    Number = RegisterInfo->getEncodingValue(Part.getReg());
    return true;
  };
  const bool IsRelative = bankOf(Parts[BasePart]) == Bank::Pc;
  Into.HasAddress = true;
  Into.IsThreadLocal = bankOf(Parts[SegmentPart]) == Bank::Fs;
  Into.Scale = Parts[ScalePart].getImm();
  Into.Value = Parts[OffsetPart].getImm() + (IsRelative ? Next : 0);
  return (IsRelative || ReadRegister(Parts[BasePart], Into.Base)) &&
         ReadRegister(Parts[IndexPart], Into.Index) &&
         (Into.IsThreadLocal || IsAbsent(Parts[SegmentPart]) ||
          bankOf(Parts[SegmentPart]) == Bank::Flat);
}

bool X86Decoder::readOperand(ArrayRef<MCOperand> Parts, uint64_t Next,
                             X86Instruction &Into) const {
  if (Parts.size() != 1)
    return readAddress(Parts, Next, Into);
  if (Parts[0].isImm())
    Into.Value = Parts[0].getImm();
  else
    Into.Register = RegisterInfo->getEncodingValue(Parts[0].getReg());
  return Parts[0].isImm() || bankOf(Parts[0]) != Bank::Other;
}

bool X86Decoder::model(const MCInst &Code, uint64_t Next,
                       X86Instruction &Into) const {
  const ArrayRef<MCOperand> Operands(Code.begin(), Code.end());
  const StringRef Name = Opcodes->getName(Code.getOpcode());
  switch (Into.Action) {
  case X86Action::JumpIf:
    Into.Condition = Operands[1].getImm();
    Into.Value = Next + Operands[0].getImm();
    return true;
  case X86Action::Jump:
  case X86Action::Call:
    if (!Operands[0].isImm())
      return readOperand(Operands, Next, Into);
    Into.Value = Next + Operands[0].getImm();
    return true;
  case X86Action::Push:
  case X86Action::Pop:
    return readOperand(Operands, Next, Into);
  case X86Action::LoadAddress:
    Into.Width = Name == x86::WideAddress ? 8 : 4;
    return readOperand(Operands.take_front(), Next, Into) &&
           readAddress(Operands.drop_front(), Next, Into) &&
           !Into.IsThreadLocal;
  case X86Action::CopyString:
  case X86Action::FillString:
    Into.Width = 1 << StringRef("BWLQ").find(Name.back());
    return all_of(Operands, [&](const MCOperand &Each) {
      return bankOf(Each) == Bank::Wide || !Each.getReg();
    });
  default:
    return true;
  }
}

const X86Decoder::Kind &X86Decoder::kindOf(const MCInst &Code) {
  auto [Slot, IsNew] = Kinds.try_emplace(Code.getOpcode());
  Kind &Facts = Slot->second;
  if (!IsNew)
    return Facts;
  // Only the text tells how large a memory operand is.
  SmallString<64> Text;
  raw_svector_ostream OS(Text);
  Printer->printInst(&Code, 0, "", *Subtarget, OS);
  SmallVector<StringRef> Words;
  SplitString(Text, Words, " \t,");
  erase_if(Words, [](StringRef Word) { return Word.starts_with("{"); });
  Facts.Mnemonic = Words.empty() ? "" : Words.front();
  const auto [Named, IsNewName] = Families.try_emplace(Facts.Mnemonic);
  if (IsNewName)
    Named->second = familyOf(Facts.Mnemonic);
  Facts.Family = Named->second;
  if (const auto *Pointer = find(Words, "ptr"); Pointer != Words.end())
    Facts.Width = StringSwitch<uint8_t>(Pointer[-1])
                      .Case("byte", 1)
                      .Case("word", 2)
                      .Case("dword", 4)
                      .Case("qword", 8)
                      .Case("tbyte", 10)
                      .Case("xmmword", 16)
                      .Case("ymmword", 32)
                      .Case("zmmword", 64)
                      .Default(0);
  return Facts;
}

/// Only AVX2's: the result, the mask, the result again, the address, the mask.
bool X86Decoder::readGather(const MCInst &Code, const Kind &Facts,
                            X86Instruction &Into) const {
  constexpr unsigned AddressAt = 3;
  if (Code.size() != AddressAt + AddressParts + 1)
    return false;
  SmallVector<MCOperand, AddressParts> Address(
      ArrayRef(Code.begin() + AddressAt, AddressParts));
  const MCOperand Indices =
      std::exchange(Address[IndexPart], MCOperand::createReg(MCRegister()));
  if (!readAddress(Address, 0, Into))
    return false;
  auto ReadVector = [&](const MCOperand &Operand, uint8_t &Number) -> unsigned {
    Number = RegisterInfo->getEncodingValue(Operand.getReg());
    const char First = *RegisterInfo->getName(Operand.getReg());
    return First == 'X' ? 16 : First == 'Y' ? 32 : 0;
  };
  // As in vpgatherdq and vgatherqps: the indices, then the elements.
  const StringRef Types = StringRef(Facts.Mnemonic).split("gather").second;
  Into.IndexWidth = Types.front() == 'q' ? 8 : 4;
  Into.Width = Types.ends_with("q") || Types.ends_with("pd") ? 8 : 4;
  Into.Elements =
      std::min(ReadVector(Code.getOperand(0), Into.Register) / Into.Width,
               ReadVector(Indices, Into.Index) / Into.IndexWidth);
  return ReadVector(Code.getOperand(1), Into.Mask) != 0 && Into.Elements != 0;
}

/// Points the instruction's memory operand at the window, and tells whether it
/// is then safe to run.
X86Action X86Decoder::confine(MCInst &Code, const Kind &Facts, uint64_t Next,
                              X86Instruction &Into) const {
  const MCInstrDesc &Description = Opcodes->get(Code.getOpcode());
  if (Facts.Family == X86Family::Unlisted ||
      Code.size() != Description.getNumOperands())
    return X86Action::Unforeseeable;
  const bool UsesVectors = Facts.Family == X86Family::Vector;
  SmallVector<MCOperand, AddressParts> Address;
  for (auto [Info, Operand] : zip_equal(Description.operands(), Code)) {
    if (Info.OperandType == MCOI::OPERAND_MEMORY) {
      const size_t Part = Address.size();
      Address.push_back(Operand);
      Operand = Part == ScalePart    ? MCOperand::createImm(1)
                : Part == OffsetPart ? MCOperand::createImm(Window)
                                     : MCOperand::createReg(MCRegister());
    } else if (const Bank Own = bankOf(Operand);
               !Operand.isImm() && Own != Bank::Narrow && Own != Bank::Wide &&
               !(UsesVectors && Own == Bank::Vector)) {
      return X86Action::Unforeseeable;
    }
  }
  Into.Width = Facts.Width;
  if (!Address.empty() &&
      (Facts.Width == 0 || !readAddress(Address, Next, Into)))
    return X86Action::Unforeseeable;
  Into.TestsBit = Into.HasAddress &&
                  StringRef(Facts.Mnemonic).starts_with("bt") &&
                  Code.getOperand(AddressParts).isReg();
  if (Into.TestsBit)
    Into.Register =
        RegisterInfo->getEncodingValue(Code.getOperand(AddressParts).getReg());
  return UsesVectors ? X86Action::ComputeWithVectors : X86Action::Compute;
}

InstructionCost X86Decoder::costOf(const MCInst &Code,
                                   const X86Instruction &Decoded) const {
  const MCInstrDesc &Description = Opcodes->get(Code.getOpcode());
  InstructionCost Cost;
  if (Decoded.Action == X86Action::Nothing)
    return Cost;
  const bool IsLea = Decoded.Action == X86Action::LoadAddress;
  for (auto [Index, Pair] : enumerate(zip(Description.operands(), Code)))
    if (const auto &[Info, Operand] = Pair; Operand.isReg())
      (Index < Description.getNumDefs()                     ? Cost.Writes
       : Info.OperandType == MCOI::OPERAND_MEMORY && !IsLea ? Cost.AddressReads
                                                            : Cost.Reads) |=
          CostBits[Operand.getReg().id()];
  for (const MCPhysReg Register : Description.implicit_uses())
    Cost.Reads |= CostBits[Register];
  for (const MCPhysReg Register : Description.implicit_defs())
    Cost.Writes |= CostBits[Register];
  Cost.Loads = Description.mayLoad() && Decoded.HasAddress;
  Cost.Stores = Description.mayStore() && Decoded.HasAddress;
  if (!is_contained({X86Action::Compute, X86Action::ComputeWithVectors},
                    Decoded.Action))
    return Cost;

  const MCSchedModel &Model = Subtarget->getSchedModel();
  // LLVM says 100 cycles where it does not know.
  constexpr double MostCycles = 40;
  auto ToTicks = [&](double Cycles) -> Ticks {
    return std::clamp(Cycles, 0.0, MostCycles) * TicksPerCycle;
  };
  unsigned Class = Description.getSchedClass();
  while (Model.getSchedClassDesc(Class)->isVariant())
    Class = Subtarget->resolveVariantSchedClass(Class, &Code, Opcodes.get(),
                                                Model.getProcessorID());
  const MCSchedClassDesc &Timing = *Model.getSchedClassDesc(Class);
  if (!Timing.isValid())
    return Cost;
  const int Cycles = MCSchedModel::computeInstrLatency(*Subtarget, Timing);
  Cost.Latency =
      ToTicks(Cycles - (Cost.Loads ? static_cast<int>(Model.LoadLatency) : 0));
  // The quick ones share the processor's units, and run side by side.
  if (const double Busy =
          MCSchedModel::getReciprocalThroughput(*Subtarget, Timing);
      Busy > 1)
    Cost.Busy = ToTicks(Busy);
  // Such as `xor %eax, %eax`, which needs no input.
  if (Cycles == 0 && Cost.Reads == (Cost.Reads & Cost.Writes))
    Cost.Reads = 0;
  return Cost;
}

X86Instruction X86Decoder::decode(ArrayRef<uint8_t> Bytes, uint64_t Address,
                                  SmallVectorImpl<char> &Stub) {
  constexpr uint8_t Lock = 0xf0, Repeat = 0xf3;
  MCInst Code;
  uint64_t Length = 0;
  X86Instruction Result;
  // LLVM would take this prefix for an instruction of its own.
  const size_t Skipped = !Bytes.empty() && Bytes[0] == Lock ? 1 : 0;
  if (Disassembler->getInstruction(Code, Length, Bytes.drop_front(Skipped),
                                   Address, nulls()) != MCDisassembler::Success)
    return Result;
  // The flags are the prefixes that mean nothing to this instruction.
  Code.setFlags(0);
  Result.Length = Skipped + Length;
  Result.Repeats = is_contained(Bytes.take_front(Result.Length), Repeat);
  const uint64_t Next = Address + Result.Length;
  const StringRef Name = Opcodes->getName(Code.getOpcode());
  bool IsKnown = false;
  if (Result.Action = x86::meaningOf(Name, x86::Opcodes);
      Result.Action != X86Action::Unforeseeable) {
    IsKnown = model(Code, Next, Result);
  } else if (const Kind &Facts = kindOf(Code);
             Facts.Family == X86Family::Gather) {
    Result.Action = X86Action::Gather;
    IsKnown = readGather(Code, Facts, Result);
  } else {
    MCInst Confined = Code;
    SmallVector<MCFixup> Fixups;
    Result.Action = confine(Confined, Facts, Next, Result);
    if (Result.Action != X86Action::Unforeseeable)
      Encoder->encodeInstruction(Confined, Stub, Fixups, *Subtarget);
    IsKnown = !Stub.empty() && Fixups.empty() &&
              Stub.size() <= X86Instruction::MaxLength;
  }
  if (!IsKnown) {
    Result.Action = X86Action::Unforeseeable;
    return Result;
  }
  Result.Cost = costOf(Code, Result);
  // LLVM does not price these.
  if (Result.Action == X86Action::Gather) {
    Result.Cost.Busy = 2 * TicksPerCycle * Result.Elements;
  } else if (Name == x86::Fence || x86::fits(Name, x86::ReadsClock)) {
    Result.Cost.Busy = 32 * TicksPerCycle;
  } else if (Skipped != 0 ||
             (x86::fits(Name, x86::Exchanges) && Result.HasAddress)) {
    Result.Cost.Busy = AtomicTime;
  }
  return Result;
}

} // namespace stalemate

#endif
