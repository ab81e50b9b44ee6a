sources: ["src/*.c"]
include: [include]
needs: [wave]
overrides:
  amdgcn: src/amdgcn
  nvptx64: src/nvptx64
