#ifndef STALEMATE_LIB_CODEGEN_SECTIONS_H
#define STALEMATE_LIB_CODEGEN_SECTIONS_H

#include "stalemate/CodeGen/Snapshot.h"
#include "stalemate/Layout/Layout.h"

namespace stalemate {

/// Whether the function works in these sections.
bool mayBeSplit(const llvm::MachineFunction &MF, const Layout &Blocks);

/// Reorders the function and mends its branches. A section that would hold no
/// code joins the entry's, and blocks move if unwinding needs it.
void applyLayout(llvm::MachineFunction &MF, const Snapshot &Function,
                 const Layout &Blocks);

/// LLVM's own pass carries out `c` lines even where the result would not
/// assemble, unwind or run. Mends that, and returns whether blocks had to move.
bool mendLayout(llvm::MachineFunction &MF, const Snapshot &Function,
                bool Split);

} // namespace stalemate

#endif
