/// Single-precision math over the whole range, with C's results at zeros, infinities and NaN.
///
/// Errors are in units in the last place (ulp) of the exact result, and are within the limits of
/// OpenCL's full profile. With the default options every function but `dl_rsqrt_f32` uses only
/// correctly rounded operations, so it is written to give the same bits on every target.
///
/// | link-time option | effect |
/// |---|---|
/// | `finite_only` | Drops the checks for infinity and NaN. Arguments and results must be finite. |
/// | `flush_denormals` | Drops the scaling of denormals. As an argument or a result, one may become zero. |
/// | `rounded_sqrt` (default) | `dl_sqrt_f32` is correctly rounded. |
/// | `unsafe_math` | Uses the hardware's approximations, with the second bound given for each function. |
///
/// Bounds that rest on a hardware approximation take it to be within 2.5 ulp.
#ifndef DEVLIBS_MATH_H
#define DEVLIBS_MATH_H

#if defined(__HIP__) || defined(__CUDA__)
#define DL_MATH __attribute__((device, const, nothrow))
#else
#define DL_MATH __attribute__((const, nothrow))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// # Roots

/// The square root, by the compiler's correctly rounded sequence or the hardware's approximation.
///
/// Error: 0.5 ulp. Without `rounded_sqrt`: 2.5 ulp.
DL_MATH float dl_sqrt_f32(float x);

/// 1 / sqrt(x), by the hardware's approximation and one Newton step.
///
/// Error: 1.1 ulp. With `unsafe_math`: 2.5 ulp.
DL_MATH float dl_rsqrt_f32(float x);

/// # Exponentials and logarithms

/// e to the power `x`, as a power of two times a polynomial of degree 6.
///
/// Error: 1.1 ulp. With `unsafe_math`: 3 + 2 abs(x) ulp.
DL_MATH float dl_exp_f32(float x);

/// 2 to the power `x`, as a power of two times a polynomial of degree 6. Exact for whole `x`, unless
/// with `unsafe_math`.
///
/// Error: 1 ulp. With `unsafe_math`: 2.5 ulp.
DL_MATH float dl_exp2_f32(float x);

/// The natural logarithm, from the exponent and a polynomial of degree 10.
///
/// Error: 1 ulp. With `unsafe_math`: 5 ulp, or 2^-21 absolute.
DL_MATH float dl_log_f32(float x);

/// The logarithm to base 2, from the exponent and a polynomial of degree 10. Exact for powers of
/// two, unless with `unsafe_math`.
///
/// Error: 1.1 ulp. With `unsafe_math`: 3 ulp, or 2^-21 absolute.
DL_MATH float dl_log2_f32(float x);

/// # Trigonometric and hyperbolic functions

/// The sine, by a polynomial of degree 7 or 8. Arguments are reduced by Cody and Waite's method
/// below 2^17, and by Payne and Hanek's from there on.
///
/// Error: 1.6 ulp. With `unsafe_math`: 2^-11 absolute for abs(x) up to pi, and unspecified beyond.
DL_MATH float dl_sin_f32(float x);

/// The cosine, by the same method as the sine.
///
/// Error: 1.6 ulp. With `unsafe_math`: 2^-11 absolute for abs(x) up to pi, and unspecified beyond.
DL_MATH float dl_cos_f32(float x);

/// The hyperbolic tangent, by a polynomial of degree 11 below 0.625, and from e^2x above.
///
/// Error: 1.5 ulp. With `unsafe_math`: 5 ulp.
DL_MATH float dl_tanh_f32(float x);

#ifdef __cplusplus
}
#endif

#undef DL_MATH
#endif
