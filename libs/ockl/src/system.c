// ockl's clocks and its one atomic operation.
#include <devlibs/base.h>

dl_u64 __ockl_cyclectr_u64(void) { return __builtin_readcyclecounter(); }
dl_u64 __ockl_steadyctr_u64(void) { return __builtin_readsteadycounter(); }

// Generic pointers came with gfx7 (CI).
__attribute__((target("ci-insts")))
void __ockl_atomic_add_noret_f32(float *sum, float value) {
  __scoped_atomic_fetch_add(sum, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
