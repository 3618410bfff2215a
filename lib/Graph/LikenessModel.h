// Codes each block by how it differs from a known one that is like it: the IR
// block that it was made from, or an earlier block with its fingerprint.
//
// Binaries in the field hold these bytes, so a change needs new kinds of
// record.

#ifndef STALEMATE_LIB_GRAPH_LIKENESSMODEL_H
#define STALEMATE_LIB_GRAPH_LIKENESSMODEL_H

#include "FieldModel.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>

namespace stalemate {

struct KnownBlock {
  const Graph *Cfg = nullptr;
  BlockIndex Index = 0;

  explicit operator bool() const { return Cfg && Index < Cfg->size(); }
  const Block *operator->() const { return &Cfg->Blocks[Index]; }
  const Block &operator*() const { return Cfg->Blocks[Index]; }
  const Edge &way(size_t Nth) const { return Cfg->Edges[(**this).Out[Nth]]; }
};

/// The IR blocks that a machine block was made from, in order.
using Origins = llvm::SmallVector<KnownBlock, 2>;

/// A reader gives empty graphs. What it gets is fit only for encodeGraph().
class LikenessModel : public FieldModel {
public:
  using FieldModel::FieldModel;

  /// Of many graphs, the later ones gain from the earlier.
  const Graph &codeIr(const Graph &Given);

protected:
  /// Once, and in place of codeIr(). `From` has an item for each block.
  const Graph &codeMachine(const Graph &Given, llvm::ArrayRef<Origins> From);
  /// Whether to go on with a list. Its items may cost next to nothing, so a
  /// check bit now and then keeps damaged bytes from making a huge one.
  bool goesOn();

  RecentValues<uint32_t> Contexts;

private:
  /// Why a block is taken to be like another, in the order of trial.
  enum Likeness : uint8_t {
    SameOrigin,
    LastOrigin,
    FirstOrigin,
    NextInLine,
    Previous,
    /// It has no instructions that count, and is like no other.
    Blank,
    Earlier,
    /// The fingerprint is new, and the other block is only a guess.
    Similar,
    Unlike,
    Likenesses
  };

  Graph &startGraph(const Graph &Given);
  void codeBlock(const Graph &Given, const Origins &From);
  Fingerprint codePrint(const Fingerprint &Given, const Origins &From);
  Fingerprint codeNewPrint(const Fingerprint &Given, const Origins &From);
  void codeCallees(const Block &Given, const Origins &From, Block &B);
  uint32_t codeId(uint32_t Given);
  void codeMachineFields(const Block &Given, Block &B, bool Branches);
  BlockIndex expectedTarget(KnownBlock Model, size_t Way) const;
  const Edge *codeTarget(llvm::MutableArrayRef<Edge> Ways, KnownBlock Model,
                         size_t Count, size_t &NextWay);
  void codeLabel(llvm::MutableArrayRef<Edge> Ways, size_t Count,
                 const Edge *Same);
  void codePriors(llvm::MutableArrayRef<Edge> Ways, KnownBlock Model);

  /// Whether it is a block of this level, and not an origin.
  bool isPeer(KnownBlock Other) const {
    return !IsMachine || Other.Cfg == &Graphs.back();
  }

  std::deque<Graph> Graphs;
  bool IsMachine = false;
  /// IDs, sizes and Fingerprint::Code follow from the rest, as in the IR.
  bool IsBare = false;
  uint32_t Items = 0, NextId = 0, OtherId = 0;
  /// The block that is being coded, what it is like, and why.
  BlockIndex Here = 0;
  KnownBlock Like;
  Likeness Why = Unlike;

  std::vector<KnownBlock> History;
  /// Places in the history, by Fingerprint::Exact and by Shape.
  llvm::DenseMap<uint64_t, uint32_t> LastExact, LastShape;
  /// For an IR block, the machine blocks that were made from it, in order.
  llvm::DenseMap<const Block *, llvm::SmallVector<BlockIndex, 2>> Copies;
  /// For an IR block, the last machine block that ended with it.
  llvm::DenseMap<const Block *, KnownBlock> LastCopy;

  std::array<std::array<BitModel, 3>, Likenesses> IsLike;
  std::array<BitModel, Likenesses> SameDegree, SameCalls, SameCode, SameSize;
  std::array<std::array<BitModel, 4>, 6> IsExpected;
  std::array<BitModel, 4> HasToken, IsNext, SameOdds;
  std::array<BitModel, 2> SameLabel;
  BitModel Bare, HasOriginShape, IsNextId, IsNearOtherId;
  NumberModel BlockCount{2}, Distance{3}, Degree, CalleeCount, Flags, CasePrior;
  NumberModel FirstLabel;
  std::array<NumberModel, 2> Id;
  std::array<NumberModel, 2> Target = {NumberModel(2), NumberModel(2)};
  /// By the number of tokens.
  std::array<NumberModel, 4> Size = {NumberModel(2), NumberModel(3),
                                     NumberModel(4), NumberModel(5)};
  RecentValues<uint16_t> Shapes{{}, 2};
  RecentValues<BlockIndex> Targets;
};

} // namespace stalemate

#endif
