// Reductions and scans, for every operation and type.
#include <devlibs/wave.h>
#include <fold.h>

#define DEFINE_FOLD(name, kind, OP, T)                                                  \
  dl_##T name(dl_##T value) {                                                           \
    return to_##T(fold_active(kind, operation_##OP##_##T(), from_##T(value)));          \
  }                                                                                     \
  dl_##T name##_full(dl_##T value) {                                                    \
    return to_##T(fold_full(kind, operation_##OP##_##T(), from_##T(value)));            \
  }

#define DEFINE_FOLDS(OP, T)                             \
  DEFINE_FOLD(dl_wave_reduce_##OP##_##T, REDUCE, OP, T) \
  DEFINE_FOLD(dl_wave_scan_##OP##_##T, SCAN, OP, T)     \
  DEFINE_FOLD(dl_wave_exscan_##OP##_##T, EXSCAN, OP, T)

DL_EACH_OPERATION(DEFINE_FOLDS)
