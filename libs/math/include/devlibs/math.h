// Math in f16, f32 and f64. docs/library-math.md describes each function and its error bound.
// Generated from scripts/mathlib/functions.py by `python -m scripts.mathlib`; do not edit.
#ifndef DEVLIBS_MATH_H
#define DEVLIBS_MATH_H

#if defined(__HIP__) || defined(__CUDA__)
#define DL_MATH_WITH_POINTERS __attribute__((device, nothrow))
#else
#define DL_MATH_WITH_POINTERS __attribute__((nothrow))
#endif
#define DL_MATH DL_MATH_WITH_POINTERS __attribute__((const))

// Before OpenCL 2.0 there is no pointer that can reach every kind of memory.
#if !defined(__OPENCL_C_VERSION__) || defined(__opencl_c_generic_address_space)
#define DL_IF_POINTERS(declaration) declaration;
#else
#define DL_IF_POINTERS(declaration)
#endif

#ifdef __FLT16_MANT_DIG__
__extension__ typedef _Float16 dl_f16;
#endif

#ifdef __cplusplus
extern "C" {
#endif

// The square root, correctly rounded. Without `rounded_sqrt`, f32 is within 2.5 ulp.
DL_MATH float dl_sqrt_f32(float x);
DL_MATH double dl_sqrt_f64(double x);

// 1 / sqrt(x).
DL_MATH float dl_rsqrt_f32(float x);
DL_MATH double dl_rsqrt_f64(double x);

// As `rsqrt`, but by the hardware's approximation on AMD.
DL_MATH float dl_short_rsqrt_f32(float x);

// The cube root.
DL_MATH float dl_cbrt_f32(float x);
DL_MATH double dl_cbrt_f64(double x);

// 1 / cbrt(x).
DL_MATH float dl_rcbrt_f32(float x);
DL_MATH double dl_rcbrt_f64(double x);

// e to the power `x`.
DL_MATH float dl_exp_f32(float x);
DL_MATH double dl_exp_f64(double x);

// 2 to the power `x`. Exact for whole `x`, unless with `unsafe_math`.
DL_MATH float dl_exp2_f32(float x);
DL_MATH double dl_exp2_f64(double x);

// 10 to the power `x`.
DL_MATH float dl_exp10_f32(float x);
DL_MATH double dl_exp10_f64(double x);

// e^x - 1.
DL_MATH float dl_expm1_f32(float x);
DL_MATH double dl_expm1_f64(double x);

// As `exp`, but by the hardware's approximation on AMD.
DL_MATH float dl_short_exp_f32(float x);

// As `exp2`, but by the hardware's approximation.
DL_MATH float dl_short_exp2_f32(float x);

// The natural logarithm.
DL_MATH float dl_log_f32(float x);
DL_MATH double dl_log_f64(double x);

// The logarithm to base 2. Exact for powers of two, unless with `unsafe_math`.
DL_MATH float dl_log2_f32(float x);
DL_MATH double dl_log2_f64(double x);

// The logarithm to base 10.
DL_MATH float dl_log10_f32(float x);
DL_MATH double dl_log10_f64(double x);

// ln(1 + x).
DL_MATH float dl_log1p_f32(float x);
DL_MATH double dl_log1p_f64(double x);

// As `log`, but by the hardware's approximation on AMD.
DL_MATH float dl_short_log_f32(float x);

// As `log2`, but by the hardware's approximation on AMD.
DL_MATH float dl_short_log2_f32(float x);

// The exponent of `x`, as a floating-point number.
DL_MATH float dl_logb_f32(float x);
DL_MATH double dl_logb_f64(double x);

// `x` to the power `y`.
DL_MATH float dl_pow_f32(float x, float y);
DL_MATH double dl_pow_f64(double x, double y);

// `x` to the whole power `n`.
DL_MATH float dl_pown_f32(float x, int n);
DL_MATH double dl_pown_f64(double x, int n);

// sqrt(x^2 + y^2), with no overflow or underflow on the way.
DL_MATH float dl_hypot_f32(float x, float y);
DL_MATH double dl_hypot_f64(double x, double y);

// The length of a vector of three.
DL_MATH float dl_norm3d_f32(float x, float y, float z);
DL_MATH double dl_norm3d_f64(double x, double y, double z);

// The length of a vector of four.
DL_MATH float dl_norm4d_f32(float x, float y, float z, float w);
DL_MATH double dl_norm4d_f64(double x, double y, double z, double w);

// The length of a vector of any size.
DL_IF_POINTERS(DL_MATH_WITH_POINTERS float dl_norm_f32(int count, const float *vector))
DL_IF_POINTERS(DL_MATH_WITH_POINTERS double dl_norm_f64(int count, const double *vector))

// 1 / hypot(x, y).
DL_MATH float dl_rhypot_f32(float x, float y);
DL_MATH double dl_rhypot_f64(double x, double y);

// 1 / norm3d(x, y, z).
DL_MATH float dl_rnorm3d_f32(float x, float y, float z);
DL_MATH double dl_rnorm3d_f64(double x, double y, double z);

// 1 / norm4d(x, y, z, w).
DL_MATH float dl_rnorm4d_f32(float x, float y, float z, float w);
DL_MATH double dl_rnorm4d_f64(double x, double y, double z, double w);

// 1 / norm(count, vector).
DL_IF_POINTERS(DL_MATH_WITH_POINTERS float dl_rnorm_f32(int count, const float *vector))
DL_IF_POINTERS(DL_MATH_WITH_POINTERS double dl_rnorm_f64(int count, const double *vector))

// The sine.
DL_MATH float dl_sin_f32(float x);
DL_MATH double dl_sin_f64(double x);

// The cosine.
DL_MATH float dl_cos_f32(float x);
DL_MATH double dl_cos_f64(double x);

// The tangent.
DL_MATH float dl_tan_f32(float x);
DL_MATH double dl_tan_f64(double x);

// `sin` and `cos` together, with their bounds.
DL_IF_POINTERS(DL_MATH_WITH_POINTERS void dl_sincos_f32(float x, float *sine, float *cosine))
DL_IF_POINTERS(DL_MATH_WITH_POINTERS void dl_sincos_f64(double x, double *sine, double *cosine))

// sin(pi x).
DL_MATH float dl_sinpi_f32(float x);
DL_MATH double dl_sinpi_f64(double x);

// cos(pi x).
DL_MATH float dl_cospi_f32(float x);
DL_MATH double dl_cospi_f64(double x);

// tan(pi x).
DL_MATH float dl_tanpi_f32(float x);
DL_MATH double dl_tanpi_f64(double x);

// `sinpi` and `cospi` together, with their bounds.
DL_IF_POINTERS(DL_MATH_WITH_POINTERS void dl_sincospi_f32(float x, float *sine, float *cosine))
DL_IF_POINTERS(DL_MATH_WITH_POINTERS void dl_sincospi_f64(double x, double *sine, double *cosine))

// The arcsine.
DL_MATH float dl_asin_f32(float x);
DL_MATH double dl_asin_f64(double x);

// The arccosine.
DL_MATH float dl_acos_f32(float x);
DL_MATH double dl_acos_f64(double x);

// The arctangent.
DL_MATH float dl_atan_f32(float x);
DL_MATH double dl_atan_f64(double x);

// The angle of the point (x, y), from -pi to pi.
DL_MATH float dl_atan2_f32(float y, float x);
DL_MATH double dl_atan2_f64(double y, double x);

// asin(x) / pi.
DL_MATH float dl_asinpi_f32(float x);
DL_MATH double dl_asinpi_f64(double x);

// acos(x) / pi.
DL_MATH float dl_acospi_f32(float x);
DL_MATH double dl_acospi_f64(double x);

// atan(x) / pi.
DL_MATH float dl_atanpi_f32(float x);
DL_MATH double dl_atanpi_f64(double x);

// atan2(y, x) / pi.
DL_MATH float dl_atan2pi_f32(float y, float x);
DL_MATH double dl_atan2pi_f64(double y, double x);

// The hyperbolic sine.
DL_MATH float dl_sinh_f32(float x);
DL_MATH double dl_sinh_f64(double x);

// The hyperbolic cosine.
DL_MATH float dl_cosh_f32(float x);
DL_MATH double dl_cosh_f64(double x);

// The hyperbolic tangent.
DL_MATH float dl_tanh_f32(float x);
DL_MATH double dl_tanh_f64(double x);

// The inverse hyperbolic sine.
DL_MATH float dl_asinh_f32(float x);
DL_MATH double dl_asinh_f64(double x);

// The inverse hyperbolic cosine.
DL_MATH float dl_acosh_f32(float x);
DL_MATH double dl_acosh_f64(double x);

// The inverse hyperbolic tangent.
DL_MATH float dl_atanh_f32(float x);
DL_MATH double dl_atanh_f64(double x);

// The error function.
DL_MATH float dl_erf_f32(float x);
DL_MATH double dl_erf_f64(double x);

// 1 - erf(x).
DL_MATH float dl_erfc_f32(float x);
DL_MATH double dl_erfc_f64(double x);

// e^(x^2) erfc(x).
DL_MATH float dl_erfcx_f32(float x);
DL_MATH double dl_erfcx_f64(double x);

// The standard normal distribution's cumulative probability.
DL_MATH float dl_normcdf_f32(float x);
DL_MATH double dl_normcdf_f64(double x);

// The inverse of `erf`.
DL_MATH float dl_erfinv_f32(float x);
DL_MATH double dl_erfinv_f64(double x);

// The inverse of `erfc`.
DL_MATH float dl_erfcinv_f32(float x);
DL_MATH double dl_erfcinv_f64(double x);

// The inverse of `normcdf`.
DL_MATH float dl_normcdfinv_f32(float x);
DL_MATH double dl_normcdfinv_f64(double x);

// The gamma function.
DL_MATH float dl_tgamma_f32(float x);
DL_MATH double dl_tgamma_f64(double x);

// ln abs(gamma(x)).
DL_MATH float dl_lgamma_f32(float x);
DL_MATH double dl_lgamma_f64(double x);

// `lgamma`, and the sign of gamma(x) as 1 or -1.
DL_IF_POINTERS(DL_MATH_WITH_POINTERS float dl_lgamma_r_f32(float x, int *sign))
DL_IF_POINTERS(DL_MATH_WITH_POINTERS double dl_lgamma_r_f64(double x, int *sign))

// The Bessel function of the first kind and order 0.
DL_MATH float dl_j0_f32(float x);
DL_MATH double dl_j0_f64(double x);

// The Bessel function of the first kind and order 1.
DL_MATH float dl_j1_f32(float x);
DL_MATH double dl_j1_f64(double x);

// The Bessel function of the second kind and order 0.
DL_MATH float dl_y0_f32(float x);
DL_MATH double dl_y0_f64(double x);

// The Bessel function of the second kind and order 1.
DL_MATH float dl_y1_f32(float x);
DL_MATH double dl_y1_f64(double x);

// The modified Bessel function of order 0.
DL_MATH float dl_i0_f32(float x);
DL_MATH double dl_i0_f64(double x);

// The modified Bessel function of order 1.
DL_MATH float dl_i1_f32(float x);
DL_MATH double dl_i1_f64(double x);

// x - n y, where n is x / y rounded towards zero.
DL_MATH float dl_fmod_f32(float x, float y);
DL_MATH double dl_fmod_f64(double x, double y);

// x - n y, where n is x / y rounded to the nearest, and to even in a tie.
DL_MATH float dl_remainder_f32(float x, float y);
DL_MATH double dl_remainder_f64(double x, double y);

// `remainder`, with the sign and the low seven bits of n.
DL_IF_POINTERS(DL_MATH_WITH_POINTERS float dl_remquo_f32(float x, float y, int *quotient))
DL_IF_POINTERS(DL_MATH_WITH_POINTERS double dl_remquo_f64(double x, double y, int *quotient))

// Rounds down to a whole number.
DL_MATH float dl_floor_f32(float x);
DL_MATH double dl_floor_f64(double x);

// Rounds up to a whole number.
DL_MATH float dl_ceil_f32(float x);
DL_MATH double dl_ceil_f64(double x);

// Rounds towards zero.
DL_MATH float dl_trunc_f32(float x);
DL_MATH double dl_trunc_f64(double x);

// Rounds to the nearest whole number, and to even in a tie.
DL_MATH float dl_rint_f32(float x);
DL_MATH double dl_rint_f64(double x);

// Rounds to the nearest whole number, and away from zero in a tie.
DL_MATH float dl_round_f32(float x);
DL_MATH double dl_round_f64(double x);

// `rint` as an integer. Beyond the integer's range it saturates, and NaN gives 0.
DL_MATH __INT64_TYPE__ dl_lrint_f32(float x);
DL_MATH __INT64_TYPE__ dl_lrint_f64(double x);

// `round` as an integer, in the same way.
DL_MATH __INT64_TYPE__ dl_lround_f32(float x);
DL_MATH __INT64_TYPE__ dl_lround_f64(double x);

// Splits `x` into a fraction, which it returns, and a whole number.
DL_IF_POINTERS(DL_MATH_WITH_POINTERS float dl_modf_f32(float x, float *whole))
DL_IF_POINTERS(DL_MATH_WITH_POINTERS double dl_modf_f64(double x, double *whole))

// Splits `x` into a significand from 1/2 up to 1, and an exponent.
DL_IF_POINTERS(DL_MATH_WITH_POINTERS float dl_frexp_f32(float x, int *exponent))
DL_IF_POINTERS(DL_MATH_WITH_POINTERS double dl_frexp_f64(double x, int *exponent))

// x 2^n.
DL_MATH float dl_ldexp_f32(float x, int n);
DL_MATH double dl_ldexp_f64(double x, int n);

// The exponent of `x`. Infinity gives the largest int; zero and NaN give the smallest.
DL_MATH int dl_ilogb_f32(float x);
DL_MATH int dl_ilogb_f64(double x);

// The size of `x`.
DL_MATH float dl_fabs_f32(float x);
DL_MATH double dl_fabs_f64(double x);

// The size of `x` with the sign of `y`.
DL_MATH float dl_copysign_f32(float x, float y);
DL_MATH double dl_copysign_f64(double x, double y);

// The number next to `x` in the direction of `y`.
DL_MATH float dl_nextafter_f32(float x, float y);
DL_MATH double dl_nextafter_f64(double x, double y);

// The smaller argument, skipping a quiet NaN.
DL_MATH float dl_fmin_f32(float x, float y);
DL_MATH double dl_fmin_f64(double x, double y);

// The larger argument, skipping a quiet NaN.
DL_MATH float dl_fmax_f32(float x, float y);
DL_MATH double dl_fmax_f64(double x, double y);

// x - y if that is positive, else 0.
DL_MATH float dl_fdim_f32(float x, float y);
DL_MATH double dl_fdim_f64(double x, double y);

// x y + z, rounded once.
DL_MATH float dl_fma_f32(float x, float y, float z);
DL_MATH double dl_fma_f64(double x, double y, double z);

// 1 if `x` is NaN, else 0.
DL_MATH int dl_isnan_f32(float x);
DL_MATH int dl_isnan_f64(double x);

// 1 if `x` is infinite, else 0.
DL_MATH int dl_isinf_f32(float x);
DL_MATH int dl_isinf_f64(double x);

// 1 if `x` is neither NaN nor infinite, else 0.
DL_MATH int dl_isfinite_f32(float x);
DL_MATH int dl_isfinite_f64(double x);

// 1 if `x` has its sign bit set, else 0.
DL_MATH int dl_signbit_f32(float x);
DL_MATH int dl_signbit_f64(double x);

// The hardware's approximation to `sqrt`, whatever the options.
DL_MATH float dl_native_sqrt_f32(float x);

// The hardware's approximation to `rsqrt`, whatever the options.
DL_MATH float dl_native_rsqrt_f32(float x);

// The hardware's approximation to `exp`, whatever the options.
DL_MATH float dl_native_exp_f32(float x);

// The hardware's approximation to `exp2`, whatever the options.
DL_MATH float dl_native_exp2_f32(float x);

// The hardware's approximation to `exp10`, whatever the options.
DL_MATH float dl_native_exp10_f32(float x);

// The hardware's approximation to `log`, whatever the options.
DL_MATH float dl_native_log_f32(float x);

// The hardware's approximation to `log2`, whatever the options.
DL_MATH float dl_native_log2_f32(float x);

// The hardware's approximation to `log10`, whatever the options.
DL_MATH float dl_native_log10_f32(float x);

// The hardware's approximation to `sin`, whatever the options.
DL_MATH float dl_native_sin_f32(float x);

// The hardware's approximation to `cos`, whatever the options.
DL_MATH float dl_native_cos_f32(float x);

// The same in f16.
#ifdef __FLT16_MANT_DIG__
DL_MATH dl_f16 dl_sqrt_f16(dl_f16 x);
DL_MATH dl_f16 dl_rsqrt_f16(dl_f16 x);
DL_MATH dl_f16 dl_cbrt_f16(dl_f16 x);
DL_MATH dl_f16 dl_rcbrt_f16(dl_f16 x);
DL_MATH dl_f16 dl_exp_f16(dl_f16 x);
DL_MATH dl_f16 dl_exp2_f16(dl_f16 x);
DL_MATH dl_f16 dl_exp10_f16(dl_f16 x);
DL_MATH dl_f16 dl_expm1_f16(dl_f16 x);
DL_MATH dl_f16 dl_log_f16(dl_f16 x);
DL_MATH dl_f16 dl_log2_f16(dl_f16 x);
DL_MATH dl_f16 dl_log10_f16(dl_f16 x);
DL_MATH dl_f16 dl_log1p_f16(dl_f16 x);
DL_MATH dl_f16 dl_logb_f16(dl_f16 x);
DL_MATH dl_f16 dl_pow_f16(dl_f16 x, dl_f16 y);
DL_MATH dl_f16 dl_pown_f16(dl_f16 x, int n);
DL_MATH dl_f16 dl_hypot_f16(dl_f16 x, dl_f16 y);
DL_MATH dl_f16 dl_norm3d_f16(dl_f16 x, dl_f16 y, dl_f16 z);
DL_MATH dl_f16 dl_norm4d_f16(dl_f16 x, dl_f16 y, dl_f16 z, dl_f16 w);
DL_MATH dl_f16 dl_rhypot_f16(dl_f16 x, dl_f16 y);
DL_MATH dl_f16 dl_rnorm3d_f16(dl_f16 x, dl_f16 y, dl_f16 z);
DL_MATH dl_f16 dl_rnorm4d_f16(dl_f16 x, dl_f16 y, dl_f16 z, dl_f16 w);
DL_MATH dl_f16 dl_sin_f16(dl_f16 x);
DL_MATH dl_f16 dl_cos_f16(dl_f16 x);
DL_MATH dl_f16 dl_tan_f16(dl_f16 x);
DL_IF_POINTERS(DL_MATH_WITH_POINTERS void dl_sincos_f16(dl_f16 x, dl_f16 *sine, dl_f16 *cosine))
DL_MATH dl_f16 dl_sinpi_f16(dl_f16 x);
DL_MATH dl_f16 dl_cospi_f16(dl_f16 x);
DL_MATH dl_f16 dl_tanpi_f16(dl_f16 x);
DL_IF_POINTERS(DL_MATH_WITH_POINTERS void dl_sincospi_f16(dl_f16 x, dl_f16 *sine, dl_f16 *cosine))
DL_MATH dl_f16 dl_asin_f16(dl_f16 x);
DL_MATH dl_f16 dl_acos_f16(dl_f16 x);
DL_MATH dl_f16 dl_atan_f16(dl_f16 x);
DL_MATH dl_f16 dl_atan2_f16(dl_f16 y, dl_f16 x);
DL_MATH dl_f16 dl_asinpi_f16(dl_f16 x);
DL_MATH dl_f16 dl_acospi_f16(dl_f16 x);
DL_MATH dl_f16 dl_atanpi_f16(dl_f16 x);
DL_MATH dl_f16 dl_atan2pi_f16(dl_f16 y, dl_f16 x);
DL_MATH dl_f16 dl_sinh_f16(dl_f16 x);
DL_MATH dl_f16 dl_cosh_f16(dl_f16 x);
DL_MATH dl_f16 dl_tanh_f16(dl_f16 x);
DL_MATH dl_f16 dl_asinh_f16(dl_f16 x);
DL_MATH dl_f16 dl_acosh_f16(dl_f16 x);
DL_MATH dl_f16 dl_atanh_f16(dl_f16 x);
DL_MATH dl_f16 dl_erf_f16(dl_f16 x);
DL_MATH dl_f16 dl_erfc_f16(dl_f16 x);
DL_MATH dl_f16 dl_erfcx_f16(dl_f16 x);
DL_MATH dl_f16 dl_normcdf_f16(dl_f16 x);
DL_MATH dl_f16 dl_erfinv_f16(dl_f16 x);
DL_MATH dl_f16 dl_erfcinv_f16(dl_f16 x);
DL_MATH dl_f16 dl_normcdfinv_f16(dl_f16 x);
DL_MATH dl_f16 dl_tgamma_f16(dl_f16 x);
DL_MATH dl_f16 dl_lgamma_f16(dl_f16 x);
DL_IF_POINTERS(DL_MATH_WITH_POINTERS dl_f16 dl_lgamma_r_f16(dl_f16 x, int *sign))
DL_MATH dl_f16 dl_j0_f16(dl_f16 x);
DL_MATH dl_f16 dl_j1_f16(dl_f16 x);
DL_MATH dl_f16 dl_y0_f16(dl_f16 x);
DL_MATH dl_f16 dl_y1_f16(dl_f16 x);
DL_MATH dl_f16 dl_i0_f16(dl_f16 x);
DL_MATH dl_f16 dl_i1_f16(dl_f16 x);
DL_MATH dl_f16 dl_fmod_f16(dl_f16 x, dl_f16 y);
DL_MATH dl_f16 dl_remainder_f16(dl_f16 x, dl_f16 y);
DL_IF_POINTERS(DL_MATH_WITH_POINTERS dl_f16 dl_remquo_f16(dl_f16 x, dl_f16 y, int *quotient))
DL_MATH dl_f16 dl_floor_f16(dl_f16 x);
DL_MATH dl_f16 dl_ceil_f16(dl_f16 x);
DL_MATH dl_f16 dl_trunc_f16(dl_f16 x);
DL_MATH dl_f16 dl_rint_f16(dl_f16 x);
DL_MATH dl_f16 dl_round_f16(dl_f16 x);
DL_MATH __INT64_TYPE__ dl_lrint_f16(dl_f16 x);
DL_MATH __INT64_TYPE__ dl_lround_f16(dl_f16 x);
DL_IF_POINTERS(DL_MATH_WITH_POINTERS dl_f16 dl_modf_f16(dl_f16 x, dl_f16 *whole))
DL_IF_POINTERS(DL_MATH_WITH_POINTERS dl_f16 dl_frexp_f16(dl_f16 x, int *exponent))
DL_MATH dl_f16 dl_ldexp_f16(dl_f16 x, int n);
DL_MATH int dl_ilogb_f16(dl_f16 x);
DL_MATH dl_f16 dl_fabs_f16(dl_f16 x);
DL_MATH dl_f16 dl_copysign_f16(dl_f16 x, dl_f16 y);
DL_MATH dl_f16 dl_nextafter_f16(dl_f16 x, dl_f16 y);
DL_MATH dl_f16 dl_fmin_f16(dl_f16 x, dl_f16 y);
DL_MATH dl_f16 dl_fmax_f16(dl_f16 x, dl_f16 y);
DL_MATH dl_f16 dl_fdim_f16(dl_f16 x, dl_f16 y);
DL_MATH dl_f16 dl_fma_f16(dl_f16 x, dl_f16 y, dl_f16 z);
DL_MATH int dl_isnan_f16(dl_f16 x);
DL_MATH int dl_isinf_f16(dl_f16 x);
DL_MATH int dl_isfinite_f16(dl_f16 x);
DL_MATH int dl_signbit_f16(dl_f16 x);
#endif

#ifdef __cplusplus
}
#endif

#undef DL_MATH
#undef DL_MATH_WITH_POINTERS
#undef DL_IF_POINTERS
#endif
