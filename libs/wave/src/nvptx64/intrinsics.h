// The NVPTX intrinsics whose clang builtins need a processor, and the control that guards them.
//
// Declared by their LLVM names, they let one compile serve every variant.
#pragma once
#include <devlibs/base.h>

// On NVIDIA this is __CUDA_ARCH__.
extern const __attribute__((address_space(4))) int __oclc_ISA_version;

dl_u32 match_any32(dl_u32 members, dl_u32) __asm("llvm.nvvm.match.any.sync.i32");
dl_u32 match_any64(dl_u32 members, dl_u64) __asm("llvm.nvvm.match.any.sync.i64");

#define DECLARE_REDUX(OP) \
  dl_u32 redux_##OP(dl_u32, dl_u32 members) __asm("llvm.nvvm.redux.sync." #OP);
DECLARE_REDUX(add) DECLARE_REDUX(and) DECLARE_REDUX(or) DECLARE_REDUX(xor)
DECLARE_REDUX(min) DECLARE_REDUX(max) DECLARE_REDUX(umin) DECLARE_REDUX(umax)
