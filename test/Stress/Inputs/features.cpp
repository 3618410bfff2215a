// Everything that makes blocks hard to move. It prints one checksum a feature.

#include <coroutine>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

#define OUTLINED __attribute__((noinline))

static volatile unsigned Sink;
static void note(unsigned Value) { Sink = Sink * 31 + Value; }

struct Guard {
  unsigned Value;
  ~Guard() { note(Value); }
};

OUTLINED void mayThrow(unsigned X) {
  Guard Cleanup{X};
  if (X % 5 == 0)
    throw X;
  if (X % 7 == 0)
    throw 0.5;
  if (X % 11 == 0)
    throw "text";
}

OUTLINED void rethrows(unsigned X) {
  try {
    Guard Outer{1};
    for (unsigned I = 0; I < X % 4; ++I) {
      Guard Inner{I};
      mayThrow(X + I);
    }
  } catch (unsigned Thrown) {
    note(Thrown);
    if (Thrown & 1)
      throw;
    mayThrow(X / 3);
  }
}

OUTLINED void exceptions(unsigned X) {
  try {
    rethrows(X);
    note(2);
  } catch (double) {
    note(3);
  } catch (...) {
    note(4);
  }
}

// Its prologue is not in its entry block.
OUTLINED unsigned sometimesFramed(unsigned X, unsigned Y) {
  if (X % 4 == 0 && Y != 8)
    return X * Y;
  unsigned Sum = 0;
  do {
    if (X & 2)
      mayThrow(X + Sum);
    else
      mayThrow(Y);
    Sum += X;
  } while (X >>= 2);
  return Sum;
}

// With stack probes, its prologue is a loop.
OUTLINED void largeFrame(unsigned X) {
  volatile char Buffer[70000];
  Buffer[X] = 17;
  if (X & 1)
    mayThrow(X);
  else
    note(sometimesFramed(X / 2, X));
  note(Buffer[X]);
}

OUTLINED void frames(unsigned X) {
  try {
    largeFrame(X);
  } catch (...) {
    note(X);
  }
}

struct Generator {
  struct promise_type {
    unsigned Value = 0;
    Generator get_return_object() { return {Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(unsigned Next) {
      Value = Next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { note(5); }
  };
  using Handle = std::coroutine_handle<promise_type>;
  Handle Frame;
};

OUTLINED Generator collatz(unsigned X) {
  Guard Alive{6};
  while (X > 1) {
    if (X & 1) {
      co_yield X = 3 * X + 1;
    } else {
      mayThrow(X + 1);
      co_yield X /= 2;
    }
  }
}

OUTLINED void coroutines(unsigned X) {
  Generator::Handle Frame = collatz(X).Frame;
  for (unsigned Left = X % 9; Left > 0 && !Frame.done(); --Left) {
    Frame.resume();
    note(Frame.promise().Value);
  }
  Frame.destroy();
}

static jmp_buf Return;

OUTLINED void mayJump(unsigned X) {
  if (X % 3 != 0)
    longjmp(Return, X % 3);
}

OUTLINED void longJumps(unsigned X) {
  switch (setjmp(Return)) {
  case 0:
    mayJump(X);
    return note(7);
  case 1:
    mayJump(X & 4 ? 2 : 0);
    return note(8);
  default:
    note(9);
  }
}

OUTLINED void computedGoto(unsigned X) {
  static void *const Addresses[] = {&&Stop, &&Add, &&Shift, &&Relative};
  static const int Offsets[] = {(int)((char *) && Stop - (char *) && Add), 0,
                                (int)((char *) && Shift - (char *) && Add)};
  goto *Addresses[X & 3];
Add:
  note(X);
  goto *Addresses[(X >>= 1) & 3];
Shift:
  X >>= 2;
  goto *Addresses[X & 3];
Relative:
  note(10);
  goto *((char *) && Add + Offsets[(X >>= 1) % 3]);
Stop:
  note(11);
}

OUTLINED void jumpTables(unsigned X) {
  for (; X > 0; X /= 3) {
    switch (X % 9) {
    case 0:
      note(12);
      [[fallthrough]];
    case 1:
      Sink = Sink ^ X;
      break;
    case 2:
      return note(X);
    case 3:
      continue;
    case 4:
      Sink = Sink + 13;
      break;
    case 5:
      exceptions(X);
      break;
    case 6:
    case 8:
      Sink = Sink >> 1;
      break;
    case 7:
      Sink = ~Sink;
      break;
    default:
      __builtin_unreachable();
    }
    note(14);
  }
}

OUTLINED void inlineAssembly(unsigned X) {
  if (X & 8)
    asm volatile("");
#ifdef __x86_64__
  if (X & 4)
    asm volatile("1: shrl %0; jc 1b" : "+r"(X) : : "cc");
  asm goto("testl $1, %0; jne %l1" : : "r"(X) : "cc" : Odd);
#else
  if (X & 4)
    asm volatile("1: tst %w0, 1; lsr %w0, %w0, 1; b.ne 1b" : "+r"(X) : : "cc");
  asm goto("tbnz %w0, 0, %l1" : : "r"(X) : : Odd);
#endif
  return note(X);
Odd:
  note(15);
}

static uintptr_t FrameOfMain;

static _Unwind_Reason_Code visit(_Unwind_Context *Frame, void *Reached) {
  *static_cast<bool *>(Reached) |= _Unwind_GetCFA(Frame) > FrameOfMain;
  return _URC_NO_REASON;
}

[[noreturn]] OUTLINED void walkAndLeave() {
  bool Reached = false;
  _Unwind_Backtrace(visit, &Reached);
  note(Reached);
  longjmp(Return, 1);
}

OUTLINED void descend(unsigned X) {
  if (X % 8 == 0)
    return;
  volatile char *Buffer = (char *)__builtin_alloca(X % 64 + 1);
  *Buffer = 16;
  if (X % 5 == 0)
    walkAndLeave();
  descend(X - 1);
  note(*Buffer);
}

OUTLINED void backtraces(unsigned X) {
  if (setjmp(Return) == 0)
    descend(X);
}

int main() {
  FrameOfMain = (uintptr_t)__builtin_frame_address(0);
  void (*const Features[])(unsigned) = {
      exceptions, coroutines,     longJumps,  computedGoto,
      jumpTables, inlineAssembly, backtraces, frames};
  for (auto Feature : Features) {
    Sink = 0;
    for (unsigned X = 0; X < 150; ++X)
      Feature(X);
    printf("%u\n", Sink);
  }
}
