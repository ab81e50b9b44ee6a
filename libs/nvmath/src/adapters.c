// libdevice's floating-point functions that have no row in the table. names.c has the rest.
#include <devlibs/math.h>

#define DEFINE_TESTS(T, type, isnan, isinf, isfinite, signbit) \
  int __nv_##isnan(T x) { return dl_isnan_##type(x); }         \
  int __nv_##isinf(T x) { return dl_isinf_##type(x); }         \
  int __nv_##isfinite(T x) { return dl_isfinite_##type(x); }   \
  int __nv_##signbit(T x) { return dl_signbit_##type(x); }
DEFINE_TESTS(float, f32, isnanf, isinff, finitef, signbitf)
DEFINE_TESTS(double, f64, isnand, isinfd, isfinited, signbitd)

float __nv_nanf(const char *tag) { return (void)tag, __builtin_nanf(""); }
double __nv_nan(const char *tag) { return (void)tag, __builtin_nan(""); }
float __nv_saturatef(float x) { return __nvvm_saturate_f(x); }

float __nv_fast_fdividef(float x, float y) { return __nvvm_div_approx_f(x, y); }
float __nv_fast_powf(float x, float y) { return dl_native_exp2_f32(y * dl_native_log2_f32(x)); }
float __nv_fast_tanf(float x) {
  return __nv_fast_fdividef(dl_native_sin_f32(x), dl_native_cos_f32(x));
}
float __nv_fast_tanhf(float x) { return dl_tanh_f32(x); }

void __nv_fast_sincosf(float x, float *sine, float *cosine) {
  *sine = dl_native_sin_f32(x), *cosine = dl_native_cos_f32(x);
}

// Operations that round to nearest and that the compiler may not fuse.
#define DEFINE_OPERATIONS(T, letter)                                                     \
  T __nv_##letter##add_rn(T x, T y) { return __nvvm_add_rn_##letter(x, y); }             \
  T __nv_##letter##sub_rn(T x, T y) { return __nvvm_add_rn_##letter(x, -y); }            \
  T __nv_##letter##mul_rn(T x, T y) { return __nvvm_mul_rn_##letter(x, y); }             \
  T __nv_##letter##div_rn(T x, T y) { return __nvvm_div_rn_##letter(x, y); }             \
  T __nv_##letter##rcp_rn(T x) { return __nvvm_rcp_rn_##letter(x); }                     \
  T __nv_##letter##sqrt_rn(T x) { return __nvvm_sqrt_rn_##letter(x); }
DEFINE_OPERATIONS(float, f)
DEFINE_OPERATIONS(double, d)

float __nv_fmaf_rn(float x, float y, float z) { return dl_fma_f32(x, y, z); }
double __nv_fma_rn(double x, double y, double z) { return dl_fma_f64(x, y, z); }
