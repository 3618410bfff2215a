// What /proc tells of running processes. Any of them may end at any moment, so
// one that is gone gives an empty result, not an error.

#ifndef STALEMATE_PROCESS_PROCESSES_H
#define STALEMATE_PROCESS_PROCESSES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include <map>
#include <optional>
#include <sys/types.h>
#include <vector>

namespace stalemate {

/// The text of /proc/`Task`/`Name`.
std::string readProcFile(pid_t Task, const llvm::Twine &Name);

/// The first word after `Key:` in /proc/`Task`/status.
std::string statusField(pid_t Task, llvm::StringRef Key);

struct ThreadState {
  /// As `ps` prints it: R for running, S for asleep, Z for ended, and so on.
  char State = 0;
  pid_t Parent = 0;
  /// In clock ticks.
  uint64_t StartTime = 0;
  /// On which it ran last.
  unsigned Processor = 0;
  bool IsRealTime = false;

  bool hasEnded() const { return State == 'Z' || State == 'X'; }
};

/// Reads the text of a `stat` file.
std::optional<ThreadState> parseThreadState(llvm::StringRef Text);
std::optional<ThreadState> stateOf(pid_t Process, pid_t Thread);

/// Lets a thread run on that processor alone, if the caller has the right to.
bool confineTo(int Processor, pid_t Thread);

std::vector<pid_t> threadsOf(pid_t Process);
std::vector<pid_t> childrenOf(pid_t Process);
/// The same from a look at every process, for a kernel without `children`
/// files.
std::vector<pid_t> scanForChildrenOf(pid_t Process);

std::vector<int> ownDescriptors();

/// Whether the thread has a seccomp filter other than that of a container which
/// this process is in too.
bool hasOwnSeccompFilter(pid_t Thread);

/// An executable part of a process's memory.
struct CodeMapping {
  uint64_t Start = 0, End = 0, FileOffset = 0, Inode = 0;
  /// It ends in " (deleted)" if the file is gone, and is empty for memory.
  std::string Path;

  bool operator==(const CodeMapping &Other) const {
    return std::tie(Start, End, FileOffset, Inode, Path) ==
           std::tie(Other.Start, Other.End, Other.FileOffset, Other.Inode,
                    Other.Path);
  }
};

/// Reads the text of a `maps` file.
std::vector<CodeMapping> parseCodeMappings(llvm::StringRef Text);

/// A path at which the mapped file can be read from here, also if the process
/// is in a container or its executable was deleted. Empty if there is none.
std::string reachablePath(pid_t Process, const CodeMapping &Mapping);

/// From the path and inode of a mapping to a path that opens its file from
/// here.
using CodeFiles = std::map<std::pair<std::string, uint64_t>, std::string>;
CodeFiles codeFilesOf(llvm::ArrayRef<pid_t> Processes);

/// Some processes and their descendants. One that was seen once stays a member
/// when its parent ends, and a new process with a member's old ID is none.
class ProcessFamily {
public:
  void add(pid_t Process);
  /// Whether it is a member whose main thread has not ended.
  bool isAlive(pid_t Process) const;
  /// Finds the new members, and gives all that are alive.
  std::vector<pid_t> update();

private:
  /// When each started.
  std::map<pid_t, uint64_t> Members;
};

} // namespace stalemate

#endif
