// Hyperbolic tangent: a polynomial near zero, where the formula in e^2x would cancel.
#include <hardware.h>

INLINE float tanh_near_zero(float x) {
  float square = x * x;
  return fused(x * square, POLYNOMIAL(square, TANH_COEFFICIENTS), x);
}

INLINE float tanh_by_exponential(float x) {
  // From 10 on the result is 1. Stopping there keeps e^2x finite, as finite-only code needs.
  float divisor = dl_exp_f32(2 * (x > 10 ? 10 : x)) + 1;
  return fused(-2, UNSAFE_MATH ? hardware_reciprocal(divisor) : 1 / divisor, 1);
}

// Largest error over every float: 1.3622 ulp, at 0x1.429024p-1.
float dl_tanh_f32(float x) {
  float size = magnitude(x);
  return __builtin_copysignf(size < 0.625f ? tanh_near_zero(size) : tanh_by_exponential(size), x);
}
