// Complex multiplication and division in f32.
#define real float
#define MATH(name) dl_##name##_f32
#define MULTIPLY __mulsc3
#define DIVIDE __divsc3
#include "complex.h"
