#include "BodyIndex.h"
#include "stalemate/Graph/HashLanes.h"
#include "stalemate/Graph/Names.h"
#include "stalemate/Match/FunctionFinder.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace stalemate {
namespace {

using Bag = std::vector<uint32_t>;

Bag distinct(Bag Keys) {
  sort(Keys);
  Keys.erase(llvm::unique(Keys), Keys.end());
  return Keys;
}

/// Keys that are seldom found in two unrelated functions.
Bag rareKeys(const Graph &Cfg, MatchBasis Basis) {
  Bag Keys;
  for (const Block &B : Cfg.Blocks) {
    if (Basis == MatchBasis::Fingerprints) {
      if (B.Print.Exact != 0)
        Keys.push_back(B.Print.Exact);
    } else if (B.Hash) {
      HashLanes Lanes(*B.Hash);
      Keys.push_back(uint32_t{Lanes.Opcodes} << 16 | Lanes.Neighbours);
    }
  }
  return distinct(std::move(Keys));
}

/// Features of every strength, so that overlap falls off gradually with edits.
Bag features(const Graph &Cfg, MatchBasis Basis) {
  Bag Keys = rareKeys(Cfg, Basis);
  for (const Block &B : Cfg.Blocks) {
    if (Basis == MatchBasis::Fingerprints)
      append_range(Keys, B.Print.Tokens);
    else if (B.Hash)
      Keys.push_back(HashLanes(*B.Hash).Opcodes);
  }
  return distinct(std::move(Keys));
}

} // namespace

Overlap overlap(const Graph &Old, const Graph &New) {
  std::optional<MatchBasis> Basis = commonBasis(Old, New);
  if (!Basis)
    return {};
  Bag Was = features(Old, *Basis), Is = features(New, *Basis), Common;
  std::set_intersection(Was.begin(), Was.end(), Is.begin(), Is.end(),
                        std::back_inserter(Common));
  if (Common.empty())
    return {};
  auto ShareOf = [&](const Bag &Whole) {
    return static_cast<double>(Common.size()) /
           static_cast<double>(Whole.size());
  };
  return {ShareOf(Is), ShareOf(Was)};
}

std::string baseName(StringRef Symbol) {
  // The demangler recurses, and a name is the user's text.
  constexpr size_t MaxDemangledLength = 2048;
  std::string Name = stableName(Symbol).str();
  if (!Symbol.starts_with("_Z") || Name.size() > MaxDemangledLength)
    return Name;
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Name.c_str()))
    return Name;
  std::unique_ptr<char, decltype(&std::free)> Base(
      Demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  return Base ? Base.get() : Name;
}

BodyIndex::BodyIndex(const ProfileIndex &Index) {
  uint64_t Bytes = 0;
  for (EntryIndex Entry = 0; Entry < Index.size() && !IsPartial; ++Entry) {
    if (Index.isIdle(Entry))
      continue;
    Bytes += Index.text(Entry).size();
    IsPartial = Bytes > FunctionFinder::MaxSearchedBytes;
    if (IsPartial)
      break;
    Graph Cfg = Index.parseIdentity(Entry);
    for (uint32_t Key : rareKeys(Cfg, Cfg.HasFingerprints
                                          ? MatchBasis::Fingerprints
                                          : MatchBasis::Hashes))
      Bodies.emplace_back(Key, Entry);
    BaseNames.emplace_back(hashName(baseName(Index.names(Entry).front())),
                           Entry);
  }
  sort(Bodies);
  sort(BaseNames);
}

ArrayRef<BodyIndex::Posting> BodyIndex::find(ArrayRef<Posting> Postings,
                                             uint32_t Key) {
  auto [Begin, End] = std::equal_range(Postings.begin(), Postings.end(),
                                       Posting(Key, 0), less_first());
  return {Begin, End};
}

std::vector<BodyIndex::Hit> BodyIndex::sharing(const Graph &Cfg) const {
  constexpr size_t MaxOwners = 8;
  MapVector<EntryIndex, double> Votes;
  for (MatchBasis Basis : {MatchBasis::Fingerprints, MatchBasis::Hashes})
    for (uint32_t Key : rareKeys(Cfg, Basis))
      if (ArrayRef<Posting> Owners = find(Bodies, Key);
          Owners.size() <= MaxOwners)
        for (const Posting &Owner : Owners)
          Votes[Owner.second] += 1.0 / static_cast<double>(Owners.size());
  std::vector<Hit> Hits;
  for (auto [Entry, Count] : Votes)
    Hits.push_back({Entry, Count});
  sort(Hits, [](const Hit &A, const Hit &B) {
    return std::tie(B.Votes, A.Entry) < std::tie(A.Votes, B.Entry);
  });
  return Hits;
}

std::vector<EntryIndex> BodyIndex::named(StringRef Base) const {
  constexpr size_t MaxNamesakes = 16;
  ArrayRef<Posting> Namesakes = find(BaseNames, hashName(Base));
  if (Namesakes.size() > MaxNamesakes)
    return {};
  auto Entries = make_second_range(Namesakes);
  return {Entries.begin(), Entries.end()};
}

} // namespace stalemate
