#ifndef STALEMATE_LIB_CODEGEN_SECTIONS_H
#define STALEMATE_LIB_CODEGEN_SECTIONS_H

#include "stalemate/CodeGen/Snapshot.h"
#include "stalemate/Layout/Layout.h"

namespace stalemate {

/// Whether the function works in several sections.
bool mayBeSplit(const llvm::MachineFunction &MF);

/// Reorders the function and mends its branches. A section that would hold no
/// code joins the entry's.
void applyLayout(llvm::MachineFunction &MF, const Snapshot &Function,
                 const Layout &Blocks);

} // namespace stalemate

#endif
