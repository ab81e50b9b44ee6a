// 128-bit integer arithmetic, and conversions to and from floating point.
typedef __int128 i128;
typedef unsigned __int128 u128;
typedef __UINT64_TYPE__ u64;

// Both back ends expand these in place.
i128 __multi3(i128 a, i128 b) { return (u128)a * b; }
i128 __divti3(i128 a, i128 b) { return a / b; }
i128 __modti3(i128 a, i128 b) { return a % b; }
u128 __udivti3(u128 a, u128 b) { return a / b; }
u128 __umodti3(u128 a, u128 b) { return a % b; }

// NVPTX cannot convert 128 bits, so these go through 64. A bit that is set in the last place stands
// for all that are shifted out, which is enough to round correctly.
#define DEFINE_CONVERSIONS(T, code)                                     \
  T __floatunti##code(u128 n) {                                         \
    if (n >> 64 == 0) return (u64)n;                                    \
    int spare = __builtin_clzll(n >> 64);                               \
    u64 leading = (u64)(n << spare >> 64) | ((u64)(n << spare) != 0);   \
    return (T)leading * (T)((u64)1 << (63 - spare)) * 2;                \
  }                                                                     \
  T __floatti##code(i128 n) {                                           \
    return n < 0 ? -__floatunti##code(-(u128)n) : __floatunti##code(n); \
  }                                                                     \
  u128 __fixuns##code##ti(T x) {                                        \
    u64 high = x * (T)0x1p-64;                                          \
    return (u128)high << 64 | (u64)(x - high * (T)0x1p64);              \
  }                                                                     \
  i128 __fix##code##ti(T x) { return x < 0 ? -__fixuns##code##ti(-x) : __fixuns##code##ti(x); }

DEFINE_CONVERSIONS(float, sf)
DEFINE_CONVERSIONS(double, df)
