sources: [queue.c]
include: [include]
