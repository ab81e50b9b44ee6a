// Local memory with one slot for each wave of the largest workgroup.
#pragma once
#include <devlibs/internal/words.h>

#define LOCAL __attribute__((address_space(3)))

#define DEFINE_SLOTS(name, wave_size) \
  static LOCAL __attribute__((loader_uninitialized)) words name[1024 / wave_size]
