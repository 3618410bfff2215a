// A function's profiled graph and today's, block by block, ready to be shown.

#ifndef STALEMATE_LIB_REPORT_COMPARISON_H
#define STALEMATE_LIB_REPORT_COMPARISON_H

#include "stalemate/Report/Replanner.h"
#include "llvm/Support/raw_ostream.h"

namespace stalemate {

enum class BlockState : uint8_t {
  Exact,
  Loose,
  /// Today's, without a partner.
  Inferred,
  /// The profile's, without a partner.
  Gone,
  /// Of a function that got no counts.
  Unmatched,
};

llvm::StringRef toString(BlockState State);

struct BlockView {
  BlockState State = BlockState::Unmatched;
  /// On the other side.
  BlockIndex Partner = NoBlock;
  bool IsCold = false;
  bool IsShown = true;
  /// The shown block from which hidden ones lead here, if that is the main way.
  BlockIndex ReachedFrom = NoBlock;
  /// The first that the binaries define, to know the block by; may be empty.
  std::string Callee;
};

struct Side {
  bool IsToday = false;
  /// With the profile's counts, or the inferred ones.
  Graph Cfg;
  std::vector<BlockView> Blocks;

  uint64_t count(BlockIndex B) const { return Cfg.Blocks[B].Count.value_or(0); }
  size_t shownBlocks() const;
};

struct Comparison {
  /// Without blocks if the profile has none for the function.
  Side Old;
  Side New;

  Comparison(const PlannedFunction &Function, const Replanner &Program);

  /// Shows only the hottest blocks, with a few of their cold successors, and
  /// the same blocks on both sides.
  void keepHottest(size_t Limit);
  /// One side as a graph of its own.
  std::string toDot(const Side &Which) const;
  /// The side's nodes and edges.
  void writeDotBody(llvm::raw_ostream &OS, const Side &Which) const;
};

} // namespace stalemate

#endif
