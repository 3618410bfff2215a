#include "stalemate/Bursts/Worker.h"
#include "stalemate/Bursts/Recorder.h"
#include "gtest/gtest.h"
#include <csignal>
#include <sched.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace llvm;
using namespace stalemate;

namespace {

#if defined(__aarch64__)
volatile uint32_t EndlessLoop = 0x14000000;
#else
volatile uint32_t EndlessLoop = 0xfeeb;
#endif

class Worker : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_EQ(toString(Ahead.getReady()), "");
    // A worker that has given up its rights may still read this.
    Memory = MemoryFiles::open(getpid());
    ASSERT_TRUE(Memory);
    State.Pc = reinterpret_cast<uintptr_t>(&EndlessLoop);
    EndlessLoop = +EndlessLoop;
  }

  /// On a busy machine, an answer can be late.
  size_t jumpsForeseen() {
    for (int Try = 0; Try < 1000; ++Try) {
      cantFail(Ahead.getReady());
      if (const std::optional<Foresight> Seen = Ahead.look(State, Memory))
        return Seen->Taken.Jumps.size();
    }
    return 0;
  }

  static pid_t worker() { return childrenOf(getpid()).back(); }

  LookaheadWorker Ahead;
  MemoryFiles Memory;
  Registers State;
};

TEST_F(Worker, LooksAheadWithNoRights) {
  EXPECT_GT(jumpsForeseen(), 0U);
  EXPECT_TRUE(hasOwnSeccompFilter(worker()));
  EXPECT_EQ(statusField(worker(), "CapPrm"), "0000000000000000");
  EXPECT_EQ(statusField(worker(), "NoNewPrivs"), "1");
}

TEST_F(Worker, FollowsTheCallerFromProcessorToProcessor) {
  if (!confineTo(sched_getcpu(), worker()))
    GTEST_SKIP() << "the worker is another user's, and CAP_SYS_NICE is missing";
  std::thread([&] {
    for (int Processor = 0; Processor < CPU_SETSIZE; ++Processor) {
      if (!confineTo(Processor, gettid()))
        continue;
      EXPECT_GT(jumpsForeseen(), 0U);
      EXPECT_EQ(statusField(worker(), "Cpus_allowed_list"),
                std::to_string(Processor));
    }
  }).join();
}

TEST_F(Worker, IsNotWaitedForAndIsReplacedIfItHangsOrDies) {
  for (const int Signal : {SIGSTOP, SIGKILL}) {
    cantFail(Ahead.getReady());
    const pid_t First = worker();
    kill(First, Signal);
    siginfo_t Info = {};
    waitid(P_PID, First, &Info, WSTOPPED | WEXITED | WNOWAIT);
    EXPECT_FALSE(Ahead.look(State, Memory));
    // The tracer is no main thread, and malloc makes other calls for those.
    std::thread([&] {
      cantFail(Ahead.getReady());
      const pid_t Second = worker();
      EXPECT_NE(Second, First);
      for (int Burst = 0; Burst < 20; ++Burst)
        EXPECT_GT(jumpsForeseen(), 0U);
      EXPECT_EQ(worker(), Second);
    }).join();
  }
}

TEST(Recorder, GivesUpIfItHangsAfterItsEndIsDue) {
  BurstRequest Request;
  Request.Share = 0.5;
  Request.IsOver = [] { return false; };
  Request.IsDue = [] { return true; };
  Request.GiveUp = [] { _exit(7); };
  Request.Processes = []() -> std::vector<pid_t> {
    for (;;)
      pause();
  };
  LookaheadWorker Ahead;
  EXPECT_EXIT(cantFail(recordBursts(Ahead, Request)),
              testing::ExitedWithCode(7), "");
}

} // namespace
