int scaled_size(void);
