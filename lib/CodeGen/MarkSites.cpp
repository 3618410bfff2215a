#include "MarkSites.h"
#include "BlockTrails.h"
#include "stalemate/Graph/Names.h"
#include "stalemate/IR/MarkLabels.h"
#include "llvm/CodeGen/MachineFunction.h"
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

/// The calls that went through a pointer when they were marked. A site's label
/// has the location of its call, and the call keeps that wherever it moves.
class CallSites {
public:
  explicit CallSites(const Function &F) {
    for (const BasicBlock &BB : F)
      for (const DbgLabelRecord *Copy : markLabelsIn(BB))
        if (const std::optional<Mark> Own = markOf(*Copy);
            Own && Own->Kind == Mark::CallsIndirectly)
          Sites[identify(*Copy->getDebugLoc())] = *Own;
  }

  std::optional<Mark> at(const DILocation *Place, Mark::Meaning Kind,
                         uint32_t Detail) const {
    if (!Place || Sites.empty())
      return std::nullopt;
    const auto Found = Sites.find(identify(*Place));
    if (Found == Sites.end())
      return std::nullopt;
    return Mark{Found->second.Function, Found->second.At, Kind, Detail};
  }

private:
  using Identity = std::pair<uint64_t, InlinePath>;

  static Identity identify(const DILocation &Place) {
    return {keyOf(Place), inlinePathOf(Place)};
  }

  std::map<Identity, Mark> Sites;
};

} // namespace

std::vector<PlacedMark> takeMarks(const Snapshot &Function) {
  const BlockStarts Starts = takeBlockStarts(Function);
  const CallSites Sites(Function.Blocks.front()->getParent()->getFunction());
  std::vector<PlacedMark> Marks;
  for (BlockIndex B = 0; B < Function.Cfg.size(); ++B) {
    auto Add = [&](const std::optional<Mark> &Own) {
      if (Own)
        Marks.emplace_back(Function.Cfg.Blocks[B].Id, *Own);
    };
    for (const BasicBlock *BB : Starts[B])
      for (const DbgLabelRecord *Copy : markLabelsIn(*BB)) {
        // The entry of a function that was inlined at a site.
        if (const uint32_t Callee = numberOf(*Copy->getLabel()))
          Add(Sites.at(Copy->getDebugLoc().getInlinedAt(), Mark::CallsDirectly,
                       Callee));
        if (const std::optional<Mark> Own = markOf(*Copy);
            Own && Own->Kind == Mark::BlockRan)
          Add(Own);
      }
    uint32_t Calls = 0;
    for (const MachineInstr &MI : *Function.Blocks[B]) {
      if (!MI.isCall())
        continue;
      const StringRef Callee = calleeOf(MI);
      Add(Callee.empty()
              ? Sites.at(MI.getDebugLoc(), Mark::CallsIndirectly, Calls)
              : Sites.at(MI.getDebugLoc(), Mark::CallsDirectly,
                         hashName(Callee)));
      ++Calls;
    }
  }
  return Marks;
}

} // namespace stalemate
