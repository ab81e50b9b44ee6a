#include <crc.h>

// The library has a function of this name too. That one is private, so the two never meet.
unsigned advance(unsigned row) { return row * 8; }

__attribute__((amdgpu_kernel)) void checksums(unsigned *sums, const unsigned char *rows) {
  unsigned row = __builtin_amdgcn_workitem_id_x();
  sums[row] = crc_of(rows + advance(row), 8);
}
