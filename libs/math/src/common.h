// What every math routine uses: the link-time options, bit casts and polynomials.
#pragma once
#include <devlibs/math.h>

#include "coefficients.h"

#define INLINE static inline __attribute__((always_inline))

extern const __attribute__((address_space(4))) _Bool __oclc_finite_only_opt,
    __oclc_unsafe_math_opt, __oclc_daz_opt, __oclc_correctly_rounded_sqrt32;

#define FINITE_ONLY __oclc_finite_only_opt
#define UNSAFE_MATH __oclc_unsafe_math_opt
#define FLUSH_DENORMALS __oclc_daz_opt
#define ROUNDED_SQRT __oclc_correctly_rounded_sqrt32

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define SMALLEST_NORMAL __FLT_MIN__
#define SIGN_BIT 0x80000000u

INLINE unsigned to_bits(float x) { return __builtin_bit_cast(unsigned, x); }
INLINE float from_bits(unsigned bits) { return __builtin_bit_cast(float, bits); }
INLINE float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
INLINE float magnitude(float x) { return __builtin_fabsf(x); }

// Whether `x` must be scaled up for code that handles only normal numbers. Negative numbers count
// too, which saves a comparison: no caller has an answer for them but NaN.
INLINE _Bool needs_scaling(float x) { return !FLUSH_DENORMALS && x < SMALLEST_NORMAL; }

typedef struct {
  float value;
  int integer;
} whole_number;

// The whole number nearest to x * factor, which must be below 2^22 to mean anything. Adding
// 1.5 * 2^23 leaves it in the low bits; unlike a cast, that is defined for NaN and infinity.
INLINE whole_number nearest_whole(float x, float factor) {
  float shifted = fused(x, factor, 0x1.8p23f);
  return (whole_number){shifted - 0x1.8p23f, to_bits(shifted) - to_bits(0x1.8p23f)};
}

INLINE float horner(float x, const float *coefficients, int count) {
  float sum = coefficients[count - 1];
#pragma unroll
  for (int term = count - 2; term >= 0; term--) sum = fused(sum, x, coefficients[term]);
  return sum;
}

// The polynomial at `x` whose coefficients, lowest first, are the other arguments.
#define POLYNOMIAL(x, ...) \
  horner(x, (const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))
