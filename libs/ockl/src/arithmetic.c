// ockl's integer helpers and dot products.
#include <devlibs/base.h>

typedef unsigned char dl_u8;
typedef unsigned short dl_u16;

#define DEFINE_ZERO_COUNTS(T)                                                      \
  dl_##T __ockl_clz_##T(dl_##T n) { return __builtin_clzg(n, (int)sizeof n * 8); } \
  dl_##T __ockl_ctz_##T(dl_##T n) { return __builtin_ctzg(n, (int)sizeof n * 8); }
DEFINE_ZERO_COUNTS(u8) DEFINE_ZERO_COUNTS(u16) DEFINE_ZERO_COUNTS(u32) DEFINE_ZERO_COUNTS(u64)

dl_u32 __ockl_popcount_u32(dl_u32 n) { return __builtin_popcount(n); }
dl_u64 __ockl_popcount_u64(dl_u64 n) { return __builtin_popcountll(n); }

#define DEFINE_ARITHMETIC(T, WIDE)                                                                \
  dl_##T __ockl_add_sat_##T(dl_##T a, dl_##T b) { return __builtin_elementwise_add_sat(a, b); }   \
  dl_##T __ockl_sub_sat_##T(dl_##T a, dl_##T b) { return __builtin_elementwise_sub_sat(a, b); }   \
  dl_##T __ockl_mul_hi_##T(dl_##T a, dl_##T b) { return (WIDE)a * b >> sizeof a * 8; }
DEFINE_ARITHMETIC(i32, dl_i64) DEFINE_ARITHMETIC(u32, dl_u64)
DEFINE_ARITHMETIC(i64, __int128) DEFINE_ARITHMETIC(u64, unsigned __int128)

// The `index`th field of `width` bits.
static dl_i64 signed_field(dl_u32 word, int width, int index) {
  return (int)(word << (32 - width - index * width)) >> (32 - width);
}
static dl_i64 unsigned_field(dl_u32 word, int width, int index) {
  return word >> index * width & ((1u << width) - 1);
}

int __ockl_mul24_i32(int a, int b) { return signed_field(a, 24, 0) * signed_field(b, 24, 0); }
dl_u32 __ockl_mul24_u32(dl_u32 a, dl_u32 b) { return (a & 0xffffff) * (b & 0xffffff); }
dl_u32 __ockl_sadd_u32(dl_u32 a, dl_u32 b, dl_u32 sum) { return (a > b ? a - b : b - a) + sum; }

#define VECTOR(T, count) T __attribute__((ext_vector_type(count)))

#define DEFINE_DOT(name, Word, Sum, field, count, least, most)                       \
  Sum __ockl_##name(Word a, Word b, Sum start, _Bool saturate) {                     \
    dl_u32 left = __builtin_bit_cast(dl_u32, a), right = __builtin_bit_cast(dl_u32, b); \
    dl_i64 sum = start;                                                              \
    _Pragma("unroll") for (int n = 0; n < count; n++)                                \
      sum += field(left, 32 / count, n) * field(right, 32 / count, n);               \
    return saturate && sum < least ? least : saturate && sum > most ? most : sum;    \
  }
#define DEFINE_DOTS(count, Signed, Unsigned)                                            \
  DEFINE_DOT(sdot##count, Signed, int, signed_field, count, -__INT_MAX__ - 1, __INT_MAX__) \
  DEFINE_DOT(udot##count, Unsigned, dl_u32, unsigned_field, count, 0, __UINT32_MAX__)

typedef VECTOR(short, 2) short2;
typedef VECTOR(dl_u16, 2) ushort2;
typedef VECTOR(signed char, 4) char4;
typedef VECTOR(dl_u8, 4) uchar4;
typedef VECTOR(_Float16, 2) half2;
DEFINE_DOTS(2, short2, ushort2)
DEFINE_DOTS(4, char4, uchar4)
DEFINE_DOTS(8, int, dl_u32)

// As in the hardware, saturating a float limits it to between 0 and 1.
float __ockl_fdot2(half2 a, half2 b, float start, _Bool saturate) {
  float sum = __builtin_fmaf(a[1], b[1], __builtin_fmaf(a[0], b[0], start));
  return saturate ? __builtin_fminf(__builtin_fmaxf(sum, 0), 1) : sum;
}
