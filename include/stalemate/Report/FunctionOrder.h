// The order of today's functions, for linkers that cannot derive it from the
// call counts that the plugin puts into object files.

#ifndef STALEMATE_REPORT_FUNCTIONORDER_H
#define STALEMATE_REPORT_FUNCTIONORDER_H

#include "stalemate/Report/Replanner.h"

namespace stalemate {

enum class OrderNames : uint8_t { Symbols, Sections };

/// The hot parts of the functions that are laid out, in the order of LLVM's
/// cache-directed sort, and then their cold parts. No name comes twice.
llvm::Expected<std::vector<std::string>> orderFunctions(Replanner &Program,
                                                        OrderNames Kind);

} // namespace stalemate

#endif
