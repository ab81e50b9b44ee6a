// Numbers held as the sum of two, for about twice the precision.
//
// A pair is *normalised* if its low part is no more than an ulp or so of its high part. Where the
// high part is not finite, the low part means nothing.
#pragma once
#include <hardware.h>

typedef struct {
  real high, low;
} pair;

#define CONSTANT_PAIR(name) ((pair){name##_HIGH, name##_LOW})

// Adding -0 changes nothing, so the compiler drops sums with this low part.
INLINE pair exactly(real x) { return (pair){x, -0.0f}; }
INLINE _Bool is_known_zero(real x) { return __builtin_constant_p(x) && x == 0; }

// sum + factor * low, which costs nothing where `low` comes from `exactly`.
INLINE real plus_low_product(real sum, real factor, real low) {
  return is_known_zero(low) ? sum : fused(factor, low, sum);
}

INLINE real rounded(pair x) { return x.high + x.low; }
INLINE real rounded_or_overflowed(pair x) { return is_finite(x.high) ? rounded(x) : x.high; }
INLINE pair negated(pair x) { return (pair){-x.high, -x.low}; }
INLINE pair plus_low(pair x, real low) { return (pair){x.high, x.low + low}; }
INLINE pair either(_Bool first, pair a, pair b) {
  return (pair){first ? a.high : b.high, first ? a.low : b.low};
}

// Exact if `large` is at least as large as `small`, or is a multiple of its ulp (Dekker).
INLINE pair ordered_sum(real large, real small) {
  real sum = large + small;
  return (pair){sum, (large - sum) + small};
}

// Exact for any sizes (Knuth).
INLINE pair exact_sum(real a, real b) {
  real sum = a + b, from_b = sum - a;
  return (pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

// a * b, for a high part. Some compilers fuse every plain product into the sums that use it, and
// the low part would then make up for a rounding that never happened.
INLINE real high_product(real a, real b) { return fused(a, b, 0); }

INLINE pair exact_product(real a, real b) {
  real product = high_product(a, b);
  return (pair){product, fused(a, b, -product)};
}

// large + a * b, where the sum stays within a small factor of `large`, or `large` is whole.
INLINE pair ordered_fused(real a, real b, real large) {
  real sum = fused(a, b, large);
  return (pair){sum, fused(a, b, large - sum)};
}

INLINE pair normalised(pair x) { return ordered_sum(x.high, x.low); }
INLINE pair pair_sum(pair a, pair b) { return plus_low(exact_sum(a.high, b.high), a.low + b.low); }
INLINE pair ordered_pair_sum(pair large, pair small) {
  return plus_low(ordered_sum(large.high, small.high), large.low + small.low);
}

// One of the two must be normalised.
INLINE pair pair_product(pair a, pair b) {
  pair product = exact_product(a.high, b.high);
  product.low = plus_low_product(plus_low_product(product.low, a.high, b.low), b.high, a.low);
  return product;
}

// The same as one number.
INLINE real rounded_product(pair a, pair b) {
  return fused(a.high, b.high, plus_low_product(a.high * b.low, b.high, a.low));
}

// Within about 1 ulp, where `x` and the result are both normal.
INLINE real reciprocal(real x) {
  real estimate = estimate_reciprocal(x);
  if (IS_F32) return estimate;
  real shortfall = fused(-x, estimate, 1);
  return fused(fused(shortfall, shortfall, shortfall), estimate, estimate);
}

// a / b, where `inverse` is near the reciprocal of the normalised `b`.
INLINE pair quotient_by(pair a, pair b, real inverse) {
  real quotient = high_product(a.high, inverse);
  real left = plus_low_product(fused(-quotient, b.high, a.high) + a.low, -quotient, b.low);
  return (pair){quotient, left * inverse};
}

INLINE pair pair_quotient(pair a, pair b) { return quotient_by(a, b, reciprocal(b.high)); }

INLINE real rounded_quotient(pair a, pair b) { return rounded(pair_quotient(a, b)); }

// The square root of a normalised pair that is zero or far above the denormals. In f64 the low
// part may be 2^-37 of the high one.
INLINE pair pair_root(pair x) {
  real inverse = estimate_rsqrt(x.high + SMALLEST_NORMAL);
  real root = high_product(x.high, inverse), half_inverse = 0.5f * inverse;
  if (!IS_F32) {
    real shortfall = fused(-root, half_inverse, 0.5f);
    root = fused(root, shortfall, root);
    half_inverse = fused(half_inverse, shortfall, half_inverse);
  }
  return (pair){root, (fused(-root, root, x.high) + x.low) * half_inverse};
}

// What to add to an `estimate` of 1 / sqrt(x), as a fraction of it, given 1 - x * estimate^2.
INLINE real rsqrt_correction(real shortfall) {
  return shortfall * BY_TYPE(0.5f, fused(shortfall, 0.375f, 0.5f));
}

// 1 / sqrt(x), whose high part is the hardware's estimate.
INLINE pair pair_rsqrt(pair x) {
  real estimate = estimate_rsqrt(x.high);
  pair root = pair_product(x, exactly(estimate));
  real shortfall = fused(-root.low, estimate, fused(-root.high, estimate, 1));
  return (pair){estimate, estimate * rsqrt_correction(shortfall)};
}
