#include "Conversion.h"
#include "Command.h"
#include "Perf.h"
#include "RecordProgress.h"
#include "stalemate/Plan/Clusters.h"
#include "stalemate/Profile/Writer.h"
#include "stalemate/Samples/Attribution.h"
#include "stalemate/Samples/Readers.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"
#include <chrono>

using namespace llvm;

namespace stalemate {

Progress::Progress(LineReader &Input) : Input(Input) {
  if (!errs().is_displayed())
    return;
  using Clock = std::chrono::steady_clock;
  Input.OnProgress = [this, Last = Clock::now()](uint64_t Bytes) mutable {
    if (Clock::now() - Last < std::chrono::milliseconds(500))
      return;
    Last = Clock::now();
    IsShown = true;
    errs() << formatv("\rReading: {0:N} MB", Bytes / 1000000);
  };
}

Progress::~Progress() {
  Input.OnProgress = nullptr;
  if (IsShown)
    errs() << "\r\033[K";
}

Error readInput(StringRef Path, Recording &Into, bool *IsProfile) {
  auto Refuse = [&](const Twine &Cause) {
    return createStringError(Path + ": " + Cause);
  };
  // `perf record --threads` writes a directory.
  if (sys::fs::is_regular_file(Path + "/data"))
    return readPerfData(Path, Into);
  const bool IsStdin = Path == "-";
  Expected<sys::fs::file_t> File = IsStdin
                                       ? sys::fs::getStdinHandle()
                                       : sys::fs::openNativeFileForRead(Path);
  if (!File)
    return Refuse(toString(File.takeError()));
  const scope_exit Close([&] {
    if (!IsStdin)
      std::ignore = sys::fs::closeFile(*File);
  });
  LineReader Input(IsStdin ? "stdin" : Path, *File);
  Expected<StringRef> Start = Input.peek();
  if (!Start)
    return Start.takeError();
  Expected<InputFormat> Format = detectFormat(*Start);
  if (!Format)
    return Refuse(toString(Format.takeError()));

  if (Into.Binaries.empty() && !Into.DebugDirectories.empty() &&
      *Format != InputFormat::PerfData && *Format != InputFormat::PerfScript)
    return Refuse(
        "only perf's recordings say which build ran: give --binary as well");

  const Progress Shown(Input);
  if (*Format == InputFormat::Callgrind)
    return readCallgrind(Input, Into);
  if (*Format == InputFormat::PerfScript)
    return readPerfScript(Input, Into);
  if (*Format == InputFormat::PreAggregated)
    return readPreAggregated(Input, Into);
  // The others are read again from their start.
  if (IsStdin || !sys::fs::is_regular_file(Path))
    return Refuse(
        "perf.data, counters and profiles cannot come through a pipe");
  if (*Format == InputFormat::PerfData)
    return readPerfData(Path, Into);
  if (*Format == InputFormat::Counters)
    return readCounters(Path, Into);
  if (!IsProfile)
    return Refuse("a profile can only be converted by itself; `stalemate "
                  "merge` combines profiles");
  *IsProfile = true;
  return Error::success();
}

static void printTally(const Tally &Counts, SampleKind Kind, bool AreCounters) {
  constexpr size_t MaxReasons = 6;
  auto Share = [&](uint64_t Count) { return double(Count) / Counts.Read; };
  errs() << formatv("Read {0:N} {1}; {2:P1} were attributed.\n", Counts.Read,
                    AreCounters                    ? "counts"
                    : Kind == SampleKind::Exact    ? "executed instructions"
                    : Kind == SampleKind::Branches ? "branch records"
                                                   : "samples",
                    Share(Counts.attributed()));
  std::vector<std::pair<std::string, uint64_t>> Reasons(Counts.Dropped.begin(),
                                                        Counts.Dropped.end());
  stable_sort(Reasons,
              [](const auto &A, const auto &B) { return A.second > B.second; });
  for (; Reasons.size() > MaxReasons; Reasons.pop_back())
    Reasons[MaxReasons - 1] = {
        "elsewhere",
        SaturatingAdd(Reasons[MaxReasons - 1].second, Reasons.back().second)};
  for (const auto &[Reason, Count] : Reasons)
    errs() << formatv("  dropped {0,6:P1} ({1:N}) {2}\n", Share(Count), Count,
                      Reason);
}

static void printContents(const Profile &Data, StringRef OutputPath) {
  const std::string IrText =
      formatv("{0:N} of {1:N} functions ran",
              count_if(Data.IrFunctions,
                       [](const auto &F) { return F.Cfg.totalCount() > 0; }),
              Data.IrFunctions.size());
  if (Data.Functions.empty()) {
    errs() << "Wrote " << OutputPath << ": " << IrText
           << ". Build with --pgo to use it.\n";
    return;
  }
  size_t Ran = 0, WithFingerprints = 0, WithHashes = 0, WithNeither = 0;
  for (const FunctionProfile &Function : Data.Functions) {
    if (Function.IsIdle)
      continue;
    ++Ran;
    WithFingerprints += Function.Cfg.HasFingerprints;
    WithHashes += Function.Cfg.hasHashes();
    WithNeither += !Function.Cfg.HasFingerprints && !Function.Cfg.hasHashes();
  }
  errs() << formatv("Wrote {0}: {1:N} of {2:N} functions ran; {3:N} with "
                    "fingerprints, {4:N} with LLVM's hashes.\n",
                    OutputPath, Ran, Data.Functions.size(), WithFingerprints,
                    WithHashes);
  if (!Data.IrFunctions.empty())
    errs() << "Before inlining, " << IrText << ".\n";
  if (WithNeither != 0)
    warn(formatv("{0:N} functions cannot be matched once they change: build "
                 "them with the plugin loaded, or with -mllvm -emit-bb-hash",
                 WithNeither));
}

Error writeRecording(Recording &Samples, StringRef OutputPath,
                     function_ref<void(Profile &)> Edit) {
  Samples.IsDisposable = true;
  std::optional<Ticker> Step(std::in_place, "Counting blocks");
  Expected<Profile> Data = attribute(Samples);
  Step.reset();
  for_each(Samples.Warnings, warn);
  if (!Data)
    return Data.takeError();
  Step.emplace("Ordering blocks");
  parallelForEach(Data->Functions, [](FunctionProfile &Function) {
    // Block counts alone would give a worse order than the compiler's own.
    if (Function.Samples != SampleKind::Plain || Function.Cfg.HasFingerprints)
      assignClusters(Function);
  });
  Step.reset();
  if (Edit)
    Edit(*Data);
  if (Error Failure = writeResult(
          OutputPath, [&](raw_ostream &OS) { writeProfile(OS, *Data); }))
    return Failure;
  printTally(Samples.tally(Data->Header.Samples), Data->Header.Samples,
             !Samples.Counters.empty());
  printContents(*Data, OutputPath);
  // The process is about to end, and freeing a large profile takes a second.
  BuryPointer(std::make_unique<Profile>(std::move(*Data)));
  return Error::success();
}

} // namespace stalemate
