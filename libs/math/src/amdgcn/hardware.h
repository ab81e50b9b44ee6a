// AMDGPU's approximating instructions, which flush denormals, and its scaling.
#pragma once
#include "../common.h"

INLINE float hardware_sqrt(float x) { return __builtin_amdgcn_sqrtf(x); }
INLINE float hardware_rsqrt(float x) { return __builtin_amdgcn_rsqf(x); }
INLINE float hardware_reciprocal(float x) { return __builtin_amdgcn_rcpf(x); }
INLINE float hardware_exp2(float x) { return __builtin_amdgcn_exp2f(x); }
INLINE float hardware_log2(float x) { return __builtin_amdgcn_logf(x); }

// Sine and cosine take turns, not radians, and before gfx10 only a few hundred of them.
INLINE float turns(float x) { return __builtin_amdgcn_fractf(x * (TWO_OVER_PI / 4)); }
INLINE float hardware_sin(float x) { return __builtin_amdgcn_sinf(turns(x)); }
INLINE float hardware_cos(float x) { return __builtin_amdgcn_cosf(turns(x)); }

INLINE float times_power_of_two(float x, int exponent) { return __builtin_ldexpf(x, exponent); }
