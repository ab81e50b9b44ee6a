// Where AMDGPU's code object versions 4 to 6 describe a launch. For library sources, not kernels.
#ifndef DEVLIBS_INTERNAL_AMDGCN_LAUNCH_H
#define DEVLIBS_INTERNAL_AMDGCN_LAUNCH_H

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
  dl_u64 reserved[2], global_offset[3];
  unsigned short dimensions;
} hidden_arguments;

INLINE _Bool has_hidden_sizes(void) { return __oclc_ABI_version >= 500; }
INLINE CONSTANT dispatch_packet *packet(void) { return __builtin_amdgcn_dispatch_ptr(); }
INLINE CONSTANT hidden_arguments *hidden(void) { return __builtin_amdgcn_implicitarg_ptr(); }

INLINE dl_u32 whole_group_size(dl_u32 dim) {
  if (has_hidden_sizes()) return hidden()->group_size[dim];
  return packet()->group_size[dim];
}

// Version 4's hidden arguments start with the offsets.
INLINE dl_u64 global_offset(dl_u32 dim) {
  return has_hidden_sizes() ? hidden()->global_offset[dim] : ((CONSTANT dl_u64 *)hidden())[dim];
}

INLINE dl_u32 dimensions(void) {
  return has_hidden_sizes() ? hidden()->dimensions : packet()->setup & 3;
}

#endif
