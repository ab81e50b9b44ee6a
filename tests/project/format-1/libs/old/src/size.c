extern const __attribute__((address_space(4))) int offset;

int scaled_size(void) { return __builtin_amdgcn_wavefrontsize() * FACTOR + offset; }
