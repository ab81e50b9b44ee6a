// What the test kernels share. It calls no library, so each test shows the simulator alone.
#pragma once

typedef unsigned char u8;
typedef unsigned u32;
typedef unsigned long u64;

#define LOCAL __attribute__((address_space(3), loader_uninitialized))
#define NOINLINE __attribute__((noinline))

#ifdef __NVPTX__
#define KERNEL __attribute__((nvptx_kernel)) void
#define ITEM __nvvm_read_ptx_sreg_tid_x()
#define GROUP __nvvm_read_ptx_sreg_ctaid_x()
#define GROUP_SIZE __nvvm_read_ptx_sreg_ntid_x()
#define BALLOT(predicate) __nvvm_vote_ballot_sync(__nvvm_activemask(), predicate)
#define BARRIER() __syncthreads()
#else
#define KERNEL __attribute__((amdgpu_kernel)) void
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define GROUP_SIZE ((__attribute__((address_space(4))) unsigned short *)__builtin_amdgcn_dispatch_ptr())[2]
#define BALLOT(predicate) __builtin_amdgcn_ballot_w64(predicate)
#define BARRIER() __builtin_amdgcn_s_barrier()
#endif

#define INDEX (GROUP * GROUP_SIZE + ITEM)
