// Ids and sizes.
#include <devlibs/wave.h>
#include <devlibs/workgroup.h>
#include <grid.h>

dl_u32 dl_local_id(dl_u32 dim) { return dim < 3 ? local_id(dim) : 0; }
dl_u32 dl_local_size(dl_u32 dim) { return dim < 3 ? local_size(dim) : 1; }
dl_u32 dl_group_id(dl_u32 dim) { return dim < 3 ? group_id(dim) : 0; }
dl_u32 dl_group_count(dl_u32 dim) { return dim < 3 ? group_count(dim) : 1; }
dl_u64 dl_global_size(dl_u32 dim) { return dim < 3 ? global_size(dim) : 1; }

dl_u64 dl_global_id(dl_u32 dim) {
  return dim < 3 ? (dl_u64)group_id(dim) * whole_group_size(dim) + local_id(dim) : 0;
}

dl_u32 dl_local_linear_id(void) {
  return (local_id(2) * local_size(1) + local_id(1)) * local_size(0) + local_id(0);
}

dl_u32 dl_local_linear_size(void) { return local_size(0) * local_size(1) * local_size(2); }
dl_u32 dl_wave_id(void) { return same_in_every_lane(dl_local_linear_id() / dl_wave_size()); }
dl_u32 dl_wave_count(void) { return (dl_local_linear_size() - 1) / dl_wave_size() + 1; }
