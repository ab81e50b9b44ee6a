#define SHUFFLE_DOWN(value, delta) __shfl_down_sync(~0u, value, delta)
#include "ordinary.h"
