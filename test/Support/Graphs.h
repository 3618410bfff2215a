// Graphs for unit tests: literal ones, and seeded random ones with a real run.

#ifndef STALEMATE_TEST_SUPPORT_GRAPHS_H
#define STALEMATE_TEST_SUPPORT_GRAPHS_H

#include "stalemate/Graph/Graph.h"
#include "stalemate/Graph/HashLanes.h"
#include "stalemate/Graph/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>
#include <random>

namespace stalemate::test {

using Random = std::mt19937_64;

/// Gives a block the fingerprint and the hash that stand for some code.
inline void setContent(Block &B, uint64_t Content) {
  B.Print = {static_cast<uint32_t>(mix(Content)) | 1,
             static_cast<uint16_t>(mix(Content, 1)),
             0,
             {static_cast<uint16_t>(mix(Content, 2))}};
  B.Hash = mix(Content, 3) & ~uint64_t{0xffff};
}

struct Arrow {
  BlockIndex Source, Target;
  uint64_t Count = 0;
};

/// Block I has Contents[I], and the count that its edges imply.
inline Graph makeGraph(const std::vector<uint64_t> &Contents,
                       const std::vector<Arrow> &Arrows) {
  Graph Cfg;
  Cfg.HasFingerprints = true;
  for (uint64_t Content : Contents)
    setContent(Cfg.Blocks[Cfg.addBlock(Cfg.size())], Content);
  std::vector<uint64_t> In(Cfg.size()), Out(Cfg.size());
  for (const Arrow &A : Arrows) {
    Cfg.Edges[Cfg.addEdge(A.Source, A.Target)].Count = A.Count;
    In[A.Target] += A.Count;
    Out[A.Source] += A.Count;
  }
  for (BlockIndex B = 0; B < Cfg.size(); ++B)
    Cfg.Blocks[B].Count = std::max(In[B], Out[B]);
  return Cfg;
}

/// A graph with loops, in which every block lies on a way from the entry to the
/// last block, and the counts of some walks along it. With `Kinds`, blocks
/// share that many contents; without, each has its own.
inline Graph randomGraph(Random &Dice, BlockIndex Size, uint64_t Kinds = 0) {
  Graph Cfg;
  Cfg.HasFingerprints = true;
  for (BlockIndex B = 0; B < Size; ++B) {
    Block &Added = Cfg.Blocks[Cfg.addBlock(B)];
    setContent(Added, Kinds ? Dice() % Kinds : Dice());
    Added.Size = 1 + (Dice() % 40);
  }
  auto Join = [&](uint64_t Source, uint64_t Target) {
    if (!Cfg.findEdge(Source, Target))
      Cfg.addEdge(Source, Target);
  };
  for (BlockIndex B = 0; B + 1 < Size; ++B) {
    Join(B, B + 1);
    if (Dice() % 2)
      Join(B, std::min<uint64_t>(B + 2 + (Dice() % 5), Size - 1));
    else if (B > 3 && Dice() % 4 == 0)
      Join(B, B - (Dice() % 3));
  }

  Flow Counts = Flow::of(Cfg);
  for (unsigned Walk = 1 + (Dice() % 12); Walk > 0; --Walk)
    for (BlockIndex At = EntryBlock; ++Counts.Blocks[At], At + 1 < Size;) {
      const auto &Out = Cfg.Blocks[At].Out;
      EdgeIndex Taken = Out[Dice() % 3 ? Out.size() - 1 : 0];
      ++Counts.Edges[Taken];
      At = Cfg.Edges[Taken].Target;
    }
  Counts.storeIn(Cfg);
  return Cfg;
}

inline Graph withoutCounts(Graph Cfg) {
  for (Block &B : Cfg.Blocks)
    B.Count.reset();
  for (Edge &E : Cfg.Edges)
    E.Count.reset();
  return Cfg;
}

/// The graph with its blocks shuffled and renumbered, the entry aside.
/// `Origin` gets, by new block, the block that it was.
inline Graph shuffled(const Graph &Cfg, Random &Dice,
                      std::vector<BlockIndex> &Origin) {
  Origin.resize(Cfg.size());
  std::iota(Origin.begin(), Origin.end(), 0);
  llvm::shuffle(Origin.begin() + 1, Origin.end(), Dice);
  Graph Result;
  Result.HasFingerprints = Cfg.HasFingerprints;
  std::vector<BlockIndex> NewOf(Cfg.size());
  for (BlockIndex Was : Origin) {
    NewOf[Was] = Result.addBlock(Result.size());
    Result.Blocks.back().Print = Cfg.Blocks[Was].Print;
    Result.Blocks.back().Hash = Cfg.Blocks[Was].Hash;
  }
  for (const Edge &E : Cfg.Edges)
    Result.addEdge(NewOf[E.Source], NewOf[E.Target]);
  return Result;
}

/// Whether flow enters only at the entry, and leaves only where edges end.
inline bool isConserved(const Graph &Cfg, const Flow &Counts) {
  auto Sum = [&](const auto &Edges) {
    uint64_t Total = 0;
    for (EdgeIndex E : Edges)
      Total += Counts.Edges[E];
    return Total;
  };
  for (auto [Index, B] : llvm::enumerate(Cfg.Blocks))
    if ((Index != EntryBlock && Sum(B.In) != Counts.Blocks[Index]) ||
        (!B.Out.empty() && Sum(B.Out) != Counts.Blocks[Index]))
      return false;
  return true;
}

} // namespace stalemate::test

#endif
