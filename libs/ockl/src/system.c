// ockl's clocks and its one atomic operation.
#include <devlibs/base.h>

dl_u64 __ockl_cyclectr_u64(void) { return __builtin_readcyclecounter(); }
dl_u64 __ockl_steadyctr_u64(void) { return __builtin_readsteadycounter(); }

void __ockl_atomic_add_noret_f32(float *sum, float value) {
  __scoped_atomic_fetch_add(sum, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
