#ifndef QUEUE_H
#define QUEUE_H

// Gives each calling lane its own slot at the end of a queue, with one atomic for the whole wave.
// A wave's slots are consecutive, in the order of its lanes.
__attribute__((convergent)) unsigned queue_reserve(unsigned *length);

#endif
