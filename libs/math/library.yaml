sources: ["src/*.c", "src/generated/*.c"]
include: [include]
# The same in every bundled library, as each distinct list costs a compiler run for each variant.
# - Only the fused operations that the source spells out, so that every target rounds alike.
# - cmath defines the names that the compiler would take for its own.
# - LLVM replaces an intrinsic's unused operand with poison, which a `noundef` parameter may not be.
flags: [-ffp-contract=off, -fno-math-errno, -fno-builtin, -Xclang, -no-enable-noundef-analysis]
overrides:
  amdgcn: src/amdgcn
  nvptx64: src/nvptx64
