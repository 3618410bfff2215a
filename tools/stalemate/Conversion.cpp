#include "Conversion.h"
#include "Command.h"
#include "stalemate/Plan/Clusters.h"
#include "stalemate/Profile/Writer.h"
#include "stalemate/Samples/Attribution.h"
#include "stalemate/Samples/Readers.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Parallel.h"

using namespace llvm;

namespace stalemate {

Error readInput(StringRef Path, Recording &Into) {
  Expected<sys::fs::file_t> File = sys::fs::openNativeFileForRead(Path);
  if (!File)
    return createStringError(Path + ": " + toString(File.takeError()));
  const scope_exit Close([&] { sys::fs::closeFile(*File); });
  LineReader Input(Path, *File);
  return readCallgrind(Input, Into);
}

static void printTally(const Tally &Counts, SampleKind Kind) {
  constexpr size_t MaxReasons = 6;
  auto Share = [&](uint64_t Count) { return double(Count) / Counts.Read; };
  errs() << formatv("Read {0:N} {1}; {2:P1} were attributed.\n", Counts.Read,
                    Kind == SampleKind::Exact      ? "executed instructions"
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
  if (WithNeither != 0)
    warn(formatv("{0:N} functions cannot be matched once they change: build "
                 "them with the plugin loaded, or with -mllvm -emit-bb-hash",
                 WithNeither));
}

Error writeRecording(Recording &Samples, StringRef OutputPath) {
  Expected<Profile> Data = attribute(Samples);
  for_each(Samples.Warnings, warn);
  if (!Data)
    return Data.takeError();
  parallelForEach(Data->Functions, assignClusters);
  if (Error Failure = writeResult(
          OutputPath, [&](raw_ostream &OS) { writeProfile(OS, *Data); }))
    return Failure;
  printTally(Samples.tally(Data->Header.Samples), Data->Header.Samples);
  printContents(*Data, OutputPath);
  return Error::success();
}

} // namespace stalemate
