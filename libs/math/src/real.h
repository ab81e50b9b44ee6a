// The type being built, its plain operations, and the link-time options.
//
// Literals in the families are written as floats, so that they fit either type.
#pragma once
#include <devlibs/math.h>

#define INLINE static inline __attribute__((always_inline))

typedef __INT64_TYPE__ i64;
typedef __UINT64_TYPE__ u64;

#if REAL_BITS == 32
typedef float real;
typedef unsigned real_bits;
#define BY_TYPE(f32, f64) (f32)
#define BUILTIN(name) __builtin_##name##f
#define EXPORT(name) dl_##name##_f32
#include "generated/coefficients_f32.h"
#else
typedef double real;
typedef u64 real_bits;
#define BY_TYPE(f32, f64) (f64)
#define BUILTIN(name) __builtin_##name
#define EXPORT(name) dl_##name##_f64
#include "generated/coefficients_f64.h"
#endif

#define IS_F32 BY_TYPE(1, 0)

extern const __attribute__((address_space(4))) _Bool __oclc_finite_only_opt,
    __oclc_unsafe_math_opt, __oclc_daz_opt, __oclc_correctly_rounded_sqrt32;

#define FINITE_ONLY __oclc_finite_only_opt
#define UNSAFE_MATH __oclc_unsafe_math_opt
#define FLUSH_DENORMALS (IS_F32 && __oclc_daz_opt)
#define ROUNDED_SQRT __oclc_correctly_rounded_sqrt32

#define INFINITY BUILTIN(inf)()
#define NAN BUILTIN(nan)("")
#define SMALLEST_NORMAL BY_TYPE(__FLT_MIN__, __DBL_MIN__)
#define FRACTION_BITS BY_TYPE(23, 52)
#define EXPONENT_BIAS BY_TYPE(127, 1023)
#define SIGN_BIT ((real_bits)1 << (REAL_BITS - 1))

INLINE real_bits to_bits(real x) { return __builtin_bit_cast(real_bits, x); }
INLINE real from_bits(real_bits bits) { return __builtin_bit_cast(real, bits); }
INLINE real fused(real a, real b, real c) { return BUILTIN(fma)(a, b, c); }
INLINE real magnitude(real x) { return BUILTIN(fabs)(x); }
INLINE real with_sign_of(real size, real sign) { return BUILTIN(copysign)(size, sign); }
INLINE real smaller(real a, real b) { return BUILTIN(fmin)(a, b); }
INLINE real larger(real a, real b) { return BUILTIN(fmax)(a, b); }
INLINE real nearest_even(real x) { return BUILTIN(rint)(x); }
INLINE real negated_if(_Bool flip, real x) { return flip ? -x : x; }
INLINE real times_sign_of(real x, real sign) {
  return from_bits(to_bits(x) ^ (to_bits(sign) & SIGN_BIT));
}

// These avoid && and ||, which would leave branches around the reads of the options.
INLINE _Bool has_sign_bit(real x) { return to_bits(x) & SIGN_BIT; }
INLINE _Bool is_infinite(real x) { return !FINITE_ONLY & (magnitude(x) == INFINITY); }
INLINE _Bool is_finite(real x) { return FINITE_ONLY | (magnitude(x) < INFINITY); }
INLINE _Bool is_whole(real x) { return BUILTIN(trunc)(x) == x; }

// `value`, or `special` where `condition` says that an argument or the result is not finite.
INLINE real unless_special(_Bool condition, real special, real value) {
  return (!FINITE_ONLY & condition) ? special : value;
}

// The word that holds the sign and exponent. Changing it alone takes half the instructions in f64.
INLINE unsigned top_word(real x) { return to_bits(x) >> (REAL_BITS - 32); }
INLINE real from_top_word(unsigned word) { return from_bits((real_bits)word << (REAL_BITS - 32)); }
INLINE real with_top_word(real x, unsigned word) {
  return from_bits(to_bits(from_top_word(word)) | BY_TYPE(0, (unsigned)to_bits(x)));
}

// `x`, or about `bound` with its sign where it is larger than that. NaN stays NaN.
INLINE real limited(real x, real bound) {
  return with_top_word(x, magnitude(x) > bound ? top_word(with_sign_of(bound, x)) : top_word(x));
}

typedef struct {
  real value;
  int integer;
} whole_number;

// The whole number nearest to x * factor, which must be below 2^22 or 2^51 to mean anything. Adding
// `shift` leaves it in the low bits; unlike a cast, that is defined for NaN and infinity.
INLINE whole_number nearest_whole(real x, real factor) {
  const real shift = BY_TYPE(0x1.8p23f, 0x1.8p52);
  real shifted = fused(x, factor, shift);
  return (whole_number){shifted - shift, to_bits(shifted) - to_bits(shift)};
}

// In f64 every other sum is kept negated. That rounds alike, and stops LLVM from choosing AMD's
// accumulating fma, which needs each coefficient in a pair of vector registers.
INLINE real horner(real x, const real *coefficients, int count) {
  real sum = negated_if(!IS_F32 && (count - 1) % 2, coefficients[count - 1]);
#pragma unroll
  for (int term = count - 2; term >= 0; term--)
    sum = fused(BY_TYPE(sum, -sum), x, negated_if(!IS_F32 && term % 2, coefficients[term]));
  return sum;
}

#define LENGTH(...) (int)(sizeof(__VA_ARGS__) / sizeof *(__VA_ARGS__))

// The polynomial at `x` whose coefficients, lowest first, are the other arguments.
#define POLYNOMIAL(x, ...) horner(x, (const real[]){__VA_ARGS__}, LENGTH((real[]){__VA_ARGS__}))
