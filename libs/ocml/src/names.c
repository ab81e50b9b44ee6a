// ocml's names for the math library.
// Generated from scripts/mathlib/functions.py by `python -m scripts.mathlib`; do not edit.
#include <devlibs/math.h>

#include "types.h"

_Float16 __ocml_sqrt_f16(_Float16 x) { return dl_sqrt_f16(x); }
half2 __ocml_sqrt_2f16(half2 x) { return (half2){dl_sqrt_f16(x[0]), dl_sqrt_f16(x[1])}; }
float __ocml_sqrt_f32(float x) { return dl_sqrt_f32(x); }
double __ocml_sqrt_f64(double x) { return dl_sqrt_f64(x); }
_Float16 __ocml_rsqrt_f16(_Float16 x) { return dl_rsqrt_f16(x); }
half2 __ocml_rsqrt_2f16(half2 x) { return (half2){dl_rsqrt_f16(x[0]), dl_rsqrt_f16(x[1])}; }
float __ocml_rsqrt_f32(float x) { return dl_short_rsqrt_f32(x); }
double __ocml_rsqrt_f64(double x) { return dl_rsqrt_f64(x); }
_Float16 __ocml_cbrt_f16(_Float16 x) { return dl_cbrt_f16(x); }
half2 __ocml_cbrt_2f16(half2 x) { return (half2){dl_cbrt_f16(x[0]), dl_cbrt_f16(x[1])}; }
float __ocml_cbrt_f32(float x) { return dl_cbrt_f32(x); }
double __ocml_cbrt_f64(double x) { return dl_cbrt_f64(x); }
_Float16 __ocml_rcbrt_f16(_Float16 x) { return dl_rcbrt_f16(x); }
half2 __ocml_rcbrt_2f16(half2 x) { return (half2){dl_rcbrt_f16(x[0]), dl_rcbrt_f16(x[1])}; }
float __ocml_rcbrt_f32(float x) { return dl_rcbrt_f32(x); }
double __ocml_rcbrt_f64(double x) { return dl_rcbrt_f64(x); }
_Float16 __ocml_exp_f16(_Float16 x) { return dl_exp_f16(x); }
half2 __ocml_exp_2f16(half2 x) { return (half2){dl_exp_f16(x[0]), dl_exp_f16(x[1])}; }
float __ocml_exp_f32(float x) { return dl_short_exp_f32(x); }
double __ocml_exp_f64(double x) { return dl_exp_f64(x); }
_Float16 __ocml_exp2_f16(_Float16 x) { return dl_exp2_f16(x); }
half2 __ocml_exp2_2f16(half2 x) { return (half2){dl_exp2_f16(x[0]), dl_exp2_f16(x[1])}; }
float __ocml_exp2_f32(float x) { return dl_short_exp2_f32(x); }
double __ocml_exp2_f64(double x) { return dl_exp2_f64(x); }
_Float16 __ocml_exp10_f16(_Float16 x) { return dl_exp10_f16(x); }
half2 __ocml_exp10_2f16(half2 x) { return (half2){dl_exp10_f16(x[0]), dl_exp10_f16(x[1])}; }
float __ocml_exp10_f32(float x) { return dl_exp10_f32(x); }
double __ocml_exp10_f64(double x) { return dl_exp10_f64(x); }
_Float16 __ocml_expm1_f16(_Float16 x) { return dl_expm1_f16(x); }
half2 __ocml_expm1_2f16(half2 x) { return (half2){dl_expm1_f16(x[0]), dl_expm1_f16(x[1])}; }
float __ocml_expm1_f32(float x) { return dl_expm1_f32(x); }
double __ocml_expm1_f64(double x) { return dl_expm1_f64(x); }
_Float16 __ocml_log_f16(_Float16 x) { return dl_log_f16(x); }
half2 __ocml_log_2f16(half2 x) { return (half2){dl_log_f16(x[0]), dl_log_f16(x[1])}; }
float __ocml_log_f32(float x) { return dl_short_log_f32(x); }
double __ocml_log_f64(double x) { return dl_log_f64(x); }
_Float16 __ocml_log2_f16(_Float16 x) { return dl_log2_f16(x); }
half2 __ocml_log2_2f16(half2 x) { return (half2){dl_log2_f16(x[0]), dl_log2_f16(x[1])}; }
float __ocml_log2_f32(float x) { return dl_short_log2_f32(x); }
double __ocml_log2_f64(double x) { return dl_log2_f64(x); }
_Float16 __ocml_log10_f16(_Float16 x) { return dl_log10_f16(x); }
half2 __ocml_log10_2f16(half2 x) { return (half2){dl_log10_f16(x[0]), dl_log10_f16(x[1])}; }
float __ocml_log10_f32(float x) { return dl_log10_f32(x); }
double __ocml_log10_f64(double x) { return dl_log10_f64(x); }
_Float16 __ocml_log1p_f16(_Float16 x) { return dl_log1p_f16(x); }
half2 __ocml_log1p_2f16(half2 x) { return (half2){dl_log1p_f16(x[0]), dl_log1p_f16(x[1])}; }
float __ocml_log1p_f32(float x) { return dl_log1p_f32(x); }
double __ocml_log1p_f64(double x) { return dl_log1p_f64(x); }
_Float16 __ocml_logb_f16(_Float16 x) { return dl_logb_f16(x); }
half2 __ocml_logb_2f16(half2 x) { return (half2){dl_logb_f16(x[0]), dl_logb_f16(x[1])}; }
float __ocml_logb_f32(float x) { return dl_logb_f32(x); }
double __ocml_logb_f64(double x) { return dl_logb_f64(x); }
_Float16 __ocml_pow_f16(_Float16 x, _Float16 y) { return dl_pow_f16(x, y); }
half2 __ocml_pow_2f16(half2 x, half2 y) {
  return (half2){dl_pow_f16(x[0], y[0]), dl_pow_f16(x[1], y[1])};
}
float __ocml_pow_f32(float x, float y) { return dl_pow_f32(x, y); }
double __ocml_pow_f64(double x, double y) { return dl_pow_f64(x, y); }
_Float16 __ocml_pown_f16(_Float16 x, int n) { return dl_pown_f16(x, n); }
half2 __ocml_pown_2f16(half2 x, int2 n) {
  return (half2){dl_pown_f16(x[0], n[0]), dl_pown_f16(x[1], n[1])};
}
float __ocml_pown_f32(float x, int n) { return dl_pown_f32(x, n); }
double __ocml_pown_f64(double x, int n) { return dl_pown_f64(x, n); }
_Float16 __ocml_hypot_f16(_Float16 x, _Float16 y) { return dl_hypot_f16(x, y); }
half2 __ocml_hypot_2f16(half2 x, half2 y) {
  return (half2){dl_hypot_f16(x[0], y[0]), dl_hypot_f16(x[1], y[1])};
}
float __ocml_hypot_f32(float x, float y) { return dl_hypot_f32(x, y); }
double __ocml_hypot_f64(double x, double y) { return dl_hypot_f64(x, y); }
_Float16 __ocml_len3_f16(_Float16 x, _Float16 y, _Float16 z) { return dl_norm3d_f16(x, y, z); }
float __ocml_len3_f32(float x, float y, float z) { return dl_norm3d_f32(x, y, z); }
double __ocml_len3_f64(double x, double y, double z) { return dl_norm3d_f64(x, y, z); }
_Float16 __ocml_len4_f16(_Float16 x, _Float16 y, _Float16 z, _Float16 w) {
  return dl_norm4d_f16(x, y, z, w);
}
float __ocml_len4_f32(float x, float y, float z, float w) { return dl_norm4d_f32(x, y, z, w); }
double __ocml_len4_f64(double x, double y, double z, double w) { return dl_norm4d_f64(x, y, z, w); }
_Float16 __ocml_rhypot_f16(_Float16 x, _Float16 y) { return dl_rhypot_f16(x, y); }
half2 __ocml_rhypot_2f16(half2 x, half2 y) {
  return (half2){dl_rhypot_f16(x[0], y[0]), dl_rhypot_f16(x[1], y[1])};
}
float __ocml_rhypot_f32(float x, float y) { return dl_rhypot_f32(x, y); }
double __ocml_rhypot_f64(double x, double y) { return dl_rhypot_f64(x, y); }
_Float16 __ocml_rlen3_f16(_Float16 x, _Float16 y, _Float16 z) { return dl_rnorm3d_f16(x, y, z); }
float __ocml_rlen3_f32(float x, float y, float z) { return dl_rnorm3d_f32(x, y, z); }
double __ocml_rlen3_f64(double x, double y, double z) { return dl_rnorm3d_f64(x, y, z); }
_Float16 __ocml_rlen4_f16(_Float16 x, _Float16 y, _Float16 z, _Float16 w) {
  return dl_rnorm4d_f16(x, y, z, w);
}
float __ocml_rlen4_f32(float x, float y, float z, float w) { return dl_rnorm4d_f32(x, y, z, w); }
double __ocml_rlen4_f64(double x, double y, double z, double w) {
  return dl_rnorm4d_f64(x, y, z, w);
}
_Float16 __ocml_sin_f16(_Float16 x) { return dl_sin_f16(x); }
half2 __ocml_sin_2f16(half2 x) { return (half2){dl_sin_f16(x[0]), dl_sin_f16(x[1])}; }
float __ocml_sin_f32(float x) { return dl_sin_f32(x); }
double __ocml_sin_f64(double x) { return dl_sin_f64(x); }
_Float16 __ocml_cos_f16(_Float16 x) { return dl_cos_f16(x); }
half2 __ocml_cos_2f16(half2 x) { return (half2){dl_cos_f16(x[0]), dl_cos_f16(x[1])}; }
float __ocml_cos_f32(float x) { return dl_cos_f32(x); }
double __ocml_cos_f64(double x) { return dl_cos_f64(x); }
_Float16 __ocml_tan_f16(_Float16 x) { return dl_tan_f16(x); }
half2 __ocml_tan_2f16(half2 x) { return (half2){dl_tan_f16(x[0]), dl_tan_f16(x[1])}; }
float __ocml_tan_f32(float x) { return dl_tan_f32(x); }
double __ocml_tan_f64(double x) { return dl_tan_f64(x); }
_Float16 __ocml_sincos_f16(_Float16 x, PRIVATE _Float16 *cosine) {
  _Float16 sine;
  dl_sincos_f16(x, &sine, (_Float16 *)cosine);
  return sine;
}
float __ocml_sincos_f32(float x, PRIVATE float *cosine) {
  float sine;
  dl_sincos_f32(x, &sine, (float *)cosine);
  return sine;
}
double __ocml_sincos_f64(double x, PRIVATE double *cosine) {
  double sine;
  dl_sincos_f64(x, &sine, (double *)cosine);
  return sine;
}
_Float16 __ocml_sinpi_f16(_Float16 x) { return dl_sinpi_f16(x); }
half2 __ocml_sinpi_2f16(half2 x) { return (half2){dl_sinpi_f16(x[0]), dl_sinpi_f16(x[1])}; }
float __ocml_sinpi_f32(float x) { return dl_sinpi_f32(x); }
double __ocml_sinpi_f64(double x) { return dl_sinpi_f64(x); }
_Float16 __ocml_cospi_f16(_Float16 x) { return dl_cospi_f16(x); }
half2 __ocml_cospi_2f16(half2 x) { return (half2){dl_cospi_f16(x[0]), dl_cospi_f16(x[1])}; }
float __ocml_cospi_f32(float x) { return dl_cospi_f32(x); }
double __ocml_cospi_f64(double x) { return dl_cospi_f64(x); }
_Float16 __ocml_tanpi_f16(_Float16 x) { return dl_tanpi_f16(x); }
half2 __ocml_tanpi_2f16(half2 x) { return (half2){dl_tanpi_f16(x[0]), dl_tanpi_f16(x[1])}; }
float __ocml_tanpi_f32(float x) { return dl_tanpi_f32(x); }
double __ocml_tanpi_f64(double x) { return dl_tanpi_f64(x); }
_Float16 __ocml_sincospi_f16(_Float16 x, PRIVATE _Float16 *cosine) {
  _Float16 sine;
  dl_sincospi_f16(x, &sine, (_Float16 *)cosine);
  return sine;
}
float __ocml_sincospi_f32(float x, PRIVATE float *cosine) {
  float sine;
  dl_sincospi_f32(x, &sine, (float *)cosine);
  return sine;
}
double __ocml_sincospi_f64(double x, PRIVATE double *cosine) {
  double sine;
  dl_sincospi_f64(x, &sine, (double *)cosine);
  return sine;
}
_Float16 __ocml_asin_f16(_Float16 x) { return dl_asin_f16(x); }
half2 __ocml_asin_2f16(half2 x) { return (half2){dl_asin_f16(x[0]), dl_asin_f16(x[1])}; }
float __ocml_asin_f32(float x) { return dl_asin_f32(x); }
double __ocml_asin_f64(double x) { return dl_asin_f64(x); }
_Float16 __ocml_acos_f16(_Float16 x) { return dl_acos_f16(x); }
half2 __ocml_acos_2f16(half2 x) { return (half2){dl_acos_f16(x[0]), dl_acos_f16(x[1])}; }
float __ocml_acos_f32(float x) { return dl_acos_f32(x); }
double __ocml_acos_f64(double x) { return dl_acos_f64(x); }
_Float16 __ocml_atan_f16(_Float16 x) { return dl_atan_f16(x); }
half2 __ocml_atan_2f16(half2 x) { return (half2){dl_atan_f16(x[0]), dl_atan_f16(x[1])}; }
float __ocml_atan_f32(float x) { return dl_atan_f32(x); }
double __ocml_atan_f64(double x) { return dl_atan_f64(x); }
_Float16 __ocml_atan2_f16(_Float16 y, _Float16 x) { return dl_atan2_f16(y, x); }
half2 __ocml_atan2_2f16(half2 y, half2 x) {
  return (half2){dl_atan2_f16(y[0], x[0]), dl_atan2_f16(y[1], x[1])};
}
float __ocml_atan2_f32(float y, float x) { return dl_atan2_f32(y, x); }
double __ocml_atan2_f64(double y, double x) { return dl_atan2_f64(y, x); }
_Float16 __ocml_asinpi_f16(_Float16 x) { return dl_asinpi_f16(x); }
half2 __ocml_asinpi_2f16(half2 x) { return (half2){dl_asinpi_f16(x[0]), dl_asinpi_f16(x[1])}; }
float __ocml_asinpi_f32(float x) { return dl_asinpi_f32(x); }
double __ocml_asinpi_f64(double x) { return dl_asinpi_f64(x); }
_Float16 __ocml_acospi_f16(_Float16 x) { return dl_acospi_f16(x); }
half2 __ocml_acospi_2f16(half2 x) { return (half2){dl_acospi_f16(x[0]), dl_acospi_f16(x[1])}; }
float __ocml_acospi_f32(float x) { return dl_acospi_f32(x); }
double __ocml_acospi_f64(double x) { return dl_acospi_f64(x); }
_Float16 __ocml_atanpi_f16(_Float16 x) { return dl_atanpi_f16(x); }
half2 __ocml_atanpi_2f16(half2 x) { return (half2){dl_atanpi_f16(x[0]), dl_atanpi_f16(x[1])}; }
float __ocml_atanpi_f32(float x) { return dl_atanpi_f32(x); }
double __ocml_atanpi_f64(double x) { return dl_atanpi_f64(x); }
_Float16 __ocml_atan2pi_f16(_Float16 y, _Float16 x) { return dl_atan2pi_f16(y, x); }
half2 __ocml_atan2pi_2f16(half2 y, half2 x) {
  return (half2){dl_atan2pi_f16(y[0], x[0]), dl_atan2pi_f16(y[1], x[1])};
}
float __ocml_atan2pi_f32(float y, float x) { return dl_atan2pi_f32(y, x); }
double __ocml_atan2pi_f64(double y, double x) { return dl_atan2pi_f64(y, x); }
_Float16 __ocml_sinh_f16(_Float16 x) { return dl_sinh_f16(x); }
half2 __ocml_sinh_2f16(half2 x) { return (half2){dl_sinh_f16(x[0]), dl_sinh_f16(x[1])}; }
float __ocml_sinh_f32(float x) { return dl_sinh_f32(x); }
double __ocml_sinh_f64(double x) { return dl_sinh_f64(x); }
_Float16 __ocml_cosh_f16(_Float16 x) { return dl_cosh_f16(x); }
half2 __ocml_cosh_2f16(half2 x) { return (half2){dl_cosh_f16(x[0]), dl_cosh_f16(x[1])}; }
float __ocml_cosh_f32(float x) { return dl_cosh_f32(x); }
double __ocml_cosh_f64(double x) { return dl_cosh_f64(x); }
_Float16 __ocml_tanh_f16(_Float16 x) { return dl_tanh_f16(x); }
half2 __ocml_tanh_2f16(half2 x) { return (half2){dl_tanh_f16(x[0]), dl_tanh_f16(x[1])}; }
float __ocml_tanh_f32(float x) { return dl_tanh_f32(x); }
double __ocml_tanh_f64(double x) { return dl_tanh_f64(x); }
_Float16 __ocml_asinh_f16(_Float16 x) { return dl_asinh_f16(x); }
half2 __ocml_asinh_2f16(half2 x) { return (half2){dl_asinh_f16(x[0]), dl_asinh_f16(x[1])}; }
float __ocml_asinh_f32(float x) { return dl_asinh_f32(x); }
double __ocml_asinh_f64(double x) { return dl_asinh_f64(x); }
_Float16 __ocml_acosh_f16(_Float16 x) { return dl_acosh_f16(x); }
half2 __ocml_acosh_2f16(half2 x) { return (half2){dl_acosh_f16(x[0]), dl_acosh_f16(x[1])}; }
float __ocml_acosh_f32(float x) { return dl_acosh_f32(x); }
double __ocml_acosh_f64(double x) { return dl_acosh_f64(x); }
_Float16 __ocml_atanh_f16(_Float16 x) { return dl_atanh_f16(x); }
half2 __ocml_atanh_2f16(half2 x) { return (half2){dl_atanh_f16(x[0]), dl_atanh_f16(x[1])}; }
float __ocml_atanh_f32(float x) { return dl_atanh_f32(x); }
double __ocml_atanh_f64(double x) { return dl_atanh_f64(x); }
_Float16 __ocml_erf_f16(_Float16 x) { return dl_erf_f16(x); }
half2 __ocml_erf_2f16(half2 x) { return (half2){dl_erf_f16(x[0]), dl_erf_f16(x[1])}; }
float __ocml_erf_f32(float x) { return dl_erf_f32(x); }
double __ocml_erf_f64(double x) { return dl_erf_f64(x); }
_Float16 __ocml_erfc_f16(_Float16 x) { return dl_erfc_f16(x); }
half2 __ocml_erfc_2f16(half2 x) { return (half2){dl_erfc_f16(x[0]), dl_erfc_f16(x[1])}; }
float __ocml_erfc_f32(float x) { return dl_erfc_f32(x); }
double __ocml_erfc_f64(double x) { return dl_erfc_f64(x); }
_Float16 __ocml_erfcx_f16(_Float16 x) { return dl_erfcx_f16(x); }
half2 __ocml_erfcx_2f16(half2 x) { return (half2){dl_erfcx_f16(x[0]), dl_erfcx_f16(x[1])}; }
float __ocml_erfcx_f32(float x) { return dl_erfcx_f32(x); }
double __ocml_erfcx_f64(double x) { return dl_erfcx_f64(x); }
_Float16 __ocml_ncdf_f16(_Float16 x) { return dl_normcdf_f16(x); }
half2 __ocml_ncdf_2f16(half2 x) { return (half2){dl_normcdf_f16(x[0]), dl_normcdf_f16(x[1])}; }
float __ocml_ncdf_f32(float x) { return dl_normcdf_f32(x); }
double __ocml_ncdf_f64(double x) { return dl_normcdf_f64(x); }
_Float16 __ocml_erfinv_f16(_Float16 x) { return dl_erfinv_f16(x); }
half2 __ocml_erfinv_2f16(half2 x) { return (half2){dl_erfinv_f16(x[0]), dl_erfinv_f16(x[1])}; }
float __ocml_erfinv_f32(float x) { return dl_erfinv_f32(x); }
double __ocml_erfinv_f64(double x) { return dl_erfinv_f64(x); }
_Float16 __ocml_erfcinv_f16(_Float16 x) { return dl_erfcinv_f16(x); }
half2 __ocml_erfcinv_2f16(half2 x) { return (half2){dl_erfcinv_f16(x[0]), dl_erfcinv_f16(x[1])}; }
float __ocml_erfcinv_f32(float x) { return dl_erfcinv_f32(x); }
double __ocml_erfcinv_f64(double x) { return dl_erfcinv_f64(x); }
_Float16 __ocml_ncdfinv_f16(_Float16 x) { return dl_normcdfinv_f16(x); }
half2 __ocml_ncdfinv_2f16(half2 x) {
  return (half2){dl_normcdfinv_f16(x[0]), dl_normcdfinv_f16(x[1])};
}
float __ocml_ncdfinv_f32(float x) { return dl_normcdfinv_f32(x); }
double __ocml_ncdfinv_f64(double x) { return dl_normcdfinv_f64(x); }
_Float16 __ocml_tgamma_f16(_Float16 x) { return dl_tgamma_f16(x); }
half2 __ocml_tgamma_2f16(half2 x) { return (half2){dl_tgamma_f16(x[0]), dl_tgamma_f16(x[1])}; }
float __ocml_tgamma_f32(float x) { return dl_tgamma_f32(x); }
double __ocml_tgamma_f64(double x) { return dl_tgamma_f64(x); }
_Float16 __ocml_lgamma_f16(_Float16 x) { return dl_lgamma_f16(x); }
half2 __ocml_lgamma_2f16(half2 x) { return (half2){dl_lgamma_f16(x[0]), dl_lgamma_f16(x[1])}; }
float __ocml_lgamma_f32(float x) { return dl_lgamma_f32(x); }
double __ocml_lgamma_f64(double x) { return dl_lgamma_f64(x); }
_Float16 __ocml_lgamma_r_f16(_Float16 x, PRIVATE int *sign) {
  return dl_lgamma_r_f16(x, (int *)sign);
}
float __ocml_lgamma_r_f32(float x, PRIVATE int *sign) { return dl_lgamma_r_f32(x, (int *)sign); }
double __ocml_lgamma_r_f64(double x, PRIVATE int *sign) { return dl_lgamma_r_f64(x, (int *)sign); }
_Float16 __ocml_j0_f16(_Float16 x) { return dl_j0_f16(x); }
half2 __ocml_j0_2f16(half2 x) { return (half2){dl_j0_f16(x[0]), dl_j0_f16(x[1])}; }
float __ocml_j0_f32(float x) { return dl_j0_f32(x); }
double __ocml_j0_f64(double x) { return dl_j0_f64(x); }
_Float16 __ocml_j1_f16(_Float16 x) { return dl_j1_f16(x); }
half2 __ocml_j1_2f16(half2 x) { return (half2){dl_j1_f16(x[0]), dl_j1_f16(x[1])}; }
float __ocml_j1_f32(float x) { return dl_j1_f32(x); }
double __ocml_j1_f64(double x) { return dl_j1_f64(x); }
_Float16 __ocml_y0_f16(_Float16 x) { return dl_y0_f16(x); }
half2 __ocml_y0_2f16(half2 x) { return (half2){dl_y0_f16(x[0]), dl_y0_f16(x[1])}; }
float __ocml_y0_f32(float x) { return dl_y0_f32(x); }
double __ocml_y0_f64(double x) { return dl_y0_f64(x); }
_Float16 __ocml_y1_f16(_Float16 x) { return dl_y1_f16(x); }
half2 __ocml_y1_2f16(half2 x) { return (half2){dl_y1_f16(x[0]), dl_y1_f16(x[1])}; }
float __ocml_y1_f32(float x) { return dl_y1_f32(x); }
double __ocml_y1_f64(double x) { return dl_y1_f64(x); }
_Float16 __ocml_i0_f16(_Float16 x) { return dl_i0_f16(x); }
half2 __ocml_i0_2f16(half2 x) { return (half2){dl_i0_f16(x[0]), dl_i0_f16(x[1])}; }
float __ocml_i0_f32(float x) { return dl_i0_f32(x); }
double __ocml_i0_f64(double x) { return dl_i0_f64(x); }
_Float16 __ocml_i1_f16(_Float16 x) { return dl_i1_f16(x); }
half2 __ocml_i1_2f16(half2 x) { return (half2){dl_i1_f16(x[0]), dl_i1_f16(x[1])}; }
float __ocml_i1_f32(float x) { return dl_i1_f32(x); }
double __ocml_i1_f64(double x) { return dl_i1_f64(x); }
_Float16 __ocml_fmod_f16(_Float16 x, _Float16 y) { return dl_fmod_f16(x, y); }
half2 __ocml_fmod_2f16(half2 x, half2 y) {
  return (half2){dl_fmod_f16(x[0], y[0]), dl_fmod_f16(x[1], y[1])};
}
float __ocml_fmod_f32(float x, float y) { return dl_fmod_f32(x, y); }
double __ocml_fmod_f64(double x, double y) { return dl_fmod_f64(x, y); }
_Float16 __ocml_remainder_f16(_Float16 x, _Float16 y) { return dl_remainder_f16(x, y); }
half2 __ocml_remainder_2f16(half2 x, half2 y) {
  return (half2){dl_remainder_f16(x[0], y[0]), dl_remainder_f16(x[1], y[1])};
}
float __ocml_remainder_f32(float x, float y) { return dl_remainder_f32(x, y); }
double __ocml_remainder_f64(double x, double y) { return dl_remainder_f64(x, y); }
_Float16 __ocml_remquo_f16(_Float16 x, _Float16 y, PRIVATE int *quotient) {
  return dl_remquo_f16(x, y, (int *)quotient);
}
float __ocml_remquo_f32(float x, float y, PRIVATE int *quotient) {
  return dl_remquo_f32(x, y, (int *)quotient);
}
double __ocml_remquo_f64(double x, double y, PRIVATE int *quotient) {
  return dl_remquo_f64(x, y, (int *)quotient);
}
_Float16 __ocml_floor_f16(_Float16 x) { return dl_floor_f16(x); }
half2 __ocml_floor_2f16(half2 x) { return (half2){dl_floor_f16(x[0]), dl_floor_f16(x[1])}; }
float __ocml_floor_f32(float x) { return dl_floor_f32(x); }
double __ocml_floor_f64(double x) { return dl_floor_f64(x); }
_Float16 __ocml_ceil_f16(_Float16 x) { return dl_ceil_f16(x); }
half2 __ocml_ceil_2f16(half2 x) { return (half2){dl_ceil_f16(x[0]), dl_ceil_f16(x[1])}; }
float __ocml_ceil_f32(float x) { return dl_ceil_f32(x); }
double __ocml_ceil_f64(double x) { return dl_ceil_f64(x); }
_Float16 __ocml_trunc_f16(_Float16 x) { return dl_trunc_f16(x); }
half2 __ocml_trunc_2f16(half2 x) { return (half2){dl_trunc_f16(x[0]), dl_trunc_f16(x[1])}; }
float __ocml_trunc_f32(float x) { return dl_trunc_f32(x); }
double __ocml_trunc_f64(double x) { return dl_trunc_f64(x); }
_Float16 __ocml_rint_f16(_Float16 x) { return dl_rint_f16(x); }
half2 __ocml_rint_2f16(half2 x) { return (half2){dl_rint_f16(x[0]), dl_rint_f16(x[1])}; }
float __ocml_rint_f32(float x) { return dl_rint_f32(x); }
double __ocml_rint_f64(double x) { return dl_rint_f64(x); }
_Float16 __ocml_nearbyint_f16(_Float16 x) { return dl_rint_f16(x); }
half2 __ocml_nearbyint_2f16(half2 x) { return (half2){dl_rint_f16(x[0]), dl_rint_f16(x[1])}; }
float __ocml_nearbyint_f32(float x) { return dl_rint_f32(x); }
double __ocml_nearbyint_f64(double x) { return dl_rint_f64(x); }
_Float16 __ocml_round_f16(_Float16 x) { return dl_round_f16(x); }
half2 __ocml_round_2f16(half2 x) { return (half2){dl_round_f16(x[0]), dl_round_f16(x[1])}; }
float __ocml_round_f32(float x) { return dl_round_f32(x); }
double __ocml_round_f64(double x) { return dl_round_f64(x); }
_Float16 __ocml_modf_f16(_Float16 x, PRIVATE _Float16 *whole) {
  return dl_modf_f16(x, (_Float16 *)whole);
}
float __ocml_modf_f32(float x, PRIVATE float *whole) { return dl_modf_f32(x, (float *)whole); }
double __ocml_modf_f64(double x, PRIVATE double *whole) { return dl_modf_f64(x, (double *)whole); }
_Float16 __ocml_frexp_f16(_Float16 x, PRIVATE int *exponent) {
  return dl_frexp_f16(x, (int *)exponent);
}
float __ocml_frexp_f32(float x, PRIVATE int *exponent) { return dl_frexp_f32(x, (int *)exponent); }
double __ocml_frexp_f64(double x, PRIVATE int *exponent) {
  return dl_frexp_f64(x, (int *)exponent);
}
_Float16 __ocml_ldexp_f16(_Float16 x, int n) { return dl_ldexp_f16(x, n); }
half2 __ocml_ldexp_2f16(half2 x, int2 n) {
  return (half2){dl_ldexp_f16(x[0], n[0]), dl_ldexp_f16(x[1], n[1])};
}
float __ocml_ldexp_f32(float x, int n) { return dl_ldexp_f32(x, n); }
double __ocml_ldexp_f64(double x, int n) { return dl_ldexp_f64(x, n); }
_Float16 __ocml_scalbn_f16(_Float16 x, int n) { return dl_ldexp_f16(x, n); }
half2 __ocml_scalbn_2f16(half2 x, int2 n) {
  return (half2){dl_ldexp_f16(x[0], n[0]), dl_ldexp_f16(x[1], n[1])};
}
float __ocml_scalbn_f32(float x, int n) { return dl_ldexp_f32(x, n); }
double __ocml_scalbn_f64(double x, int n) { return dl_ldexp_f64(x, n); }
int __ocml_ilogb_f16(_Float16 x) { return dl_ilogb_f16(x); }
int __ocml_ilogb_f32(float x) { return dl_ilogb_f32(x); }
int __ocml_ilogb_f64(double x) { return dl_ilogb_f64(x); }
_Float16 __ocml_fabs_f16(_Float16 x) { return dl_fabs_f16(x); }
half2 __ocml_fabs_2f16(half2 x) { return (half2){dl_fabs_f16(x[0]), dl_fabs_f16(x[1])}; }
float __ocml_fabs_f32(float x) { return dl_fabs_f32(x); }
double __ocml_fabs_f64(double x) { return dl_fabs_f64(x); }
_Float16 __ocml_copysign_f16(_Float16 x, _Float16 y) { return dl_copysign_f16(x, y); }
half2 __ocml_copysign_2f16(half2 x, half2 y) {
  return (half2){dl_copysign_f16(x[0], y[0]), dl_copysign_f16(x[1], y[1])};
}
float __ocml_copysign_f32(float x, float y) { return dl_copysign_f32(x, y); }
double __ocml_copysign_f64(double x, double y) { return dl_copysign_f64(x, y); }
_Float16 __ocml_nextafter_f16(_Float16 x, _Float16 y) { return dl_nextafter_f16(x, y); }
half2 __ocml_nextafter_2f16(half2 x, half2 y) {
  return (half2){dl_nextafter_f16(x[0], y[0]), dl_nextafter_f16(x[1], y[1])};
}
float __ocml_nextafter_f32(float x, float y) { return dl_nextafter_f32(x, y); }
double __ocml_nextafter_f64(double x, double y) { return dl_nextafter_f64(x, y); }
_Float16 __ocml_fmin_f16(_Float16 x, _Float16 y) { return dl_fmin_f16(x, y); }
half2 __ocml_fmin_2f16(half2 x, half2 y) {
  return (half2){dl_fmin_f16(x[0], y[0]), dl_fmin_f16(x[1], y[1])};
}
float __ocml_fmin_f32(float x, float y) { return dl_fmin_f32(x, y); }
double __ocml_fmin_f64(double x, double y) { return dl_fmin_f64(x, y); }
_Float16 __ocml_fmax_f16(_Float16 x, _Float16 y) { return dl_fmax_f16(x, y); }
half2 __ocml_fmax_2f16(half2 x, half2 y) {
  return (half2){dl_fmax_f16(x[0], y[0]), dl_fmax_f16(x[1], y[1])};
}
float __ocml_fmax_f32(float x, float y) { return dl_fmax_f32(x, y); }
double __ocml_fmax_f64(double x, double y) { return dl_fmax_f64(x, y); }
_Float16 __ocml_fdim_f16(_Float16 x, _Float16 y) { return dl_fdim_f16(x, y); }
half2 __ocml_fdim_2f16(half2 x, half2 y) {
  return (half2){dl_fdim_f16(x[0], y[0]), dl_fdim_f16(x[1], y[1])};
}
float __ocml_fdim_f32(float x, float y) { return dl_fdim_f32(x, y); }
double __ocml_fdim_f64(double x, double y) { return dl_fdim_f64(x, y); }
_Float16 __ocml_fma_f16(_Float16 x, _Float16 y, _Float16 z) { return dl_fma_f16(x, y, z); }
half2 __ocml_fma_2f16(half2 x, half2 y, half2 z) {
  return (half2){dl_fma_f16(x[0], y[0], z[0]), dl_fma_f16(x[1], y[1], z[1])};
}
float __ocml_fma_f32(float x, float y, float z) { return dl_fma_f32(x, y, z); }
double __ocml_fma_f64(double x, double y, double z) { return dl_fma_f64(x, y, z); }
int __ocml_isnan_f16(_Float16 x) { return dl_isnan_f16(x); }
int __ocml_isnan_f32(float x) { return dl_isnan_f32(x); }
int __ocml_isnan_f64(double x) { return dl_isnan_f64(x); }
int __ocml_isinf_f16(_Float16 x) { return dl_isinf_f16(x); }
int __ocml_isinf_f32(float x) { return dl_isinf_f32(x); }
int __ocml_isinf_f64(double x) { return dl_isinf_f64(x); }
int __ocml_isfinite_f16(_Float16 x) { return dl_isfinite_f16(x); }
int __ocml_isfinite_f32(float x) { return dl_isfinite_f32(x); }
int __ocml_isfinite_f64(double x) { return dl_isfinite_f64(x); }
int __ocml_signbit_f16(_Float16 x) { return dl_signbit_f16(x); }
int __ocml_signbit_f32(float x) { return dl_signbit_f32(x); }
int __ocml_signbit_f64(double x) { return dl_signbit_f64(x); }
float __ocml_native_sqrt_f32(float x) { return dl_native_sqrt_f32(x); }
float __ocml_native_rsqrt_f32(float x) { return dl_native_rsqrt_f32(x); }
float __ocml_native_exp_f32(float x) { return dl_native_exp_f32(x); }
float __ocml_native_exp2_f32(float x) { return dl_native_exp2_f32(x); }
float __ocml_native_exp10_f32(float x) { return dl_native_exp10_f32(x); }
float __ocml_native_log_f32(float x) { return dl_native_log_f32(x); }
float __ocml_native_log2_f32(float x) { return dl_native_log2_f32(x); }
float __ocml_native_log10_f32(float x) { return dl_native_log10_f32(x); }
float __ocml_native_sin_f32(float x) { return dl_native_sin_f32(x); }
float __ocml_native_cos_f32(float x) { return dl_native_cos_f32(x); }
