#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void scan(global float *out, global const int *in) {
  size_t i = get_local_id(0);
  out[i] = sin((float)sub_group_scan_inclusive_add(in[i])) / get_local_size(0);
}
