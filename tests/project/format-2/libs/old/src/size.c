int base_offset(void);

int unscaled_size(void) { return __builtin_amdgcn_wavefrontsize(); }
int scaled_size(void) { return unscaled_size() * FACTOR + base_offset(); }
