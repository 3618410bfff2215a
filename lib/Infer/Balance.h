#ifndef STALEMATE_LIB_INFER_BALANCE_H
#define STALEMATE_LIB_INFER_BALANCE_H

#include "FlowNetwork.h"

namespace stalemate {

/// A conserved flow near `Counts`, in linear time. What has a count keeps one.
Flow balanceFlow(const Graph &Cfg, const Terminals &Ends, Flow Counts);

} // namespace stalemate

#endif
