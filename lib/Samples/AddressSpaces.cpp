#include "AddressSpaces.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace stalemate {

const AddressSpaces::Mapping *
AddressSpaces::Space::find(uint64_t Address) const {
  auto Found = Mappings.upper_bound(Address);
  return Found != Mappings.end() && Found->second.Start <= Address
             ? &Found->second
             : nullptr;
}

void AddressSpaces::Space::insert(const Mapping &New) {
  auto Old = Mappings.upper_bound(New.Start);
  while (Old != Mappings.end() && Old->second.Start < New.End) {
    Mapping Below = Old->second;
    if (Below.End > New.End)
      (Old++)->second.Start = New.End;
    else
      Old = Mappings.erase(Old);
    Below.End = New.Start;
    if (Below.Start < Below.End)
      Mappings[Below.End] = Below;
  }
  Mappings[New.End] = New;
}

/// A debug file does not say where the code lies in the program's file. But a
/// mapping starts less than a page before its segment, whose offset and address
/// are equal modulo its alignment.
static Error deduceFileOffset(Binary &File, const MmapEvent &Event) {
  if (!File.IsRelocatable || File.Segments.empty() ||
      File.Segments.front().FileOffset)
    return Error::success();
  Segment &Code = File.Segments.front();
  if (File.Segments.size() > 1 || Event.Length < Code.Size)
    return createStringError("the debug file " + File.Path +
                             " does not tell how its code was mapped: also "
                             "give the program itself with --binary");
  Code.FileOffset =
      Event.FileOffset + (Code.Address - Event.FileOffset) % Code.Alignment;
  return Error::success();
}

StringRef AddressSpaces::reasonFor(StringRef Path) {
  return Reasons.insert(("in " + sys::path::filename(Path)).str())
      .first->getKey();
}

Error AddressSpaces::map(const MmapEvent &Event) {
  if (!Event.IsExecutable || Event.Length == 0 || isKernelAddress(Event.Start))
    return Error::success();
  Mapping New{Event.Start, SaturatingAdd(Event.Start, Event.Length),
              Event.Start - Event.FileOffset, nullptr, reasonFor(Event.Path)};
  if (Error Failure =
          Samples.identify(Event.Path, Event.BuildId).moveInto(New.Owner))
    return Failure;
  if (New.Owner) {
    OwnerOfPath[Event.Path] = New.Owner;
    if (Error Failure = deduceFileOffset(New.Owner->File, Event))
      return Failure;
  }

  std::shared_ptr<Space> &Slot = Tasks[Event.Process];
  if (!Slot)
    Slot = std::make_shared<Space>();
  const std::shared_ptr<Space> Process = Slot;
  Tasks[Event.Thread] = Process;

  // A program that moves its code onto huge pages maps them over its own file.
  const Mapping *Old = Process->find(New.Start);
  if (Old && Old->Owner && New.End <= Old->End &&
      (Event.Path == "//anon" || Event.Path.starts_with("/anon_hugepage") ||
       Event.Path.starts_with("[anon:")))
    return Error::success();

  Recent = nullptr;
  Process->insert(New);
  // Each process that comes and goes would leave its libraries here.
  constexpr size_t MaxOverlaySize = 1 << 18;
  if (Overlay.Mappings.size() > MaxOverlaySize)
    Overlay = *Process;
  Overlay.insert(New);
  return Error::success();
}

void AddressSpaces::fork(TaskId Process, TaskId Thread, TaskId Parent) {
  Recent = nullptr;
  const bool IsThread = Process != Thread;
  const std::shared_ptr<Space> Source =
      Tasks.lookup(IsThread ? Process : Parent);
  if (!Source)
    Tasks.erase(Thread);
  else
    Tasks[Thread] = IsThread ? Source : std::make_shared<Space>(*Source);
}

void AddressSpaces::exec(TaskId Process) {
  Recent = nullptr;
  Tasks[Process] = std::make_shared<Space>(Space{{}, /*IsComplete=*/true});
}

void AddressSpaces::exit(TaskId Thread) {
  Recent = nullptr;
  Tasks.erase(Thread);
}

const AddressSpaces::Mapping *AddressSpaces::findMapping(TaskId Task,
                                                         uint64_t Address) {
  if (Recent && Task == RecentTask && Recent->Start <= Address &&
      Address < Recent->End)
    return Recent;
  RecentTask = Task;
  auto Known = Tasks.find(Task);
  if (Known == Tasks.end())
    return Recent = Overlay.find(Address);
  Recent = Known->second->find(Address);
  return Recent || Known->second->IsComplete ? Recent : Overlay.find(Address);
}

/// Only executable segments count: lld lets several segments share a page of
/// the file.
static Location locateOffset(SampledBinary &Owner, uint64_t Offset) {
  for (const Segment &Code : Owner.File.Segments)
    if (Code.FileOffset && Offset - *Code.FileOffset < Code.Size)
      return {&Owner, Offset - *Code.FileOffset + Code.Address, ""};
  return {nullptr, Outside, WithoutAddressMap};
}

std::optional<Location> AddressSpaces::locate(TaskId Task, uint64_t Address) {
  if (isKernelAddress(Address))
    return Location{nullptr, Outside, "in the kernel"};
  if (Address == 0)
    return Location{nullptr, Outside, "without an address"};
  if (const Mapping *Found = findMapping(Task, Address)) {
    if (!Found->Owner)
      return Location{nullptr, Outside, Found->Reason};
    if (Found->Owner->File.IsRelocatable)
      return locateOffset(*Found->Owner, Address - Found->FileBase);
    return Found->Owner->File.isCode(Address)
               ? Location{Found->Owner, Address, ""}
               : Location{nullptr, Outside, WithoutAddressMap};
  }
  // Code at a fixed address can do without mmap events.
  if (Overlay.Mappings.empty())
    for (SampledBinary &Candidate : Samples.Binaries)
      if (!Candidate.File.IsRelocatable && Candidate.File.isCode(Address))
        return Location{&Candidate, Address, ""};
  return std::nullopt;
}

Location AddressSpaces::nowhere() const {
  return {nullptr, Outside,
          Overlay.Mappings.empty()
              ? "unplaced, since perf script was not given --show-mmap-events"
              : "in no mapped file"};
}

Expected<Location> AddressSpaces::locateInFile(StringRef Path,
                                               uint64_t Offset) {
  SampledBinary *Owner = OwnerOfPath.lookup(Path);
  if (!Owner && Overlay.Mappings.empty())
    if (Error Failure = Samples.identify(Path).moveInto(Owner))
      return Failure;
  return Owner ? locateOffset(*Owner, Offset)
               : Location{nullptr, Outside, reasonFor(Path)};
}

} // namespace stalemate
