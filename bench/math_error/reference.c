// Each measured function in x87 long double, which has 11 more bits than a double.
//
// It is quick enough to sift millions of arguments. mpmath then judges the worst of them.
#define _GNU_SOURCE
#include <math.h>

typedef long double wide;

#define SQRT_PI (2 / M_2_SQRTPIl)

static wide sine_of_half_turns(wide x) {
  wide n = rintl(x), sine = sinl(M_PIl * (x - n));
  return x - n == 0 ? copysignl(0, x) : fmodl(n, 2) ? -sine : sine;
}

static wide cosine_of_half_turns(wide x) {
  return sine_of_half_turns(0.5L - fabsl(remainderl(x, 2))) + 0;
}

static wide scaled_erfc(wide x) {
  if (x > 100) {
    wide sum = 1;
    for (int n = 15; n > 0; n -= 2) sum = 1 - sum * n / (2 * x * x);
    return sum / (x * SQRT_PI);
  }
  return x < -100 ? INFINITY : expl(x * x) * (1 + fmal(x, x, -(x * x))) * erfcl(x);
}

// The rounding of x / sqrt(2) would be magnified a thousand times in the tail.
static wide normal_distribution(wide x) {
  if (fabsl(x) > 100) return x > 0;
  wide a = -x * M_SQRT1_2l, square = x * x;
  wide lost = a > 1 ? (fmal(-a, a, square / 2) + fmal(x, x, -square) / 2) / (2 * a) : 0;
  return erfcl(a) / 2 - lost * expl(-a * a) / SQRT_PI;
}

// Newton's method. `a` is the value of erf, and `tail` is 1 - |a|.
static wide inverse_error(wide a, wide tail) {
  if (!(tail > 0)) return tail == 0 ? a * INFINITY : NAN;
  wide x = tail > 0.5 ? fabsl(a) : sqrtl(-logl(tail));
  for (int step = 0; step < 6; step++) {
    wide per_unit = expl(x * x) * SQRT_PI / 2, now = tail > 0.5 ? erfl(x) : erfcl(x);
    x += per_unit * (tail > 0.5 ? fabsl(a) - now : now * logl(now / tail));
  }
  return copysignl(x, a);
}

static wide modified_bessel(int order, wide x) {
  if (fabsl(x) > 800) return order ? x * INFINITY : INFINITY;
  wide term = order ? x / 2 : 1, sum = term;
  for (int k = 1; fabsl(term) > fabsl(sum) * 0x1p-70L; k++)
    sum += term = term * (x / 2) * (x / 2) / (k * (k + order));
  return sum;
}

static wide length(const wide *x, int count) {
  wide sum = 0;
  for (int n = 0; n < count; n++) {
    if (isinf(x[n])) return INFINITY;
    sum += x[n] * x[n];
  }
  return sqrtl(sum);
}

// The arguments come in rows of five.
#define DEFINE(name, expression)                              \
  void reference_##name(long count, wide *out, const wide *row) { \
    for (; count--; row += 5) {                               \
      wide x = row[0], y = row[1];                            \
      *out++ = expression;                                    \
    }                                                         \
  }
#define FROM_LIBM(name) DEFINE(name, name##l(x))

FROM_LIBM(sqrt) FROM_LIBM(cbrt) FROM_LIBM(exp) FROM_LIBM(exp2) FROM_LIBM(exp10) FROM_LIBM(expm1)
FROM_LIBM(log) FROM_LIBM(log2) FROM_LIBM(log10) FROM_LIBM(log1p)
FROM_LIBM(sin) FROM_LIBM(cos) FROM_LIBM(tan) FROM_LIBM(asin) FROM_LIBM(acos) FROM_LIBM(atan)
FROM_LIBM(sinh) FROM_LIBM(cosh) FROM_LIBM(tanh) FROM_LIBM(asinh) FROM_LIBM(acosh) FROM_LIBM(atanh)
FROM_LIBM(erf) FROM_LIBM(erfc) FROM_LIBM(tgamma) FROM_LIBM(lgamma)
FROM_LIBM(j0) FROM_LIBM(j1) FROM_LIBM(y0) FROM_LIBM(y1)

DEFINE(rsqrt, 1 / sqrtl(x))
DEFINE(rcbrt, 1 / cbrtl(x))
DEFINE(pow, powl(x, y))
DEFINE(pown, powl(x, y))
DEFINE(hypot, length(row, 2)) DEFINE(rhypot, 1 / length(row, 2))
DEFINE(norm3d, length(row, 3)) DEFINE(rnorm3d, 1 / length(row, 3))
DEFINE(norm4d, length(row, 4)) DEFINE(rnorm4d, 1 / length(row, 4))
DEFINE(norm, length(row, 5)) DEFINE(rnorm, 1 / length(row, 5))
DEFINE(sinpi, sine_of_half_turns(x))
DEFINE(cospi, cosine_of_half_turns(x))
DEFINE(tanpi, sine_of_half_turns(x) / cosine_of_half_turns(x))
DEFINE(atan2, atan2l(x, y))
DEFINE(asinpi, asinl(x) / M_PIl)
DEFINE(acospi, acosl(x) / M_PIl)
DEFINE(atanpi, atanl(x) / M_PIl)
DEFINE(atan2pi, atan2l(x, y) / M_PIl)
DEFINE(erfcx, scaled_erfc(x))
DEFINE(normcdf, normal_distribution(x))
DEFINE(erfinv, inverse_error(x, 1 - fabsl(x)))
DEFINE(erfcinv, inverse_error(1 - x, x > 1 ? 2 - x : x))
DEFINE(normcdfinv, M_SQRT2l * inverse_error(2 * x - 1, x > 0.5 ? 2 - 2 * x : 2 * x))
DEFINE(i0, modified_bessel(0, x))
DEFINE(i1, modified_bessel(1, x))
