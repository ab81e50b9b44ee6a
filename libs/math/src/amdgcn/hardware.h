// AMDGPU's approximating instructions and its scaling.
//
// In f32 they are within 1 ulp and flush denormals. In f64 the estimates are good to 2^-23.
#pragma once
#include "../real.h"

// Whether exp2, log2 and rsqrt are within 1 ulp in f32.
#define HAS_ACCURATE_APPROXIMATIONS 1
#define ESTIMATES_TAKE_DENORMALS (!IS_F32)
// Generic pointers came with gfx7 (CI), so gfx6 variants leave out the functions that take one.
#define TAKES_POINTERS __attribute__((target("ci-insts")))

INLINE real estimate_reciprocal(real x) { return BUILTIN(amdgcn_rcp)(x); }
INLINE real estimate_rsqrt(real x) { return BUILTIN(amdgcn_rsq)(x); }
INLINE float hardware_sqrt(float x) { return __builtin_amdgcn_sqrtf(x); }
INLINE float hardware_exp2(float x) { return __builtin_amdgcn_exp2f(x); }
INLINE float hardware_log2(float x) { return __builtin_amdgcn_logf(x); }

// Sine and cosine take turns, not radians, and before gfx10 only a few hundred of them.
INLINE float turns(float x) { return __builtin_amdgcn_fractf(x * (float)(TWO_OVER_PI_HIGH / 4)); }
INLINE float hardware_sin(float x) { return __builtin_amdgcn_sinf(turns(x)); }
INLINE float hardware_cos(float x) { return __builtin_amdgcn_cosf(turns(x)); }

// software_scaling.h describes these four.
INLINE real significand_of(real x) { return BUILTIN(frexp)(x, &(int){0}); }

INLINE int exponent_of(real x) {
  int exponent;
  BUILTIN(frexp)(x, &exponent);
  return exponent;
}

INLINE real scaled(real x, int exponent) { return BUILTIN(ldexp)(x, exponent); }
INLINE real scaled_by_any(real x, int exponent) { return scaled(x, exponent); }
