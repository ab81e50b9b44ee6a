// The names of C's <math.h>.
// Generated from scripts/mathlib/functions.py by `python -m scripts.mathlib`; do not edit.
#include <devlibs/math.h>

_Static_assert(sizeof(long double) == sizeof(double), "the l forms are the f64 ones");

float sqrtf(float x) { return dl_sqrt_f32(x); }
double sqrt(double x) { return dl_sqrt_f64(x); }
long double sqrtl(long double x) { return dl_sqrt_f64(x); }
float rsqrtf(float x) { return dl_short_rsqrt_f32(x); }
double rsqrt(double x) { return dl_rsqrt_f64(x); }
long double rsqrtl(long double x) { return dl_rsqrt_f64(x); }
float cbrtf(float x) { return dl_cbrt_f32(x); }
double cbrt(double x) { return dl_cbrt_f64(x); }
long double cbrtl(long double x) { return dl_cbrt_f64(x); }
float expf(float x) { return dl_short_exp_f32(x); }
double exp(double x) { return dl_exp_f64(x); }
long double expl(long double x) { return dl_exp_f64(x); }
float exp2f(float x) { return dl_short_exp2_f32(x); }
double exp2(double x) { return dl_exp2_f64(x); }
long double exp2l(long double x) { return dl_exp2_f64(x); }
float exp10f(float x) { return dl_exp10_f32(x); }
double exp10(double x) { return dl_exp10_f64(x); }
long double exp10l(long double x) { return dl_exp10_f64(x); }
float expm1f(float x) { return dl_expm1_f32(x); }
double expm1(double x) { return dl_expm1_f64(x); }
long double expm1l(long double x) { return dl_expm1_f64(x); }
float logf(float x) { return dl_short_log_f32(x); }
double log(double x) { return dl_log_f64(x); }
long double logl(long double x) { return dl_log_f64(x); }
float log2f(float x) { return dl_short_log2_f32(x); }
double log2(double x) { return dl_log2_f64(x); }
long double log2l(long double x) { return dl_log2_f64(x); }
float log10f(float x) { return dl_log10_f32(x); }
double log10(double x) { return dl_log10_f64(x); }
long double log10l(long double x) { return dl_log10_f64(x); }
float log1pf(float x) { return dl_log1p_f32(x); }
double log1p(double x) { return dl_log1p_f64(x); }
long double log1pl(long double x) { return dl_log1p_f64(x); }
float logbf(float x) { return dl_logb_f32(x); }
double logb(double x) { return dl_logb_f64(x); }
long double logbl(long double x) { return dl_logb_f64(x); }
float powf(float x, float y) { return dl_pow_f32(x, y); }
double pow(double x, double y) { return dl_pow_f64(x, y); }
long double powl(long double x, long double y) { return dl_pow_f64(x, y); }
float pownf(float x, int n) { return dl_pown_f32(x, n); }
double pown(double x, int n) { return dl_pown_f64(x, n); }
long double pownl(long double x, int n) { return dl_pown_f64(x, n); }
float hypotf(float x, float y) { return dl_hypot_f32(x, y); }
double hypot(double x, double y) { return dl_hypot_f64(x, y); }
long double hypotl(long double x, long double y) { return dl_hypot_f64(x, y); }
float sinf(float x) { return dl_sin_f32(x); }
double sin(double x) { return dl_sin_f64(x); }
long double sinl(long double x) { return dl_sin_f64(x); }
float cosf(float x) { return dl_cos_f32(x); }
double cos(double x) { return dl_cos_f64(x); }
long double cosl(long double x) { return dl_cos_f64(x); }
float tanf(float x) { return dl_tan_f32(x); }
double tan(double x) { return dl_tan_f64(x); }
long double tanl(long double x) { return dl_tan_f64(x); }
void sincosf(float x, float *sine, float *cosine) { dl_sincos_f32(x, sine, cosine); }
void sincos(double x, double *sine, double *cosine) { dl_sincos_f64(x, sine, cosine); }
void sincosl(long double x, long double *sine, long double *cosine) {
  dl_sincos_f64(x, (double *)sine, (double *)cosine);
}
float sinpif(float x) { return dl_sinpi_f32(x); }
double sinpi(double x) { return dl_sinpi_f64(x); }
long double sinpil(long double x) { return dl_sinpi_f64(x); }
float cospif(float x) { return dl_cospi_f32(x); }
double cospi(double x) { return dl_cospi_f64(x); }
long double cospil(long double x) { return dl_cospi_f64(x); }
float tanpif(float x) { return dl_tanpi_f32(x); }
double tanpi(double x) { return dl_tanpi_f64(x); }
long double tanpil(long double x) { return dl_tanpi_f64(x); }
void sincospif(float x, float *sine, float *cosine) { dl_sincospi_f32(x, sine, cosine); }
void sincospi(double x, double *sine, double *cosine) { dl_sincospi_f64(x, sine, cosine); }
void sincospil(long double x, long double *sine, long double *cosine) {
  dl_sincospi_f64(x, (double *)sine, (double *)cosine);
}
float asinf(float x) { return dl_asin_f32(x); }
double asin(double x) { return dl_asin_f64(x); }
long double asinl(long double x) { return dl_asin_f64(x); }
float acosf(float x) { return dl_acos_f32(x); }
double acos(double x) { return dl_acos_f64(x); }
long double acosl(long double x) { return dl_acos_f64(x); }
float atanf(float x) { return dl_atan_f32(x); }
double atan(double x) { return dl_atan_f64(x); }
long double atanl(long double x) { return dl_atan_f64(x); }
float atan2f(float y, float x) { return dl_atan2_f32(y, x); }
double atan2(double y, double x) { return dl_atan2_f64(y, x); }
long double atan2l(long double y, long double x) { return dl_atan2_f64(y, x); }
float asinpif(float x) { return dl_asinpi_f32(x); }
double asinpi(double x) { return dl_asinpi_f64(x); }
long double asinpil(long double x) { return dl_asinpi_f64(x); }
float acospif(float x) { return dl_acospi_f32(x); }
double acospi(double x) { return dl_acospi_f64(x); }
long double acospil(long double x) { return dl_acospi_f64(x); }
float atanpif(float x) { return dl_atanpi_f32(x); }
double atanpi(double x) { return dl_atanpi_f64(x); }
long double atanpil(long double x) { return dl_atanpi_f64(x); }
float atan2pif(float y, float x) { return dl_atan2pi_f32(y, x); }
double atan2pi(double y, double x) { return dl_atan2pi_f64(y, x); }
long double atan2pil(long double y, long double x) { return dl_atan2pi_f64(y, x); }
float sinhf(float x) { return dl_sinh_f32(x); }
double sinh(double x) { return dl_sinh_f64(x); }
long double sinhl(long double x) { return dl_sinh_f64(x); }
float coshf(float x) { return dl_cosh_f32(x); }
double cosh(double x) { return dl_cosh_f64(x); }
long double coshl(long double x) { return dl_cosh_f64(x); }
float tanhf(float x) { return dl_tanh_f32(x); }
double tanh(double x) { return dl_tanh_f64(x); }
long double tanhl(long double x) { return dl_tanh_f64(x); }
float asinhf(float x) { return dl_asinh_f32(x); }
double asinh(double x) { return dl_asinh_f64(x); }
long double asinhl(long double x) { return dl_asinh_f64(x); }
float acoshf(float x) { return dl_acosh_f32(x); }
double acosh(double x) { return dl_acosh_f64(x); }
long double acoshl(long double x) { return dl_acosh_f64(x); }
float atanhf(float x) { return dl_atanh_f32(x); }
double atanh(double x) { return dl_atanh_f64(x); }
long double atanhl(long double x) { return dl_atanh_f64(x); }
float erff(float x) { return dl_erf_f32(x); }
double erf(double x) { return dl_erf_f64(x); }
long double erfl(long double x) { return dl_erf_f64(x); }
float erfcf(float x) { return dl_erfc_f32(x); }
double erfc(double x) { return dl_erfc_f64(x); }
long double erfcl(long double x) { return dl_erfc_f64(x); }
float tgammaf(float x) { return dl_tgamma_f32(x); }
double tgamma(double x) { return dl_tgamma_f64(x); }
long double tgammal(long double x) { return dl_tgamma_f64(x); }
float lgammaf(float x) { return dl_lgamma_f32(x); }
double lgamma(double x) { return dl_lgamma_f64(x); }
long double lgammal(long double x) { return dl_lgamma_f64(x); }
float lgammaf_r(float x, int *sign) { return dl_lgamma_r_f32(x, sign); }
double lgamma_r(double x, int *sign) { return dl_lgamma_r_f64(x, sign); }
long double lgammal_r(long double x, int *sign) { return dl_lgamma_r_f64(x, sign); }
float j0f(float x) { return dl_j0_f32(x); }
double j0(double x) { return dl_j0_f64(x); }
long double j0l(long double x) { return dl_j0_f64(x); }
float j1f(float x) { return dl_j1_f32(x); }
double j1(double x) { return dl_j1_f64(x); }
long double j1l(long double x) { return dl_j1_f64(x); }
float y0f(float x) { return dl_y0_f32(x); }
double y0(double x) { return dl_y0_f64(x); }
long double y0l(long double x) { return dl_y0_f64(x); }
float y1f(float x) { return dl_y1_f32(x); }
double y1(double x) { return dl_y1_f64(x); }
long double y1l(long double x) { return dl_y1_f64(x); }
float fmodf(float x, float y) { return dl_fmod_f32(x, y); }
double fmod(double x, double y) { return dl_fmod_f64(x, y); }
long double fmodl(long double x, long double y) { return dl_fmod_f64(x, y); }
float remainderf(float x, float y) { return dl_remainder_f32(x, y); }
double remainder(double x, double y) { return dl_remainder_f64(x, y); }
long double remainderl(long double x, long double y) { return dl_remainder_f64(x, y); }
float remquof(float x, float y, int *quotient) { return dl_remquo_f32(x, y, quotient); }
double remquo(double x, double y, int *quotient) { return dl_remquo_f64(x, y, quotient); }
long double remquol(long double x, long double y, int *quotient) {
  return dl_remquo_f64(x, y, quotient);
}
float floorf(float x) { return dl_floor_f32(x); }
double floor(double x) { return dl_floor_f64(x); }
long double floorl(long double x) { return dl_floor_f64(x); }
float ceilf(float x) { return dl_ceil_f32(x); }
double ceil(double x) { return dl_ceil_f64(x); }
long double ceill(long double x) { return dl_ceil_f64(x); }
float truncf(float x) { return dl_trunc_f32(x); }
double trunc(double x) { return dl_trunc_f64(x); }
long double truncl(long double x) { return dl_trunc_f64(x); }
float rintf(float x) { return dl_rint_f32(x); }
double rint(double x) { return dl_rint_f64(x); }
long double rintl(long double x) { return dl_rint_f64(x); }
float nearbyintf(float x) { return dl_rint_f32(x); }
double nearbyint(double x) { return dl_rint_f64(x); }
long double nearbyintl(long double x) { return dl_rint_f64(x); }
float roundevenf(float x) { return dl_rint_f32(x); }
double roundeven(double x) { return dl_rint_f64(x); }
long double roundevenl(long double x) { return dl_rint_f64(x); }
float roundf(float x) { return dl_round_f32(x); }
double round(double x) { return dl_round_f64(x); }
long double roundl(long double x) { return dl_round_f64(x); }
__INT64_TYPE__ lrintf(float x) { return dl_lrint_f32(x); }
__INT64_TYPE__ lrint(double x) { return dl_lrint_f64(x); }
__INT64_TYPE__ lrintl(long double x) { return dl_lrint_f64(x); }
__INT64_TYPE__ llrintf(float x) { return dl_lrint_f32(x); }
__INT64_TYPE__ llrint(double x) { return dl_lrint_f64(x); }
__INT64_TYPE__ llrintl(long double x) { return dl_lrint_f64(x); }
__INT64_TYPE__ lroundf(float x) { return dl_lround_f32(x); }
__INT64_TYPE__ lround(double x) { return dl_lround_f64(x); }
__INT64_TYPE__ lroundl(long double x) { return dl_lround_f64(x); }
__INT64_TYPE__ llroundf(float x) { return dl_lround_f32(x); }
__INT64_TYPE__ llround(double x) { return dl_lround_f64(x); }
__INT64_TYPE__ llroundl(long double x) { return dl_lround_f64(x); }
float modff(float x, float *whole) { return dl_modf_f32(x, whole); }
double modf(double x, double *whole) { return dl_modf_f64(x, whole); }
long double modfl(long double x, long double *whole) { return dl_modf_f64(x, (double *)whole); }
float frexpf(float x, int *exponent) { return dl_frexp_f32(x, exponent); }
double frexp(double x, int *exponent) { return dl_frexp_f64(x, exponent); }
long double frexpl(long double x, int *exponent) { return dl_frexp_f64(x, exponent); }
float ldexpf(float x, int n) { return dl_ldexp_f32(x, n); }
double ldexp(double x, int n) { return dl_ldexp_f64(x, n); }
long double ldexpl(long double x, int n) { return dl_ldexp_f64(x, n); }
float scalbnf(float x, int n) { return dl_ldexp_f32(x, n); }
double scalbn(double x, int n) { return dl_ldexp_f64(x, n); }
long double scalbnl(long double x, int n) { return dl_ldexp_f64(x, n); }
int ilogbf(float x) { return dl_ilogb_f32(x); }
int ilogb(double x) { return dl_ilogb_f64(x); }
int ilogbl(long double x) { return dl_ilogb_f64(x); }
float fabsf(float x) { return dl_fabs_f32(x); }
double fabs(double x) { return dl_fabs_f64(x); }
long double fabsl(long double x) { return dl_fabs_f64(x); }
float copysignf(float x, float y) { return dl_copysign_f32(x, y); }
double copysign(double x, double y) { return dl_copysign_f64(x, y); }
long double copysignl(long double x, long double y) { return dl_copysign_f64(x, y); }
float nextafterf(float x, float y) { return dl_nextafter_f32(x, y); }
double nextafter(double x, double y) { return dl_nextafter_f64(x, y); }
long double nextafterl(long double x, long double y) { return dl_nextafter_f64(x, y); }
float fminf(float x, float y) { return dl_fmin_f32(x, y); }
double fmin(double x, double y) { return dl_fmin_f64(x, y); }
long double fminl(long double x, long double y) { return dl_fmin_f64(x, y); }
float fmaxf(float x, float y) { return dl_fmax_f32(x, y); }
double fmax(double x, double y) { return dl_fmax_f64(x, y); }
long double fmaxl(long double x, long double y) { return dl_fmax_f64(x, y); }
float fdimf(float x, float y) { return dl_fdim_f32(x, y); }
double fdim(double x, double y) { return dl_fdim_f64(x, y); }
long double fdiml(long double x, long double y) { return dl_fdim_f64(x, y); }
float fmaf(float x, float y, float z) { return dl_fma_f32(x, y, z); }
double fma(double x, double y, double z) { return dl_fma_f64(x, y, z); }
long double fmal(long double x, long double y, long double z) { return dl_fma_f64(x, y, z); }
