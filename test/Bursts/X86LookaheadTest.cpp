#if defined(__x86_64__)

#include "stalemate/Bursts/Lookahead.h"
#include "stalemate/Bursts/RemoteMemory.h"
#include "gtest/gtest.h"
#include <map>
#include <set>
#include <unistd.h>

using namespace llvm;
using namespace stalemate;

namespace {

constexpr uint64_t CodeAt = 0x10000, DataAt = 0x20000, StackAt = 0x21000;
enum : uint8_t { Rax = 0, Rcx = 1, Rdx = 2, Rsp = 4, Rsi = 6, Rdi = 7 };

class X86Lookahead : public testing::Test {
protected:
  /// Runs literal code, with a page of zeros at DataAt.
  Burst run(std::vector<uint8_t> Code, unsigned MaxInstructions = 100) {
    Code.resize(ShadowMemory::PageSize, 0xcc);
    Memory.reset([this, Code](uint64_t Address, uint8_t *Page) {
      Fetched.insert(Address);
      std::fill_n(Page, ShadowMemory::PageSize, 0);
      if (Address == CodeAt)
        copy(Code, Page);
      return Address == CodeAt || Address == DataAt;
    });
    State.Pc = CodeAt;
    return Ahead->run(State, Memory, MaxInstructions);
  }

  std::unique_ptr<Lookahead> Ahead = cantFail(Lookahead::create());
  std::set<uint64_t> Fetched;
  Registers State;
  ShadowMemory Memory;
};

TEST_F(X86Lookahead, FollowsALoopAndStopsAtASystemCall) {
  State.General[Rcx] = 3;
  // 1: dec %ecx; jne 1b; syscall
  const Burst Taken = run({0xff, 0xc9, 0x75, 0xfc, 0x0f, 0x05});
  EXPECT_EQ(Taken.Instructions, 6U);
  ASSERT_EQ(Taken.Jumps.size(), 2U);
  EXPECT_EQ(Taken.Jumps[1].From, CodeAt + 2);
  EXPECT_EQ(Taken.Jumps[1].To, CodeAt);
  EXPECT_EQ(State.Pc, CodeAt + 4);
}

TEST_F(X86Lookahead, IgnoresSegmentsThatStartAtZero) {
  State.General[Rdi] = DataAt;
  State.General[Rax] = CodeAt + 8;
  // mov %rax, %cs:(%rdi); notrack jmp *(%rdi)
  const Burst Taken = run({0x2e, 0x48, 0x89, 0x07, 0x3e, 0xff, 0x27});
  ASSERT_EQ(Taken.Jumps.size(), 1U);
  EXPECT_EQ(Taken.Jumps[0].To, CodeAt + 8);
}

TEST_F(X86Lookahead, SeesOtherCodeAtAKnownAddress) {
  EXPECT_EQ(run({0xeb, 0xfe}, 7).Jumps.size(), 7U);
  EXPECT_EQ(run({0x90, 0x90}).Jumps.size(), 0U);
}

TEST_F(X86Lookahead, TellsApartMoreCodeThanItRemembers) {
  // Each page of all memory starts with `inc %eax; jmp` 16 MB ahead. So these
  // addresses differ in their high bits alone.
  constexpr uint64_t Stride = 1 << 24;
  constexpr unsigned Pages = 300, Rounds = 500;
  Memory.reset([](uint64_t, uint8_t *Page) {
    std::fill_n(Page, ShadowMemory::PageSize, 0);
    copy(std::array<uint8_t, 7>{0xff, 0xc0, 0xe9, 0xf9, 0xff, 0xff, 0}, Page);
    return true;
  });
  State.Pc = CodeAt;
  for (uint64_t Done = Pages; Done <= uint64_t{Pages} * Rounds; Done += Pages) {
    Memory.forget();
    Ahead->run(State, Memory, 2 * Pages);
    ASSERT_EQ(State.Pc, CodeAt + (Done * Stride));
    ASSERT_EQ(State.General[Rax], Done);
  }
}

TEST_F(X86Lookahead, AFaultEndsOnlyTheBurst) {
  // nop; div %ecx, by zero and with no stack.
  EXPECT_EQ(run({0x90, 0xf7, 0xf1}).Instructions, 1U);
  EXPECT_EQ(State.Pc, CodeAt + 1);
  State.General[Rax] = 12;
  State.General[Rcx] = 4;
  EXPECT_EQ(run({0x90, 0xf7, 0xf1}).Instructions, 2U);
  EXPECT_EQ(State.General[Rax], 3U);
}

TEST_F(X86Lookahead, NeverTouchesTheRecordersMemory) {
  uint64_t Own = 7;
  State.General[Rdi] = reinterpret_cast<uintptr_t>(&Own);
  // mov %rax, (%rdi)
  EXPECT_EQ(run({0x48, 0x89, 0x07}).Instructions, 0U);
  EXPECT_EQ(Own, 7U);
}

TEST_F(X86Lookahead, RunsNothingThatReachesBeyondItsOperands) {
  const std::map<std::string, std::vector<uint8_t>> Refused = {
      {"fxrstor (%rdi)", {0x0f, 0xae, 0x0f}},
      {"frstor (%rdi)", {0xdd, 0x27}},
      {"fldenv (%rdi)", {0xd9, 0x27}},
      {"movdir64b", {0x66, 0x0f, 0x38, 0xf8, 0x37}},
      {"aesenc128kl", {0xf3, 0x0f, 0x38, 0xdc, 0x07}},
      {"clzero", {0x0f, 0x01, 0xfc}},
      {"maskmovdqu", {0x66, 0x0f, 0xf7, 0xc1}},
      {"vpscatterdd", {0x62, 0xf2, 0x7d, 0x49, 0xa0, 0x04, 0x0f}},
      {"movabs 0x20000, %al", {0xa0, 0, 0, 2, 0, 0, 0, 0, 0}},
      {"mov %gs:(%rdi), %eax", {0x65, 0x8b, 0x07}},
      {"mov %eax, %fs", {0x8e, 0xe0}},
      {"wrfsbase", {0xf3, 0x48, 0x0f, 0xae, 0xd0}},
      {"wrpkru", {0x0f, 0x01, 0xef}},
      {"xsave (%rdi)", {0x0f, 0xae, 0x27}},
      {"xlat", {0xd7}},
      {"cmpsb", {0xa6}},
      {"popf", {0x9d}},
      {"std", {0xfd}},
      {"int $0x80", {0xcd, 0x80}},
      {"sysenter", {0x0f, 0x34}},
      {"ljmp *(%rdi)", {0xff, 0x2f}},
      {"pause", {0xf3, 0x90}}};
  for (const auto &[Name, Code] : Refused) {
    State = {};
    State.General[Rdi] = State.General[Rsi] = State.General[Rsp] = DataAt;
    EXPECT_EQ(run(Code).Instructions, 0U) << Name;
  }
}

TEST_F(X86Lookahead, ABitTestAndAGatherReachOnlyTheCopy) {
  uint64_t Own = 0;
  const auto OwnAt = reinterpret_cast<uintptr_t>(&Own);
  State.General[Rdi] = DataAt;
  State.General[Rax] = 8 * (OwnAt - DataAt);
  // bts %rax, (%rdi)
  EXPECT_EQ(run({0x48, 0x0f, 0xab, 0x07}).End, BurstEnd::AbsentMemory);
  EXPECT_EQ(Own, 0U);
  State.General[Rdi] = OwnAt;
  // pcmpeqd %xmm2, %xmm2; vpgatherdd %xmm2, (%rdi,%xmm1), %xmm0
  EXPECT_EQ(
      run({0x66, 0x0f, 0x76, 0xd2, 0xc4, 0xe2, 0x69, 0x90, 0x04, 0x0f}).End,
      BurstEnd::AbsentMemory);
}

TEST_F(X86Lookahead, ReadsJustItsOperand) {
  State.General[Rdi] = StackAt - 4;
  // add (%rdi), %eax
  EXPECT_EQ(run({0x03, 0x07}).Instructions, 1U);
  EXPECT_EQ(Fetched, (std::set{CodeAt, DataAt}));
  // add (%rdi), %rax
  EXPECT_EQ(run({0x48, 0x03, 0x07}).End, BurstEnd::AbsentMemory);
}

TEST_F(X86Lookahead, SlowCodeGetsFewerTurns) {
  auto TurnsOf = [&](std::vector<uint8_t> Body) {
    Body.insert(Body.end(), {0xeb, static_cast<uint8_t>(-2 - Body.size())});
    State.General[Rdi] = DataAt;
    run(Body, 0);
    return Ahead->takeBurst(State, Memory, Lookahead::Clock::time_point::max())
        .Jumps.size();
  };
  // imul $3, %ecx, %eax; and the same of %eax, which waits for the last turn.
  const size_t Quick = TurnsOf({0x6b, 0xc1, 0x03, 0x6b, 0xd1, 0x03});
  EXPECT_LT(2 * TurnsOf({0x6b, 0xc0, 0x03, 0x6b, 0xc0, 0x03}), Quick);
  // mulsd %xmm1, %xmm0; addsd %xmm1, %xmm0
  EXPECT_LT(2 * TurnsOf({0xf2, 0x0f, 0x59, 0xc1, 0xf2, 0x0f, 0x58, 0xc1}),
            Quick);
  // lock incl (%rdi); lock incl 64(%rdi)
  EXPECT_LT(2 * TurnsOf({0xf0, 0xff, 0x07, 0xf0, 0xff, 0x47, 0x40}), Quick);
}

TEST_F(X86Lookahead, TellsTheCallersOfASystemCallApart) {
  auto From = [&](uint64_t Offset, uint64_t Sp) {
    // call 1f; call 1f; int3; 1: syscall; ret
    run({0xe8, 6, 0, 0, 0, 0xe8, 1, 0, 0, 0, 0xcc, 0x0f, 0x05, 0xc3}, 0);
    State.Pc = CodeAt + Offset;
    State.General[Rsp] = Sp;
    return Ahead->takeBurst(State, Memory, Lookahead::Clock::time_point::max());
  };
  const Burst First = From(0, StackAt);
  EXPECT_EQ(First.End, BurstEnd::SystemCall);
  EXPECT_EQ(First.Resume.Pc, CodeAt + 13);
  EXPECT_FALSE(First.StartsInGap);
  EXPECT_NE(From(5, StackAt).Resume.Context, First.Resume.Context);
  EXPECT_TRUE(From(13, DataAt).StartsInGap);
}

TEST_F(X86Lookahead, CopiesAStringOntoItself) {
  State.General[Rsi] = State.General[Rdi] = DataAt;
  State.General[Rax] = 0x55;
  State.General[Rcx] = 300;
  // stosb; rep movsb; mov -1(%rdi), %dl
  EXPECT_EQ(run({0xaa, 0xf3, 0xa4, 0x8a, 0x57, 0xff}).Instructions, 3U);
  EXPECT_EQ(State.General[Rdx], 0x55U);
  EXPECT_EQ(State.General[Rcx], 0U);
}

TEST_F(X86Lookahead, ReadsUpToTheEndOfMemory) {
  State.General[Rsp] = StackAt;
  // push $9; mov (%rsp), %rax; pop %rcx; pop %rcx
  EXPECT_EQ(run({0x6a, 9, 0x48, 0x8b, 0x04, 0x24, 0x59, 0x59}).Instructions,
            3U);
  EXPECT_EQ(State.General[Rax], 9U);
}

TEST_F(X86Lookahead, GoesThroughTheClock) {
  prepareToReadClocks();
  timespec Before = {}, Foreseen = {};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &Before);
  std::array<uint64_t, 512> Stack = {};
  // The kernel may be updating the clock.
  for (int Try = 0; Try < 5 && Foreseen.tv_sec == 0; ++Try) {
    State.Pc = reinterpret_cast<uintptr_t>(&clock_gettime);
    State.General[Rdi] = CLOCK_MONOTONIC_COARSE;
    State.General[Rsi] = reinterpret_cast<uintptr_t>(&Foreseen);
    State.General[Rsp] = reinterpret_cast<uintptr_t>(&Stack.back());
    State.ThreadPointer = pthread_self();
    Memory.reset(memoryOf(getpid()));
    Ahead->run(State, Memory, 1000);
    EXPECT_EQ(Foreseen.tv_sec, 0);
    Memory.read(reinterpret_cast<uintptr_t>(&Foreseen), &Foreseen,
                sizeof Foreseen);
  }
  EXPECT_NEAR(Foreseen.tv_sec, Before.tv_sec, 2);
}

} // namespace

#endif
