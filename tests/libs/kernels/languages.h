// One kernel that is valid C, C++, HIP, CUDA and OpenCL C, and uses all three headers.
#include <devlibs/math.h>
#include <devlibs/wave.h>
#include <devlibs/workgroup.h>

#if defined(__OPENCL_C_VERSION__)
#define KERNEL __kernel void
#define GLOBAL __global
#elif defined(__HIP__) || defined(__CUDA__)
#define KERNEL __attribute__((global)) void
#define GLOBAL
#elif defined(__NVPTX__)
#define KERNEL __attribute__((nvptx_kernel)) void
#define GLOBAL
#else
#define KERNEL __attribute__((amdgpu_kernel)) void
#define GLOBAL
#endif

KERNEL softmax(GLOBAL float *x, GLOBAL dl_u64 *above_mean, GLOBAL dl_f64 *running) {
  dl_u64 item = dl_global_id(0);
  float weight = dl_exp_f32(x[item] - dl_workgroup_reduce_max_f32(x[item]));
  x[item] = weight / dl_workgroup_reduce_add_f32(weight);
  above_mean[item] = dl_wave_ballot(x[item] * (float)dl_local_size(0) > 1);
  running[item] = dl_wave_scan_add_f64_full((dl_f64)x[item]);
}
