#include "Stubs.h"
#include "llvm/ADT/STLExtras.h"
#include <array>
#include <csignal>
#include <sys/mman.h>
#include <ucontext.h>

using namespace llvm;

namespace stalemate {

static constexpr size_t StubBytes = 32, AreaBytes = 8 << 20;
static constexpr std::array<int, 4> FaultSignals = {SIGFPE, SIGILL, SIGSEGV,
                                                    SIGBUS};

// A signal handler has only globals to go by.
static char *Area;
static void (*AfterFault)();
static volatile sig_atomic_t HasFaulted;
static std::array<struct sigaction, FaultSignals.size()> FormerHandlers;
static stack_t FormerStack;

static void restoreHandlers() {
  for (auto [Signal, Handler] : zip_equal(FaultSignals, FormerHandlers))
    sigaction(Signal, &Handler, nullptr);
}

static void onFault(int Signal, siginfo_t * /*Info*/, void *Context) {
  [[maybe_unused]] mcontext_t &Machine =
      static_cast<ucontext_t *>(Context)->uc_mcontext;
#if defined(__x86_64__)
  auto &Pc = Machine.gregs[REG_RIP];
#elif defined(__aarch64__)
  auto &Pc = Machine.pc;
#else
  uintptr_t Pc = 0;
#endif
  if (Pc - reinterpret_cast<uintptr_t>(Area) < AreaBytes) {
    HasFaulted = 1;
    Pc = reinterpret_cast<uintptr_t>(AfterFault);
    return;
  }
  restoreHandlers();
  raise(Signal);
}

bool Stubs::open(StringRef Code, void (*Resume)()) {
  assert(!Area && "only one set of stubs can catch faults");
  void *Memory = mmap(nullptr, AreaBytes, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Memory == MAP_FAILED)
    return false;
  Area = static_cast<char *>(Memory);
  AfterFault = Resume;
  Epilogue = Code;
  IsOpen = true;
  // A stub may load the stack pointer.
  static std::array<char, 256 << 10> SignalStack;
  const stack_t Own = {SignalStack.data(), 0, SignalStack.size()};
  sigaltstack(&Own, &FormerStack);
  struct sigaction Catch = {};
  Catch.sa_sigaction = onFault;
  Catch.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (auto [Signal, Former] : zip_equal(FaultSignals, FormerHandlers))
    sigaction(Signal, &Catch, &Former);
  return true;
}

Stubs::~Stubs() {
  if (!IsOpen)
    return;
  restoreHandlers();
  sigaltstack(&FormerStack, nullptr);
  munmap(std::exchange(Area, nullptr), AreaBytes);
}

const void *Stubs::add(StringRef Instruction) {
  assert(Instruction.size() + Epilogue.size() <= StubBytes && "too long");
  const void *&Stub = Known[Instruction.str()];
  if (Stub || isFull())
    return Stub;
  char *Start = Area + std::exchange(Used, Used + StubBytes);
  copy(Epilogue, copy(Instruction, Start));
  __builtin___clear_cache(Start, Start + StubBytes);
  return Stub = Start;
}

bool Stubs::isFull() const { return Used == AreaBytes; }

void Stubs::clear() {
  Known.clear();
  Used = 0;
}

bool Stubs::takeFault() {
  const bool Result = HasFaulted != 0;
  HasFaulted = 0;
  return Result;
}

} // namespace stalemate
