// Writes __nvvm_reflect's answer to each name that it knows, and to one that it does not.
#define ASK_EVERYTHING(out)                      \
  (out)[0] = __nvvm_reflect("__CUDA_ARCH");      \
  (out)[1] = __nvvm_reflect("__CUDA_FTZ");       \
  (out)[2] = __nvvm_reflect("__CUDA_PREC_SQRT"); \
  (out)[3] = __nvvm_reflect("__CUDA_PREC_DIV");  \
  (out)[4] = __nvvm_reflect("__UNHEARD_OF")
