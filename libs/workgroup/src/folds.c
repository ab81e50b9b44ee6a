// The barrier, and reductions and scans: within each wave, then over the waves' totals.
#include <devlibs/internal/operations.h>
#include <devlibs/wave.h>
#include <devlibs/workgroup.h>
#include <sharing.h>

void dl_workgroup_barrier(void) { barrier(); }

// Publishes this wave's `total`, as `writing_lane` has it, and combines the first `count` totals.
//
// Each lane walks the totals itself. A second wave-wide step would need another barrier, as a
// partly filled wave can have fewer lanes than there are totals.
INLINE words fold_totals(operation op, words total, dl_u32 writing_lane, dl_u32 count) {
  LOCAL words *totals = slot_for_each_wave();
  if (dl_lane_id() == writing_lane) totals[dl_wave_id()] = total;
  local_barrier();
  words folded = op.identity;
#pragma nounroll
  for (dl_u32 wave = 0; wave < count; wave++) folded = op.combine(folded, totals[wave]);
  return folded;
}

// `in_wave` is the same kind of fold of `value`, over this wave alone.
INLINE words fold_workgroup(fold_kind kind, operation op, words value, words in_wave) {
  if (kind == REDUCE) return fold_totals(op, in_wave, 0, dl_wave_count());
  // Only the last wave can lack a last lane, and no scan needs its total.
  words total = kind == SCAN ? in_wave : op.combine(in_wave, value);
  return op.combine(fold_totals(op, total, dl_wave_size() - 1, dl_wave_id()), in_wave);
}

// The first barrier lets an earlier call finish with the totals, and gathers an NVIDIA warp.
#define DEFINE_FOLD(name, kind, OP, T)                                                     \
  dl_##T dl_workgroup_##name##_##OP##_##T(dl_##T value) {                                  \
    local_barrier();                                                                       \
    words in_wave = from_##T(dl_wave_##name##_##OP##_##T(value));                          \
    return to_##T(fold_workgroup(kind, operation_##OP##_##T(), from_##T(value), in_wave)); \
  }

#define DEFINE_FOLDS(OP, T)          \
  DEFINE_FOLD(reduce, REDUCE, OP, T) \
  DEFINE_FOLD(scan, SCAN, OP, T)     \
  DEFINE_FOLD(exscan, EXSCAN, OP, T)

DL_EACH_OPERATION(DEFINE_FOLDS)
