// What a plugin needs in order to put Stalemate into LLVM's code generator.

#ifndef STALEMATE_CODEGEN_PIPELINE_H
#define STALEMATE_CODEGEN_PIPELINE_H

#include "stalemate/Plan/Plan.h"

namespace llvm {
class Module;
class PassRegistry;
class TargetMachine;
class TargetPassConfig;
namespace legacy {
class PassManagerBase;
} // namespace legacy
} // namespace llvm

namespace stalemate {

struct Settings {
  PlanOptions Planning;
  bool PublishEarly = true;
  /// Also in functions that have weights from PGO or AutoFDO.
  bool OverridePgo = false;
  bool OrderFunctions = true;
  bool AlignLoops = true;
  bool RecordFingerprints = true;
};

/// The process's settings. Write them only before code generation starts.
Settings &settings();

/// Registers the passes, and those of LLVM that they need.
void initializePasses(llvm::PassRegistry &Registry);

/// For RegisterTargetPassConfigCallback. Adds nothing to a build that has
/// neither a profile nor an address map.
void addPasses(llvm::TargetMachine &TM, llvm::legacy::PassManagerBase &PM,
               llvm::TargetPassConfig *Config);

/// Warns if the build asks for our work but will never call addPasses().
void warnIfBypassed(llvm::Module &M, const llvm::TargetMachine &TM);

} // namespace stalemate

#endif
