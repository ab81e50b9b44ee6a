// The AMDGPU intrinsics and control constants that this library uses.
//
// They are declared by their LLVM names. Clang has no builtin for some, and its builtins for the
// others need a processor, which would cost a compile for every variant.
#pragma once
#include <devlibs/base.h>

extern const __attribute__((address_space(4))) int __dl_bpermute_reach, __dl_has_permlane64;

dl_u32 ballot32(_Bool) __asm("llvm.amdgcn.ballot.i32");
dl_u64 ballot64(_Bool) __asm("llvm.amdgcn.ballot.i64");
dl_u32 ds_bpermute(dl_u32 byte_address, dl_u32) __asm("llvm.amdgcn.ds.bpermute");
dl_u32 write_lane(dl_u32, dl_u32 lane, dl_u32 others) __asm("llvm.amdgcn.writelane.i32");
dl_u32 permlane64(dl_u32) __asm("llvm.amdgcn.permlane64.i32");
dl_u32 permlanex16(dl_u32 old, dl_u32, dl_u32 select_low, dl_u32 select_high,
                   _Bool fetch_inactive, _Bool bound_control) __asm("llvm.amdgcn.permlanex16.i32");
dl_u32 update_dpp(dl_u32 old, dl_u32, dl_u32 control, dl_u32 row_mask, dl_u32 bank_mask,
                  _Bool bound_control) __asm("llvm.amdgcn.update.dpp.i32");
