#include <math.h>

// ompx_bare needs no device runtime, which Debian's clang 22 lacks.
void apply(double *x, float *y) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(1) map(tofrom : x[0 : 4], y[0 : 4])
  for (int i = 0; i < 4; i++)
    x[i] = sin(x[i]) + tgamma(x[i]), y[i] = powf(y[i], 2.5f) + erfcf(y[i]);
}

int main(void) {}
