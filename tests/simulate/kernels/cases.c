// The kernels of test_field_cases.py, which call ROCm's libraries.
#include "../prelude.h"

int __ockl_wfred_add_i32(int);
int __ockl_wfscan_add_i32(int, _Bool inclusive);
float __ocml_exp2_f32(float);

KERNEL sum_of_ones(int *out) { out[ITEM] = __ockl_wfred_add_i32(1); }
KERNEL exclusive_scan_of_ones(int *out) { out[ITEM] = __ockl_wfscan_add_i32(1, 0); }
KERNEL power_of_two(float *out, float x) { *out = __ocml_exp2_f32(x); }
