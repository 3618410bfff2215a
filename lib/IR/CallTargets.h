// Today's identity of the functions that a profile names as call targets.

#ifndef STALEMATE_LIB_IR_CALLTARGETS_H
#define STALEMATE_LIB_IR_CALLTARGETS_H

#include "stalemate/Host/ModuleView.h"
#include "stalemate/Plan/Plan.h"
#include "llvm/IR/PassManager.h"

namespace stalemate {

class CallTargets {
public:
  CallTargets(const ModuleView &View, const ProfileIndex &Index,
              llvm::FunctionAnalysisManager &Analyses)
      : View(View), Index(Index), Analyses(Analyses) {}

  /// Several functions may claim one old name, as the destructors of a class
  /// do.
  void addRename(const CountPlan &Counted, const llvm::Function &Today);

  /// Follows the renames that were added.
  std::string nameToday(llvm::StringRef Name) const;

  /// Sets the name by which other files' calls find the function after an LTO
  /// link. It has to come before guidOf().
  void nameForLink(llvm::Function &F, const CountPlan &Counted);

  /// The number by which LLVM's value profiles know the function. None if
  /// `Caller` may not call it directly.
  std::optional<uint64_t> guidOf(llvm::StringRef Name,
                                 llvm::Function &Caller) const;

private:
  /// The name of the hottest function that the profile knows by `Name`.
  std::string nameInLink(llvm::StringRef Name) const;
  bool isNamedInAssembly(const llvm::Function &F);

  const ModuleView &View;
  const ProfileIndex &Index;
  llvm::FunctionAnalysisManager &Analyses;
  struct Heir {
    const llvm::Function *Today = nullptr;
    /// The share that matched exactly, and how many letters end both names.
    std::pair<double, size_t> Claim;
  };
  llvm::StringMap<Heir> Renamed;
  /// All of the module's, gathered when first needed.
  std::optional<std::string> Assembly;
  llvm::SmallPtrSet<const llvm::GlobalValue *, 4> KeptForAssembly;
};

} // namespace stalemate

#endif
