// ockl's work-item queries.
#include <devlibs/workgroup.h>
#include <devlibs/internal/amdgcn_launch.h>

dl_u64 __ockl_get_local_id(dl_u32 dim) { return dl_local_id(dim); }
dl_u64 __ockl_get_local_size(dl_u32 dim) { return dl_local_size(dim); }
dl_u64 __ockl_get_group_id(dl_u32 dim) { return dl_group_id(dim); }
dl_u64 __ockl_get_num_groups(dl_u32 dim) { return dl_group_count(dim); }
dl_u64 __ockl_get_global_size(dl_u32 dim) { return dl_global_size(dim); }
dl_u64 __ockl_get_local_linear_id(void) { return dl_local_linear_id(); }

dl_u64 __ockl_get_global_linear_id(void) {
  return (dl_global_id(2) * dl_global_size(1) + dl_global_id(1)) * dl_global_size(0) +
         dl_global_id(0);
}

dl_u64 __ockl_get_enqueued_local_size(dl_u32 dim) { return dim < 3 ? whole_group_size(dim) : 1; }
dl_u64 __ockl_get_global_offset(dl_u32 dim) { return dim < 3 ? global_offset(dim) : 0; }
dl_u64 __ockl_get_global_id(dl_u32 dim) {
  return dl_global_id(dim) + __ockl_get_global_offset(dim);
}
dl_u32 __ockl_get_work_dim(void) { return dimensions(); }
