// The hardware's approximations in f32, with no more than scaling for denormals around them.
#pragma once
#include "pair.h"

// Whether `x` must be scaled up for an instruction that flushes. Negative numbers count too, which
// saves a comparison: no caller has an answer for them but NaN.
INLINE _Bool needs_scaling(real x) { return !FLUSH_DENORMALS && x < SMALLEST_NORMAL; }

#if REAL_BITS == 32
INLINE float native_exp2(float x) {
  _Bool denormal = !FLUSH_DENORMALS && x < -126;
  return hardware_exp2(x + (denormal ? 64 : 0)) * (denormal ? 0x1p-64f : 1);
}

INLINE float native_log2(float x) {
  _Bool denormal = needs_scaling(x);
  return hardware_log2(x * (denormal ? 0x1p32f : 1)) - (denormal ? 32 : 0);
}

INLINE float native_sqrt(float x) {
  _Bool denormal = needs_scaling(x);
  return hardware_sqrt(x * (denormal ? 0x1p32f : 1)) * (denormal ? 0x1p-16f : 1);
}

INLINE float native_rsqrt(float x) {
  _Bool denormal = needs_scaling(x);
  return estimate_rsqrt(x * (denormal ? 0x1p32f : 1)) * (denormal ? 0x1p16f : 1);
}

INLINE float native_exp(float x) { return native_exp2(x * rounded(CONSTANT_PAIR(LOG2E))); }
INLINE float native_exp10(float x) { return native_exp2(x * rounded(CONSTANT_PAIR(LOG2_10))); }
INLINE float native_log(float x) { return native_log2(x) * LN2; }
INLINE float native_log10(float x) { return native_log2(x) * LOG10_2; }
INLINE float native_sin(float x) { return hardware_sin(x); }
INLINE float native_cos(float x) { return hardware_cos(x); }

#define EXPORT_NATIVE(name) \
  float EXPORT(native_##name)(float x) { return native_##name(x); }
EXPORT_NATIVE(exp) EXPORT_NATIVE(exp2) EXPORT_NATIVE(exp10)
EXPORT_NATIVE(log) EXPORT_NATIVE(log2) EXPORT_NATIVE(log10)
EXPORT_NATIVE(sin) EXPORT_NATIVE(cos) EXPORT_NATIVE(sqrt) EXPORT_NATIVE(rsqrt)

#define IF_UNSAFE_RETURN_NATIVE(name, x) \
  if (UNSAFE_MATH) return native_##name(x)
#else
#define IF_UNSAFE_RETURN_NATIVE(name, x)
#endif
