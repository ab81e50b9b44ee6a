// The launch's shape on NVIDIA, where every block has the same size. `dim` is 0, 1 or 2.
#pragma once
#include <devlibs/internal/words.h>

#define SPECIAL_REGISTER(name, dim)               \
  (dim == 0   ? __nvvm_read_ptx_sreg_##name##_x() \
   : dim == 1 ? __nvvm_read_ptx_sreg_##name##_y() \
              : __nvvm_read_ptx_sreg_##name##_z())

INLINE dl_u32 local_id(dl_u32 dim) { return SPECIAL_REGISTER(tid, dim); }
INLINE dl_u32 group_id(dl_u32 dim) { return SPECIAL_REGISTER(ctaid, dim); }
INLINE dl_u32 group_count(dl_u32 dim) { return SPECIAL_REGISTER(nctaid, dim); }
INLINE dl_u32 whole_group_size(dl_u32 dim) { return SPECIAL_REGISTER(ntid, dim); }
INLINE dl_u32 local_size(dl_u32 dim) { return whole_group_size(dim); }
INLINE dl_u64 global_size(dl_u32 dim) { return (dl_u64)group_count(dim) * whole_group_size(dim); }
INLINE dl_u32 same_in_every_lane(dl_u32 value) { return value; }
