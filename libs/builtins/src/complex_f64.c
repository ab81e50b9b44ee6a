// Complex multiplication and division in f64.
#define real double
#define MATH(name) dl_##name##_f64
#define MULTIPLY __muldc3
#define DIVIDE __divdc3
#include "complex.h"
