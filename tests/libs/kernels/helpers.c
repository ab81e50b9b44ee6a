// Calls the compiler's helpers, on one row for each work-item.
typedef __int128 i128;
typedef unsigned __int128 u128;

#ifdef __NVPTX__
#define KERNEL __attribute__((nvptx_kernel)) void
#define ITEM (__nvvm_read_ptx_sreg_ctaid_x() * 64 + __nvvm_read_ptx_sreg_tid_x())
#else
#define KERNEL __attribute__((amdgpu_kernel)) void
#define ITEM (__builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x())
#endif

#define COMPLEX(T, type, code)                                                \
  _Complex T __mul##code##c3(T, T, T, T), __div##code##c3(T, T, T, T);        \
  KERNEL complex_##type(T *row) {                                             \
    row += 4 * ITEM;                                                          \
    _Complex T product = __mul##code##c3(row[0], row[1], row[2], row[3]);     \
    _Complex T quotient = __div##code##c3(row[0], row[1], row[2], row[3]);    \
    row[0] = __real__ product, row[1] = __imag__ product;                     \
    row[2] = __real__ quotient, row[3] = __imag__ quotient;                   \
  }
COMPLEX(_Float16, f16, h) COMPLEX(float, f32, s) COMPLEX(double, f64, d)

#define CONVERSIONS(T, type, code)                                            \
  T __floatti##code(i128), __floatunti##code(u128);                           \
  i128 __fix##code##ti(T);                                                    \
  u128 __fixuns##code##ti(T);                                                 \
  KERNEL convert_##type(u128 *n, T *x) {                                      \
    n += 2 * ITEM, x += 2 * ITEM;                                             \
    T with_sign = __floatti##code(n[0]), without = __floatunti##code(n[1]);   \
    n[0] = __fix##code##ti(x[0]), n[1] = __fixuns##code##ti(x[1]);            \
    x[0] = with_sign, x[1] = without;                                         \
  }
CONVERSIONS(float, f32, sf) CONVERSIONS(double, f64, df)

i128 __multi3(i128, i128), __divti3(i128, i128), __modti3(i128, i128);
u128 __udivti3(u128, u128), __umodti3(u128, u128);

KERNEL divide(u128 *row) {
  row += 5 * ITEM;
  u128 a = row[0], b = row[1];
  row[0] = __multi3(a, b), row[1] = __divti3(a, b), row[2] = __modti3(a, b);
  row[3] = __udivti3(a, b), row[4] = __umodti3(a, b);
}
