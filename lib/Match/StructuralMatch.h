#ifndef STALEMATE_LIB_MATCH_STRUCTURALMATCH_H
#define STALEMATE_LIB_MATCH_STRUCTURALMATCH_H

#include "Likeness.h"

namespace stalemate {

BlockMatch matchByStructure(const Graph &Old, const Graph &New,
                            const Likeness &Alike, MatchScope Scope);

} // namespace stalemate

#endif
