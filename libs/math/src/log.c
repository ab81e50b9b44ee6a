// Logarithms: the exponent plus a polynomial in the significand.
#include <hardware.h>

// x = 2^exponent * (1 + offset), and ln(1 + offset) = offset + correction.
typedef struct {
  float exponent, offset, correction;
} logarithm;

// Keeps 1 + offset between sqrt(1/2) and sqrt(2), so that nothing cancels near x = 1.
INLINE logarithm split_logarithm(float x) {
  _Bool scaled = needs_scaling(x);
  unsigned bits = to_bits(scaled ? x * 0x1p32f : x);
  int exponent = (int)(bits - to_bits(SQRT_HALF)) >> 23;
  float offset = from_bits(bits - ((unsigned)exponent << 23)) - 1;
  float correction = offset * offset * POLYNOMIAL(offset, LOG_COEFFICIENTS);
  return (logarithm){exponent - (scaled ? 32 : 0), offset, correction};
}

INLINE float with_special_cases(float result, float x) {
  if (FINITE_ONLY) return result;
  // Selections, as early returns would become branches that cost more than they skip.
  _Bool zero = FLUSH_DENORMALS ? magnitude(x) < SMALLEST_NORMAL : x == 0;
  result = x < INFINITY ? result : x;
  result = x < 0 ? NAN : result;
  return zero ? -INFINITY : result;
}

INLINE float approximate_log2(float x) {
  _Bool scaled = needs_scaling(x);
  return hardware_log2(scaled ? x * 0x1p32f : x) - (scaled ? 32 : 0);
}

// Largest error over every float: 0.8868 ulp, at 0x1.69919p-1.
float dl_log_f32(float x) {
  if (UNSAFE_MATH) return approximate_log2(x) * LN2_HIGH;
  logarithm parts = split_logarithm(x);
  float small = parts.offset + fused(parts.exponent, LN2_LOW, parts.correction);
  return with_special_cases(fused(parts.exponent, LN2_HIGH, small), x);
}

// Largest error over every float: 1.0815 ulp, at 0x1.67c61p+0.
float dl_log2_f32(float x) {
  if (UNSAFE_MATH) return approximate_log2(x);
  logarithm parts = split_logarithm(x);
  float small = fused(parts.correction, LOG2E_HIGH, parts.offset * LOG2E_LOW);
  return with_special_cases(parts.exponent + fused(parts.offset, LOG2E_HIGH, small), x);
}
