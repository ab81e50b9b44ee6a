// The launch's shape on AMDGPU, for code object versions 4 to 6. `dim` is 0, 1 or 2.
#pragma once
#include <devlibs/internal/words.h>

#define CONSTANT const __attribute__((address_space(4)))

extern CONSTANT int __oclc_ABI_version;

// The start of HSA's kernel dispatch packet.
typedef struct {
  unsigned short header, setup, group_size[3], reserved;
  dl_u32 grid_size[3];
} dispatch_packet;

// The start of the hidden kernel arguments from version 5 on, which are quicker to read.
typedef struct {
  dl_u32 whole_groups[3];
  unsigned short group_size[3], remainder[3];
} hidden_arguments;

INLINE _Bool has_hidden_sizes(void) { return __oclc_ABI_version >= 500; }
INLINE CONSTANT dispatch_packet *packet(void) { return __builtin_amdgcn_dispatch_ptr(); }
INLINE CONSTANT hidden_arguments *hidden(void) { return __builtin_amdgcn_implicitarg_ptr(); }

#define ID_REGISTER(name, dim)                 \
  (dim == 0   ? __builtin_amdgcn_##name##_x()  \
   : dim == 1 ? __builtin_amdgcn_##name##_y()  \
              : __builtin_amdgcn_##name##_z())

INLINE dl_u32 local_id(dl_u32 dim) { return ID_REGISTER(workitem_id, dim); }
INLINE dl_u32 group_id(dl_u32 dim) { return ID_REGISTER(workgroup_id, dim); }

INLINE dl_u32 whole_group_size(dl_u32 dim) {
  if (has_hidden_sizes()) return hidden()->group_size[dim];
  return packet()->group_size[dim];
}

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
