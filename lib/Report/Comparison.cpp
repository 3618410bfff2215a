#include "Comparison.h"
#include "Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace stalemate {

static void describeBlocks(Side &Described, const Replanner &Program) {
  for (const Block &B : Described.Cfg.Blocks) {
    BlockView &View = Described.Blocks.emplace_back();
    View.IsCold = B.Count == 0;
    for (const uint32_t Hash : B.Callees)
      if (const auto Named = Program.withNameHash(Hash);
          !Named.empty() && View.Callee.empty())
        View.Callee = shortName(Program.function(Named.front()).Names.front());
  }
}

/// The entry; then by count; then what those blocks could have gone on to.
static std::vector<BlockIndex> byImportance(const Side &Ranked) {
  const Graph &Cfg = Ranked.Cfg;
  std::vector<std::tuple<bool, uint64_t, uint64_t>> Ranks;
  for (BlockIndex B = 0; B < Cfg.size(); ++B) {
    uint64_t Before = 0;
    for (const EdgeIndex E : Cfg.Blocks[B].In)
      Before = std::max(Before, Ranked.count(Cfg.Edges[E].Source));
    Ranks.emplace_back(B == EntryBlock, Ranked.count(B), Before);
  }
  auto Order = to_vector(seq(Cfg.size()));
  stable_sort(Order,
              [&](BlockIndex A, BlockIndex B) { return Ranks[A] > Ranks[B]; });
  return {Order.begin(), Order.end()};
}

StringRef toString(BlockState State) {
  constexpr std::array<StringLiteral, 5> Names = {"exact", "loose", "inferred",
                                                  "gone", "unmatched"};
  return Names[static_cast<size_t>(State)];
}

size_t Side::shownBlocks() const {
  return count_if(Blocks, [](const BlockView &View) { return View.IsShown; });
}

Comparison::Comparison(const PlannedFunction &Function,
                       const Replanner &Program) {
  const Plan &Decided = Function.Decided;
  if (Decided.Source)
    Old.Cfg = Decided.Source->Cfg;
  New.IsToday = true;
  New.Cfg = Function.Cfg;
  if (Decided.hasCounts())
    Function.Counts.storeIn(New.Cfg);
  describeBlocks(Old, Program);
  describeBlocks(New, Program);

  if (Decided.hasCounts()) {
    for (BlockView &View : Old.Blocks)
      View.State = BlockState::Gone;
    for (auto [B, View] : enumerate(New.Blocks)) {
      View.State = BlockState::Inferred;
      View.IsCold = Decided.IsCold[B];
    }
  }
  for (auto [B, Pair] : enumerate(Decided.Match.Pairs)) {
    if (!Pair)
      continue;
    BlockView &Is = New.Blocks[B], &Was = Old.Blocks[Pair.Old];
    Is.State = Was.State =
        Pair.isExact() ? BlockState::Exact : BlockState::Loose;
    Is.Partner = Pair.Old;
    Was.Partner = B;
  }
}

void Comparison::keepHottest(size_t Limit) {
  uint64_t Least = 0;
  for (auto [Rank, B] : enumerate(byImportance(New))) {
    New.Blocks[B].IsShown = Rank < Limit;
    if (Rank == Limit)
      Least = New.count(B);
  }
  const bool IsCut = New.Blocks.size() > Limit;
  size_t WithoutPartner = 0;
  for (const BlockIndex B : byImportance(Old)) {
    BlockView &View = Old.Blocks[B];
    if (View.Partner != NoBlock)
      View.IsShown = New.Blocks[View.Partner].IsShown;
    else
      View.IsShown =
          (!IsCut || Old.count(B) > Least) && WithoutPartner++ < Limit;
  }
}

} // namespace stalemate
