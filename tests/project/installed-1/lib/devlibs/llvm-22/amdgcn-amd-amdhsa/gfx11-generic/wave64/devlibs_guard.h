#ifdef __amdgcn_processor__
#if !defined(__gfx11_generic__) && !defined(__gfx1100__) && !defined(__gfx1101__) && !defined(__gfx1102__) && !defined(__gfx1103__) && !defined(__gfx1150__) && !defined(__gfx1151__) && !defined(__gfx1152__) && !defined(__gfx1153__)
#error "devlibs: the libraries are for gfx11-generic wave64, and this compile is for another processor"
#elif __has_builtin(__builtin_amdgcn_ballot_w32)
#error "devlibs: the libraries are for gfx11-generic wave64, and this compile is for wave32"
#endif
#endif
