// Reductions and scans on AMDGPU, from the whole-wave steps of the processor's generation.
#pragma once
#include <whole_wave.h>

INLINE words fold_full(fold_kind kind, operation op, words value) {
  if (kind == REDUCE) return reduce_wave(op, value);
  return kind == SCAN ? scan_wave(op, value) : exscan_wave(op, value);
}

// The inactive lanes are switched on for the while, holding the identity.
INLINE words fold_active(fold_kind kind, operation op, words value) {
  words filled = PER_WORD(op.wide, set_inactive(value[WORD], op.identity[WORD]));
  words folded = fold_full(kind, op, filled);
  return PER_WORD(op.wide, strict_wwm(folded[WORD]));
}
