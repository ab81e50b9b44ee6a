sources: ["src/*.c"]
include: [include]
