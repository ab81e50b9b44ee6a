/// Operations across the lanes of one wave (a warp, on NVIDIA).
///
/// The *active* lanes are those that make a call together. A plain name is right under any set of
/// active lanes. A name that ends in `_full` is faster and needs every lane of the wave to be
/// active: not under a divergent branch, and not in a workgroup's last, partly filled wave.
///
/// No function switches an inactive lane on, so none can disturb that lane's variables.
///
/// NVIDIA hardware may run lanes that took the same path at different times. A plain name then
/// sees each such group as its own set of active lanes; a `_full` name waits for all 32.
///
/// `T` stands for `i32`, `u32`, `i64`, `u64`, `f32` or `f64`; `dl_T` is the C type of that name.
/// Bit *n* of a mask stands for lane *n*.
#ifndef DEVLIBS_WAVE_H
#define DEVLIBS_WAVE_H

#include "base.h"

/// # Lanes and votes

/// The number of lanes in a wave, 32 or 64. It is a constant once linked.
DL_API dl_u32 dl_wave_size(void);

/// This lane's place in its wave, from 0.
DL_API dl_u32 dl_lane_id(void);

/// The mask of active lanes whose `predicate` is not zero. The upper half is zero in a wave32.
DL_API dl_u64 dl_wave_ballot(int predicate);

/// 1 if `predicate` is not zero in any active lane, else 0.
DL_API int dl_wave_any(int predicate);

/// 1 if `predicate` is not zero in every active lane, else 0.
DL_API int dl_wave_all(int predicate);

/// The number of active lanes below this one.
DL_API dl_u32 dl_wave_rank(void);

/// The mask of active lanes whose `value` has the same bits as this lane's. On AMD it takes one
/// step for each distinct value.
#define DL_DECLARE(T) \
  DL_API dl_u64 dl_wave_match_##T(dl_##T value);
DL_EACH_TYPE(DL_DECLARE)
#undef DL_DECLARE

/// # Broadcasts and shuffles

/// The `value` of `lane`, which must be active and the same in every active lane, or of the lowest
/// active lane.
#define DL_DECLARE(T)                                             \
  DL_API dl_##T dl_wave_broadcast_##T(dl_##T value, dl_u32 lane); \
  DL_API dl_##T dl_wave_broadcast_first_##T(dl_##T value);
DL_EACH_TYPE(DL_DECLARE)
#undef DL_DECLARE

/// The `value` of another lane: `lane` modulo the wave size, this lane less `delta` (up), this lane
/// plus `delta` (down), or this lane xor `mask`. Each lane may name a different one. Where that
/// lane is inactive or outside the wave, the result is this lane's own `value`.
///
/// Shuffles reach the whole of a wave64. On gfx10 that takes one step for each distinct lane read
/// from the other half, as it may on gfx11 where some lanes are inactive. On gfx6 and gfx7 it takes
/// one step for each distinct lane read.
#define DL_DECLARE(T)                                                      \
  DL_API dl_##T dl_wave_shuffle_##T(dl_##T value, dl_u32 lane);            \
  DL_API dl_##T dl_wave_shuffle_up_##T(dl_##T value, dl_u32 delta);        \
  DL_API dl_##T dl_wave_shuffle_down_##T(dl_##T value, dl_u32 delta);      \
  DL_API dl_##T dl_wave_shuffle_xor_##T(dl_##T value, dl_u32 mask);        \
  DL_API dl_##T dl_wave_shuffle_##T##_full(dl_##T value, dl_u32 lane);     \
  DL_API dl_##T dl_wave_shuffle_up_##T##_full(dl_##T value, dl_u32 delta); \
  DL_API dl_##T dl_wave_shuffle_down_##T##_full(dl_##T value, dl_u32 delta); \
  DL_API dl_##T dl_wave_shuffle_xor_##T##_full(dl_##T value, dl_u32 mask);
DL_EACH_TYPE(DL_DECLARE)
#undef DL_DECLARE

/// # Reductions and scans
///
/// | `OP` | types | identity |
/// |---|---|---|
/// | `add` | all | 0 |
/// | `min` | all | the type's largest value, or infinity |
/// | `max` | all | the type's smallest value, or minus infinity |
/// | `and` | integers | every bit set |
/// | `or`, `xor` | integers | 0 |
///
/// So the 32-bit signed sum is `dl_wave_reduce_add_i32`. Integer sums wrap. Floating-point sums are
/// taken in an order that depends on the processor and on the active lanes, and the sign of a zero
/// result is unspecified. `min` and `max` skip quiet NaNs; given nothing else, they return a NaN or
/// the identity.

/// `OP` over the `value` of every active lane. Each gets the same result.
#define DL_DECLARE(OP, T)                                \
  DL_API dl_##T dl_wave_reduce_##OP##_##T(dl_##T value); \
  DL_API dl_##T dl_wave_reduce_##OP##_##T##_full(dl_##T value);
DL_EACH_OPERATION(DL_DECLARE)
#undef DL_DECLARE

/// `OP` over the `value` of this lane and the active lanes below it.
#define DL_DECLARE(OP, T)                              \
  DL_API dl_##T dl_wave_scan_##OP##_##T(dl_##T value); \
  DL_API dl_##T dl_wave_scan_##OP##_##T##_full(dl_##T value);
DL_EACH_OPERATION(DL_DECLARE)
#undef DL_DECLARE

/// `OP` over the `value` of the active lanes below this one. The lowest gets the identity.
#define DL_DECLARE(OP, T)                                \
  DL_API dl_##T dl_wave_exscan_##OP##_##T(dl_##T value); \
  DL_API dl_##T dl_wave_exscan_##OP##_##T##_full(dl_##T value);
DL_EACH_OPERATION(DL_DECLARE)
#undef DL_DECLARE

#endif
