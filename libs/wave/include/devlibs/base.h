// Types and qualifiers that mean the same in C, C++, HIP and OpenCL C, with no system header.
#ifndef DEVLIBS_BASE_H
#define DEVLIBS_BASE_H

typedef int dl_i32;
typedef unsigned dl_u32;
typedef __INT64_TYPE__ dl_i64;
typedef __UINT64_TYPE__ dl_u64;
typedef float dl_f32;
typedef double dl_f64;

#ifdef __cplusplus
#define DL_LINKAGE extern "C"
#else
#define DL_LINKAGE
#endif

// `convergent` forbids the optimiser to change which lanes make a call together.
#if defined(__HIP__) || defined(__CUDA__)
#define DL_API DL_LINKAGE __attribute__((device, convergent, nothrow))
#else
#define DL_API DL_LINKAGE __attribute__((convergent, nothrow))
#endif

// X(T) for each type.
#define DL_EACH_TYPE(X) X(i32) X(u32) X(i64) X(u64) X(f32) X(f64)

// X(OP, T) for each operation and each type that it applies to.
#define DL_ARITHMETIC(X, T) X(add, T) X(min, T) X(max, T)
#define DL_BITWISE(X, T) X(and, T) X(or, T) X(xor, T)
#define DL_EACH_OPERATION(X)               \
  DL_ARITHMETIC(X, i32) DL_BITWISE(X, i32) \
  DL_ARITHMETIC(X, u32) DL_BITWISE(X, u32) \
  DL_ARITHMETIC(X, i64) DL_BITWISE(X, i64) \
  DL_ARITHMETIC(X, u64) DL_BITWISE(X, u64) \
  DL_ARITHMETIC(X, f32) DL_ARITHMETIC(X, f64)

#endif
