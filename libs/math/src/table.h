// Functions given as a table of polynomials, one for each piece of their range.
//
// A row is a polynomial in the distance from the centre of its piece, lowest coefficient first. The
// first two coefficients are pairs. Lanes in different pieces run the same instructions.
#pragma once
#include "pair.h"

// Reading a whole row of doubles at once would take some 30 registers, so a loop reads it.
#ifndef TERMS_AT_ONCE
#define TERMS_AT_ONCE BY_TYPE(8, 3)
#endif

INLINE pair from_row(const real *row, int length, real distance) {
  int left = (length - 4) / TERMS_AT_ONCE * TERMS_AT_ONCE;
  real slope_low = horner(distance, row + 3 + left, length - 3 - left);
#pragma nounroll
  for (; left; left -= TERMS_AT_ONCE)
#pragma unroll
    for (int n = 1; n <= TERMS_AT_ONCE; n++)
      slope_low = fused(slope_low, distance, row[3 + left - n]);
  pair linear = exact_product(distance, row[2]);
  pair sum = pair_sum((pair){row[0], fused(distance, slope_low, row[1])}, linear);
  // The low part may be a thirtieth of the whole, too much to lose where its product is flushed.
  return FLUSH_DENORMALS ? exact_sum(sum.high, sum.low) : sum;
}

typedef struct {
  unsigned index;
  real distance;
} piece;

// Any index is safe, so the argument may be out of range or NaN.
#define ROW_INDEX(table, place) __builtin_elementwise_min((place).index, LENGTH(table) - 1u)
#define FROM_TABLE(table, place) \
  from_row(table[ROW_INDEX(table, place)], LENGTH(table[0]), (place).distance)

// The piece that holds `x`, where each binade of x + offset, from `first` on, is divided equally.
INLINE piece piece_by_binade(real x, real offset, real first) {
  const unsigned width = (top_word(2) - top_word(1)) / PIECES_PER_BINADE;
  unsigned word = top_word(x + offset);
  real centre = from_top_word((word & -width) | width / 2);
  return (piece){(word - top_word(first)) / width, x - (centre - offset)};
}

// The piece about the nearest multiple of 1/2.
INLINE piece piece_by_half(real x) {
  whole_number halves = nearest_whole(x, 2);
  return (piece){halves.integer, fused(halves.value, -0.5f, x)};
}
