// An ordinary kernel for HIP and CUDA: indexing, math in two types, shuffles, a vote and atomics.
extern "C" __global__ void ordinary(const float *x, float *narrow, double *wide, float *total,
                                    int *positive, int count) {
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  float value = i < count ? x[i] : 0, sine, cosine;
  sincosf(value, &sine, &cosine);
  if (i < count) {
    narrow[i] = 2 * sine + cosine * erff(value) + powf(fabsf(value), 1.5f) + rsqrtf(max(i, 1));
    wide[i] =
        lgamma(value + 5.0) + exp(1.0 * value) * atan2(1.0 * value, 2.0) + normcdf(1.0 * value);
  }
  for (int delta = warpSize / 2; delta; delta /= 2) value += SHUFFLE_DOWN(value, delta);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, value);
  int here = __syncthreads_count(i < count && x[i] > 0);
  if (threadIdx.x == 0) atomicAdd(positive, here + __popc(0));
}
