#ifndef STALEMATE_LIB_PROFILE_GRAPHBUILDER_H
#define STALEMATE_LIB_PROFILE_GRAPHBUILDER_H

#include "stalemate/Graph/Graph.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/MathExtras.h"

namespace stalemate {

/// Reaches a graph's blocks and edges by block ID, adding those it lacks.
class GraphBuilder {
public:
  /// `EntryId` is for a graph that has no blocks yet.
  GraphBuilder(Graph &Cfg, uint32_t EntryId) : Cfg(Cfg), EntryId(EntryId) {
    for (BlockIndex B = 0; B < Cfg.size(); ++B)
      IndexOf[Cfg.Blocks[B].Id] = B;
  }

  Block &block(uint32_t Id) { return Cfg.Blocks[indexOf(Id)]; }

  Edge &edge(uint32_t SourceId, uint32_t TargetId) {
    BlockIndex Source = indexOf(SourceId), Target = indexOf(TargetId);
    std::optional<EdgeIndex> Found = Cfg.findEdge(Source, Target);
    return Cfg.Edges[Found ? *Found : Cfg.addEdge(Source, Target)];
  }

  static void add(std::optional<uint64_t> &Sum, std::optional<uint64_t> Count) {
    if (Count)
      Sum = llvm::SaturatingAdd(Sum.value_or(0), *Count);
  }

private:
  BlockIndex indexOf(uint32_t Id) {
    if (Cfg.Blocks.empty())
      IndexOf[EntryId] = Cfg.addBlock(EntryId);
    auto [Slot, IsNew] = IndexOf.try_emplace(Id);
    if (IsNew)
      Slot->second = Cfg.addBlock(Id);
    return Slot->second;
  }

  Graph &Cfg;
  uint32_t EntryId;
  /// The key is wide because DenseMap keeps two values for itself.
  llvm::DenseMap<uint64_t, BlockIndex> IndexOf;
};

} // namespace stalemate

#endif
