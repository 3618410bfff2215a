#include "MarkSites.h"
#include "BlockTrails.h"
#include "stalemate/Graph/Names.h"
#include "stalemate/IR/MarkLabels.h"
#include "llvm/CodeGen/MachineFunction.h"
#include <deque>
#include <map>

using namespace llvm;

namespace stalemate {

namespace {

/// Empty for a call through a pointer. Under -fno-plt, a call that loads its
/// target still names it.
StringRef calleeOf(const MachineInstr &Call) {
  for (const MachineOperand &Operand : Call.operands()) {
    if (Operand.isSymbol())
      return Operand.getSymbolName();
    if (Operand.isGlobal() &&
        Operand.getGlobal()->getValueType()->isFunctionTy())
      return Operand.getGlobal()->getName();
  }
  return "";
}

/// A call keeps its location wherever it moves, and its site's label has the
/// key of that.
using SiteName = std::pair<uint32_t, InlinePath>;

SiteName nameOfSite(const DbgLabelRecord &Copy) {
  return {siteKeyOf(Copy), inlinePathOf(*Copy.getDebugLoc())};
}

class MarkTaker {
public:
  explicit MarkTaker(const Snapshot &Function)
      : Function(Function), Starts(takeBlockStarts(Function)),
        Nameless(Function.Cfg.size()) {
    for (const BasicBlock &BB : Function.Blocks[0]->getParent()->getFunction())
      for (const DbgLabelRecord *Copy : markLabelsIn(BB))
        if (const std::optional<Mark> Own = markOf(*Copy);
            Own && Own->Kind == Mark::CallsIndirectly)
          Sites[nameOfSite(*Copy)].Own = *Own;
  }

  std::vector<PlacedMark> run() {
    for (BlockIndex B = 0; B < Function.Cfg.size(); ++B) {
      placeBlocks(B);
      placeCalls(B);
    }
    for (BlockIndex B = 0; B < Function.Cfg.size() && !Sites.empty(); ++B)
      placeMergedCalls(B);
    return std::move(Marks);
  }

private:
  struct CallSite {
    Mark Own;
    bool HasCall = false;
  };

  void place(BlockIndex B, Mark Own, Mark::Meaning Kind, uint32_t Detail) {
    Own.Kind = Kind;
    Own.Detail = Detail;
    Marks.emplace_back(Function.Cfg.Blocks[B].Id, Own);
  }

  CallSite *siteAt(const DILocation *Place) {
    if (!Place || Sites.empty())
      return nullptr;
    const auto Found = Sites.find({keyOf(*Place), inlinePathOf(*Place)});
    return Found == Sites.end() ? nullptr : &Found->second;
  }

  void placeBlocks(BlockIndex B) {
    for (const BasicBlock *BB : Starts[B])
      for (const DbgLabelRecord *Copy : markLabelsIn(*BB)) {
        // The entry of a function that was inlined at a site.
        if (const uint32_t Callee = numberOf(*Copy->getLabel()))
          if (const CallSite *Site = siteAt(Copy->getDebugLoc().getInlinedAt()))
            place(B, Site->Own, Mark::CallsDirectly, Callee);
        if (const std::optional<Mark> Own = markOf(*Copy);
            Own && Own->Kind == Mark::BlockRan)
          place(B, *Own, Own->Kind, Own->Detail);
      }
  }

  void placeCalls(BlockIndex B) {
    uint32_t Calls = 0;
    for (const MachineInstr &MI : *Function.Blocks[B]) {
      if (!MI.isCall())
        continue;
      const StringRef Callee = calleeOf(MI);
      if (CallSite *Site = siteAt(MI.getDebugLoc())) {
        Site->HasCall = true;
        if (Callee.empty())
          place(B, Site->Own, Mark::CallsIndirectly, Calls);
        else
          place(B, Site->Own, Mark::CallsDirectly, hashName(Callee));
      } else if (Callee.empty()) {
        Nameless[B].push_back(Calls);
      }
      ++Calls;
    }
  }

  /// A call that was merged with an equal one has lost its location. It is
  /// among the next that have no site, in the order of their labels.
  void placeMergedCalls(BlockIndex From) {
    std::deque<Mark> Waiting;
    for (const BasicBlock *BB : Starts[From])
      for (const DbgLabelRecord *Copy : markLabelsIn(*BB))
        if (const auto Site = Sites.find(nameOfSite(*Copy));
            Site != Sites.end() && !Site->second.HasCall)
          Waiting.push_back(Site->second.Own);
    constexpr size_t MaxSearched = 12;
    const Graph &Cfg = Function.Cfg;
    SmallVector<BlockIndex, MaxSearched> Reached = {From};
    for (size_t Next = 0; Next < Reached.size() && !Waiting.empty(); ++Next) {
      const BlockIndex B = Reached[Next];
      for (const uint32_t Call :
           ArrayRef(Nameless[B]).take_front(Waiting.size())) {
        place(B, Waiting.front(), Mark::CallsIndirectly, Call);
        Waiting.pop_front();
      }
      for (const EdgeIndex E : Cfg.Blocks[B].Out)
        if (Reached.size() < MaxSearched &&
            !is_contained(Reached, Cfg.Edges[E].Target))
          Reached.push_back(Cfg.Edges[E].Target);
    }
  }

  const Snapshot &Function;
  const BlockStarts Starts;
  std::map<SiteName, CallSite> Sites;
  /// By block, the places of its calls through a pointer that have no site.
  std::vector<SmallVector<uint32_t, 1>> Nameless;
  std::vector<PlacedMark> Marks;
};

} // namespace

std::vector<PlacedMark> takeMarks(const Snapshot &Function) {
  return MarkTaker(Function).run();
}

} // namespace stalemate
