// The CPU's stand-in for the math library's hardware layer. Approximations are rounded results.
#pragma once
#include <common.h>

#define hardware_sqrt __builtin_sqrtf
#define hardware_rsqrt(x) ((float)(1 / __builtin_sqrt(x)))
#define hardware_reciprocal(x) (1 / (x))
#define hardware_exp2 __builtin_exp2f
#define hardware_log2 __builtin_log2f
#define hardware_sin __builtin_sinf
#define hardware_cos __builtin_cosf
#define times_power_of_two __builtin_ldexpf
