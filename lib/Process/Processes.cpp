#include "stalemate/Process/Processes.h"
#include "stalemate/Process/Descriptor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <sched.h>
#include <unistd.h>

using namespace llvm;

namespace stalemate {

std::string readProcFile(pid_t Task, const Twine &Name) {
  SmallString<0> Text;
  const Descriptor File =
      Descriptor::forReading("/proc/" + Twine(Task) + "/" + Name);
  constexpr size_t Chunk = 4096;
  if (!File ||
      errorToBool(sys::fs::readNativeFileToEOF(File.get(), Text, Chunk)))
    return "";
  return std::string(Text);
}

std::string statusField(pid_t Task, StringRef Key) {
  const std::string Status = readProcFile(Task, "status");
  return getToken(StringRef(Status)
                      .split(("\n" + Key + ":").str())
                      .second.split('\n')
                      .first)
      .first.str();
}

std::optional<ThreadState> parseThreadState(StringRef Text) {
  // The name before these fields may itself hold spaces and parentheses.
  SmallVector<StringRef, 52> Fields;
  SplitString(Text.rsplit(')').second, Fields);
  constexpr size_t ParentField = 1, StartTimeField = 19, ProcessorField = 36,
                   PriorityField = 15;
  ThreadState Result;
  if (Fields.size() <= StartTimeField ||
      Fields[ParentField].getAsInteger(10, Result.Parent) ||
      Fields[StartTimeField].getAsInteger(10, Result.StartTime))
    return std::nullopt;
  Result.State = Fields[0][0];
  Result.IsRealTime = Fields[PriorityField].starts_with("-");
  if (Fields.size() > ProcessorField)
    to_integer(Fields[ProcessorField], Result.Processor);
  return Result;
}

std::optional<ThreadState> stateOf(pid_t Process, pid_t Thread) {
  return parseThreadState(
      readProcFile(Process, "task/" + Twine(Thread) + "/stat"));
}

static std::vector<pid_t> numberedEntriesOf(const Twine &Directory) {
  std::vector<pid_t> Numbers;
  std::error_code Code;
  for (sys::fs::directory_iterator Entry(Directory, Code), End;
       Entry != End && !Code; Entry.increment(Code))
    if (pid_t Number = 0;
        to_integer(sys::path::filename(Entry->path()), Number))
      Numbers.push_back(Number);
  return Numbers;
}

bool confineTo(int Processor, pid_t Thread) {
  cpu_set_t One;
  CPU_ZERO(&One);
  CPU_SET(Processor, &One);
  return sched_setaffinity(Thread, sizeof One, &One) == 0;
}

std::vector<pid_t> threadsOf(pid_t Process) {
  return numberedEntriesOf("/proc/" + Twine(Process) + "/task");
}

std::vector<int> ownDescriptors() { return numberedEntriesOf("/proc/self/fd"); }

bool hasOwnSeccompFilter(pid_t Thread) {
  if (statusField(Thread, "Seccomp") != "2")
    return false;
  // Before Linux 5.9, their number is not shown.
  const std::string Filters = statusField(Thread, "Seccomp_filters");
  return Filters.empty() ||
         Filters != statusField(getpid(), "Seccomp_filters") ||
         readProcFile(Thread, "cgroup") != readProcFile(getpid(), "cgroup");
}

std::vector<pid_t> scanForChildrenOf(pid_t Process) {
  std::vector<pid_t> Children = numberedEntriesOf("/proc");
  erase_if(Children, [&](pid_t Each) {
    const std::optional<ThreadState> Main = stateOf(Each, Each);
    return !Main || Main->Parent != Process;
  });
  return Children;
}

std::vector<pid_t> childrenOf(pid_t Process) {
  static const bool AreListed = sys::fs::exists("/proc/thread-self/children");
  if (!AreListed)
    return scanForChildrenOf(Process);
  std::vector<pid_t> Children;
  for (const pid_t Thread : threadsOf(Process)) {
    const std::string List =
        readProcFile(Process, "task/" + Twine(Thread) + "/children");
    for (const StringRef Word : split(List, ' '))
      if (pid_t Child = 0; to_integer(Word, Child))
        Children.push_back(Child);
  }
  return Children;
}

std::vector<CodeMapping> parseCodeMappings(StringRef Text) {
  std::vector<CodeMapping> Mappings;
  for (StringRef Line : split(Text, '\n')) {
    // The range, the protection, the offset, the device and the inode.
    std::array<StringRef, 5> Fields;
    for (StringRef &Field : Fields)
      std::tie(Field, Line) = Line.split(' ');
    if (!Fields[1].contains('x'))
      continue;
    CodeMapping &Next = Mappings.emplace_back();
    const auto [Start, End] = Fields[0].split('-');
    to_integer(Start, Next.Start, 16);
    to_integer(End, Next.End, 16);
    to_integer(Fields[2], Next.FileOffset, 16);
    to_integer(Fields[4], Next.Inode, 10);
    Next.Path = Line.ltrim(' ');
  }
  return Mappings;
}

std::string reachablePath(pid_t Process, const CodeMapping &Mapping) {
  if (!StringRef(Mapping.Path).starts_with("/"))
    return "";
  const std::string Proc = "/proc/" + itostr(Process);
  for (const std::string &Path :
       {Mapping.Path, Proc + "/root" + Mapping.Path, Proc + "/exe"})
    if (sys::fs::file_status File;
        !sys::fs::status(Path, File) && is_regular_file(File) &&
        File.getUniqueID().getFile() == Mapping.Inode)
      return Path;
  // Only a privileged user can follow a link in map_files. On an overlay file
  // system, a mapping may show another inode than its file.
  for (const std::string &Path :
       {Proc + "/map_files/" + utohexstr(Mapping.Start, /*LowerCase=*/true) +
            "-" + utohexstr(Mapping.End, /*LowerCase=*/true),
        Proc + "/root" + Mapping.Path})
    if (sys::fs::is_regular_file(Path))
      return Path;
  return "";
}

CodeFiles codeFilesOf(ArrayRef<pid_t> Processes) {
  CodeFiles Files;
  for (const pid_t Process : Processes)
    for (const pid_t Thread : threadsOf(Process)) {
      const std::vector<CodeMapping> Mappings =
          parseCodeMappings(readProcFile(Thread, "maps"));
      for (const CodeMapping &Code : Mappings) {
        StringRef Name = Code.Path;
        Name.consume_back(" (deleted)");
        if (std::string Path = reachablePath(Thread, Code); !Path.empty())
          Files.try_emplace({Name.str(), Code.Inode}, std::move(Path));
      }
      // A main thread that has ended shows no mappings.
      if (!Mappings.empty())
        break;
    }
  return Files;
}

void ProcessFamily::add(pid_t Process) {
  if (const std::optional<ThreadState> Main = stateOf(Process, Process))
    Members[Process] = Main->StartTime;
}

bool ProcessFamily::isAlive(pid_t Process) const {
  const auto Member = Members.find(Process);
  const std::optional<ThreadState> Main = stateOf(Process, Process);
  return Member != Members.end() && Main && Main->StartTime == Member->second &&
         !Main->hasEnded();
}

std::vector<pid_t> ProcessFamily::update() {
  const auto Before = std::exchange(Members, {});
  std::vector<pid_t> Alive;
  auto Visit = [&](pid_t Process, std::optional<uint64_t> StartTime) {
    const std::optional<ThreadState> Main = stateOf(Process, Process);
    // A process outlives its main thread as long as it has another.
    if (Main && Main->StartTime == StartTime.value_or(Main->StartTime) &&
        (!Main->hasEnded() || threadsOf(Process).size() > 1) &&
        Members.emplace(Process, Main->StartTime).second)
      Alive.push_back(Process);
  };
  for (const auto &[Process, StartTime] : Before)
    Visit(Process, StartTime);
  for (size_t Next = 0; Next != Alive.size();)
    for (const pid_t Child : childrenOf(Alive[Next++]))
      if (!Members.count(Child))
        Visit(Child, std::nullopt);
  return Alive;
}

} // namespace stalemate
