#ifndef STALEMATE_LIB_CODEGEN_PROFILELOADER_H
#define STALEMATE_LIB_CODEGEN_PROFILELOADER_H

#include "Fingerprinter.h"
#include "stalemate/CodeGen/Snapshot.h"
#include "stalemate/Plan/Plan.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Pass.h"

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace stalemate {

/// Holds the profile for one module, and takes it away from LLVM's own reader.
class ProfileLoader : public llvm::ImmutablePass {
public:
  static char ID;

  ProfileLoader();
  ~ProfileLoader() override;

  llvm::StringRef getPassName() const override {
    return "Stalemate Profile Loader";
  }
  void getAnalysisUsage(llvm::AnalysisUsage &AU) const override;
  bool doInitialization(llvm::Module &M) override;
  bool doFinalization(llvm::Module &M) override;

  bool hasProfile() const { return Shared != nullptr; }
  bool hasFingerprints() const;
  /// Whether the profile has the function's name, and only as idle.
  bool knowsAsIdle(const llvm::Function &F) const;
  /// With fingerprints, unless the profile has none to compare them with.
  Snapshot snapshot(llvm::MachineFunction &MF,
                    llvm::MachineBlockHashInfo *Hashes = nullptr) const;
  /// Ends the compile if the function's profile is malformed.
  Plan plan(const llvm::Function &F, const Graph &Cfg, bool WantLayout) const;
  /// The module's function that a profile means by `Name`; null if it has none,
  /// or several.
  const llvm::Function *functionNamed(llvm::StringRef Name) const;

private:
  struct SharedProfile;

  static std::shared_ptr<const SharedProfile>
  share(std::shared_ptr<llvm::MemoryBuffer> Buffer, WarningHandler Warn);
  void indexNames(const llvm::Module &M);
  Subject describe(const llvm::Function &F) const;
  void feedStockReader(const llvm::Module &M, WarningHandler Warn);

  std::shared_ptr<const SharedProfile> Shared;
  PlanOptions Options;
  /// By stableName(), declarations included.
  llvm::StringMap<const llvm::Function *> Functions;
  llvm::DenseMap<const llvm::Function *, llvm::SmallVector<llvm::StringRef, 1>>
      Aliases;
  /// Those with nothing to match by, and the directives of any that LLVM's own
  /// passes cannot be trusted with.
  llvm::DenseMap<const llvm::Function *, std::shared_ptr<const FunctionProfile>>
      LeftToStock;
  std::unique_ptr<llvm::MemoryBuffer> StockProfile;
  /// Kept from a function's early snapshot to its late one.
  mutable std::optional<Fingerprinter> Prints;
  mutable std::optional<Plan> EarlyPlan;
  mutable const llvm::Function *Printed = nullptr;
  /// How many functions were compared by hash, by what came of it.
  mutable unsigned Related = 0, Unrelated = 0;
};

} // namespace stalemate

#endif
