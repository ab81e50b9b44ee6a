// Inverses of the error function and of the normal distribution.
//
// erfinv(a) / a is a smooth function of -ln(1 - a^2), taken from a table. Each function gives `a`
// and 1 - a^2 as pairs, so the tails lose nothing to cancellation.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   erfinv_f32      1.000 at 0x1.205a82p-125
//   erfinv_f64      0.999 at -0x0.2f5c191417fa8p-1022
//   erfcinv_f32     0.580 at 0x1.1a40ecp-10
//   erfcinv_f64     0.595 at 0x1.673f1977aebfcp-22
//   normcdfinv_f32  0.614 at 0x1.1e52b4p-11
//   normcdfinv_f64  0.571 at 0x1.a418c673cdc16p-23
#pragma once
#include "log.h"
#include "table.h"

// erfinv(a) * factor, where 1 - a^2 = below * above.
INLINE real inverse_error(pair a, pair below, pair above, pair factor) {
  pair gap = pair_product(below, above), log = normalised(log_of_pair(gap, 0));
  piece place = piece_by_binade(magnitude(log.high), 2, 2);
  place.distance -= log.low;
  real result = rounded_product(is_known_zero(factor.low) ? a : pair_product(a, factor),
                                FROM_TABLE(erfinv_table, place));
  return with_sign_of(has_finite_log(gap.high) ? result : special_log(gap.high), a.high);
}

real EXPORT(erfinv)(real x) {
  return inverse_error(exactly(x), ordered_sum(1, -x), ordered_sum(1, x), exactly(1));
}

real EXPORT(erfcinv)(real x) {
  return inverse_error(ordered_sum(1, -x), exactly(x), ordered_sum(2, -x), exactly(1));
}

real EXPORT(normcdfinv)(real x) {
  real twice = 2 * x;
  return inverse_error(ordered_sum(-1, twice), exactly(twice), ordered_sum(2, -twice),
                       CONSTANT_PAIR(SQRT2));
}
