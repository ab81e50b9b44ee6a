// Modified Bessel functions of the first kind: x^order e^x times a table's value.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   i0_f32          0.727 at 0x1.6c99cp+6
//   i0_f64          0.730 at -0x1.4e230a9dc4608p+6
//   i1_f32          1.000 at 0x1.68b18p-131
//   i1_f64          0.732 at 0x1.7511157b2359dp+6
#pragma once
#include "exp.h"
#include "table.h"

INLINE real modified_bessel(int order, real x) {
  // From this limit on the result is infinite.
  real size = limited(magnitude(x), BY_TYPE(96, 720));
  piece place = piece_by_binade(size, 2, 2);
  exponential growth = moderate_exponential(exactly(size));
  pair factor = normalised(growth.fraction);
  if (order) factor = pair_product(factor, exactly(size));
  pair rest = order ? FROM_TABLE(i1_table, place) : FROM_TABLE(i0_table, place);
  return scaled(rounded_product(factor, rest), growth.doublings);
}

real EXPORT(i0)(real x) { return modified_bessel(0, x); }
real EXPORT(i1)(real x) { return with_sign_of(modified_bessel(1, x), x); }
