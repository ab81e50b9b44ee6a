#pragma clang system_header
#ifdef __amdgcn_processor__
#if __clang_major__ < 22
#error "devlibs: these libraries are LLVM 22 bitcode, and need clang 22 or later; use that, or build them with --llvm for this clang"
#elif !defined(__gfx11_generic__) && !defined(__gfx1100__) && !defined(__gfx1101__) && !defined(__gfx1102__) && !defined(__gfx1103__) && !defined(__gfx1150__) && !defined(__gfx1151__) && !defined(__gfx1152__) && !defined(__gfx1153__) && !defined(__gfx1154__)
#error "devlibs: the libraries are for gfx11-generic wave64, and this compile is for another processor"
#elif __has_builtin(__builtin_amdgcn_ballot_w32)
#error "devlibs: the libraries are for gfx11-generic wave64, and this compile is for wave32"
#endif
#endif
#if __has_include_next(<devlibs_guard.h>)
#include_next <devlibs_guard.h>
#endif
