#include <stdio.h>

int __ockl_wfred_add_i32(int);

int main(void) {
  int lanes = 1;
#pragma omp target teams ompx_bare num_teams(1) thread_limit(64) map(tofrom : lanes)
  {
#ifdef __amdgcn_processor__
    lanes = __ockl_wfred_add_i32(1);
#endif
  }
  printf("%d\n", lanes);
}
