#include <crc.h>

unsigned advance(unsigned remainder);

unsigned crc_of(const unsigned char *bytes, unsigned count) {
  unsigned remainder = ~0u;
  for (unsigned at = 0; at < count; at++) {
    remainder ^= bytes[at];
    for (int done = 0; done < 8; done += TABLE_BITS) remainder = advance(remainder);
  }
  return ~remainder;
}
