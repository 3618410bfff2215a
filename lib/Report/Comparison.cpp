#include "Comparison.h"
#include "Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <queue>

using namespace llvm;

namespace stalemate {

static void describeBlocks(Side &Described, const Replanner &Program) {
  for (const Block &B : Described.Cfg.Blocks) {
    BlockView &View = Described.Blocks.emplace_back();
    View.IsCold = B.Count == 0;
    for (const uint32_t Hash : B.Callees)
      if (const auto Named = Program.withNameHash(Hash);
          !Named.empty() && View.Callee.empty())
        View.Callee = bareName(Program.function(Named.front()).Names.front());
  }
}

/// The entry, and then the hottest first.
static SmallVector<BlockIndex> byHeat(const Side &Ranked) {
  auto Order = to_vector(seq(Ranked.Cfg.size()));
  stable_sort(Order, [&](BlockIndex A, BlockIndex B) {
    return std::pair(A == EntryBlock, Ranked.count(A)) >
           std::pair(B == EntryBlock, Ranked.count(B));
  });
  return Order;
}

static void showHottest(Side &Cut, size_t Limit) {
  const SmallVector<BlockIndex> Order = byHeat(Cut);
  // The rest of the room is for a cold block that each hot one passes by.
  size_t Shown = Limit - Limit / 8;
  for (auto [Rank, B] : enumerate(Order))
    Cut.Blocks[B].IsShown = Rank < Shown;
  for (const BlockIndex B : ArrayRef(Order).take_front(Shown))
    for (const EdgeIndex E : Cut.Cfg.Blocks[B].Out)
      if (BlockView &Next = Cut.Blocks[Cut.Cfg.Edges[E].Target];
          Next.IsCold && !Next.IsShown && Shown < Limit) {
        Next.IsShown = true;
        ++Shown;
        break;
      }
}

/// Follows the hottest edges from the entry, to keep the picture in one piece.
static void bridgeHiddenBlocks(Side &Cut) {
  // The count of an edge, its target, the last shown block on the way there,
  // and whether that is the edge's source.
  std::priority_queue<std::tuple<uint64_t, BlockIndex, BlockIndex, bool>> Work;
  BitVector IsReached(Cut.Cfg.size());
  Work.emplace(0, EntryBlock, NoBlock, true);
  while (!Work.empty()) {
    const auto [Count, B, From, IsDirect] = Work.top();
    Work.pop();
    if (IsReached[B])
      continue;
    IsReached.set(B);
    BlockView &View = Cut.Blocks[B];
    if (View.IsShown && !IsDirect && !Cut.Cfg.findEdge(From, B))
      View.ReachedFrom = From;
    for (const EdgeIndex E : Cut.Cfg.Blocks[B].Out)
      Work.emplace(Cut.Cfg.Edges[E].Count.value_or(0), Cut.Cfg.Edges[E].Target,
                   View.IsShown ? B : From, View.IsShown);
  }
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
    if (!Pair.isBelievable())
      continue;
    BlockView &Is = New.Blocks[B], &Was = Old.Blocks[Pair.Old];
    Is.State = Was.State =
        Pair.isExact() ? BlockState::Exact : BlockState::Loose;
    Is.Partner = Pair.Old;
    Was.Partner = B;
  }
}

void Comparison::keepHottest(size_t Limit) {
  uint64_t HottestHidden = 0;
  if (New.Blocks.size() > Limit)
    showHottest(New, Limit);
  for (auto [B, View] : enumerate(New.Blocks))
    if (!View.IsShown)
      HottestHidden = std::max(HottestHidden, New.count(B));
  size_t WithoutPartner = 0;
  for (const BlockIndex B : byHeat(Old)) {
    BlockView &View = Old.Blocks[B];
    View.IsShown = View.Partner != NoBlock
                       ? New.Blocks[View.Partner].IsShown
                       : (B == EntryBlock || Old.count(B) >= HottestHidden) &&
                             WithoutPartner++ < Limit;
  }
  for (Side *Either : {&Old, &New})
    if (!Either->Blocks.empty())
      bridgeHiddenBlocks(*Either);
}

} // namespace stalemate
