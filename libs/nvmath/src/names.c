// libdevice's names for the math library.
// Generated from scripts/mathlib/functions.py by `python -m scripts.mathlib`; do not edit.
#include <devlibs/math.h>

float __nv_sqrtf(float x) { return dl_sqrt_f32(x); }
double __nv_sqrt(double x) { return dl_sqrt_f64(x); }
float __nv_rsqrtf(float x) { return dl_short_rsqrt_f32(x); }
double __nv_rsqrt(double x) { return dl_rsqrt_f64(x); }
float __nv_cbrtf(float x) { return dl_cbrt_f32(x); }
double __nv_cbrt(double x) { return dl_cbrt_f64(x); }
float __nv_rcbrtf(float x) { return dl_rcbrt_f32(x); }
double __nv_rcbrt(double x) { return dl_rcbrt_f64(x); }
float __nv_expf(float x) { return dl_short_exp_f32(x); }
double __nv_exp(double x) { return dl_exp_f64(x); }
float __nv_exp2f(float x) { return dl_short_exp2_f32(x); }
double __nv_exp2(double x) { return dl_exp2_f64(x); }
float __nv_exp10f(float x) { return dl_exp10_f32(x); }
double __nv_exp10(double x) { return dl_exp10_f64(x); }
float __nv_expm1f(float x) { return dl_expm1_f32(x); }
double __nv_expm1(double x) { return dl_expm1_f64(x); }
float __nv_logf(float x) { return dl_short_log_f32(x); }
double __nv_log(double x) { return dl_log_f64(x); }
float __nv_log2f(float x) { return dl_short_log2_f32(x); }
double __nv_log2(double x) { return dl_log2_f64(x); }
float __nv_log10f(float x) { return dl_log10_f32(x); }
double __nv_log10(double x) { return dl_log10_f64(x); }
float __nv_log1pf(float x) { return dl_log1p_f32(x); }
double __nv_log1p(double x) { return dl_log1p_f64(x); }
float __nv_logbf(float x) { return dl_logb_f32(x); }
double __nv_logb(double x) { return dl_logb_f64(x); }
float __nv_powf(float x, float y) { return dl_pow_f32(x, y); }
double __nv_pow(double x, double y) { return dl_pow_f64(x, y); }
float __nv_powif(float x, int n) { return dl_pown_f32(x, n); }
double __nv_powi(double x, int n) { return dl_pown_f64(x, n); }
float __nv_hypotf(float x, float y) { return dl_hypot_f32(x, y); }
double __nv_hypot(double x, double y) { return dl_hypot_f64(x, y); }
float __nv_norm3df(float x, float y, float z) { return dl_norm3d_f32(x, y, z); }
double __nv_norm3d(double x, double y, double z) { return dl_norm3d_f64(x, y, z); }
float __nv_norm4df(float x, float y, float z, float w) { return dl_norm4d_f32(x, y, z, w); }
double __nv_norm4d(double x, double y, double z, double w) { return dl_norm4d_f64(x, y, z, w); }
float __nv_normf(int count, const float *vector) { return dl_norm_f32(count, vector); }
double __nv_norm(int count, const double *vector) { return dl_norm_f64(count, vector); }
float __nv_rhypotf(float x, float y) { return dl_rhypot_f32(x, y); }
double __nv_rhypot(double x, double y) { return dl_rhypot_f64(x, y); }
float __nv_rnorm3df(float x, float y, float z) { return dl_rnorm3d_f32(x, y, z); }
double __nv_rnorm3d(double x, double y, double z) { return dl_rnorm3d_f64(x, y, z); }
float __nv_rnorm4df(float x, float y, float z, float w) { return dl_rnorm4d_f32(x, y, z, w); }
double __nv_rnorm4d(double x, double y, double z, double w) { return dl_rnorm4d_f64(x, y, z, w); }
float __nv_rnormf(int count, const float *vector) { return dl_rnorm_f32(count, vector); }
double __nv_rnorm(int count, const double *vector) { return dl_rnorm_f64(count, vector); }
float __nv_sinf(float x) { return dl_sin_f32(x); }
double __nv_sin(double x) { return dl_sin_f64(x); }
float __nv_cosf(float x) { return dl_cos_f32(x); }
double __nv_cos(double x) { return dl_cos_f64(x); }
float __nv_tanf(float x) { return dl_tan_f32(x); }
double __nv_tan(double x) { return dl_tan_f64(x); }
void __nv_sincosf(float x, float *sine, float *cosine) { dl_sincos_f32(x, sine, cosine); }
void __nv_sincos(double x, double *sine, double *cosine) { dl_sincos_f64(x, sine, cosine); }
float __nv_sinpif(float x) { return dl_sinpi_f32(x); }
double __nv_sinpi(double x) { return dl_sinpi_f64(x); }
float __nv_cospif(float x) { return dl_cospi_f32(x); }
double __nv_cospi(double x) { return dl_cospi_f64(x); }
void __nv_sincospif(float x, float *sine, float *cosine) { dl_sincospi_f32(x, sine, cosine); }
void __nv_sincospi(double x, double *sine, double *cosine) { dl_sincospi_f64(x, sine, cosine); }
float __nv_asinf(float x) { return dl_asin_f32(x); }
double __nv_asin(double x) { return dl_asin_f64(x); }
float __nv_acosf(float x) { return dl_acos_f32(x); }
double __nv_acos(double x) { return dl_acos_f64(x); }
float __nv_atanf(float x) { return dl_atan_f32(x); }
double __nv_atan(double x) { return dl_atan_f64(x); }
float __nv_atan2f(float y, float x) { return dl_atan2_f32(y, x); }
double __nv_atan2(double y, double x) { return dl_atan2_f64(y, x); }
float __nv_sinhf(float x) { return dl_sinh_f32(x); }
double __nv_sinh(double x) { return dl_sinh_f64(x); }
float __nv_coshf(float x) { return dl_cosh_f32(x); }
double __nv_cosh(double x) { return dl_cosh_f64(x); }
float __nv_tanhf(float x) { return dl_tanh_f32(x); }
double __nv_tanh(double x) { return dl_tanh_f64(x); }
float __nv_asinhf(float x) { return dl_asinh_f32(x); }
double __nv_asinh(double x) { return dl_asinh_f64(x); }
float __nv_acoshf(float x) { return dl_acosh_f32(x); }
double __nv_acosh(double x) { return dl_acosh_f64(x); }
float __nv_atanhf(float x) { return dl_atanh_f32(x); }
double __nv_atanh(double x) { return dl_atanh_f64(x); }
float __nv_erff(float x) { return dl_erf_f32(x); }
double __nv_erf(double x) { return dl_erf_f64(x); }
float __nv_erfcf(float x) { return dl_erfc_f32(x); }
double __nv_erfc(double x) { return dl_erfc_f64(x); }
float __nv_erfcxf(float x) { return dl_erfcx_f32(x); }
double __nv_erfcx(double x) { return dl_erfcx_f64(x); }
float __nv_normcdff(float x) { return dl_normcdf_f32(x); }
double __nv_normcdf(double x) { return dl_normcdf_f64(x); }
float __nv_erfinvf(float x) { return dl_erfinv_f32(x); }
double __nv_erfinv(double x) { return dl_erfinv_f64(x); }
float __nv_erfcinvf(float x) { return dl_erfcinv_f32(x); }
double __nv_erfcinv(double x) { return dl_erfcinv_f64(x); }
float __nv_normcdfinvf(float x) { return dl_normcdfinv_f32(x); }
double __nv_normcdfinv(double x) { return dl_normcdfinv_f64(x); }
float __nv_tgammaf(float x) { return dl_tgamma_f32(x); }
double __nv_tgamma(double x) { return dl_tgamma_f64(x); }
float __nv_lgammaf(float x) { return dl_lgamma_f32(x); }
double __nv_lgamma(double x) { return dl_lgamma_f64(x); }
float __nv_j0f(float x) { return dl_j0_f32(x); }
double __nv_j0(double x) { return dl_j0_f64(x); }
float __nv_j1f(float x) { return dl_j1_f32(x); }
double __nv_j1(double x) { return dl_j1_f64(x); }
float __nv_y0f(float x) { return dl_y0_f32(x); }
double __nv_y0(double x) { return dl_y0_f64(x); }
float __nv_y1f(float x) { return dl_y1_f32(x); }
double __nv_y1(double x) { return dl_y1_f64(x); }
float __nv_cyl_bessel_i0f(float x) { return dl_i0_f32(x); }
double __nv_cyl_bessel_i0(double x) { return dl_i0_f64(x); }
float __nv_cyl_bessel_i1f(float x) { return dl_i1_f32(x); }
double __nv_cyl_bessel_i1(double x) { return dl_i1_f64(x); }
float __nv_fmodf(float x, float y) { return dl_fmod_f32(x, y); }
double __nv_fmod(double x, double y) { return dl_fmod_f64(x, y); }
float __nv_remainderf(float x, float y) { return dl_remainder_f32(x, y); }
double __nv_remainder(double x, double y) { return dl_remainder_f64(x, y); }
float __nv_remquof(float x, float y, int *quotient) { return dl_remquo_f32(x, y, quotient); }
double __nv_remquo(double x, double y, int *quotient) { return dl_remquo_f64(x, y, quotient); }
float __nv_floorf(float x) { return dl_floor_f32(x); }
double __nv_floor(double x) { return dl_floor_f64(x); }
float __nv_ceilf(float x) { return dl_ceil_f32(x); }
double __nv_ceil(double x) { return dl_ceil_f64(x); }
float __nv_truncf(float x) { return dl_trunc_f32(x); }
double __nv_trunc(double x) { return dl_trunc_f64(x); }
float __nv_rintf(float x) { return dl_rint_f32(x); }
double __nv_rint(double x) { return dl_rint_f64(x); }
float __nv_nearbyintf(float x) { return dl_rint_f32(x); }
double __nv_nearbyint(double x) { return dl_rint_f64(x); }
float __nv_roundf(float x) { return dl_round_f32(x); }
double __nv_round(double x) { return dl_round_f64(x); }
__INT64_TYPE__ __nv_llrintf(float x) { return dl_lrint_f32(x); }
__INT64_TYPE__ __nv_llrint(double x) { return dl_lrint_f64(x); }
__INT64_TYPE__ __nv_llroundf(float x) { return dl_lround_f32(x); }
__INT64_TYPE__ __nv_llround(double x) { return dl_lround_f64(x); }
float __nv_modff(float x, float *whole) { return dl_modf_f32(x, whole); }
double __nv_modf(double x, double *whole) { return dl_modf_f64(x, whole); }
float __nv_frexpf(float x, int *exponent) { return dl_frexp_f32(x, exponent); }
double __nv_frexp(double x, int *exponent) { return dl_frexp_f64(x, exponent); }
float __nv_ldexpf(float x, int n) { return dl_ldexp_f32(x, n); }
double __nv_ldexp(double x, int n) { return dl_ldexp_f64(x, n); }
float __nv_scalbnf(float x, int n) { return dl_ldexp_f32(x, n); }
double __nv_scalbn(double x, int n) { return dl_ldexp_f64(x, n); }
int __nv_ilogbf(float x) { return dl_ilogb_f32(x); }
int __nv_ilogb(double x) { return dl_ilogb_f64(x); }
float __nv_fabsf(float x) { return dl_fabs_f32(x); }
double __nv_fabs(double x) { return dl_fabs_f64(x); }
float __nv_copysignf(float x, float y) { return dl_copysign_f32(x, y); }
double __nv_copysign(double x, double y) { return dl_copysign_f64(x, y); }
float __nv_nextafterf(float x, float y) { return dl_nextafter_f32(x, y); }
double __nv_nextafter(double x, double y) { return dl_nextafter_f64(x, y); }
float __nv_fminf(float x, float y) { return dl_fmin_f32(x, y); }
double __nv_fmin(double x, double y) { return dl_fmin_f64(x, y); }
float __nv_fmaxf(float x, float y) { return dl_fmax_f32(x, y); }
double __nv_fmax(double x, double y) { return dl_fmax_f64(x, y); }
float __nv_fdimf(float x, float y) { return dl_fdim_f32(x, y); }
double __nv_fdim(double x, double y) { return dl_fdim_f64(x, y); }
float __nv_fmaf(float x, float y, float z) { return dl_fma_f32(x, y, z); }
double __nv_fma(double x, double y, double z) { return dl_fma_f64(x, y, z); }
float __nv_fast_expf(float x) { return dl_native_exp_f32(x); }
float __nv_fast_exp10f(float x) { return dl_native_exp10_f32(x); }
float __nv_fast_logf(float x) { return dl_native_log_f32(x); }
float __nv_fast_log2f(float x) { return dl_native_log2_f32(x); }
float __nv_fast_log10f(float x) { return dl_native_log10_f32(x); }
float __nv_fast_sinf(float x) { return dl_native_sin_f32(x); }
float __nv_fast_cosf(float x) { return dl_native_cos_f32(x); }
