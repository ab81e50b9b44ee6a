sources: ["src/*.c"]
include: [include]
needs: [wave]
# As in math, which says why.
flags: [-ffp-contract=off, -fno-math-errno, -fno-builtin, -Xclang, -no-enable-noundef-analysis]
overrides:
  amdgcn: src/amdgcn
  nvptx64: src/nvptx64
