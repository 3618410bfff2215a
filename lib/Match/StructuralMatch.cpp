// One-to-one matching by seeds and growth. From the strongest key to the
// weakest, blocks whose key is unique on both sides become pairs, and the pairs
// grow outwards, best score first. Growth starts choosy and ends lenient. Then
// pairs that have a better rival are undone and grown again. Work per pair is
// bounded, so the whole takes O(n log n).

#include "StructuralMatch.h"
#include "PairScorer.h"
#include "llvm/ADT/STLExtras.h"
#include <queue>

using namespace llvm;

namespace stalemate {
namespace {

/// The least scores for a pair: of a key that is unique in the whole function,
/// of one that is unique among the unpaired blocks, and grown early or late.
constexpr float SeedScore = 1.7F, LateSeedScore = 2.3F;
constexpr float ChoosyScore = 3.0F, LenientScore = 1.45F;
constexpr unsigned UndoRounds = 2;

struct Candidate {
  float Score;
  BlockIndex Old, New;

  bool operator<(const Candidate &Other) const {
    return std::tie(Score, Other.New, Other.Old) <
           std::tie(Other.Score, New, Old);
  }
};

class Matcher {
public:
  Matcher(const Graph &Old, const Graph &New, const Likeness &Alike,
          MatchScope Scope)
      : New(New), Alike(Alike), Match(Old, New), Scorer(Old, New, Alike, Match),
        PairsEntries(Scope == MatchScope::WholeFunction) {}

  BlockMatch run() {
    std::vector<KeyLevel> Levels = Alike.keyLevels();
    for (KeyLevel &Level : Levels) {
      sort(Level.Old);
      sort(Level.New);
    }
    if (PairsEntries)
      link(EntryBlock, EntryBlock);
    for (bool AmongFree : {false, true})
      for (const KeyLevel &Level : Levels) {
        seed(Level, AmongFree);
        grow(ChoosyScore);
      }
    grow(LenientScore);
    for (unsigned Round = 0; Round < UndoRounds && undoBeatenPairs(); ++Round)
      grow(LenientScore);
    rate();
    return std::move(Match);
  }

private:
  bool areFree(BlockIndex OldBlock, BlockIndex NewBlock) const {
    return Match.NewOf[OldBlock] == NoBlock && !Match.Pairs[NewBlock];
  }

  void link(BlockIndex OldBlock, BlockIndex NewBlock) {
    Match.link(NewBlock, {OldBlock});
    Unexplored.push_back(NewBlock);
  }

  void unlink(BlockIndex NewBlock) {
    Match.NewOf[Match.Pairs[NewBlock].Old] = NoBlock;
    Match.Pairs[NewBlock] = {};
  }

  /// The one block with the key at the head of `Keys`, which loses that key.
  template <typename Predicate>
  static BlockIndex takeSole(ArrayRef<std::pair<uint64_t, BlockIndex>> &Keys,
                             Predicate Counts) {
    BlockIndex Sole = NoBlock;
    unsigned Found = 0;
    for (uint64_t Key = Keys.front().first;
         !Keys.empty() && Keys.front().first == Key; Keys = Keys.drop_front())
      if (Counts(Keys.front().second)) {
        Sole = Keys.front().second;
        ++Found;
      }
    return Found == 1 ? Sole : NoBlock;
  }

  /// Pairs blocks whose key is unique: among all blocks, or the unpaired ones.
  void seed(const KeyLevel &Level, bool AmongFree) {
    ArrayRef OldKeys = Level.Old, NewKeys = Level.New;
    std::vector<Candidate> Seeds;
    while (!OldKeys.empty() && !NewKeys.empty()) {
      uint64_t OldKey = OldKeys.front().first, NewKey = NewKeys.front().first;
      BlockIndex Was = NoBlock, Is = NoBlock;
      if (OldKey <= NewKey)
        Was = takeSole(OldKeys, [&](BlockIndex B) {
          return !AmongFree || Match.NewOf[B] == NoBlock;
        });
      if (NewKey <= OldKey)
        Is = takeSole(NewKeys, [&](BlockIndex B) {
          return !AmongFree || !Match.Pairs[B];
        });
      if (Was != NoBlock && Is != NoBlock && areFree(Was, Is))
        Seeds.push_back({Scorer.score(Was, Is), Was, Is});
    }
    sort(Seeds);
    for (const Candidate &Seed : reverse(Seeds))
      if (Seed.Score >= (AmongFree ? LateSeedScore : SeedScore) &&
          areFree(Seed.Old, Seed.New))
        link(Seed.Old, Seed.New);
  }

  /// Calls `Visit` on the pairs of free blocks around the pair of `NewBlock`.
  template <typename Visitor>
  void forFreeNeighbours(BlockIndex NewBlock, Visitor Visit) const {
    // The cases of a huge switch are reached by their keys and IDs instead.
    constexpr size_t MaxCombinations = 1024;
    BlockIndex OldBlock = Match.Pairs[NewBlock].Old;
    SmallVector<BlockIndex, 16> OldFree, NewFree;
    for (Direction Way : AllDirections) {
      OldFree.clear();
      NewFree.clear();
      for (const Neighbour &Near : Scorer.AroundOld.of(OldBlock, Way))
        if (Match.NewOf[Near.Block] == NoBlock)
          OldFree.push_back(Near.Block);
      for (const Neighbour &Near : Scorer.AroundNew.of(NewBlock, Way))
        if (!Match.Pairs[Near.Block])
          NewFree.push_back(Near.Block);
      if (OldFree.size() * NewFree.size() > MaxCombinations)
        continue;
      for (BlockIndex Was : OldFree)
        for (BlockIndex Is : NewFree)
          Visit(Was, Is);
    }
  }

  /// A candidate's score only rises, and each rise queues it again, so the top
  /// of the queue is up to date.
  void grow(float MinScore) {
    while (true) {
      for (BlockIndex B : Unexplored)
        forFreeNeighbours(B, [&](BlockIndex Was, BlockIndex Is) {
          float Score = Scorer.score(Was, Is);
          if (Score >= LenientScore)
            Queue.push({Score, Was, Is});
        });
      Unexplored.clear();
      if (Queue.empty() || Queue.top().Score < MinScore)
        return;
      Candidate Best = Queue.top();
      Queue.pop();
      if (areFree(Best.Old, Best.New))
        link(Best.Old, Best.New);
    }
  }

  /// Whether another old block, found by way of the neighbours, suits
  /// `NewBlock` better than it suits its own partner, and better than the
  /// partner of `NewBlock` does.
  BlockIndex findRival(BlockIndex NewBlock, ArrayRef<float> Scores) const {
    constexpr size_t MaxNeighbours = 8;
    constexpr float Margin = 0.05F;
    BlockIndex Rival = NoBlock;
    float Best = Scores[NewBlock] + Margin;
    for (auto [Way, Back] : {std::pair(Predecessors, Successors),
                             std::pair(Successors, Predecessors)})
      for (const Neighbour &Near :
           Scorer.AroundNew.of(NewBlock, Way).take_front(MaxNeighbours)) {
        if (Near.IsFar || !Match.Pairs[Near.Block])
          continue;
        for (const Neighbour &Other :
             Scorer.AroundOld.of(Match.Pairs[Near.Block].Old, Back)
                 .take_front(MaxNeighbours)) {
          BlockIndex Holder = Match.NewOf[Other.Block];
          if (Holder == NewBlock || (PairsEntries && Holder == EntryBlock))
            continue;
          float Score = Scorer.score(Other.Block, NewBlock);
          if (Score > Best && (Holder == NoBlock || Score > Scores[Holder]))
            std::tie(Best, Rival) = std::pair(Score, Other.Block);
        }
      }
    return Rival;
  }

  bool undoBeatenPairs() {
    std::vector<float> Scores(New.size(), LenientScore);
    for (BlockIndex B = 0; B < New.size(); ++B)
      if (Match.Pairs[B])
        Scores[B] = Scorer.score(Match.Pairs[B].Old, B);
    std::vector<BlockIndex> Beaten;
    for (BlockIndex B = PairsEntries; B < New.size(); ++B)
      if (BlockIndex Rival = findRival(B, Scores); Rival != NoBlock)
        append_range(Beaten, std::array{B, Match.NewOf[Rival]});
    for (BlockIndex B : Beaten)
      if (B != NoBlock && Match.Pairs[B])
        unlink(B);
    Queue = {};
    for (BlockIndex B = 0; B < New.size(); ++B)
      if (Match.Pairs[B])
        Unexplored.push_back(B);
    return !Beaten.empty();
  }

  void rate() {
    for (auto [B, Pair] : enumerate(Match.Pairs)) {
      if (!Pair)
        continue;
      float Support = Scorer.support(Pair.Old, B);
      if (PairsEntries && B == EntryBlock)
        Support = std::max(Support, 0.5F);
      // A profile of executed edges has no neighbours for a block that was
      // idle.
      if (Scorer.AroundOld.of(Pair.Old, Predecessors).empty())
        Support = std::max(Support, 0.2F);
      float Similarity = Alike.of(Pair.Old, B);
      Pair.Similarity = Alike.isIdentical(Pair.Old, B) ? 1 : Similarity;
      // Either kind of evidence is worth a little without the other.
      Pair.Confidence =
          (0.3F + (0.7F * Pair.Similarity)) * (0.2F + (0.8F * Support));
    }
  }

  const Graph &New;
  const Likeness &Alike;
  BlockMatch Match;
  PairScorer Scorer;
  bool PairsEntries;
  std::priority_queue<Candidate> Queue;
  /// New blocks of pairs whose neighbours are not in the queue yet.
  std::vector<BlockIndex> Unexplored;
};

} // namespace

BlockMatch matchByStructure(const Graph &Old, const Graph &New,
                            const Likeness &Alike, MatchScope Scope) {
  return Matcher(Old, New, Alike, Scope).run();
}

} // namespace stalemate
