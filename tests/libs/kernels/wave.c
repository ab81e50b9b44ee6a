// Calls every wave function.
#include <devlibs/wave.h>

#include "kernel.h"

KERNEL votes(GLOBAL dl_u64 *out, GLOBAL char *active, GLOBAL int *predicate) {
  ROW(6);
  *out++ = dl_wave_size();
  *out++ = dl_lane_id();
  *out++ = dl_wave_rank();
  *out++ = dl_wave_ballot(predicate[item]);
  *out++ = dl_wave_any(predicate[item]);
  *out++ = dl_wave_all(predicate[item]);
}

// Both sides of a branch call the same function, which an optimiser must not merge.
KERNEL both_sides(GLOBAL int *out, GLOBAL char *side, GLOBAL int *in) {
  dl_u64 item = dl_global_id(0);
  int value = in[item];
  if (side[item])
    out[item] = dl_wave_scan_add_i32(value);
  else
    out[item] = -dl_wave_scan_add_i32(value);
}

// The argument never changes but the lanes do, so the call must stay in the loop.
KERNEL dwindling(GLOBAL int *out, GLOBAL char *active, GLOBAL int *in) {
  ROW(1);
  int rounds = in[item], total = 0;
#pragma nounroll
  for (int round = 0; round < rounds; round++) total += dl_wave_reduce_add_i32(rounds);
  *out = total;
}

#define FOLDS(OP, T, SUFFIX)                              \
  *out++ = dl_wave_reduce_##OP##_##T##SUFFIX(*in);        \
  *out++ = dl_wave_scan_##OP##_##T##SUFFIX(*in);          \
  *out++ = dl_wave_exscan_##OP##_##T##SUFFIX(*in++);
#define CALL_FOLDS(OP, T) FOLDS(OP, T, )
#define CALL_FOLDS_full(OP, T) FOLDS(OP, T, _full)

#define TWIN_KERNELS(T, SUFFIX)                                                                \
  KERNEL folds_##T##SUFFIX(GLOBAL dl_##T *out, GLOBAL char *active, GLOBAL dl_##T *in) {       \
    ROW(3 * OPERATION_COUNT(T));                                                               \
    in += item * OPERATION_COUNT(T);                                                           \
    OPERATIONS_##T(CALL_FOLDS##SUFFIX)                                                         \
  }                                                                                            \
  KERNEL shuffles_##T##SUFFIX(GLOBAL dl_##T *out, GLOBAL char *active, GLOBAL dl_##T *in,      \
                              GLOBAL dl_u32 *operand) {                                        \
    ROW(4);                                                                                    \
    *out++ = dl_wave_shuffle_##T##SUFFIX(in[item], operand[item]);                             \
    *out++ = dl_wave_shuffle_up_##T##SUFFIX(in[item], operand[item]);                          \
    *out++ = dl_wave_shuffle_down_##T##SUFFIX(in[item], operand[item]);                        \
    *out++ = dl_wave_shuffle_xor_##T##SUFFIX(in[item], operand[item]);                         \
  }

#define KERNELS(T)                                                                      \
  TWIN_KERNELS(T, )                                                                     \
  TWIN_KERNELS(T, _full)                                                                \
  KERNEL broadcasts_##T(GLOBAL dl_##T *out, GLOBAL char *active, GLOBAL dl_##T *in,     \
                        GLOBAL dl_u32 *lane) {                                          \
    ROW(2);                                                                             \
    *out++ = dl_wave_broadcast_##T(in[item], lane[dl_group_id(0)]);                     \
    *out++ = dl_wave_broadcast_first_##T(in[item]);                                     \
  }                                                                                     \
  KERNEL match_##T(GLOBAL dl_u64 *out, GLOBAL char *active, GLOBAL dl_##T *in) {        \
    ROW(1);                                                                             \
    *out = dl_wave_match_##T(in[item]);                                                 \
  }

DL_EACH_TYPE(KERNELS)
