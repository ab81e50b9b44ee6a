// Sine and cosine: remove whole quarter turns, then one of two polynomials.
#include <hardware.h>

typedef __UINT64_TYPE__ u64;

// x = quarters * pi/2 + rest. Only the two low bits of `quarters` matter.
typedef struct {
  unsigned quarters;
  float rest;
} angle;

// Cody and Waite's method: subtract pi/2 in three parts.
INLINE angle reduce_small(float x) {
  whole_number n = nearest_whole(x, TWO_OVER_PI);
  float rest = fused(n.value, -HALF_PI_HIGH, x);
  rest = fused(n.value, -HALF_PI_MIDDLE, rest);
  return (angle){n.integer, fused(n.value, -HALF_PI_LOW, rest)};
}

// The 32 bits of 2/pi that start `shift` bits into `word` of its table.
INLINE unsigned two_over_pi_bits(unsigned word, unsigned shift) {
  static const unsigned table[] = {TWO_OVER_PI_WORDS};
  return ((u64)table[word] << 32 | table[word + 1]) << shift >> 32;
}

// Payne and Hanek's method. The earlier bits of 2/pi add only whole turns, so 96 are enough.
INLINE angle reduce_large(float x) {
  u64 significand = (to_bits(x) & 0x7fffff) | 0x800000;
  // x = significand * 2^exponent; the first bit to count is worth 2^(1 - exponent).
  int exponent = (to_bits(x) >> 23) - 150;
  unsigned word = (exponent + 30) / 32u, shift = (exponent + 30) % 32u;
  u64 quarters = (significand * two_over_pi_bits(word, shift) << 32) +
                 significand * two_over_pi_bits(word + 1, shift) +
                 (significand * two_over_pi_bits(word + 2, shift) >> 32);
  // Two whole bits and 62 of fraction. Read as signed, the fraction is from the nearest quarter.
  __INT64_TYPE__ fraction = quarters << 2;
  return (angle){(quarters >> 62) + (fraction < 0), fraction * (HALF_PI_DOUBLE * 0x1p-64)};
}

// sin(|x| + extra_quarters * pi/2). Infinity and NaN take the small path, which makes NaN of both.
INLINE float shifted_sine(float x, unsigned extra_quarters) {
  x = magnitude(x);
  _Bool large = x >= 0x1p17f && (FINITE_ONLY || x < INFINITY);
  angle reduced = __builtin_expect(large, 0) ? reduce_large(x) : reduce_small(x);
  unsigned quarters = reduced.quarters + extra_quarters;
  float square = reduced.rest * reduced.rest;
  float sine = fused(reduced.rest * square, POLYNOMIAL(square, SIN_COEFFICIENTS), reduced.rest);
  float cosine = POLYNOMIAL(square, 1, COS_COEFFICIENTS);
  return from_bits(to_bits(quarters & 1 ? cosine : sine) ^ (quarters << 30 & SIGN_BIT));
}

// Largest error over every float: 1.5542 ulp, at 0x1.382b86p+105.
float dl_sin_f32(float x) {
  if (UNSAFE_MATH) return hardware_sin(x);
  return from_bits(to_bits(shifted_sine(x, 0)) ^ (to_bits(x) & SIGN_BIT));
}

// Largest error over every float: 1.5505 ulp, at 0x1.1f5ed4p+98.
float dl_cos_f32(float x) { return UNSAFE_MATH ? hardware_cos(x) : shifted_sine(x, 1); }
