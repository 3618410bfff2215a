// Looks ahead in a process of its own. That has given up all rights, since it
// runs the program's instructions, and it can be left behind when it is slow,
// so that no held thread waits for it.

#ifndef STALEMATE_BURSTS_WORKER_H
#define STALEMATE_BURSTS_WORKER_H

#include "stalemate/Bursts/Lookahead.h"
#include "stalemate/Bursts/RemoteMemory.h"
#include "stalemate/Process/Programs.h"
#include <optional>

namespace stalemate {

/// A page of code, as it was during a burst.
struct CodePage {
  uint64_t Address = 0, Hash = 0;
};

/// Zero if it cannot be read.
uint64_t hashOfPage(uint64_t Address, ShadowMemory &Memory);

struct Foresight {
  Burst Taken;
  /// Those of its jumps, in the order in which they first ran.
  std::vector<CodePage> Pages;
};

class LookaheadWorker {
public:
  ~LookaheadWorker() { Process.kill(); }

  /// Starts it, or replaces one that is stuck or has died. This may take long,
  /// so it comes before a thread is held.
  llvm::Error getReady();
  /// Nothing if the answer is not there within 1.25 ms, or within longer on a
  /// machine that is too busy for that.
  std::optional<Foresight> look(const Registers &State,
                                const MemoryFiles &Memory);

private:
  llvm::Error start();
  /// Empty if none comes in time.
  llvm::StringRef receive(Lookahead::Clock::time_point Deadline);

  Helper Process;
  bool OwesAnswer = false;
  unsigned LateInARow = 0;
  std::vector<char> Buffer;
};

} // namespace stalemate

#endif
