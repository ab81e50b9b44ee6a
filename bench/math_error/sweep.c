// Finds each math function's largest error over every float, on the CPU, with the default options.
// docs/library-performance.md gives the command. An argument N tries only every Nth float.
#include <stdio.h>
#include <stdlib.h>

#include <exp.c>
#include <log.c>
#include <sqrt.c>
#include <tanh.c>
#include <trigonometry.c>

const __attribute__((address_space(4))) _Bool FINITE_ONLY = 0, UNSAFE_MATH = 0,
                                              FLUSH_DENORMALS = 0, ROUNDED_SQRT = 1;

static double error_in_ulp(float result, double exact) {
  if (exact != exact) return result != result ? 0 : INFINITY;
  if (__builtin_isinf((float)exact) && result == (float)exact) return 0;
  double size = __builtin_fabs(exact) < SMALLEST_NORMAL ? SMALLEST_NORMAL : exact;
  double binade = __builtin_bit_cast(double, __builtin_bit_cast(u64, size) & 0x7ffull << 52);
  return result != result ? INFINITY : __builtin_fabs(result - exact) / binade * 0x1p23;
}

#define SWEEP(name, reference)                                        \
  {                                                                   \
    double worst = 0;                                                 \
    float where = 0;                                                  \
    for (u64 bits = 0; bits >> 32 == 0; bits += stride) {             \
      float x = from_bits(bits);                                      \
      double error = error_in_ulp(dl_##name##_f32(x), reference(x));  \
      if (error > worst) worst = error, where = x;                    \
    }                                                                 \
    printf("%-5s %.4f ulp at %a\n", #name, worst, where);             \
    fflush(stdout);                                                   \
  }

int main(int count, char **arguments) {
  long stride = count > 1 ? atol(arguments[1]) : 1;
  if (stride < 1) return fputs("the stride must be a positive whole number\n", stderr), 2;
  SWEEP(rsqrt, 1 / __builtin_sqrt)
  SWEEP(exp, __builtin_exp)
  SWEEP(exp2, __builtin_exp2)
  SWEEP(log, __builtin_log)
  SWEEP(log2, __builtin_log2)
  SWEEP(sin, __builtin_sin)
  SWEEP(cos, __builtin_cos)
  SWEEP(tanh, __builtin_tanh)
}
