#include "stalemate/Plan/Merge.h"
#include "Command.h"
#include "Trimming.h"
#include "stalemate/Profile/Writer.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

using namespace llvm;
using namespace stalemate;

static Expected<int> merge();

static Command Merge(
    "merge", "Combine profiles, also of different releases",
    R"(List the profiles from the oldest to the newest: the older ones are matched onto
the newer. The output may be one of the inputs.

EXAMPLE:
  stalemate merge -o app.prof --weighted-input=0.5,app.prof today.prof

EXIT STATUS:
  0  The profile was written.
  1  An error, such as a malformed profile. The output is as it was.
)",
    merge);

static cl::opt<std::string>
    OutputPath("o", cl::sub(Merge), cl::init("-"), cl::value_desc("file"),
               cl::desc("The profile (default: stdout)"));
static cl::list<std::string> WeightedInputs(
    "weighted-input", cl::sub(Merge), cl::value_desc("weight,file"),
    cl::desc("A profile whose counts are multiplied by a weight"));
static cl::opt<bool> Normalize(
    "normalize", cl::sub(Merge),
    cl::desc("Give every profile the same total count before its weight"));
static cl::list<std::string> PlainInputs(cl::Positional, cl::sub(Merge),
                                         cl::desc("PROFILE..."));
static TrimmingOptions Trimming(Merge);

/// Paths and weights, in the order of the command line.
static Expected<std::map<unsigned, std::pair<StringRef, double>>> listInputs() {
  std::map<unsigned, std::pair<StringRef, double>> Inputs;
  for (auto [I, Path] : enumerate(PlainInputs))
    Inputs[PlainInputs.getPosition(I)] = {Path, 1};
  for (auto [I, Text] : enumerate(WeightedInputs)) {
    const auto [Number, Path] = StringRef(Text).split(',');
    double Weight = 0;
    if (Number.getAsDouble(Weight) || !(Weight >= 1e-9 && Weight <= 1e9) ||
        Path.empty())
      return createStringError("--weighted-input=" + Text +
                               ": expected a weight from 1e-9 to 1e9, a comma "
                               "and a file, as in 0.5,old.prof");
    Inputs[WeightedInputs.getPosition(I)] = {Path, Weight};
  }
  if (Inputs.empty())
    return createStringError("merge needs profiles, as in: stalemate merge -o "
                             "app.prof old.prof new.prof");
  return Inputs;
}

static void printLevel(ArrayRef<MergeInput> Inputs, ArrayRef<MergeShares> All,
                       bool IsIr) {
  for (auto [Position, Input, Shares] : enumerate(Inputs, All)) {
    if (Shares.Total == 0 &&
        (IsIr ? !Input.Index->irLevel() : Input.Index->size() == 0))
      continue;
    const ProfileIndex &Level = IsIr ? *Input.Index->irLevel() : *Input.Index;
    errs() << formatv("{0}{1}: {2} samples, times {3:F3}; ", Level.path(),
                      IsIr ? ", IR level" : "",
                      toString(Level.header().Samples), Shares.Factor);
    const double Total = std::max(Shares.Total, 1.0);
    if (all_of(All.drop_front(Position + 1),
               [](const MergeShares &Later) { return Later.Total == 0; }))
      errs() << "the newest.\n";
    else
      errs() << formatv(
          "{0:P1} of its count was matched, {1:P1} kept as it was, {2:P1} "
          "dropped with functions that no longer match.\n",
          Shares.Matched / Total, Shares.Kept / Total,
          std::max(Shares.Total - Shares.Matched - Shares.Kept, 0.0) / Total);
  }
}

static void printSummary(ArrayRef<MergeInput> Inputs,
                         const MergeResult &Result) {
  if (Result.IsNormalized)
    errs() << "The profiles were scaled to the same total count.\n";
  printLevel(Inputs, Result.Shares, /*IsIr=*/false);
  printLevel(Inputs, Result.IrShares, /*IsIr=*/true);
  const Profile &Data = Result.Data;
  errs() << formatv(
      "Wrote {0}: {1:N} functions that ran.\n", OutputPath.getValue(),
      count_if(Data.Functions.empty() ? Data.IrFunctions : Data.Functions,
               [](const auto &F) { return F.Cfg.totalCount() > 0; }));
}

static Expected<int> merge() {
  auto Listed = listInputs();
  if (!Listed)
    return Listed.takeError();
  if (Error Failure = checkOutputPath(OutputPath, {}))
    return Failure;
  const UpdateLock Lock(OutputPath);
  if (Error Failure = Trimming.prepare())
    return Failure;
  std::vector<std::unique_ptr<ProfileIndex>> Indices;
  std::vector<MergeInput> Inputs;
  for (const auto &[Path, Weight] : make_second_range(*Listed)) {
    if (Error Failure =
            ProfileIndex::open(Path, warn).moveInto(Indices.emplace_back()))
      return Failure;
    Inputs.push_back({Indices.back().get(), Weight});
  }
  Expected<MergeResult> Result = mergeProfiles(Inputs, Normalize, warn);
  if (!Result)
    return Result.takeError();
  Trimming.apply(Result->Data);
  if (Error Failure = writeResult(
          OutputPath, [&](raw_ostream &OS) { writeProfile(OS, Result->Data); }))
    return Failure;
  printSummary(Inputs, *Result);
  return 0;
}
