// The launch's shape on AMDGPU, for code object versions 4 to 6. `dim` is 0, 1 or 2.
#pragma once
#include <devlibs/internal/amdgcn_launch.h>

#define ID_REGISTER(name, dim)                 \
  (dim == 0   ? __builtin_amdgcn_##name##_x()  \
   : dim == 1 ? __builtin_amdgcn_##name##_y()  \
              : __builtin_amdgcn_##name##_z())

INLINE dl_u32 local_id(dl_u32 dim) { return ID_REGISTER(workitem_id, dim); }
INLINE dl_u32 group_id(dl_u32 dim) { return ID_REGISTER(workgroup_id, dim); }

INLINE dl_u32 local_size(dl_u32 dim) {
  dl_u32 whole = whole_group_size(dim);
  if (has_hidden_sizes()) {
    dl_u32 remainder = hidden()->remainder[dim];
    return group_id(dim) < hidden()->whole_groups[dim] ? whole : remainder;
  }
  dl_u32 left = packet()->grid_size[dim] - group_id(dim) * whole;
  return left < whole ? left : whole;
}

INLINE dl_u32 group_count(dl_u32 dim) {
  if (has_hidden_sizes()) return hidden()->whole_groups[dim] + (hidden()->remainder[dim] != 0);
  return (packet()->grid_size[dim] - 1) / whole_group_size(dim) + 1;
}

INLINE dl_u64 global_size(dl_u32 dim) {
  if (!has_hidden_sizes()) return packet()->grid_size[dim];
  return (dl_u64)hidden()->whole_groups[dim] * whole_group_size(dim) + hidden()->remainder[dim];
}

// Moves the value to a scalar register, so that loops and addresses built on it are scalar too.
INLINE dl_u32 same_in_every_lane(dl_u32 value) { return __builtin_amdgcn_readfirstlane(value); }
