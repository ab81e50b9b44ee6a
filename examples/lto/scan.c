unsigned long __ockl_get_local_id(unsigned);
unsigned long __ockl_get_local_size(unsigned);
int __ockl_wfscan_add_i32(int, _Bool inclusive);
float __ocml_sin_f32(float);

__attribute__((amdgpu_kernel, visibility("protected"))) void scan(float *out, const int *in) {
  unsigned long i = __ockl_get_local_id(0);
  out[i] = __ocml_sin_f32(__ockl_wfscan_add_i32(in[i], 1)) / __ockl_get_local_size(0);
}
