#pragma once
#include <cstdlib>
#define TUNE(name, value) ([] { static const auto V = getenv("T_" #name) ? decltype(value)(atof(getenv("T_" #name))) : (value); return V; }())
