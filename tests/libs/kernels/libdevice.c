// Calls NVIDIA's libdevice, and reports what __nvvm_reflect tells a library and a kernel.
#include "questions.h"

#define KERNEL __attribute__((nvptx_kernel)) void
#define ITEM (__nvvm_read_ptx_sreg_ctaid_x() * 256 + __nvvm_read_ptx_sreg_tid_x())

#define APPLY(name, type) \
  type __nv_##name(type); \
  KERNEL apply_##name(type *x) { x[ITEM] = __nv_##name(x[ITEM]); }

APPLY(sqrtf, float) APPLY(expf, float) APPLY(exp2f, float) APPLY(logf, float)
APPLY(sinf, float) APPLY(sinpif, float) APPLY(cbrtf, float) APPLY(sqrt, double)

void library_asks(int *out);

KERNEL answers(int *out) {
  library_asks(out);
  ASK_EVERYTHING(out + 5);
}
