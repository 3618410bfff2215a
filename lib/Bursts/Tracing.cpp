#include "stalemate/Bursts/Tracing.h"
#include "stalemate/Bursts/ThreadRegisters.h"
#include "stalemate/Process/Processes.h"
#include "stalemate/Samples/Lines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Parallel.h"
#include <csignal>
#include <future>
#include <random>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace stalemate {

using Clock = Lookahead::Clock;

/// waitid() has no timeout, so the tracer gets this signal now and then.
static constexpr int Nudge = SIGURG;

namespace {

/// While it lives, this thread gets only faults and nudges. Ctrl-Z must not
/// stop the tracer while it holds a thread.
class SignalBlock {
public:
  SignalBlock() {
    sigset_t Most;
    sigfillset(&Most);
    for (const int Signal : {Nudge, SIGFPE, SIGILL, SIGSEGV, SIGBUS})
      sigdelset(&Most, Signal);
    pthread_sigmask(SIG_SETMASK, &Most, &Former);
  }
  ~SignalBlock() {
    if (!IsKept)
      restore();
  }
  /// The signals stay blocked for the rest of the thread's life.
  void keep() { IsKept = true; }
  void restore() const { pthread_sigmask(SIG_SETMASK, &Former, nullptr); }

private:
  sigset_t Former;
  bool IsKept = false;
};

/// While it lives, this thread goes before ordinary ones, if it has the right
/// to. Any wait for a processor would add to the pause of a held thread.
class Haste {
public:
  Haste() : IsRaised(sched_getscheduler(0) == SCHED_OTHER && use(SCHED_FIFO)) {}
  ~Haste() {
    if (IsRaised)
      use(SCHED_OTHER);
  }

private:
  static bool use(int Policy) {
    const sched_param Lowest = {sched_get_priority_min(Policy)};
    return sched_setscheduler(0, Policy, &Lowest) == 0;
  }

  const bool IsRaised;
};

/// A request from another processor takes microseconds to arrive, and a thread
/// that enters the kernel meanwhile stops there. Code between frequent system
/// calls would never be seen. So this thread sleeps on the other's processor,
/// and its timer interrupts the other at any instruction.
class Ambush {
public:
  explicit Ambush(const ThreadState &Other) {
    // A real-time thread might never give way.
    IsThere = !Other.IsRealTime &&
              sched_getaffinity(0, sizeof Former, &Former) == 0 &&
              confineTo(Other.Processor, gettid());
    // Each moment of a loop is to have its chance.
    static std::minstd_rand Dice;
    std::this_thread::sleep_for(15us + (1ns * (Dice() % 15000)));
  }
  ~Ambush() {
    if (IsThere)
      sched_setaffinity(0, sizeof Former, &Former);
  }

private:
  cpu_set_t Former;
  bool IsThere = false;
};

} // namespace

void startWorkersWithoutSignals() {
  const SignalBlock Blocked;
  parallelFor(0, 2, [](size_t) {});
}

/// What any user may ask for: exact timers, and short turns, for which Linux
/// 6.12 and later interrupt another thread at once.
static void wakePromptly() {
  prctl(PR_SET_TIMERSLACK, 1);
  // The kernel's sched_attr, which older C libraries lack.
  struct {
    uint32_t Size = sizeof(*this), Policy = 0;
    uint64_t Flags = 0;
    int32_t Nice = 0;
    uint32_t Priority = 0;
    uint64_t Turn = 0, Deadline = 0, Period = 0;
  } Scheduling;
  if (syscall(SYS_sched_getattr, 0, &Scheduling, sizeof Scheduling, 0) != 0 ||
      Scheduling.Policy != SCHED_OTHER)
    return;
  Scheduling.Turn = std::chrono::nanoseconds(100us).count();
  syscall(SYS_sched_setattr, 0, &Scheduling, 0);
}

void runAsTracer(function_ref<void()> Trace,
                 function_ref<void(ThreadId)> Watch) {
  struct sigaction Wake = {}, Former = {};
  Wake.sa_handler = [](int) {};
  Wake.sa_flags = SA_ONSTACK;
  sigaction(Nudge, &Wake, &Former);
  const SignalBlock Blocked;
  std::promise<pid_t> Started;
  std::promise<void> Done;
  std::thread Tracer([&] {
    Blocked.restore();
    wakePromptly();
    Started.set_value(gettid());
    Trace();
    Done.set_value();
  });
  const ThreadId Id = {getpid(), Started.get_future().get()};
  for (const std::future<void> End = Done.get_future();
       End.wait_for(100ms) != std::future_status::ready;) {
    pthread_kill(Tracer.native_handle(), Nudge);
    if (Watch)
      Watch(Id);
  }
  Tracer.join();
  // join() returns a little before the kernel is done with the thread.
  while (tgkill(Id.Process, Id.Thread, 0) == 0)
    std::this_thread::sleep_for(20us);
  sigaction(Nudge, &Former, nullptr);
}

/// Gives the signal of the stop, with the ptrace event above its low byte.
static std::optional<int> awaitStop(ThreadId Id, Clock::duration Patience) {
  const auto Start = Clock::now();
  siginfo_t Stop = {};
  // Without WNOWAIT, a signal would be lost if the tracer died now.
  while (waitid(P_PID, Id.Thread, &Stop,
                WSTOPPED | WEXITED | WNOWAIT | __WALL) != 0) {
    if (errno != EINTR || Clock::now() - Start > Patience)
      return std::nullopt;
    // The end of a main thread is not reported while there are others.
    const std::optional<ThreadState> Now = stateOf(Id.Process, Id.Thread);
    if (!Now || Now->hasEnded() || statusField(Id.Thread, "TracerPid") == "0")
      return std::nullopt;
  }
  return Stop.si_code == CLD_TRAPPED ? std::optional(Stop.si_status)
                                     : std::nullopt;
}

/// The signal that the thread was about to get, or zero.
static long signalOf(int Stop) { return Stop < NSIG ? Stop : 0; }

static bool release(ThreadId Id, int Stop) {
  return ptrace(PTRACE_DETACH, Id.Thread, nullptr, signalOf(Stop)) == 0;
}

static uint64_t queuedTime(ThreadId Id) {
  return schedulerTimesOf(Id).value_or(SchedulerTimes()).Queued;
}

std::optional<SchedulerTimes> schedulerTimesOf(ThreadId Id) {
  const std::string Text =
      readProcFile(Id.Process, "task/" + Twine(Id.Thread) + "/schedstat");
  StringRef Rest = Text;
  SchedulerTimes Times;
  if (!to_integer(takeWord(Rest), Times.Ran) ||
      !to_integer(takeWord(Rest), Times.Queued) || Times.Ran == 0)
    return std::nullopt;
  return Times;
}

Hold holdThread(ThreadId Id, const ThreadState &Lately,
                function_ref<void(Registers &)> Look) {
  SignalBlock Blocked;
  auto Entangled = [&] {
    Blocked.keep();
    return Hold{HoldResult::Entangled};
  };
  const Haste Hurried;
  std::optional<Ambush> Nearby(Lately);
  const ThreadId Self = {getpid(), gettid()};
  const uint64_t QueuedBefore = queuedTime(Self);
  // To stop a thread that sleeps would be to wake it.
  if (const auto Now = stateOf(Id.Process, Id.Thread);
      !Now || Now->State != 'R')
    return {HoldResult::Missed};
  const Clock::time_point Asked = Clock::now();
  if (ptrace(PTRACE_SEIZE, Id.Thread, nullptr, nullptr) != 0)
    return {errno == ESRCH ? HoldResult::Missed : HoldResult::Refused};
  ptrace(PTRACE_INTERRUPT, Id.Thread, nullptr, nullptr);
  Nearby.reset();
  const std::optional<int> Stop = awaitStop(Id, 2s);
  if (!Stop)
    return Entangled();

  const Clock::time_point Stopped = Clock::now();
  const bool IsOurs = *Stop == (SIGTRAP | PTRACE_EVENT_STOP << 8);
  const std::optional<StoppedCall> Call =
      IsOurs || signalOf(*Stop) != 0 ? mendCall(Id.Thread) : std::nullopt;
  Registers State;
  const bool IsRead = IsOurs && readRegisters(Id.Thread, State);
  if (IsRead)
    Look(State);
  if (!release(Id, *Stop))
    return Entangled();
  const Clock::time_point Released = Clock::now();
  // Until it stops, a thread is at work in the kernel, or waits for a processor
  // as it would anyway. It is held only for the time that the news takes.
  const std::chrono::nanoseconds Queued(queuedTime(Self) - QueuedBefore);
  const Clock::duration News =
      QueuedBefore == 0
          ? Stopped - Asked
          : std::min<Clock::duration>(Stopped - Asked, Queued + 100us);
  return {IsRead ? HoldResult::Held : HoldResult::Missed,
          News + (Released - Stopped), Call};
}

} // namespace stalemate
