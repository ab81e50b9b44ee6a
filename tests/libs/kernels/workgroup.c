// Calls every workgroup reduce and scan, back to back. Each work-item has one row of `out`.
#include "kernel.h"

static dl_u32 item(void) { return dl_group_id(0) * dl_local_linear_size() + dl_local_linear_id(); }

#define FOLDS(OP, T)                               \
  *out++ = dl_workgroup_reduce_##OP##_##T(*in);    \
  *out++ = dl_workgroup_scan_##OP##_##T(*in);      \
  *out++ = dl_workgroup_exscan_##OP##_##T(*in++);

#define KERNELS(T)                                          \
  KERNEL folds_##T(GLOBAL dl_##T *out, GLOBAL dl_##T *in) { \
    in += item() * OPERATION_COUNT(T);                      \
    out += item() * OPERATION_COUNT(T) * 3;                 \
    OPERATIONS_##T(FOLDS)                                   \
  }

DL_EACH_TYPE(KERNELS)
