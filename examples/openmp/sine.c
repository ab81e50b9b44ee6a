#include <math.h>
#include <stdio.h>

int main(int argc, char **argv) {
  double x = argc;
  // ompx_bare needs no device runtime, which Debian's clang 22 lacks. Any region will do with one.
#pragma omp target teams ompx_bare num_teams(1) thread_limit(1) map(tofrom : x)
  x = sin(x);
  printf("%f\n", x);
}
