// The f16 functions that round an f32 result.
// Generated from scripts/mathlib/functions.py by `python -m scripts.mathlib`; do not edit.
#include <devlibs/math.h>

dl_f16 dl_sqrt_f16(dl_f16 x) { return dl_sqrt_f32(x); }
dl_f16 dl_rsqrt_f16(dl_f16 x) { return dl_short_rsqrt_f32(x); }
dl_f16 dl_cbrt_f16(dl_f16 x) { return dl_cbrt_f32(x); }
dl_f16 dl_rcbrt_f16(dl_f16 x) { return dl_rcbrt_f32(x); }
dl_f16 dl_exp_f16(dl_f16 x) { return dl_short_exp_f32(x); }
dl_f16 dl_exp2_f16(dl_f16 x) { return dl_short_exp2_f32(x); }
dl_f16 dl_exp10_f16(dl_f16 x) { return dl_exp10_f32(x); }
dl_f16 dl_expm1_f16(dl_f16 x) { return dl_expm1_f32(x); }
dl_f16 dl_log_f16(dl_f16 x) { return dl_short_log_f32(x); }
dl_f16 dl_log2_f16(dl_f16 x) { return dl_short_log2_f32(x); }
dl_f16 dl_log10_f16(dl_f16 x) { return dl_log10_f32(x); }
dl_f16 dl_log1p_f16(dl_f16 x) { return dl_log1p_f32(x); }
dl_f16 dl_logb_f16(dl_f16 x) { return dl_logb_f32(x); }
dl_f16 dl_pow_f16(dl_f16 x, dl_f16 y) { return dl_pow_f32(x, y); }
dl_f16 dl_pown_f16(dl_f16 x, int n) { return dl_pown_f32(x, n); }
dl_f16 dl_hypot_f16(dl_f16 x, dl_f16 y) { return dl_hypot_f32(x, y); }
dl_f16 dl_norm3d_f16(dl_f16 x, dl_f16 y, dl_f16 z) { return dl_norm3d_f32(x, y, z); }
dl_f16 dl_norm4d_f16(dl_f16 x, dl_f16 y, dl_f16 z, dl_f16 w) { return dl_norm4d_f32(x, y, z, w); }
dl_f16 dl_rhypot_f16(dl_f16 x, dl_f16 y) { return dl_rhypot_f32(x, y); }
dl_f16 dl_rnorm3d_f16(dl_f16 x, dl_f16 y, dl_f16 z) { return dl_rnorm3d_f32(x, y, z); }
dl_f16 dl_rnorm4d_f16(dl_f16 x, dl_f16 y, dl_f16 z, dl_f16 w) { return dl_rnorm4d_f32(x, y, z, w); }
dl_f16 dl_sin_f16(dl_f16 x) { return dl_sin_f32(x); }
dl_f16 dl_cos_f16(dl_f16 x) { return dl_cos_f32(x); }
dl_f16 dl_tan_f16(dl_f16 x) { return dl_tan_f32(x); }
void dl_sincos_f16(dl_f16 x, dl_f16 *sine, dl_f16 *cosine) {
  float wide_sine, wide_cosine;
  dl_sincos_f32(x, &wide_sine, &wide_cosine);
  *sine = wide_sine;
  *cosine = wide_cosine;
}
dl_f16 dl_sinpi_f16(dl_f16 x) { return dl_sinpi_f32(x); }
dl_f16 dl_cospi_f16(dl_f16 x) { return dl_cospi_f32(x); }
dl_f16 dl_tanpi_f16(dl_f16 x) { return dl_tanpi_f32(x); }
void dl_sincospi_f16(dl_f16 x, dl_f16 *sine, dl_f16 *cosine) {
  float wide_sine, wide_cosine;
  dl_sincospi_f32(x, &wide_sine, &wide_cosine);
  *sine = wide_sine;
  *cosine = wide_cosine;
}
dl_f16 dl_asin_f16(dl_f16 x) { return dl_asin_f32(x); }
dl_f16 dl_acos_f16(dl_f16 x) { return dl_acos_f32(x); }
dl_f16 dl_atan_f16(dl_f16 x) { return dl_atan_f32(x); }
dl_f16 dl_atan2_f16(dl_f16 y, dl_f16 x) { return dl_atan2_f32(y, x); }
dl_f16 dl_asinpi_f16(dl_f16 x) { return dl_asinpi_f32(x); }
dl_f16 dl_acospi_f16(dl_f16 x) { return dl_acospi_f32(x); }
dl_f16 dl_atanpi_f16(dl_f16 x) { return dl_atanpi_f32(x); }
dl_f16 dl_atan2pi_f16(dl_f16 y, dl_f16 x) { return dl_atan2pi_f32(y, x); }
dl_f16 dl_sinh_f16(dl_f16 x) { return dl_sinh_f32(x); }
dl_f16 dl_cosh_f16(dl_f16 x) { return dl_cosh_f32(x); }
dl_f16 dl_tanh_f16(dl_f16 x) { return dl_tanh_f32(x); }
dl_f16 dl_asinh_f16(dl_f16 x) { return dl_asinh_f32(x); }
dl_f16 dl_acosh_f16(dl_f16 x) { return dl_acosh_f32(x); }
dl_f16 dl_atanh_f16(dl_f16 x) { return dl_atanh_f32(x); }
dl_f16 dl_erf_f16(dl_f16 x) { return dl_erf_f32(x); }
dl_f16 dl_erfc_f16(dl_f16 x) { return dl_erfc_f32(x); }
dl_f16 dl_erfcx_f16(dl_f16 x) { return dl_erfcx_f32(x); }
dl_f16 dl_normcdf_f16(dl_f16 x) { return dl_normcdf_f32(x); }
dl_f16 dl_erfinv_f16(dl_f16 x) { return dl_erfinv_f32(x); }
dl_f16 dl_erfcinv_f16(dl_f16 x) { return dl_erfcinv_f32(x); }
dl_f16 dl_normcdfinv_f16(dl_f16 x) { return dl_normcdfinv_f32(x); }
dl_f16 dl_tgamma_f16(dl_f16 x) { return dl_tgamma_f32(x); }
dl_f16 dl_lgamma_f16(dl_f16 x) { return dl_lgamma_f32(x); }
dl_f16 dl_lgamma_r_f16(dl_f16 x, int *sign) { return dl_lgamma_r_f32(x, sign); }
dl_f16 dl_j0_f16(dl_f16 x) { return dl_j0_f32(x); }
dl_f16 dl_j1_f16(dl_f16 x) { return dl_j1_f32(x); }
dl_f16 dl_y0_f16(dl_f16 x) { return dl_y0_f32(x); }
dl_f16 dl_y1_f16(dl_f16 x) { return dl_y1_f32(x); }
dl_f16 dl_i0_f16(dl_f16 x) { return dl_i0_f32(x); }
dl_f16 dl_i1_f16(dl_f16 x) { return dl_i1_f32(x); }
dl_f16 dl_fmod_f16(dl_f16 x, dl_f16 y) { return dl_fmod_f32(x, y); }
dl_f16 dl_remainder_f16(dl_f16 x, dl_f16 y) { return dl_remainder_f32(x, y); }
dl_f16 dl_remquo_f16(dl_f16 x, dl_f16 y, int *quotient) { return dl_remquo_f32(x, y, quotient); }
dl_f16 dl_floor_f16(dl_f16 x) { return dl_floor_f32(x); }
dl_f16 dl_ceil_f16(dl_f16 x) { return dl_ceil_f32(x); }
dl_f16 dl_trunc_f16(dl_f16 x) { return dl_trunc_f32(x); }
dl_f16 dl_rint_f16(dl_f16 x) { return dl_rint_f32(x); }
dl_f16 dl_round_f16(dl_f16 x) { return dl_round_f32(x); }
__INT64_TYPE__ dl_lrint_f16(dl_f16 x) { return dl_lrint_f32(x); }
__INT64_TYPE__ dl_lround_f16(dl_f16 x) { return dl_lround_f32(x); }
dl_f16 dl_modf_f16(dl_f16 x, dl_f16 *whole) {
  float wide_whole;
  float result = dl_modf_f32(x, &wide_whole);
  *whole = wide_whole;
  return result;
}
dl_f16 dl_frexp_f16(dl_f16 x, int *exponent) { return dl_frexp_f32(x, exponent); }
dl_f16 dl_ldexp_f16(dl_f16 x, int n) { return dl_ldexp_f32(x, n); }
int dl_ilogb_f16(dl_f16 x) { return dl_ilogb_f32(x); }
dl_f16 dl_fabs_f16(dl_f16 x) { return dl_fabs_f32(x); }
dl_f16 dl_copysign_f16(dl_f16 x, dl_f16 y) { return dl_copysign_f32(x, y); }
dl_f16 dl_fmin_f16(dl_f16 x, dl_f16 y) { return dl_fmin_f32(x, y); }
dl_f16 dl_fmax_f16(dl_f16 x, dl_f16 y) { return dl_fmax_f32(x, y); }
dl_f16 dl_fdim_f16(dl_f16 x, dl_f16 y) { return dl_fdim_f32(x, y); }
int dl_isnan_f16(dl_f16 x) { return dl_isnan_f32(x); }
int dl_isinf_f16(dl_f16 x) { return dl_isinf_f32(x); }
int dl_isfinite_f16(dl_f16 x) { return dl_isfinite_f32(x); }
int dl_signbit_f16(dl_f16 x) { return dl_signbit_f32(x); }
