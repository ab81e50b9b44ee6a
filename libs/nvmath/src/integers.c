// libdevice's integer helpers, which CUDA's headers call even for min, max and abs.
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

#define DEFINE_EXTREMES(prefix, T)                         \
  T __nv_##prefix##min(T a, T b) { return a < b ? a : b; } \
  T __nv_##prefix##max(T a, T b) { return a > b ? a : b; }
DEFINE_EXTREMES(, int) DEFINE_EXTREMES(u, u32) DEFINE_EXTREMES(ll, i64) DEFINE_EXTREMES(ull, u64)

int __nv_abs(int n) { return n < 0 ? -(u32)n : n; }
i64 __nv_llabs(i64 n) { return n < 0 ? -(u64)n : n; }

#define DEFINE_BIT_COUNTS(suffix, T, bits)                         \
  int __nv_clz##suffix(T n) { return __builtin_clzg(n, bits); }    \
  int __nv_ffs##suffix(T n) { return __builtin_ctzg(n, -1) + 1; }  \
  int __nv_popc##suffix(T n) { return __builtin_popcountg(n); }    \
  T __nv_brev##suffix(T n) { return __builtin_bitreverse##bits(n); }
DEFINE_BIT_COUNTS(, u32, 32)
DEFINE_BIT_COUNTS(ll, u64, 64)

// `Wide` has twice the bits of `T`, and `Widest` four times.
#define DEFINE_ARITHMETIC(prefix, T, Wide, Widest)                            \
  T __nv_##prefix##mulhi(T a, T b) { return (Wide)a * b >> 32; }              \
  Wide __nv_##prefix##mul64hi(Wide a, Wide b) { return (Widest)a * b >> 64; } \
  T __nv_##prefix##mul24(T a, T b) {                                          \
    return (Wide)((T)((u32)a << 8) >> 8) * ((T)((u32)b << 8) >> 8);           \
  }                                                                           \
  T __nv_##prefix##hadd(T a, T b) { return ((Wide)a + b) >> 1; }              \
  T __nv_##prefix##rhadd(T a, T b) { return ((Wide)a + b + 1) >> 1; }         \
  u32 __nv_##prefix##sad(T a, T b, u32 sum) { return (a > b ? (u32)a - b : (u32)b - a) + sum; }
DEFINE_ARITHMETIC(, int, i64, __int128)
DEFINE_ARITHMETIC(u, u32, u64, unsigned __int128)

// Each of the selector's four low nibbles picks one of the eight bytes.
u32 __nv_byte_perm(u32 low, u32 high, u32 selector) {
  return __nvvm_prmt(low, high, selector & 0x7777);
}
