// Complex multiplication and division with the infinities of C's Annex G, for the type `real`.
//
// A number with an infinite part is infinite, even if its other part is NaN. The plain formulas
// make NaN of both parts of such a result, so those cases are worked again from directions alone.
#include <devlibs/math.h>

typedef _Complex real complex;

static const real infinity = __builtin_inff();

static _Bool is_infinite(complex z) { return MATH(isinf)(__real__ z) || MATH(isinf)(__imag__ z); }
static _Bool is_finite(complex z) {
  return MATH(isfinite)(__real__ z) && MATH(isfinite)(__imag__ z);
}
static _Bool is_lost(complex z) { return MATH(isnan)(__real__ z) && MATH(isnan)(__imag__ z); }
static complex times(real factor, complex z) {
  return (complex){factor * __real__ z, factor * __imag__ z};
}

static complex plain_product(complex z, complex w) {
  return (complex){__real__ z * __real__ w - __imag__ z * __imag__ w,
                   __real__ z * __imag__ w + __imag__ z * __real__ w};
}

static real part_of_direction(real part, _Bool of_infinite) {
  real size = of_infinite ? MATH(isinf)(part) : MATH(isnan)(part) ? 0 : part;
  return MATH(copysign)(size, part);
}

// A finite number that points the same way as `z`.
static complex direction(complex z) {
  return (complex){part_of_direction(__real__ z, is_infinite(z)),
                   part_of_direction(__imag__ z, is_infinite(z))};
}

complex MULTIPLY(real a, real b, real c, real d) {
  complex z = {a, b}, w = {c, d}, product = plain_product(z, w);
  if (__builtin_expect(!is_lost(product), 1)) return product;
  _Bool overflowed = is_infinite((complex){a * c, b * d}) || is_infinite((complex){a * d, b * c});
  if (!is_infinite(z) && !is_infinite(w) && !overflowed) return product;
  return times(infinity, plain_product(direction(z), direction(w)));
}

static int exponent_of(complex z) {
  real size = MATH(fmax)(MATH(fabs)(__real__ z), MATH(fabs)(__imag__ z));
  return size > 0 && size < infinity ? MATH(ilogb)(size) : 0;
}

static complex scaled(complex z, int exponent) {
  return (complex){MATH(ldexp)(__real__ z, exponent), MATH(ldexp)(__imag__ z, exponent)};
}

// Both numbers are brought near 1 first, so that nothing overflows unless the quotient does.
complex DIVIDE(real a, real b, real c, real d) {
  complex z = {a, b}, conjugate = {c, -d};
  int above = exponent_of(z), below = exponent_of(conjugate);
  complex divisor = scaled(conjugate, -below), dividend = plain_product(scaled(z, -above), divisor);
  real norm = __real__ divisor * __real__ divisor + __imag__ divisor * __imag__ divisor;
  complex quotient =
      scaled((complex){__real__ dividend / norm, __imag__ dividend / norm}, above - below);
  if (__builtin_expect(!is_lost(quotient), 1)) return quotient;
  if (norm == 0) return times(MATH(copysign)(infinity, c), z);
  if (is_infinite(z) && is_finite(conjugate))
    return times(infinity, plain_product(direction(z), divisor));
  if (is_finite(z) && is_infinite(conjugate))
    return times(0, plain_product(scaled(z, -above), direction(conjugate)));
  return quotient;
}
