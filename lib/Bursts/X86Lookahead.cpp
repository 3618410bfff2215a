#if defined(__x86_64__)

#include "Stubs.h"
#include "X86Decoder.h"
#include "stalemate/Bursts/Lookahead.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Errno.h"
#include "llvm/TargetParser/Host.h"
#include <sys/mman.h>

using namespace llvm;

// stalemateRunStub loads all general registers and the arithmetic flags, and
// jumps to a stub, which jumps to stalemateLeaveStub. The variant for vectors
// also loads x87, SSE, AVX and AVX-512 state, and leaves `Blank` in its place.
extern "C" {
void stalemateRunStub(stalemate::Registers *State, const void *Stub);
void stalemateRunVectorStub(stalemate::Registers *State, const void *Stub,
                            const void *Blank);
void stalemateLeaveStub();
}
static_assert(offsetof(stalemate::Registers, Flags) == 256 &&
              offsetof(stalemate::Registers, Vectors) == 320);
asm(R"(
  .pushsection .text
  .lcomm .LOwnStack, 8
  .lcomm .LOtherStack, 8
  .lcomm .LStub, 8
  .macro each_register operation
  .set .LOffset, 0
  .irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15
  .if .LOffset != 32 && .LOffset != 56
  \operation \name
  .endif
  .set .LOffset, .LOffset + 8
  .endr
  .endm
  .macro load_register name
  mov .LOffset(%rdi), %\name
  .endm
  .macro store_register name
  mov %\name, .LOffset(%rdi)
  .endm

stalemateRunStub:
  .irp name, rbx,rbp,r12,r13,r14,r15,rdi
  push %\name
  .endr
  mov %rsp, .LOwnStack(%rip)
  mov %rsi, .LStub(%rip)
  # popf is slow. An addition sets the overflow flag, and sahf the others.
  movzwl 256(%rdi), %ecx
  mov %ch, %al
  and $8, %al
  add $0x78, %al
  mov %cl, %ah
  sahf
  each_register load_register
  mov 32(%rdi), %rsp
  mov 56(%rdi), %rdi
  jmp *.LStub(%rip)

stalemateLeaveStub:
  mov %rsp, .LOtherStack(%rip)
  mov .LOwnStack(%rip), %rsp
  push %rdi
  mov 8(%rsp), %rdi
  each_register store_register
  lahf
  seto %cl
  shl $3, %cl
  mov 257(%rdi), %ch
  and $0xf7, %ch
  or %cl, %ch
  mov %ah, %cl
  mov %cx, 256(%rdi)
  popq 56(%rdi)
  mov .LOtherStack(%rip), %rax
  mov %rax, 32(%rdi)
  .irp name, rdi,r15,r14,r13,r12,rbp,rbx
  pop %\name
  .endr
  ret

stalemateRunVectorStub:
  push %rdx
  mov $0xe7, %eax
  xor %edx, %edx
  xrstor64 320(%rdi)
  call stalemateRunStub
  mov $0xe7, %eax
  xor %edx, %edx
  xsave64 320(%rdi)
  pop %rcx
  xrstor64 (%rcx)
  ret
  .popsection
)");

namespace stalemate {
namespace {

enum : uint8_t { Rax = 0, Rcx = 1, Rsp = 4, Rbp = 5, Rsi = 6, Rdi = 7 };

constexpr size_t MaxKnown = 1 << 18;

class X86Lookahead final : public Lookahead {
public:
  explicit X86Lookahead(void *Window)
      : Window(Window), Decoder(reinterpret_cast<intptr_t>(Window)) {}
  ~X86Lookahead() override { munmap(Window, ShadowMemory::PageSize); }
  Error open();

private:
  using CodeBytes = std::array<uint8_t, X86Instruction::MaxLength + 1>;
  struct Decoded : X86Instruction {
    const void *Stub = nullptr;
    uint64_t Pc = 0;
    /// Another process, or a JIT compiler, may have other code at the address.
    CodeBytes Bytes = {};
    /// The one that came next the last time, which mostly saves a look-up.
    uint32_t Follower = 0;
  };

  Step step(Registers &State, ShadowMemory &Memory) override;
  const Decoded *fetch(uint64_t Pc, ShadowMemory &Memory);
  uint32_t decode(uint64_t Pc, const CodeBytes &Bytes, size_t Size);
  Stop kindOfStop(const Registers &State, ShadowMemory &Memory) override;
  uint64_t feignSuccess(Registers &State) const override {
    State.General[Rax] = 0;
    return State.General[Rsp];
  }
  Step act(const Decoded &Code, Registers &State, ShadowMemory &Memory);
  bool compute(const Decoded &Code, Registers &State, ShadowMemory &Memory);

  void *const Window;
  X86Decoder Decoder;
  Stubs Natives;
  CycleModel Cycles;
  /// In the order in which they first ran.
  std::vector<Decoded> Known{1};
  /// A guess by the low bits of the address. A hash table would scatter
  /// neighbours, and each of them would miss the processor's caches.
  std::vector<uint32_t> IndexAt = std::vector<uint32_t>(2 * MaxKnown);
  uint32_t Latest = 0;
  /// The vector state that a new thread has.
  Registers Blank;
};

} // namespace

Error X86Lookahead::open() {
  constexpr size_t MxcsrOffset = 24;
  support::endian::write32le(&Blank.Vectors[MxcsrOffset], 0x1f80);
  // jmp *0(%rip), and its target.
  std::array<char, 14> Epilogue = {'\xff', '\x25'};
  support::endian::write64le(&Epilogue[6],
                             reinterpret_cast<uintptr_t>(stalemateLeaveStub));
  if (Error Failure = Decoder.open())
    return Failure;
  // To grow would make a burst too late.
  Known.reserve(MaxKnown);
  Decoder.warmUp();
  Now = Cycles.now();
  if (!Natives.open({Epilogue.data(), Epilogue.size()}, stalemateLeaveStub))
    return createStringError(WithoutStubs + sys::StrError());
  return Error::success();
}

/// Gives its index.
uint32_t X86Lookahead::decode(uint64_t Pc, const CodeBytes &Bytes,
                              size_t Size) {
  SmallString<16> Stub;
  const X86Instruction Code = Decoder.decode(
      ArrayRef(Bytes).take_front(std::min(Size, X86Instruction::MaxLength)), Pc,
      Stub);
  const bool IsRun = Code.Action == X86Action::Compute ||
                     Code.Action == X86Action::ComputeWithVectors;
  Known.push_back({Code, IsRun ? Natives.add(Stub) : nullptr, Pc, Bytes});
  return Known.size() - 1;
}

const X86Lookahead::Decoded *X86Lookahead::fetch(uint64_t Pc,
                                                 ShadowMemory &Memory) {
  CodeBytes Bytes = {};
  const size_t Size = Memory.read(Pc, Bytes.data(), Bytes.size());
  if (Size == 0)
    return nullptr;
  if (Known.size() == MaxKnown || Natives.isFull()) {
    Known.assign(1, {});
    fill(IndexAt, 0);
    Natives.clear();
    Latest = 0;
  }
  auto IsAt = [&](uint32_t Index) {
    return Known[Index].Pc == Pc && Known[Index].Bytes == Bytes;
  };
  if (!IsAt(Known[Latest].Follower)) {
    uint32_t &Index = IndexAt[Pc % IndexAt.size()];
    if (!IsAt(Index))
      Index = decode(Pc, Bytes, Size);
    Known[Latest].Follower = Index;
  }
  Latest = Known[Latest].Follower;
  return &Known[Latest];
}

Lookahead::Stop X86Lookahead::kindOfStop(const Registers &State,
                                         ShadowMemory &Memory) {
  // The kernel holds interrupts off as it leaves, so they come just behind.
  constexpr uint16_t SystemCall = 0x050f;
  if (uint16_t Before = 0;
      State.IsBackFromCall ||
      (Memory.read(State.Pc - 2, &Before, 2) == 2 && Before == SystemCall))
    return Stop::AfterCall;
  const Decoded *Code = fetch(State.Pc, Memory);
  const bool IsInString =
      Code && Code->Repeats &&
      is_contained({X86Action::CopyString, X86Action::FillString},
                   Code->Action);
  return State.IsBackFromFault || IsInString ? Stop::InOtherGap : Stop::InCode;
}

static uint64_t addressOf(const X86Instruction &Code, const Registers &State) {
  return Code.Value + State.General[Code.Base] +
         State.General[Code.Index] * Code.Scale +
         (Code.IsThreadLocal ? State.ThreadPointer : 0);
}

bool X86Lookahead::compute(const Decoded &Code, Registers &State,
                           ShadowMemory &Memory) {
  uint64_t Address = addressOf(Code, State);
  // `bt` adds to its address. The stub gets only the bit within the operand.
  uint64_t &BitNumber = State.General[Code.Register];
  const uint64_t Given = BitNumber;
  if (Code.TestsBit) {
    const unsigned Bits = 8 * Code.Width;
    Address += divideFloorSigned(SignExtend64(Given, Bits), int64_t{Bits}) *
               Code.Width;
    BitNumber %= Bits;
  }
  if (Code.HasAddress && Memory.read(Address, Window, Code.Width) != Code.Width)
    return false;
  if (Code.Action == X86Action::Compute)
    stalemateRunStub(&State, Code.Stub);
  else
    stalemateRunVectorStub(&State, Code.Stub, Blank.Vectors.data());
  BitNumber = Given;
  if (Code.HasAddress)
    Memory.write(Address, Window, Code.Width);
  return true;
}

/// An XSAVE area keeps the two halves of each `ymm` apart.
static uint8_t *byteOfVector(Registers &State, unsigned Register,
                             unsigned Byte) {
  constexpr unsigned Half = 16, LowHalves = 160, HighHalves = 576;
  return &State.Vectors[(Byte < Half ? LowHalves : HighHalves) +
                        (Half * Register) + (Byte % Half)];
}

static bool gather(const X86Instruction &Code, Registers &State,
                   ShadowMemory &Memory) {
  constexpr unsigned VectorBytes = 32, PartsInUse = 512, SseAndAvx = 6;
  State.Vectors[PartsInUse] |= SseAndAvx;
  for (unsigned At = 0, Each = 0; At < VectorBytes; At += Code.Width, ++Each) {
    uint8_t *Element = byteOfVector(State, Code.Register, At),
            *Mask = byteOfVector(State, Code.Mask, At);
    if (Each >= Code.Elements) {
      std::fill_n(Element, Code.Width, 0);
    } else if (static_cast<int8_t>(Mask[Code.Width - 1]) < 0) {
      uint64_t Index = 0;
      std::memcpy(&Index,
                  byteOfVector(State, Code.Index, Each * Code.IndexWidth),
                  Code.IndexWidth);
      const uint64_t Address =
          Code.Value + State.General[Code.Base] +
          (SignExtend64(Index, 8 * Code.IndexWidth) * Code.Scale) +
          (Code.IsThreadLocal ? State.ThreadPointer : 0);
      if (Memory.read(Address, Element, Code.Width) != Code.Width)
        return false;
    }
    std::fill_n(Mask, Code.Width, 0);
  }
  return true;
}

static bool holds(unsigned Condition, uint64_t Flags) {
  const bool Carry = Flags & 0x1, Parity = Flags & 0x4, Zero = Flags & 0x40,
             Sign = Flags & 0x80, Overflow = Flags & 0x800;
  const bool Less = Sign != Overflow;
  const std::array<bool, 8> Tests = {Overflow, Carry,  Zero, Carry || Zero,
                                     Sign,     Parity, Less, Less || Zero};
  return Tests[Condition / 2] != (Condition % 2 != 0);
}

static bool load(uint64_t Address, uint64_t &Value, ShadowMemory &Memory) {
  return Memory.read(Address, &Value, sizeof Value) == sizeof Value;
}

static bool readOperand(const X86Instruction &Code, const Registers &State,
                        ShadowMemory &Memory, uint64_t &Value) {
  Value = Code.Value + State.General[Code.Register];
  return !Code.HasAddress || load(addressOf(Code, State), Value, Memory);
}

static bool push(uint64_t Value, Registers &State, ShadowMemory &Memory) {
  State.General[Rsp] -= sizeof Value;
  return Memory.write(State.General[Rsp], &Value, sizeof Value) == sizeof Value;
}

static bool pop(uint64_t &Value, Registers &State, ShadowMemory &Memory) {
  State.General[Rsp] += sizeof Value;
  return load(State.General[Rsp] - sizeof Value, Value, Memory);
}

static bool moveString(const X86Instruction &Code, Registers &State,
                       ShadowMemory &Memory) {
  auto &General = State.General;
  const uint64_t Count = Code.Repeats ? General[Rcx] : 1;
  const bool Copies = Code.Action == X86Action::CopyString;
  std::array<uint8_t, 256> Chunk;
  for (size_t At = 0; At < Chunk.size(); At += Code.Width)
    std::memcpy(&Chunk[At], &General[Rax], Code.Width);
  // A copy onto its own source reads what it has just written.
  const size_t MaxSize = Copies && General[Rdi] - General[Rsi] < Chunk.size()
                             ? Code.Width
                             : Chunk.size();
  for (uint64_t Left = Count * Code.Width; Left != 0;) {
    const size_t Size = std::min(Left, MaxSize);
    if ((Copies && Memory.read(General[Rsi], Chunk.data(), Size) != Size) ||
        Memory.write(General[Rdi], Chunk.data(), Size) != Size)
      return false;
    General[Rsi] += Copies ? Size : 0;
    General[Rdi] += Size;
    Left -= Size;
  }
  General[Rcx] -= Code.Repeats ? Count : 0;
  return true;
}

Lookahead::Step X86Lookahead::step(Registers &State, ShadowMemory &Memory) {
  const Decoded *Code = fetch(State.Pc, Memory);
  if (!Code)
    return end(BurstEnd::AbsentMemory, State.Pc);
  Now = Cycles.add(Code->Cost, Code->HasAddress ? addressOf(*Code, State) : 0);
  return act(*Code, State, Memory);
}

Lookahead::Step X86Lookahead::act(const Decoded &Code, Registers &State,
                                  ShadowMemory &Memory) {
  const uint64_t Next = State.Pc + Code.Length;
  uint64_t Value = 0;
  auto GoOnIf = [&](bool HasMemory) {
    State.Pc = HasMemory ? Next : State.Pc;
    return HasMemory ? Step::Straight : end(BurstEnd::AbsentMemory, State.Pc);
  };
  auto JumpIf = [&](bool HasMemory, Step Kind = Step::Jumped) {
    State.Pc = HasMemory ? Value : State.Pc;
    return HasMemory ? Kind : end(BurstEnd::AbsentMemory, State.Pc);
  };
  switch (Code.Action) {
  case X86Action::Unforeseeable:
    return end(BurstEnd::RareInstruction, Next);
  case X86Action::SystemCall:
    return end(BurstEnd::SystemCall, Next);
  case X86Action::Spin:
    return end(BurstEnd::Spin, Next);
  case X86Action::Nothing:
    return GoOnIf(true);
  case X86Action::Compute:
  case X86Action::ComputeWithVectors: {
    const bool HasMemory = compute(Code, State, Memory);
    return Stubs::takeFault() ? end(BurstEnd::RareInstruction, Next)
                              : GoOnIf(HasMemory);
  }
  case X86Action::Gather:
    return GoOnIf(gather(Code, State, Memory));
  case X86Action::JumpIf:
    if (!holds(Code.Condition, State.Flags))
      return GoOnIf(true);
    [[fallthrough]];
  case X86Action::Jump:
    return JumpIf(readOperand(Code, State, Memory, Value));
  case X86Action::Call:
    return JumpIf(readOperand(Code, State, Memory, Value) &&
                      push(Next, State, Memory),
                  Step::Called);
  case X86Action::Return:
    return JumpIf(pop(Value, State, Memory), Step::Returned);
  case X86Action::Push:
    return GoOnIf(readOperand(Code, State, Memory, Value) &&
                  push(Value, State, Memory));
  case X86Action::Pop:
    return GoOnIf(pop(State.General[Code.Register], State, Memory));
  case X86Action::Leave:
    State.General[Rsp] = State.General[Rbp];
    return GoOnIf(pop(State.General[Rbp], State, Memory));
  case X86Action::LoadAddress:
    State.General[Code.Register] =
        addressOf(Code, State) & maskTrailingOnes<uint64_t>(8 * Code.Width);
    return GoOnIf(true);
  case X86Action::CopyString:
  case X86Action::FillString: {
    // It counts as a gap, and so is given no time. A stop near the end of a
    // long one takes the burst further.
    constexpr uint64_t Backwards = 0x400, MaxBytes = 64 << 10;
    if (State.Flags & Backwards)
      return end(BurstEnd::RareInstruction, Next);
    return GoOnIf(
        (!Code.Repeats || State.General[Rcx] <= MaxBytes / Code.Width) &&
        moveString(Code, State, Memory));
  }
  }
  llvm_unreachable("every action is handled");
}

Expected<std::unique_ptr<Lookahead>> Lookahead::create() {
  if (!sys::getHostCPUFeatures().lookup("xsave"))
    return createStringError(
        "bursts need a processor with XSAVE: in a virtual machine, choose a "
        "newer processor model");
  // An instruction can name a low address without a register.
  void *Window = mmap(nullptr, ShadowMemory::PageSize, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  if (Window == MAP_FAILED)
    return errorCodeToError(errnoAsErrorCode());
  auto Result = std::make_unique<X86Lookahead>(Window);
  if (Error Failure = Result->open())
    return Failure;
  return Result;
}

} // namespace stalemate

#endif
