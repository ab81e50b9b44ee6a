sources: ["src/*.c"]
include: [include]
# As in math, which says why.
flags: [-ffp-contract=off, -fno-math-errno, -fno-builtin, -Xclang, -no-enable-noundef-analysis]
overrides:
  amdgcn: src/amdgcn
  gfx6: src/gcn1
  gfx7: src/gcn1
  gfx8: src/gcn3
  gfx9: src/gcn3
  nvptx64: src/nvptx64
controls:
  # How many neighbouring lanes ds_bpermute can choose from.
  __dl_bpermute_reach: {default: 64, gfx6: 0, gfx7: 0, gfx10: 32, gfx11: 32}
  __dl_has_permlane64: {default: 0, gfx11: 1, gfx12: 1}
