// With ROCm's headers installed, include <hip/hip_runtime.h> and leave out -nogpuinc.
#define DEVICE extern "C" __attribute__((device))
DEVICE unsigned long __ockl_get_local_id(unsigned);
DEVICE unsigned long __ockl_get_local_size(unsigned);
DEVICE int __ockl_wfscan_add_i32(int, bool inclusive);
DEVICE float __ocml_sin_f32(float);

extern "C" __attribute__((global)) void scan(float *out, const int *in) {
  unsigned long i = __ockl_get_local_id(0);
  out[i] = __ocml_sin_f32(__ockl_wfscan_add_i32(in[i], true)) / __ockl_get_local_size(0);
}
