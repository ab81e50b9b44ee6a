// The types in ocml's signatures.
#pragma once

#define PRIVATE __attribute__((address_space(5)))

typedef _Float16 half2 __attribute__((ext_vector_type(2)));
typedef int int2 __attribute__((ext_vector_type(2)));
typedef short short2 __attribute__((ext_vector_type(2)));
