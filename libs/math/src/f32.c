// Every math function in f32.
#define REAL_BITS 32
#include "families.h"
