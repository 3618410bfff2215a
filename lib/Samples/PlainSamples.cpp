#include "PlainSamples.h"
#include "stalemate/Graph/Names.h"
#include "stalemate/Infer/SampleFit.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace stalemate {

/// `Function.Visits` holds the samples.
static std::vector<BlockSamples>
samplesByBlock(const FunctionCounts &Function) {
  // Exactly so on AArch64, and on average on x86-64. Decoding the code, to
  // weigh loads apart from the rest, gave no better layouts.
  constexpr double BytesPerInstruction = 4;
  std::vector<BlockSamples> Blocks(Function.Cfg.size());
  for (auto [Index, Code] : enumerate(Function.Code.Blocks)) {
    if (Function.graphBlock(Index) == NoBlock)
      continue;
    BlockSamples &Block = Blocks[Function.graphBlock(Index)];
    Block.Samples += static_cast<double>(Function.Visits[Index]);
    // Of a block and its clones, the first stands for all.
    if (Block.Instructions != 0)
      continue;
    Block.Instructions = Code.Size / BytesPerInstruction;
    Block.Calls = Code.CallEnds.size();
    if (Index > 0 && Function.Code.canFallInto(Index))
      Block.FallsFrom = Function.graphBlock(Index - 1);
  }
  return Blocks;
}

static void warnIfTooFew(const Binary &File, const BinaryCounts &Counts,
                         Recording &Notes) {
  constexpr uint64_t WantedPerBlock = 20;
  uint64_t Samples = 0, Wanted = 0;
  for (const auto &[Index, Function] : Counts)
    for (const uint64_t Count : Function.Visits) {
      addTo(Samples, Count);
      Wanted += Count == 0 ? 0 : WantedPerBlock;
    }
  if (Samples < Wanted)
    Notes.Warnings.insert(formatv(
        "{0}: {1:N} samples are too few for the code that they hit; take at "
        "least {2:N} more, with a longer run or a higher frequency",
        File.Path, Samples, Wanted - Samples));
}

Expected<BinaryProfile> fitPlainSamples(const SampledBinary &Seen,
                                        Recording &Notes) {
  const Binary &File = Seen.File;
  BinaryCounts Counts;
  for (const auto &[Address, Count] : Seen.Hits) {
    const std::optional<Place> At = File.find(Address);
    if (!At) {
      Notes.tally(SampleKind::Plain).drop(WithoutAddressMap, Count);
      continue;
    }
    if (Error Failure = openFunction(File, At->Function, Counts))
      return Failure;
    addTo(Counts.at(At->Function).Visits[At->Block], Count);
  }
  warnIfTooFew(File, Counts, Notes);
  if (any_of(Counts,
             [](const auto &F) { return !F.second.Cfg.HasFingerprints; }))
    Notes.Warnings.insert(
        File.Path +
        ": functions that were built without the plugin get rough counts and "
        "no `c` lines, since plain samples do not show edges");

  std::vector<SampledFunction> Functions(File.Functions.size());
  for (auto [Function, Code] : zip_equal(Functions, File.Functions))
    transform(Code.Names, std::back_inserter(Function.Names), hashName);
  for (const auto &[Index, Function] : Counts) {
    Functions[Index].Cfg = &Function.Cfg;
    Functions[Index].Blocks = samplesByBlock(Function);
  }
  const std::vector<Flow> Fitted = fitSamples(Functions);

  BinaryProfile Result;
  for (auto &[Index, Function] : Counts) {
    FunctionProfile &Profiled = Result[Index];
    Profiled.Cfg = std::move(Function.Cfg);
    Fitted[Index].storeIn(Profiled.Cfg);
    for (const uint64_t Count : Function.Visits)
      addTo(Profiled.SampleCount, Count);
  }
  return Result;
}

} // namespace stalemate
