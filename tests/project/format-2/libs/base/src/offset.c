extern const __attribute__((address_space(4))) int offset;

int base_offset(void) { return offset; }
