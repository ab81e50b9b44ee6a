// Operations across the lanes of one wave.
#ifndef DEVLIBS_WAVE_H
#define DEVLIBS_WAVE_H

unsigned dl_wave_size(void);
unsigned dl_lane_id(void);
unsigned long dl_wave_ballot(int predicate);
int dl_wave_reduce_add_i32(int value);

#endif
