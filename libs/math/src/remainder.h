// Remainders, which are exact: long division of the significands, many bits at a step.
#pragma once
#include "pair.h"

// |x| = quotient * |y| + rest * 2^(y's exponent). The rest may be negative, but is smaller than the
// divisor, which is y's significand. Only the low bits of the quotient are kept.
typedef struct {
  real rest, divisor;
  unsigned quotient;
} division;

// For |x| of at least |y| / 2. It gives NaN where C does.
INLINE division divide(real x, real y) {
  // Few enough that a quotient from the approximate reciprocal is off by less than one.
  const int bits_per_step = BY_TYPE(19, 48);
  division state = {significand_of(magnitude(x)), significand_of(magnitude(y)), 0};
  real inverse = reciprocal(state.divisor);
  int bits_left = exponent_of(x) - exponent_of(y);
#pragma nounroll
  do {
    int bits = __builtin_elementwise_min(bits_left, bits_per_step);
    real shifted = scaled(state.rest, bits);
    whole_number digit = nearest_whole(shifted, inverse);
    state.rest = fused(-digit.value, state.divisor, shifted);
    state.quotient = ((u64)state.quotient << (bits & 63)) + digit.integer;
    bits_left -= bits;
  } while (bits_left > 0);
  return state;
}

real EXPORT(fmod)(real x, real y) {
  division done = divide(x, y);
  real rest = done.rest < 0 ? done.rest + done.divisor : done.rest;
  return magnitude(x) < magnitude(y) ? x : with_sign_of(scaled(rest, exponent_of(y)), x);
}

INLINE real nearest_remainder(real x, real y, int *quotient) {
  division done = divide(x, y);
  real twice = 2 * magnitude(done.rest);
  _Bool overshoots = (twice > done.divisor) | ((twice == done.divisor) & done.quotient);
  real rest = overshoots ? done.rest - with_sign_of(done.divisor, done.rest) : done.rest;
  unsigned rounding = overshoots ? (done.rest < 0 ? -1 : 1) : 0;
  _Bool is_own_remainder = magnitude(x) < magnitude(y) - magnitude(x);
  int count = is_own_remainder ? 0 : (done.quotient + rounding) & 0x7f;
  *quotient = has_sign_bit(x) == has_sign_bit(y) ? count : -count;
  return is_own_remainder ? x : times_sign_of(scaled(rest, exponent_of(y)), x);
}

TAKES_POINTERS
real EXPORT(remquo)(real x, real y, int *quotient) { return nearest_remainder(x, y, quotient); }
real EXPORT(remainder)(real x, real y) { return nearest_remainder(x, y, &(int){0}); }
