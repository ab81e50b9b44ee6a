/// A work-item's place in the launch, and operations across a workgroup (a block, on NVIDIA).
///
/// Workgroups may have up to three dimensions and any size up to 1,024 work-items.
#ifndef DEVLIBS_WORKGROUP_H
#define DEVLIBS_WORKGROUP_H

#include <devlibs/base.h>

/// # Ids and sizes
///
/// `dim` is 0, 1 or 2. Beyond that, as in OpenCL, ids are 0 and sizes are 1. On AMD the sizes are
/// read from where the kernel's code object version (4, 5 or 6) keeps them.

/// This work-item's place in its workgroup.
DL_API dl_u32 dl_local_id(dl_u32 dim);

/// The size of this workgroup. The last one is smaller where the launch is not a whole number of
/// workgroups.
DL_API dl_u32 dl_local_size(dl_u32 dim);

/// This workgroup's place in the launch.
DL_API dl_u32 dl_group_id(dl_u32 dim);

/// The number of workgroups, counting a smaller last one.
DL_API dl_u32 dl_group_count(dl_u32 dim);

/// This work-item's place in the launch, from 0. OpenCL's global offset is not added.
DL_API dl_u64 dl_global_id(dl_u32 dim);

/// The number of work-items in the launch.
DL_API dl_u64 dl_global_size(dl_u32 dim);

/// This work-item's place in its workgroup as one number, with dimension 0 varying fastest.
DL_API dl_u32 dl_local_linear_id(void);

/// The number of work-items in this workgroup.
DL_API dl_u32 dl_local_linear_size(void);

/// This wave's place in its workgroup.
DL_API dl_u32 dl_wave_id(void);

/// The number of waves in this workgroup, counting a partly filled last one.
DL_API dl_u32 dl_wave_count(void);

/// # Barrier

/// Waits for every work-item of the workgroup. What each wrote to local or global memory before the
/// call, all can read after it.
DL_API void dl_workgroup_barrier(void);

/// # Reductions and scans
///
/// Every work-item of the workgroup must make the same call. `OP` and `T` are as for a wave, and
/// the order is that of `dl_local_linear_id`. The functions bring their own local memory, 8 bytes
/// for each wave that a workgroup can have: 256 bytes in a wave32 variant, 128 in a wave64 one.
/// Calls may follow each other with no barrier between. They do not order the caller's own memory.

/// `OP` over the `value` of every work-item. Each gets the same result.
#define DL_DECLARE(OP, T) \
  DL_API dl_##T dl_workgroup_reduce_##OP##_##T(dl_##T value);
DL_EACH_OPERATION(DL_DECLARE)
#undef DL_DECLARE

/// `OP` over the `value` of this work-item and those before it.
#define DL_DECLARE(OP, T) \
  DL_API dl_##T dl_workgroup_scan_##OP##_##T(dl_##T value);
DL_EACH_OPERATION(DL_DECLARE)
#undef DL_DECLARE

/// `OP` over the `value` of the work-items before this one. The first gets the identity.
#define DL_DECLARE(OP, T) \
  DL_API dl_##T dl_workgroup_exscan_##OP##_##T(dl_##T value);
DL_EACH_OPERATION(DL_DECLARE)
#undef DL_DECLARE

#endif
