#include "BodyIndex.h"
#include "NameFeatures.h"
#include "stalemate/Graph/HashLanes.h"
#include "stalemate/Graph/Names.h"
#include "stalemate/Match/FunctionFinder.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace stalemate {

Bag rareKeys(const Graph &Cfg, MatchBasis Basis) {
  Bag Keys;
  Keys.reserve(Cfg.size());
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

namespace {

/// Features of every strength, so that overlap falls off gradually with edits.
Bag features(const Graph &Cfg, MatchBasis Basis) {
  Bag Keys = rareKeys(Cfg, Basis);
  for (const Block &B : Cfg.Blocks) {
    if (Basis == MatchBasis::Fingerprints)
      append_range(Keys, B.Print.Tokens);
    else if (B.Hash && HashLanes(*B.Hash).Opcodes != 0)
      Keys.push_back(HashLanes(*B.Hash).Opcodes);
  }
  return distinct(std::move(Keys));
}

std::vector<BodyIndex::Hit> bestFirst(std::vector<BodyIndex::Hit> Hits) {
  sort(Hits, [](const BodyIndex::Hit &A, const BodyIndex::Hit &B) {
    return std::tie(B.Score, A.Entry) < std::tie(A.Score, B.Entry);
  });
  return Hits;
}

} // namespace

Overlap overlap(const Graph &Old, const Graph &New) {
  std::optional<MatchBasis> Basis = commonBasis(Old, New);
  if (!Basis)
    return {};
  return {features(Old, *Basis), features(New, *Basis)};
}

bool hasFeatures(const Graph &Cfg) {
  return any_of(Cfg.Blocks, [](const Block &B) {
    return !B.Print.Tokens.empty() ||
           HashLanes(B.Hash.value_or(0)).Opcodes != 0;
  });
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
    for (uint32_t Key :
         rareKeys(Cfg, Cfg.HasFingerprints ? MatchBasis::Fingerprints
                                           : MatchBasis::Hashes))
      Bodies.emplace_back(Key, Entry);
    StringRef Name = Index.names(Entry).front();
    BaseNames.emplace_back(hashName(baseName(Name)), Entry);
    Names[Entry] = nameFeatures(Name);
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
  return bestFirst(std::move(Hits));
}

std::vector<BodyIndex::Hit> BodyIndex::named(StringRef Symbol) const {
  // Comparing all with all is quadratic.
  constexpr size_t MaxNamesakes = 2048;
  ArrayRef<Posting> Namesakes = find(BaseNames, hashName(baseName(Symbol)));
  if (Namesakes.size() > MaxNamesakes)
    return {};
  Bag Wanted = nameFeatures(Symbol);
  std::vector<Hit> Hits;
  for (EntryIndex Entry : make_second_range(Namesakes))
    Hits.push_back({Entry, Wanted.empty()
                               ? 1
                               : Overlap(Names.at(Entry), Wanted).mutual()});
  return bestFirst(std::move(Hits));
}

} // namespace stalemate
