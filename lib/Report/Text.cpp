#include "Wording.h"
#include "stalemate/Report/Writers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace stalemate {

static constexpr unsigned MaxListed = 10;

static void writeFunctionCounts(raw_ostream &OS, const Report &Result) {
  OS << formatv("\nFunctions that ran: {0:N} (", Result.Functions.size());
  ListSeparator Comma;
  for (const Status State : {Status::Unchanged, Status::Changed,
                             Status::Renamed, Status::Moved, Status::Lost})
    if (const size_t Count = count_if(
            Result.Functions, [&](auto &Row) { return Row.State == State; }))
      OS << Comma << formatv("{0:N} {1}", Count, toString(State));
  OS << ")\n";
}

static void writeFunction(raw_ostream &OS, double Percent, StringRef Symbol,
                          StringRef Module, StringRef Detail) {
  constexpr unsigned MaxNameLength = 160;
  OS << formatv("  {0,6}  {1}", percentText(Percent),
                shortened(readableName(Symbol), MaxNameLength));
  if (!Module.empty())
    OS << " [" << printable(Module) << ']';
  OS << "\n          " << printable(Detail) << '\n';
}

static void writeLostFunctions(raw_ostream &OS, const Report &Result) {
  unsigned Listed = 0;
  for (const FunctionReport &Row : Result.Functions) {
    if (Row.State != Status::Lost || Listed == MaxListed)
      continue;
    if (Listed++ == 0)
      OS << "\nHottest lost functions:\n";
    writeFunction(OS, Result.Count.percent(Row.Count.Lost), Row.ProfileName,
                  Row.Module, Row.Detail);
  }
}

static void writeDrift(raw_ostream &OS, const Drift &Run) {
  OS << '\n' << expectedText(Run) << "\n\n";
  for (const SurprisePart &Part : SurpriseParts)
    OS << formatv("  {0,6}  {1}\n",
                  percentText(Run.Code.percent(Run.Code.*Part.Field)),
                  Part.Label);
  if (!mostDifferent(Run).empty())
    OS << "\nWhere it differs most:\n";
  for (const FunctionDrift &Row : mostDifferent(Run))
    writeFunction(OS, Run.Code.percent(Row.Code.unexpected()), Row.Name,
                  Row.Module, mainSurprise(Row.Code).Label);
  OS << '\n';
  if (Run.showsGain())
    OS << "Taken branches in that run:\n"
       << formatv("  {0,6}  before layout\n", abbreviate(Run.Taken.Unguided))
       << formatv("  {0,6}  with this profile {1,6}\n",
                  abbreviate(Run.Taken.ThisProfile),
                  changeText(Run.Taken.Unguided, Run.Taken.ThisProfile))
       << formatv("  {0,6}  with a new one    {1,6}\n",
                  abbreviate(Run.Taken.NewProfile),
                  changeText(Run.Taken.Unguided, Run.Taken.NewProfile));
  OS << gainText(Run) << '\n';
}

void writeText(raw_ostream &OS, const Report &Result) {
  constexpr size_t MostNamedBinaries = 4;
  OS << formatv("{0} of the execution count in {1} matches {2}.\n\n",
                percentText(Result.matchedPercent()), printable(Result.Profile),
                Result.Binaries.size() > MostNamedBinaries
                    ? formatv("{0:N} binaries", Result.Binaries.size()).str()
                    : printable(join(Result.Binaries, ", ")));
  for (const FatePart &Part : FateParts)
    OS << formatv("  {0,6}  {1}\n",
                  percentText(Result.Count.percent(Result.Count.*Part.Field)),
                  Part.Label);
  writeFunctionCounts(OS, Result);
  writeLostFunctions(OS, Result);
  if (!hottestNew(Result).empty())
    OS << "\nHottest new functions, estimated:\n";
  for (const NewFunction &Row : hottestNew(Result))
    writeFunction(OS, Result.Count.percent(Row.Count), Row.Name, Row.Module,
                  "has no counts, and hot code calls it");

  if (Result.Machine)
    OS << '\n' << levelsText(Result) << '\n';

  const TakenBranches &Taken = Result.Taken;
  OS << "\nEstimated taken branches:\n"
     << formatv("  {0,6}  before layout\n", abbreviate(Taken.Before))
     << formatv("  {0,6}  as planned {1,8}\n", abbreviate(Taken.Planned),
                changeText(Taken.Before, Taken.Planned))
     << formatv("  {0,6}  as linked  {1,8}\n", abbreviate(Taken.Linked),
                changeText(Taken.Before, Taken.Linked));
  if (Result.Run)
    writeDrift(OS, *Result.Run);
  else
    OS << '\n' << BlindSpots << '\n';
  OS << '\n' << buildAdvice(Result) << '\n' << profileAdvice(Result) << '\n';
}

} // namespace stalemate
