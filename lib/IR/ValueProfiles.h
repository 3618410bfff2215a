// What single instructions met: call targets, the ways of selects, and sizes.

#ifndef STALEMATE_LIB_IR_VALUEPROFILES_H
#define STALEMATE_LIB_IR_VALUEPROFILES_H

#include "CallTargets.h"
#include "stalemate/IR/Snapshot.h"
#include "stalemate/Plan/Plan.h"

namespace stalemate {

/// Carries the values over with their blocks.
void setValueProfiles(const IrSnapshot &Function, const CountPlan &Counted,
                      const CallTargets &Targets);

} // namespace stalemate

#endif
