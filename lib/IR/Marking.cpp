#include "Marking.h"
#include "Locations.h"
#include "ProfilePass.h"
#include "stalemate/Graph/Names.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace stalemate {

Marker::Marker(Module &M) {
  SmallVector<Function *> Functions;
  for (Function &F : M)
    if (isProfilable(F))
      Functions.push_back(&F);
  addBlankLocations(M, Functions);
  // The user has asked for no debug information on these.
  erase_if(Functions, [](const Function *F) { return !F->getSubprogram(); });
  tellCallsApart(Functions);
  for (Function *F : Functions) {
    const DILocation &Blank =
        *DILocation::get(M.getContext(), 0, 0, F->getSubprogram());
    for (BasicBlock &BB : *F) {
      if (auto First = BB.getFirstNonPHIOrDbgOrAlloca(); First != BB.end())
        place(*First, Blank, BB.isEntryBlock());
      for (Instruction *Call : indirectCallsIn(BB))
        if (const DILocation *Place = Call->getDebugLoc()) {
          Sites[keyOf(*Place)] = Labels.size();
          place(*Call, siteLocation(*Place), /*IsEntry=*/false);
        }
    }
  }
}

void Marker::place(Instruction &Before, const DILocation &Place, bool IsEntry) {
  auto *Record = new DbgLabelRecord(
      makeLabel(*Place.getScope(), {}, Labels.size()), &Place);
  Before.getParent()->insertDbgRecordBefore(Record, Before.getIterator());
  Labels.push_back({Record, Before.getFunction(), IsEntry, {}});
}

void Marker::explain(const IrSnapshot &Function, uint64_t Id) {
  using Instance = std::pair<uint32_t, InlinePath>;
  std::vector<SmallVector<Instance, 2>> Held(Function.Blocks.size());
  std::map<Instance, unsigned> Copies;
  for (auto [BB, Own] : zip_equal(Function.Blocks, Held))
    for (const DbgLabelRecord *Copy : markLabelsIn(*BB)) {
      if (siteKeyOf(*Copy) != 0)
        continue;
      const auto [Number, Path] = Own.emplace_back(
          numberOf(*Copy->getLabel()), inlinePathOf(*Copy->getDebugLoc()));
      ++Copies[Own.back()];
      if (Path != 0)
        Inlined[Labels[Number].Owner].push_back(Path);
    }
  for (auto [Index, BB] : enumerate(Function.Blocks)) {
    if (!isUInt<Mark::BlockBits>(Index))
      return;
    Mark Own{Id, {static_cast<BlockIndex>(Index), 0}};
    // A label that is in two blocks counts the runs of both.
    const auto *Single = find_if(
        Held[Index], [&](const Instance &Each) { return Copies[Each] == 1; });
    if (Single != Held[Index].end())
      Labels[Single->first].Meanings[Single->second] = Own;
    Own.Kind = Mark::CallsIndirectly;
    for (const Instruction *Call : indirectCallsIn(*BB)) {
      const DILocation *Place = Call->getDebugLoc();
      if (Place && isUInt<Mark::OrdinalBits>(Own.At.Ordinal))
        if (const auto Site = Sites.find(keyOf(*Place)); Site != Sites.end())
          Labels[Site->second].Meanings[inlinePathOf(*Place)] = Own;
      ++Own.At.Ordinal;
    }
  }
}

void Marker::finish() {
  DenseMap<const Function *, size_t> Sizes;
  for (const Label &Each : Labels)
    ++Sizes[Each.Owner];
  for (auto &[Owner, Paths] : Inlined) {
    sort(Paths);
    Paths.erase(unique(Paths), Paths.end());
    // Each label would list each path. A few runs too many cost less.
    constexpr size_t Many = 32;
    if (Paths.size() > Many && Sizes[Owner] > Many)
      Paths.clear();
  }
  for (auto &[Record, Owner, IsEntry, Meanings] : Labels) {
    // An entry's label also tells whom a call through a pointer has called.
    if (Meanings.empty() && !IsEntry) {
      Record->eraseFromParent();
      continue;
    }
    // Runs that belong to a caller's graph must not count for the callee's.
    if (!Meanings.empty())
      for (const InlinePath Path : Inlined[Owner])
        Meanings.try_emplace(Path);
    Record->setLabel(makeLabel(*Record->getLabel()->getScope(), Meanings,
                               IsEntry ? hashName(Owner->getName()) : 0));
  }
}

} // namespace stalemate
