#pragma once
#include <stdio.h>
#include <stdlib.h>

#define OUTLINED __attribute__((noinline))

// Accesses to it keep the optimiser from merging or dropping blocks.
extern volatile int v;
