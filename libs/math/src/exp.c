// Exponentials: a power of two times a polynomial in what is left of the argument.
#include <hardware.h>

INLINE float approximate_exp2(float x) {
  _Bool denormal = !FLUSH_DENORMALS && x < -126;
  return hardware_exp2(denormal ? x + 64 : x) * (denormal ? 0x1p-64f : 1);
}

// Outside these limits argument reduction means nothing, and the result is 0 or infinity.
INLINE float saturate(float result, float x, float lowest, float highest) {
  if (!FINITE_ONLY && x > highest) return INFINITY;
  return x < lowest ? 0 : result;
}

// Largest error over every float: 0.8784 ulp, at -0x1.f9fc6ap+6.
float dl_exp2_f32(float x) {
  if (UNSAFE_MATH) return approximate_exp2(x);
  whole_number n = nearest_whole(x, 1);
  float power = POLYNOMIAL(x - n.value, 1, EXP2_COEFFICIENTS);
  return saturate(times_power_of_two(power, n.integer), x, FLUSH_DENORMALS ? -126 : -151, 128);
}

// Largest error over every float: 0.8913 ulp, at -0x1.765026p+2.
float dl_exp_f32(float x) {
  if (UNSAFE_MATH) return approximate_exp2(x * LOG2E_HIGH);
  whole_number n = nearest_whole(x, LOG2E_HIGH);
  float rest = fused(n.value, -LN2_LOW, fused(n.value, -LN2_HIGH, x));
  float power = POLYNOMIAL(rest, 1, 1, EXP_COEFFICIENTS);
  float lowest = FLUSH_DENORMALS ? LN_SMALLEST_NORMAL : -105;
  return saturate(times_power_of_two(power, n.integer), x, lowest, 89);
}
