// What HIP's `assert` prints its message with, before it traps.
//
// Every HIP translation unit defines __assert_fail, so at -O0 none links without these. Printing
// needs the host, so a failed assertion traps at once, with no message.
#include <devlibs/base.h>

dl_u64 __ockl_fprintf_stderr_begin(void) { __builtin_trap(); }

dl_u64 __ockl_fprintf_append_string_n(dl_u64 message, const char *text, dl_u64 length,
                                      dl_u32 is_last) {
  __builtin_trap();
}

dl_u64 __ockl_fprintf_append_args(dl_u64 message, dl_u32 count, dl_u64 a, dl_u64 b, dl_u64 c,
                                  dl_u64 d, dl_u64 e, dl_u64 f, dl_u64 g, dl_u32 is_last) {
  __builtin_trap();
}
