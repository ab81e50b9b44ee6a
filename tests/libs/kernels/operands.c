// Calls the wave functions with operands that LLVM can see are constant or the same in every lane,
// since it then rewrites cross-lane intrinsics. wave.c has the operands that differ by lane.
#include <devlibs/wave.h>

#include "kernel.h"

#define CONSTANT_VALUE 3
#define EACH_CONSTANT_LANE(X, ...) X(5, __VA_ARGS__) X(33, __VA_ARGS__)

#define EACH_KIND_OF_VALUE(X, ...) \
  X(CONSTANT_VALUE, __VA_ARGS__) X(same, __VA_ARGS__) X(in[item], __VA_ARGS__)

#define SHUFFLES(lane, value, TYPE)                \
  *out++ = dl_wave_shuffle_##TYPE(value, lane);      \
  *out++ = dl_wave_shuffle_up_##TYPE(value, lane);   \
  *out++ = dl_wave_shuffle_down_##TYPE(value, lane); \
  *out++ = dl_wave_shuffle_xor_##TYPE(value, lane);
#define SHUFFLES_OF(value, TYPE)            \
  EACH_CONSTANT_LANE(SHUFFLES, value, TYPE) \
  SHUFFLES(same_lane, value, TYPE) SHUFFLES(lanes[item], value, TYPE)

#define BROADCAST(lane, value, T) *out++ = dl_wave_broadcast_##T(value, (lane) % dl_wave_size());
#define BROADCASTS_OF(value, T)                                          \
  EACH_CONSTANT_LANE(BROADCAST, value, T) BROADCAST(same_lane, value, T) \
  *out++ = dl_wave_broadcast_first_##T(value);

#define FOLDS(OP, T, SUFFIX)                           \
  *out++ = dl_wave_reduce_##OP##_##T##SUFFIX(value);   \
  *out++ = dl_wave_scan_##OP##_##T##SUFFIX(value);     \
  *out++ = dl_wave_exscan_##OP##_##T##SUFFIX(value);
#define CALL_FOLDS(OP, T) FOLDS(OP, T, )
#define CALL_FOLDS_full(OP, T) FOLDS(OP, T, _full)

#define FOLD_KERNEL(name, operand, T, SUFFIX)                                           \
  KERNEL name##_##T##SUFFIX(GLOBAL dl_##T *out, GLOBAL char *active, dl_##T same) {     \
    ROW(3 * OPERATION_COUNT(T));                                                        \
    dl_##T value = operand;                                                             \
    OPERATIONS_##T(CALL_FOLDS##SUFFIX)                                                  \
  }

#define TWIN_KERNELS(T, SUFFIX)                                                              \
  FOLD_KERNEL(constant_folds, CONSTANT_VALUE, T, SUFFIX)                                     \
  FOLD_KERNEL(uniform_folds, same, T, SUFFIX)                                                \
  KERNEL shuffles_##T##SUFFIX(GLOBAL dl_##T *out, GLOBAL char *active, GLOBAL dl_##T *in,    \
                              dl_##T same, GLOBAL dl_u32 *lanes, dl_u32 same_lane) {         \
    ROW(3 * 4 * 4);                                                                          \
    EACH_KIND_OF_VALUE(SHUFFLES_OF, T##SUFFIX)                                               \
  }

#define KERNELS(T)                                                                              \
  TWIN_KERNELS(T, )                                                                             \
  TWIN_KERNELS(T, _full)                                                                        \
  KERNEL broadcasts_##T(GLOBAL dl_##T *out, GLOBAL char *active, GLOBAL dl_##T *in, dl_##T same, \
                        dl_u32 same_lane) {                                                     \
    ROW(3 * 4);                                                                                 \
    EACH_KIND_OF_VALUE(BROADCASTS_OF, T)                                                        \
  }                                                                                             \
  KERNEL match_##T(GLOBAL dl_u64 *out, GLOBAL char *active, dl_##T same) {                      \
    ROW(2);                                                                                     \
    *out++ = dl_wave_match_##T(CONSTANT_VALUE);                                                 \
    *out++ = dl_wave_match_##T(same);                                                           \
  }

DL_EACH_TYPE(KERNELS)

#define VOTES(predicate)              \
  *out++ = dl_wave_ballot(predicate); \
  *out++ = dl_wave_any(predicate);    \
  *out++ = dl_wave_all(predicate);

KERNEL votes(GLOBAL dl_u64 *out, GLOBAL char *active, int no, int yes) {
  ROW(4 * 3);
  VOTES(0) VOTES(1) VOTES(no) VOTES(yes)
}
