// libdevice's casts of bits, its conversions to integers, and those that round to nearest.
typedef unsigned uint;
typedef long long ll;
typedef unsigned long long ull;

#define DEFINE_CAST(name, To, From) \
  To __nv_##name(From x) { return __builtin_bit_cast(To, x); }
DEFINE_CAST(float_as_int, int, float) DEFINE_CAST(int_as_float, float, int)
DEFINE_CAST(float_as_uint, uint, float) DEFINE_CAST(uint_as_float, float, uint)
DEFINE_CAST(double_as_longlong, ll, double) DEFINE_CAST(longlong_as_double, double, ll)

int __nv_double2hiint(double x) { return __nvvm_d2i_hi(x); }
int __nv_double2loint(double x) { return __nvvm_d2i_lo(x); }
double __nv_hiloint2double(int high, int low) { return __nvvm_lohi_i2d(low, high); }

// `instruction` is the builtin's name, less its rounding.
#define DEFINE_CONVERSIONS(Real, Integer, instruction)                       \
  Integer __nv_##Real##2##Integer##_rn(Real x) { return instruction##_rn(x); } \
  Integer __nv_##Real##2##Integer##_rz(Real x) { return instruction##_rz(x); } \
  Integer __nv_##Real##2##Integer##_rd(Real x) { return instruction##_rm(x); } \
  Integer __nv_##Real##2##Integer##_ru(Real x) { return instruction##_rp(x); } \
  Real __nv_##Integer##2##Real##_rn(Integer n) { return n; }
#define DEFINE_FOR(Real, letter)                          \
  DEFINE_CONVERSIONS(Real, int, __nvvm_##letter##2i)      \
  DEFINE_CONVERSIONS(Real, uint, __nvvm_##letter##2ui)    \
  DEFINE_CONVERSIONS(Real, ll, __nvvm_##letter##2ll)      \
  DEFINE_CONVERSIONS(Real, ull, __nvvm_##letter##2ull)
DEFINE_FOR(float, f)
DEFINE_FOR(double, d)

float __nv_double2float_rn(double x) { return x; }
