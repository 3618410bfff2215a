// One reader a format. Each adds to a recording, and stops at the first line
// that it cannot understand.

#ifndef STALEMATE_SAMPLES_READERS_H
#define STALEMATE_SAMPLES_READERS_H

#include "stalemate/Samples/Lines.h"
#include "stalemate/Samples/Recording.h"

namespace stalemate {

/// From `--dump-instr=yes --collect-jumps=yes`.
llvm::Error readCallgrind(LineReader &Input, Recording &Into);

} // namespace stalemate

#endif
