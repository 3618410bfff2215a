#ifndef STALEMATE_LIB_CODEGEN_MARKSITES_H
#define STALEMATE_LIB_CODEGEN_MARKSITES_H

#include "stalemate/CodeGen/Snapshot.h"
#include "stalemate/Graph/Marks.h"

namespace stalemate {

/// Says where in the machine code the function's marks are. That of a call
/// through a pointer is placed at its call.
std::vector<PlacedMark> takeMarks(const Snapshot &Function);

} // namespace stalemate

#endif
