// The f16 functions that cannot be had by rounding an f32 result. generated/f16.c has the others.
#include <devlibs/math.h>

// Rounding to f32 first could land on a tie that the exact result is not on.
dl_f16 dl_fma_f16(dl_f16 x, dl_f16 y, dl_f16 z) { return __builtin_fmaf16(x, y, z); }

dl_f16 dl_nextafter_f16(dl_f16 x, dl_f16 y) {
  if (__builtin_isunordered(x, y)) return x + y;
  short bits = __builtin_bit_cast(short, x), towards = __builtin_bit_cast(short, y);
  short next = x == 0 ? (towards & 0x8000) | 1 : bits + ((x < y) != (bits < 0) ? 1 : -1);
  return x == y ? y : __builtin_bit_cast(dl_f16, next);
}
