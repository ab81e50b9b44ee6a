// ockl's operations across a wave and a workgroup.
#include <devlibs/wave.h>
#include <devlibs/workgroup.h>

dl_u32 __ockl_lane_u32(void) { return dl_lane_id(); }
dl_u32 __ockl_activelane_u32(void) { return dl_wave_rank(); }
_Bool __ockl_wfany_i32(int predicate) { return dl_wave_any(predicate); }
_Bool __ockl_wfall_i32(int predicate) { return dl_wave_all(predicate); }
_Bool __ockl_wfsame_i32(int predicate) { return dl_wave_all(predicate) | !dl_wave_any(predicate); }
dl_u32 __ockl_wfbcast_u32(dl_u32 value, dl_u32 lane) { return dl_wave_broadcast_u32(value, lane); }
dl_u64 __ockl_wfbcast_u64(dl_u64 value, dl_u32 lane) { return dl_wave_broadcast_u64(value, lane); }

// Values of type `T` are combined as type `AS`.
#define DEFINE_FOLDS_AS(OP, T, AS)                                                      \
  dl_##T __ockl_wfred_##OP##_##T(dl_##T value) { return dl_wave_reduce_##OP##_##AS(value); } \
  dl_##T __ockl_wfscan_##OP##_##T(dl_##T value, _Bool inclusive) {                      \
    return inclusive ? dl_wave_scan_##OP##_##AS(value) : dl_wave_exscan_##OP##_##AS(value); \
  }
#define DEFINE_FOLDS(OP, T) DEFINE_FOLDS_AS(OP, T, T)
DL_EACH_OPERATION(DEFINE_FOLDS)

typedef _Float16 dl_f16;
#define DEFINE_F16_FOLDS(OP, AS) DEFINE_FOLDS_AS(OP, f16, AS)
DL_ARITHMETIC(DEFINE_F16_FOLDS, f32)

// HIP's __syncthreads_count and its kin are these alone, so they must also order global memory.
#define DEFINE_GROUP_REDUCE(OP)                     \
  int __ockl_wgred_##OP##_i32(int value) {          \
    dl_workgroup_barrier();                         \
    return dl_workgroup_reduce_##OP##_i32(value);   \
  }
DEFINE_GROUP_REDUCE(add) DEFINE_GROUP_REDUCE(and) DEFINE_GROUP_REDUCE(or)
