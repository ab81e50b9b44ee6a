sources: ["src/*.c"]
include: [include]
# Only the fused operations that the source spells out, so that every target rounds alike.
flags: [-ffp-contract=off, -fno-math-errno]
overrides:
  amdgcn: src/amdgcn
  nvptx64: src/nvptx64
