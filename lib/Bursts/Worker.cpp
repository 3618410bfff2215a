#include "stalemate/Bursts/Worker.h"
#include "stalemate/Process/Processes.h"
#include "stalemate/Process/Sandbox.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/xxhash.h"
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace llvm;

namespace stalemate {

using namespace std::chrono_literals;

namespace {

/// The two descriptors of MemoryFiles come with it.
struct Question {
  Registers State;
  uint64_t Vdso = 0;
};

/// The jumps and the pages follow.
struct Answer {
  BurstOutline Outline;
  size_t Jumps = 0, Pages = 0;
};

class Envelope : public msghdr {
public:
  explicit Envelope(Question &Contents)
      : msghdr{}, Part{&Contents, sizeof Contents} {
    msg_iov = &Part;
    msg_iovlen = 1;
    msg_control = Control.data();
    msg_controllen = Control.size();
  }

  void enclose(const std::array<int, 2> &Files) {
    cmsghdr *Header = CMSG_FIRSTHDR(this);
    Header->cmsg_level = SOL_SOCKET;
    Header->cmsg_type = SCM_RIGHTS;
    Header->cmsg_len = CMSG_LEN(sizeof Files);
    std::memcpy(CMSG_DATA(Header), Files.data(), sizeof Files);
  }

  std::array<int, 2> enclosed() {
    std::array<int, 2> Files = {-1, -1};
    if (const cmsghdr *Header = CMSG_FIRSTHDR(this);
        Header && Header->cmsg_len == CMSG_LEN(sizeof Files))
      std::memcpy(Files.data(), CMSG_DATA(Header), sizeof Files);
    return Files;
  }

private:
  iovec Part;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(2 * sizeof(int))> Control = {};
};

} // namespace

/// The worker's first message, unless it has an error to tell.
static constexpr StringLiteral Ready = "ready";

uint64_t hashOfPage(uint64_t Address, ShadowMemory &Memory) {
  const uint8_t *Bytes = Memory.at(Address);
  return Bytes ? xxh3_64bits(ArrayRef(Bytes, ShadowMemory::PageSize)) : 0;
}

static void answer(int Socket, Burst &Taken, ShadowMemory &Memory) {
  SmallSetVector<uint64_t, 32> Addresses;
  for (const Jump &Each : Taken.Jumps)
    Addresses.insert(alignDown(Each.From, ShadowMemory::PageSize));
  SmallVector<CodePage, 32> Pages;
  for (const uint64_t Address : Addresses)
    Pages.push_back({Address, hashOfPage(Address, Memory)});
  Answer Head = {static_cast<const BurstOutline &>(Taken), Taken.Jumps.size(),
                 Pages.size()};
  std::array<iovec, 3> Parts = {
      {{&Head, sizeof Head},
       {Taken.Jumps.data(), Head.Jumps * sizeof(Jump)},
       {Pages.data(), Head.Pages * sizeof(CodePage)}}};
  msghdr Message = {};
  Message.msg_iov = Parts.data();
  Message.msg_iovlen = Parts.size();
  sendmsg(Socket, &Message, MSG_NOSIGNAL);
}

static void serve(int Socket) {
  Expected<std::unique_ptr<Lookahead>> Ahead = Lookahead::create();
  prepareToReadClocks();
  Error Failure = Ahead ? enterSandbox() : Ahead.takeError();
  const std::string Greeting =
      Failure ? toString(std::move(Failure)) : Ready.str();
  if (write(Socket, Greeting.data(), Greeting.size()) < 0 || Greeting != Ready)
    return;
  ShadowMemory Memory;
  for (Question Asked;;) {
    Envelope Message(Asked);
    // Its destructors would make calls that the sandbox forbids.
    if (recvmsg(Socket, &Message, 0) != sizeof Asked)
      _exit(EXIT_SUCCESS);
    const auto [Contents, PageMap] = Message.enclosed();
    Memory.reset(
        memoryOf({Descriptor(Contents), Descriptor(PageMap), Asked.Vdso}));
    Burst Taken =
        (*Ahead)->takeBurst(Asked.State, Memory, Lookahead::Clock::now() + 1ms);
    answer(Socket, Taken, Memory);
    // The next program must not find this one's memory open.
    Memory.reset(nullptr);
  }
}

StringRef LookaheadWorker::receive(Lookahead::Clock::time_point Deadline) {
  pollfd Wanted = {Process.socket().get(), POLLIN, 0};
  auto Await = [&] {
    const std::chrono::nanoseconds Left = std::max<std::chrono::nanoseconds>(
        Deadline - Lookahead::Clock::now(), 0ns);
    const timespec Timeout = {Left / 1s, (Left % 1s).count()};
    return ppoll(&Wanted, 1, &Timeout, nullptr);
  };
  if (sys::RetryAfterSignal(-1, Await) != 1)
    return "";
  const ssize_t Size =
      recv(Wanted.fd, Buffer.data(), Buffer.size(), MSG_DONTWAIT);
  OwesAnswer = Size <= 0;
  return StringRef(Buffer.data(), std::max<ssize_t>(Size, 0));
}

Error LookaheadWorker::start() {
  Buffer.resize(sizeof(Answer) +
                (BurstLength * (sizeof(Jump) + sizeof(CodePage))));
  Process.kill();
  if (Error Failure = Process.startFunction(SOCK_SEQPACKET, serve))
    return Failure;
  const StringRef Greeting = receive(Lookahead::Clock::now() + 60s);
  if (Greeting == Ready)
    return Error::success();
  return createStringError(Greeting.empty()
                               ? "the process that looks ahead did not start"
                               : Greeting);
}

Error LookaheadWorker::getReady() {
  if (OwesAnswer)
    receive(Lookahead::Clock::now() + 500ms);
  return OwesAnswer || !Process.socket() ? start() : Error::success();
}

/// The worker is trusted no more than the program.
static std::optional<Foresight> parseAnswer(StringRef Bytes) {
  Answer Head;
  if (Bytes.size() < sizeof Head)
    return std::nullopt;
  std::memcpy(&Head, Bytes.data(), sizeof Head);
  const size_t JumpBytes = Head.Jumps * sizeof(Jump);
  if (Head.Jumps > BurstLength || Head.Pages > Head.Jumps ||
      (Head.Pages == 0) != (Head.Jumps == 0) ||
      Head.Outline.End > BurstEnd::Deadline ||
      Bytes.size() != sizeof Head + JumpBytes + (Head.Pages * sizeof(CodePage)))
    return std::nullopt;
  Foresight Seen = {{Head.Outline, std::vector<Jump>(Head.Jumps)},
                    std::vector<CodePage>(Head.Pages)};
  copy(Bytes.substr(sizeof Head, JumpBytes),
       reinterpret_cast<char *>(Seen.Taken.Jumps.data()));
  copy(Bytes.substr(sizeof Head + JumpBytes),
       reinterpret_cast<char *>(Seen.Pages.data()));
  return Seen;
}

std::optional<Foresight> LookaheadWorker::look(const Registers &State,
                                               const MemoryFiles &Memory) {
  assert(!OwesAnswer && "getReady() comes first");
  constexpr unsigned MostDoublings = 3;
  const auto Deadline = Lookahead::Clock::now() +
                        1250us * (1 << std::min(LateInARow / 4, MostDoublings));
  // If the two took turns on two processors, each would go idle in between. A
  // virtual one can take milliseconds to wake again.
  confineTo(sched_getcpu(), Process.id());
  Question Asked = {State, Memory.Vdso};
  Envelope Message(Asked);
  Message.enclose({Memory.Contents.get(), Memory.PageMap.get()});
  OwesAnswer = true;
  if (sendmsg(Process.socket().get(), &Message, MSG_NOSIGNAL | MSG_DONTWAIT) <
      0)
    return std::nullopt;
  const StringRef Bytes = receive(Deadline);
  LateInARow = OwesAnswer ? LateInARow + 1 : 0;
  return parseAnswer(Bytes);
}

} // namespace stalemate
