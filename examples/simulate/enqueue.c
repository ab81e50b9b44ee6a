#include <queue.h>

// Each work-item that wants to appends its own number to the queue.
__attribute__((amdgpu_kernel)) void enqueue(unsigned *queue, unsigned *length, const _Bool *wants) {
  unsigned item = __builtin_amdgcn_workitem_id_x();
  if (wants[item])
    queue[queue_reserve(length)] = item;
}
