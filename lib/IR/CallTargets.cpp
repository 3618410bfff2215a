// LLVM's own PGO knows a static function by its file's path, which differs from
// one checkout to the next. But an LTO link also finds it by its plain name, if
// no other static function has that name.

#include "CallTargets.h"
#include "stalemate/Graph/Names.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/InstrProf.h"
#include "llvm/Support/MD5.h"

using namespace llvm;

namespace stalemate {

void CallTargets::addRename(const CountPlan &Counted, const Function &Today) {
  StringRef Old = stableName(Counted.Source->Names.front()),
            New = stableName(Today.getName());
  size_t SharedEnd =
      std::mismatch(Old.rbegin(), Old.rend(), New.rbegin(), New.rend()).first -
      Old.rbegin();
  Heir &Best = Renamed[Old];
  if (Heir Own{&Today, {Counted.ExactShare, SharedEnd}};
      !Best.Today || Own.Claim > Best.Claim)
    Best = Own;
}

std::string CallTargets::nameInLink(StringRef Name) const {
  // The hottest comes first. LLVM, debuggers and we all know this suffix.
  const SmallVector<EntryIndex, 2> Entries = Index.lookup(Name);
  const bool IsAmbiguous =
      Entries.size() > 1 && !Index.fileOf(Entries.front()).empty();
  return (Name + (IsAmbiguous ? ".__uniq.1" : "")).str();
}

/// Whether assembly may refer to the function by its name.
static bool isNamedInAssembly(const Function &F) {
  const Module &M = *F.getParent();
  if (StringRef(M.getModuleInlineAsm()).contains(F.getName()))
    return true;
  for (const Function &Other : M)
    for (const Instruction &I : instructions(Other))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->isInlineAsm() &&
          cast<InlineAsm>(Call->getCalledOperand())
              ->getAsmString()
              .contains(F.getName()))
        return true;
  for (const User *List : F.users())
    if (isa<ConstantArray>(List))
      for (const User *Holder : List->users())
        if (is_contained({"llvm.used", "llvm.compiler.used"},
                         Holder->getName()))
          return true;
  return false;
}

void CallTargets::nameForLink(Function &F, const CountPlan &Counted) const {
  // Its callers' target features are not known here, so none may find it.
  if (F.hasFnAttribute(Attribute::AlwaysInline)) {
    createPGOFuncNameMetadata(F, (F.getName() + " is not promoted").str());
    return;
  }
  if (!F.hasLocalLinkage() || F.hasComdat() || !Counted.hasCounts() ||
      !F.hasAddressTaken() || stableName(F.getName()) != F.getName())
    return;
  if (const std::string Name = nameInLink(F.getName());
      Name != F.getName() &&
      is_contained(Counted.Entries, Index.lookup(F.getName()).front()) &&
      !isNamedInAssembly(F))
    F.setName(Name);
}

std::optional<uint64_t> CallTargets::guidOf(StringRef Name,
                                            Function &Caller) const {
  const Function *Today = Renamed.lookup(stableName(Name)).Today;
  if (!Today)
    Today = View.functionNamed(Name);
  // It is in another file, which LTO may bring in.
  if (!Today)
    return MD5Hash(nameInLink(Name));
  // LLVM would inline it without asking whether the caller can run it.
  if (Today->hasFnAttribute(Attribute::AlwaysInline) &&
      !Analyses.getResult<TargetIRAnalysis>(Caller).areInlineCompatible(&Caller,
                                                                        Today))
    return std::nullopt;
  return MD5Hash(getIRPGOFuncName(*Today));
}

} // namespace stalemate
