// Sine, cosine and tangent, in radians and in half turns: angle.h has the method.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   sin_f32         0.828 at 0x1.eff91ep+90
//   sin_f64         0.762 at 0x1.97501876df585p-1
//   cos_f32         0.835 at 0x1.c5cd7p+119
//   cos_f64         0.766 at 0x1.78fde1aa97e82p+3
//   tan_f32         1.182 at 0x1.465aa8p+57
//   tan_f64         1.124 at 0x1.f689864659ceap+1
//   sinpi_f32       0.999 at 0x1.94af2p-128
//   sinpi_f64       1.000 at 0x0.e7d3869985997p-1022
//   cospi_f32       0.789 at 0x1.ef1926p-3
//   cospi_f64       0.764 at 0x1.c2612150d1589p+0
//   tanpi_f32       1.173 at 0x1.f196e4p-3
//   tanpi_f64       1.060 at -0x1.3ef95755fabd2p+0
#pragma once
#include "angle.h"
#include "native.h"

// `odd` angles are a quarter turn on, where the tangent is minus the cotangent of the rest.
INLINE real tangent(angle x) {
  pair sine = normalised(sine_of_rest(x.rest)), cosine = cosine_of_rest(x.rest);
  _Bool odd = x.quarters & 1;
  return negated_if(odd, rounded_quotient(either(odd, cosine, sine), either(odd, sine, cosine)));
}

real EXPORT(sin)(real x) {
  IF_UNSAFE_RETURN_NATIVE(sin, x);
  return times_sign_of(shifted_sine(reduce_radians(magnitude(x)), 0), x);
}

real EXPORT(cos)(real x) {
  IF_UNSAFE_RETURN_NATIVE(cos, x);
  return shifted_sine(reduce_radians(magnitude(x)), 1);
}

TAKES_POINTERS
void EXPORT(sincos)(real x, real *sine, real *cosine) {
  if (IS_F32 && UNSAFE_MATH) {
    *sine = hardware_sin(x), *cosine = hardware_cos(x);
    return;
  }
  angle reduced = reduce_radians(magnitude(x));
  *sine = times_sign_of(shifted_sine(reduced, 0), x), *cosine = shifted_sine(reduced, 1);
}

real EXPORT(tan)(real x) { return times_sign_of(tangent(reduce_radians(magnitude(x))), x); }

// Adding 0 makes every zero positive, as C asks of the pi forms before the argument's sign applies.
INLINE real sinpi_of(real x) {
  return times_sign_of(shifted_sine(reduce_half_turns(magnitude(x)), 0) + 0, x);
}
INLINE real cospi_of(real x) { return shifted_sine(reduce_half_turns(magnitude(x)), 1) + 0; }

real EXPORT(sinpi)(real x) { return sinpi_of(x); }
real EXPORT(cospi)(real x) { return cospi_of(x); }

TAKES_POINTERS
void EXPORT(sincospi)(real x, real *sine, real *cosine) {
  *sine = sinpi_of(x), *cosine = cospi_of(x);
}

real EXPORT(tanpi)(real x) {
  angle reduced = reduce_half_turns(magnitude(x));
  // The four quarter turns give 0, infinity, -0 and -infinity.
  real at_quarter = with_sign_of(reduced.quarters & 1 ? INFINITY : 0,
                                 from_top_word(reduced.quarters << 30));
  return times_sign_of(reduced.rest.high == 0 ? at_quarter : tangent(reduced), x);
}
