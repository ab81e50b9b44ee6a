// NVIDIA's approximating instructions, in the forms that flush denormals, and its scaling.
#pragma once
#include "../common.h"

INLINE float hardware_sqrt(float x) { return __nvvm_sqrt_approx_ftz_f(x); }
INLINE float hardware_rsqrt(float x) { return __nvvm_rsqrt_approx_ftz_f(x); }
INLINE float hardware_reciprocal(float x) { return __nvvm_rcp_approx_ftz_f(x); }
INLINE float hardware_exp2(float x) { return __nvvm_ex2_approx_ftz_f(x); }
INLINE float hardware_log2(float x) { return __nvvm_lg2_approx_ftz_f(x); }
INLINE float hardware_sin(float x) { return __nvvm_sin_approx_ftz_f(x); }
INLINE float hardware_cos(float x) { return __nvvm_cos_approx_ftz_f(x); }

INLINE float power_of_two(int exponent) { return from_bits((exponent + 127u) << 23); }

// For `x` near 1 and `exponent` within 240 of 0. The first product is exact, so it rounds once.
INLINE float times_power_of_two(float x, int exponent) {
  int half = exponent >> 1;
  return x * power_of_two(half) * power_of_two(exponent - half);
}
