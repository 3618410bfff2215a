// Calls to these show, in a listing of the layout, where a path ended up.

#pragma once
#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif
// Weak, so that the optimiser knows nothing of them.
__attribute__((weak)) OUTLINED void often(int x) { v = v + x; }
__attribute__((weak)) OUTLINED void seldom(int x) { v = v - x; }
__attribute__((weak)) OUTLINED void never(int x) { v = v ^ x; }
#ifdef __cplusplus
}
#endif
