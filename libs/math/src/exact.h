// Functions whose results are exact or correctly rounded, most of them one instruction.
#pragma once
#include <hardware.h>

#define EXPORT_BUILTIN(name) \
  real EXPORT(name)(real x) { return BUILTIN(name)(x); }
EXPORT_BUILTIN(fabs) EXPORT_BUILTIN(floor) EXPORT_BUILTIN(ceil) EXPORT_BUILTIN(trunc)
EXPORT_BUILTIN(rint)

// Adding the float just below 1/2 carries a tie up, and carries nothing else that should stay.
INLINE real nearest_away(real x) {
  return BUILTIN(trunc)(x + with_sign_of(from_bits(to_bits(0.5f) - 1), x));
}

// A cast would be undefined for NaN and out of range.
i64 saturated_i64(real) __asm(
#if REAL_BITS == 32
    "llvm.fptosi.sat.i64.f32"
#else
    "llvm.fptosi.sat.i64.f64"
#endif
);

real EXPORT(round)(real x) { return nearest_away(x); }
i64 EXPORT(lround)(real x) { return saturated_i64(nearest_away(x)); }
i64 EXPORT(lrint)(real x) { return saturated_i64(nearest_even(x)); }

real EXPORT(copysign)(real x, real y) { return with_sign_of(x, y); }
real EXPORT(fmin)(real x, real y) { return smaller(x, y); }
real EXPORT(fmax)(real x, real y) { return larger(x, y); }
real EXPORT(fdim)(real x, real y) { return x <= y ? 0 : x - y; }
real EXPORT(fma)(real x, real y, real z) { return fused(x, y, z); }
real EXPORT(ldexp)(real x, int n) { return scaled_by_any(x, n); }

int EXPORT(isnan)(real x) { return !FINITE_ONLY && x != x; }
int EXPORT(isinf)(real x) { return is_infinite(x); }
int EXPORT(isfinite)(real x) { return is_finite(x); }
int EXPORT(signbit)(real x) { return has_sign_bit(x); }

TAKES_POINTERS
real EXPORT(frexp)(real x, int *exponent) {
  *exponent = exponent_of(x);
  return significand_of(x);
}

int EXPORT(ilogb)(real x) {
  int exponent = magnitude(x) > 0 ? exponent_of(x) - 1 : -__INT_MAX__ - 1;
  return is_infinite(x) ? __INT_MAX__ : exponent;
}

TAKES_POINTERS
real EXPORT(modf)(real x, real *whole) {
  *whole = BUILTIN(trunc)(x);
  return with_sign_of(is_infinite(x) ? 0 : x - BUILTIN(trunc)(x), x);
}

real EXPORT(nextafter)(real x, real y) {
  real_bits away = (x < y) != has_sign_bit(x) ? 1 : -1;
  real next = x == 0 ? with_sign_of(from_bits(1), y) : from_bits(to_bits(x) + away);
  return unless_special(__builtin_isunordered(x, y), x + y, x == y ? y : next);
}
