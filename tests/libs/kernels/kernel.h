// How a test kernel is declared on either vendor's hardware.
#include <devlibs/workgroup.h>

#ifdef __NVPTX__
#define KERNEL __attribute__((nvptx_kernel)) void
#else
#define KERNEL __attribute__((amdgpu_kernel)) void
#endif

#define GLOBAL __attribute__((address_space(1)))

// Gives each work-item one row of `out`; those not `active` stay away.
#define ROW(width)                 \
  dl_u64 item = dl_global_id(0);   \
  if (!active[item]) return;       \
  out += item * (width)

// The operations of each type, in the order of reference.operations().
#define OPERATIONS_f32(X) DL_ARITHMETIC(X, f32)
#define OPERATIONS_f64(X) DL_ARITHMETIC(X, f64)
#define OPERATIONS_i32(X) DL_ARITHMETIC(X, i32) DL_BITWISE(X, i32)
#define OPERATIONS_u32(X) DL_ARITHMETIC(X, u32) DL_BITWISE(X, u32)
#define OPERATIONS_i64(X) DL_ARITHMETIC(X, i64) DL_BITWISE(X, i64)
#define OPERATIONS_u64(X) DL_ARITHMETIC(X, u64) DL_BITWISE(X, u64)

#define PLUS_ONE(OP, T) +1
#define OPERATION_COUNT(T) (OPERATIONS_##T(PLUS_ONE))
