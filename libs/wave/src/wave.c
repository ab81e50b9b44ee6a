// Lane identity, ballot and an integer sum.
#include <devlibs/wave.h>

#ifdef __NVPTX__
unsigned dl_wave_size(void) { return 32; }
unsigned dl_lane_id(void) { return __nvvm_read_ptx_sreg_laneid(); }
unsigned long dl_wave_ballot(int predicate) {
  return __nvvm_vote_ballot_sync(__nvvm_activemask(), predicate != 0);
}
static int read_lane(int value, int lane) {
  return __nvvm_shfl_sync_idx_i32(__nvvm_activemask(), value, lane, 31);
}
#else
unsigned dl_wave_size(void) { return __builtin_amdgcn_wavefrontsize(); }
unsigned dl_lane_id(void) {
  unsigned low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  return dl_wave_size() == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0u, low);
}
unsigned long dl_wave_ballot(int predicate) {
#if __DEVLIBS_WAVE_SIZE__ == 32
  return __builtin_amdgcn_ballot_w32(predicate != 0);
#else
  return __builtin_amdgcn_ballot_w64(predicate != 0);
#endif
}
static int read_lane(int value, int lane) { return __builtin_amdgcn_readlane(value, lane); }
#endif

int dl_wave_reduce_add_i32(int value) {
  unsigned sum = 0;
  for (unsigned long rest = dl_wave_ballot(1); rest; rest &= rest - 1)
    sum += read_lane(value, __builtin_ctzl(rest));
  return sum;
}
