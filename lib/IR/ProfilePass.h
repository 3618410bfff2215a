#ifndef STALEMATE_LIB_IR_PROFILEPASS_H
#define STALEMATE_LIB_IR_PROFILEPASS_H

#include "PreInliner.h"

namespace stalemate {

/// Whether the function gets marks, counters and weights.
bool isProfilable(const llvm::Function &F);

/// Gives each function the weights of the profile's IR level, and marks its
/// blocks for the next profile. Without such a profile it changes no code.
class ProfileIr : public llvm::PassInfoMixin<ProfileIr> {
public:
  ProfileIr(const PreInliner &Inliner, bool IsForLto)
      : Inliner(Inliner), IsForLto(IsForLto) {}

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &Analyses) const;

private:
  PreInliner Inliner;
  bool IsForLto;
};

} // namespace stalemate

#endif
