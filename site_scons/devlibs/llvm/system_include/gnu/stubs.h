/* glibc lists here the functions that fail on one host ABI, and knows of none for a GPU. */
