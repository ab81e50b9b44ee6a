// Matches, broadcasts and shuffles.
#include <devlibs/wave.h>
#include <exchange.h>

// Each names the lane to read, which is the caller's own where the request leaves the wave.
INLINE dl_u32 lane_at(dl_u32 lane) { return lane % wave_size(); }
INLINE dl_u32 lane_below(dl_u32 delta) { return lane_id() - (delta <= lane_id() ? delta : 0); }
INLINE dl_u32 lane_above(dl_u32 delta) {
  return lane_id() + (delta < wave_size() - lane_id() ? delta : 0);
}
INLINE dl_u32 lane_across(dl_u32 mask) { return lane_id() ^ (mask < wave_size() ? mask : 0); }

INLINE words shuffle_active(_Bool wide, words value, dl_u32 source) {
  lane_mask active = active_lanes();
  return shuffle(wide, value, has_lane(active, source) ? source : lane_id(), active, 0);
}

#define DEFINE_SHUFFLE(name, T, source)                                                        \
  dl_##T name(dl_##T value, dl_u32 operand) {                                                  \
    return to_##T(shuffle_active(IS_WIDE(T), from_##T(value), source(operand)));               \
  }                                                                                            \
  dl_##T name##_full(dl_##T value, dl_u32 operand) {                                           \
    return to_##T(shuffle(IS_WIDE(T), from_##T(value), source(operand), all_lanes(), 1));      \
  }

#define DEFINE_EXCHANGES(T)                                                            \
  dl_u64 dl_wave_match_##T(dl_##T value) { return match(IS_WIDE(T), from_##T(value)); } \
  dl_##T dl_wave_broadcast_##T(dl_##T value, dl_u32 lane) {                            \
    return to_##T(broadcast(IS_WIDE(T), from_##T(value), lane));                       \
  }                                                                                    \
  dl_##T dl_wave_broadcast_first_##T(dl_##T value) {                                   \
    return to_##T(broadcast_first(IS_WIDE(T), from_##T(value)));                       \
  }                                                                                    \
  DEFINE_SHUFFLE(dl_wave_shuffle_##T, T, lane_at)                                      \
  DEFINE_SHUFFLE(dl_wave_shuffle_up_##T, T, lane_below)                                \
  DEFINE_SHUFFLE(dl_wave_shuffle_down_##T, T, lane_above)                              \
  DEFINE_SHUFFLE(dl_wave_shuffle_xor_##T, T, lane_across)

DL_EACH_TYPE(DEFINE_EXCHANGES)
