// Removing whole quarter turns from an angle, and the sine and cosine of what is left.
#pragma once
#include "pair.h"

// The angle is quarters * pi/2 + rest. Only the two low bits of `quarters` matter.
typedef struct {
  unsigned quarters;
  pair rest;
} angle;

// Cody and Waite's method: subtract pi/2 in three parts.
INLINE angle reduce_small(real x) {
  whole_number n = nearest_whole(x, TWO_OVER_PI_HIGH);
  pair middle = exact_product(n.value, -HALF_PI_LOW);
  pair rest = ordered_sum(fused(n.value, -HALF_PI_HIGH, x), middle.high);
  return (angle){n.integer, plus_low(rest, fused(n.value, -HALF_PI_LOWEST, middle.low))};
}

// Payne and Hanek's method. The bits of 2/pi before the window add only whole turns, and those
// after it are too small to matter, even for the argument that comes nearest to a quarter turn.
INLINE angle reduce_large(real x) {
  enum { WORDS = REAL_BITS / 32, WINDOW = 3 * WORDS };
  real_bits hidden_bit = (real_bits)1 << FRACTION_BITS;
  u64 significand = (to_bits(x) & (hidden_bit - 1)) | hidden_bit;
  // x = significand * 2^exponent; the first bit to count is worth 2^(1 - exponent).
  int exponent = (int)(to_bits(x) >> FRACTION_BITS) - EXPONENT_BIAS - FRACTION_BITS;
  const unsigned *words = two_over_pi_words + (exponent + 30) / 32u;
  unsigned shift = (exponent + 30) % 32u, product[WINDOW] = {0};
#pragma unroll
  for (int row = 0; row < WORDS; row++) {
    u64 carry = 0;
#pragma unroll
    for (int n = WINDOW - 1; n >= row; n--) {
      unsigned window = ((u64)words[n] << 32 | words[n + 1]) << shift >> 32;
      carry = (u64)(unsigned)(significand >> 32 * row) * window + product[n - row] + (carry >> 32);
      product[n - row] = carry;
    }
  }
  // Two whole bits lead the product. Read as signed, the others are from the nearest quarter turn.
  int leading = (int)(product[0] << 2) >> 2;
#if REAL_BITS == 32
  real first = (leading >> 8) * 0x1p-22f;
  real second = ((product[0] & 0xff) << 16 | product[1] >> 16) * 0x1p-46f;
  pair fraction = ordered_sum(first, second);
  fraction.low = fused(product[1] & 0xffff, 0x1p-62f, fraction.low);
#else
  pair fraction = ordered_fused(product[1], 0x1p-62, leading * 0x1p-30);
  fraction.low = fused(fused(product[3], 0x1p-32, product[2]), 0x1p-94, fraction.low);
#endif
  return (angle){(product[0] + (1 << 29)) >> 30, pair_product(fraction, CONSTANT_PAIR(HALF_PI))};
}

// `x` is not negative. Infinity and NaN take the small path, which makes NaN of both.
INLINE angle reduce_radians(real x) {
  _Bool large = (x >= BY_TYPE(0x1p17f, 0x1p30f)) & is_finite(x);
  return __builtin_expect(large, 0) ? reduce_large(x) : reduce_small(x);
}

// `x` is in half turns and not negative. Nothing is rounded before the product with pi.
INLINE angle reduce_half_turns(real x) {
  real within_turn = fused(nearest_even(0.5f * x), -2, x);
  whole_number n = nearest_whole(within_turn, 2);
  real quarter_turns = fused(within_turn, 2, -n.value);
  return (angle){n.integer, pair_product(exactly(quarter_turns), CONSTANT_PAIR(HALF_PI))};
}

// These two are for a rest of up to pi/4. The sine is not normalised.
INLINE pair cosine_of_rest(pair x) {
  real square = x.high * x.high;
  real small = fused(x.high * square, -POLYNOMIAL(square, COS_COEFFICIENTS), x.low);
  return ordered_fused(-x.high, fused(0.5f, x.high, small), 1);
}

INLINE pair sine_of_rest(pair x) {
  real square = x.high * x.high, low = x.low * cosine_of_rest(x).high;
  return (pair){x.high, fused(x.high * square, POLYNOMIAL(square, SIN_COEFFICIENTS), low)};
}

// The sine of an angle that is `extra_quarters` further on.
INLINE real shifted_sine(angle x, unsigned extra_quarters) {
  unsigned quarters = x.quarters + extra_quarters;
  real sine = rounded(sine_of_rest(x.rest)), cosine = cosine_of_rest(x.rest).high;
  return times_sign_of(quarters & 1 ? cosine : sine, from_top_word(quarters << 30));
}
