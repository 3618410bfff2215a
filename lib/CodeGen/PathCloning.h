#ifndef STALEMATE_LIB_CODEGEN_PATHCLONING_H
#define STALEMATE_LIB_CODEGEN_PATHCLONING_H

#include "stalemate/CodeGen/Snapshot.h"
#include "stalemate/Layout/Layout.h"
#include "stalemate/Profile/Profile.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace stalemate {

/// Makes the clones that the `p` lines of an unchanged function ask for. A path
/// that cannot be cloned safely is passed over; `Refused` counts those.
void clonePaths(llvm::MachineFunction &MF, const FunctionProfile &Profiled,
                unsigned &Refused);

/// The `c` lines in terms of a snapshot that has the clones.
Layout clustersWithClones(const Snapshot &Function,
                          const FunctionProfile &Profiled);

} // namespace stalemate

#endif
