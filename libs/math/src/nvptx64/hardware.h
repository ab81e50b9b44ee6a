// NVIDIA's approximating instructions, in the forms that flush denormals.
//
// In f32 the reciprocal is within 1 ulp, and the others within 2 ulp, or 2^-22 for log2 near 1. In
// f64 the estimates are good to 2^-19.
#pragma once
#include "../software_scaling.h"

#define HAS_ACCURATE_APPROXIMATIONS 0
#define ESTIMATES_TAKE_DENORMALS 0
#define TAKES_POINTERS

// clang has no builtin for it.
double rsqrt_approx_f64(double) __asm("llvm.nvvm.rsqrt.approx.ftz.d");

INLINE real estimate_reciprocal(real x) {
  return BY_TYPE(__nvvm_rcp_approx_ftz_f, __nvvm_rcp_approx_ftz_d)(x);
}
INLINE real estimate_rsqrt(real x) {
  return BY_TYPE(__nvvm_rsqrt_approx_ftz_f, rsqrt_approx_f64)(x);
}
INLINE float hardware_sqrt(float x) { return __nvvm_sqrt_approx_ftz_f(x); }
INLINE float hardware_exp2(float x) { return __nvvm_ex2_approx_ftz_f(x); }
INLINE float hardware_log2(float x) { return __nvvm_lg2_approx_ftz_f(x); }
INLINE float hardware_sin(float x) { return __nvvm_sin_approx_ftz_f(x); }
INLINE float hardware_cos(float x) { return __nvvm_cos_approx_ftz_f(x); }
