// Square root and its reciprocal, from the hardware's approximations.
#include <hardware.h>

float dl_sqrt_f32(float x) {
  if (ROUNDED_SQRT) return __builtin_sqrtf(x);
  _Bool scaled = needs_scaling(x);
  return hardware_sqrt(x * (scaled ? 0x1p32f : 1)) * (scaled ? 0x1p-16f : 1);
}

// One Newton step from the estimate `y`.
INLINE float refine_rsqrt(float x, float y) {
  float shortfall = fused(-(x * y), y, 1);
  float refined = fused(0.5f * y, shortfall, y);
  // At zero and infinity the estimate is exact and the shortfall is not finite.
  return FINITE_ONLY || magnitude(shortfall) < 1 ? refined : y;
}

float dl_rsqrt_f32(float x) {
  _Bool scaled = needs_scaling(x);
  x *= scaled ? 0x1p32f : 1;
  float y = hardware_rsqrt(x);
  return (UNSAFE_MATH ? y : refine_rsqrt(x, y)) * (scaled ? 0x1p16f : 1);
}
