# Stands in for ROCm's ocml.
sources: []
overrides: {amdgcn: src}
needs: [math]
# As in math, which says why.
flags: [-ffp-contract=off, -fno-math-errno, -fno-builtin, -Xclang, -no-enable-noundef-analysis]
