// Calls the ids, sizes and barrier, and one reduce and scan for workgroups of many shapes.
#include "kernel.h"

static dl_u64 item(void) {
  return (dl_global_id(2) * dl_global_size(1) + dl_global_id(1)) * dl_global_size(0) +
         dl_global_id(0);
}

// `dims` is an argument so that the dimension is not a constant.
KERNEL ids(GLOBAL dl_u64 *out, dl_u32 dims) {
  out += item() * (6 * dims + 4);
  for (dl_u32 dim = 0; dim < dims; dim++) {
    *out++ = dl_local_id(dim);
    *out++ = dl_local_size(dim);
    *out++ = dl_group_id(dim);
    *out++ = dl_group_count(dim);
    *out++ = dl_global_id(dim);
    *out++ = dl_global_size(dim);
  }
  *out++ = dl_local_linear_id();
  *out++ = dl_local_linear_size();
  *out++ = dl_wave_id();
  *out++ = dl_wave_count();
}

KERNEL sums(GLOBAL int *out, GLOBAL int *in) {
  int value = in[item()];
  out += item() * 3;
  *out++ = dl_workgroup_reduce_add_i32(value);
  *out++ = dl_workgroup_scan_add_i32(value);
  *out++ = dl_workgroup_exscan_add_i32(value);
}

KERNEL reverse(GLOBAL int *values) {
  static __attribute__((address_space(3), loader_uninitialized)) int shared[1024];
  shared[dl_local_id(0)] = values[item()];
  dl_workgroup_barrier();
  values[item()] = shared[dl_local_size(0) - 1 - dl_local_id(0)];
}
