#include "stalemate/Samples/Recording.h"
#include "stalemate/Binary/Loader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace stalemate {

uint64_t Tally::attributed() const {
  uint64_t Left = Read;
  for (const auto &[Reason, Count] : Dropped)
    Left -= std::min(Left, Count);
  return Left;
}

SampledBinary &Recording::add(Binary File) {
  Binaries.emplace_back().File = std::move(File);
  return Binaries.back();
}

/// perf keeps 20 bytes of a build ID: it cuts longer ones, and older releases
/// pad shorter ones with zeros. People write them as numbers, too.
static bool isSameBuildId(StringRef Ours, StringRef Given) {
  constexpr size_t PerfDigits = 40;
  Given.consume_front_insensitive("0x");
  if (Ours.empty() || Given.empty())
    return false;
  return (Given.size() == PerfDigits && Ours.starts_with_insensitive(Given)) ||
         Ours.trim('0').equals_insensitive(Given.trim('0'));
}

SampledBinary *Recording::findByBuildId(StringRef BuildId) {
  for (SampledBinary &Candidate : Binaries)
    if (isSameBuildId(Candidate.File.BuildId, BuildId))
      return &Candidate;
  return nullptr;
}

/// Reading a device or a pipe that an input names could block for ever.
static bool isOnDisk(StringRef Path) { return sys::fs::is_regular_file(Path); }

SampledBinary *Recording::findByPath(StringRef Path, StringRef BuildId) {
  auto CanBe = [&](const Binary &File) {
    if (BuildId.empty() || File.BuildId.empty())
      return true;
    Warnings.insert((Path + " ran with build ID " + BuildId + ", but " +
                     File.Path + " has " + File.BuildId +
                     ": give the very build that was profiled")
                        .str());
    return false;
  };
  for (SampledBinary &Candidate : Binaries)
    if (sys::fs::equivalent(Path, Candidate.File.Path))
      return CanBe(Candidate.File) ? &Candidate : nullptr;
  if (BuildId.empty() && isOnDisk(Path))
    if (SampledBinary *Copy = findByBuildId(readBuildId(Path)))
      return Copy;
  if (DiscoversBinaries)
    return nullptr;

  const StringRef Name = sys::path::filename(Path);
  for (SampledBinary &Candidate : Binaries) {
    StringRef Given = sys::path::filename(Candidate.File.Path);
    if (Given == Name || (Given.consume_back(".debug") && Given == Name))
      return CanBe(Candidate.File) ? &Candidate : nullptr;
  }
  return nullptr;
}

Expected<SampledBinary *> Recording::identify(StringRef Path,
                                              StringRef BuildId) {
  auto [Slot, IsNew] = Identified.try_emplace((BuildId + " " + Path).str());
  SampledBinary *&Found = Slot->second;
  if (!IsNew)
    return Found;
  Found = findByBuildId(BuildId);
  if (!Found)
    Found = findByPath(Path, BuildId);
  if (Found || !DiscoversBinaries || !isOnDisk(Path) || !hasAddressMap(Path))
    return Found;

  auto Loaded = loadBinaries(
      {Path.str()}, [&](const std::string &Text) { Warnings.insert(Text); });
  if (!Loaded)
    return Loaded.takeError();
  Binary &File = Loaded->front();
  if (BuildId.empty() || isSameBuildId(File.BuildId, BuildId))
    Found = &add(std::move(File));
  else
    Warnings.insert((Path + " has been rebuilt since it ran").str());
  return Found;
}

} // namespace stalemate
