// Powers, as e^(y ln |x|). The logarithm and the product are pairs.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   pow_f32         0.808 at 0x1.88fda2p+1, -0x1.387ffcp+6
//   pow_f64         0.795 at 0x1.5c0f14a3d73d3p+3, -0x1.28f83f110c2aap+8
//   pown_f32        0.800 at 0x1.348b66p+5, -0x1.8p+4
//   pown_f64        0.811 at -0x1.2cdd0df00468bp+0, -0x1.125p+12
#pragma once
#include "exp.h"
#include "log.h"

INLINE real power(real x, pair y, _Bool is_odd) {
  real size = magnitude(x);
  pair log = precise_log(size);
  // Zero has a finite power, so this is not left to `or_special_log`.
  log.high = __builtin_isfpclass(significand_of(size), __FPCLASS_POSNORMAL) ? log.high
                                                                            : special_log(size);
  real result = exp_of_pair(pair_product(y, log));
  // LLVM may make a test of bits out of `== 0`, which would miss a denormal that was flushed.
  _Bool is_zeroth = FLUSH_DENORMALS ? magnitude(y.high) < SMALLEST_NORMAL : y.high == 0;
  result = is_zeroth || size == 1 ? 1 : result;
  return with_sign_of(result, is_odd ? x : 0);
}

real EXPORT(pow)(real x, real y) {
  real result = power(x, exactly(y), is_whole(y) && !is_whole(0.5f * y));
  return unless_special(x < 0 && !is_infinite(x) && !is_whole(y), NAN, result);
}

real EXPORT(pown)(real x, int n) {
  // A float cannot hold every int.
  return power(x, IS_F32 ? ordered_sum(n & ~0xff, n & 0xff) : exactly(n), n & 1);
}
