// Lane identity and votes.
#include <devlibs/wave.h>
#include <lanes.h>

dl_u32 dl_wave_size(void) { return wave_size(); }
dl_u32 dl_lane_id(void) { return lane_id(); }
dl_u64 dl_wave_ballot(int predicate) { return ballot(predicate); }
int dl_wave_any(int predicate) { return ballot(predicate) != 0; }
int dl_wave_all(int predicate) { return ballot(!predicate) == 0; }
dl_u32 dl_wave_rank(void) { return count_below(active_lanes()); }
