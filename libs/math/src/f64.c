// Every math function in f64.
#define REAL_BITS 64
#include "families.h"
