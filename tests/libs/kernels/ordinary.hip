#include <hip/hip_runtime.h>

#define SHUFFLE_DOWN __shfl_down
#include "ordinary.h"
