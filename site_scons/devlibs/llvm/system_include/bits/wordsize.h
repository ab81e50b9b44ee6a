/* glibc takes any processor that it does not know for a 32-bit one, and would make intptr_t too
   narrow for a GPU's pointers. */
#define __WORDSIZE 64
#define __WORDSIZE_TIME64_COMPAT32 0
#define __SYSCALL_WORDSIZE 64
