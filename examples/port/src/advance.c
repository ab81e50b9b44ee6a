#include "table.h"

// Other files of this library can call it, but it is not among the exports.
unsigned advance(unsigned remainder) {
  return remainder >> TABLE_BITS ^ table[remainder % (1u << TABLE_BITS)];
}
