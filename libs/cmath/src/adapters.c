// The functions of <math.h> whose arguments differ from the math library's. names.c has the rest.
#include <devlibs/math.h>

static int limited_to_int(long n) {
  return n > __INT_MAX__ ? __INT_MAX__ : n < -__INT_MAX__ ? -__INT_MAX__ : n;
}

// C lets `nan` ignore its tag.
#define DEFINE_ADAPTERS(T, suffix, type)                                                      \
  T nan##suffix(const char *tag) { return (void)tag, __builtin_nanf(""); }                    \
  T scalbln##suffix(T x, long n) { return dl_ldexp_##type(x, limited_to_int(n)); }            \
  T nexttoward##suffix(T x, long double y) {                                                  \
    return dl_nextafter_##type(x, y > x ? __builtin_inff() : y < x ? -__builtin_inff() : y); \
  }

DEFINE_ADAPTERS(float, f, f32)
DEFINE_ADAPTERS(double, , f64)
DEFINE_ADAPTERS(long double, l, f64)
