# Stands in for ROCm's ockl.
sources: []
overrides: {amdgcn: src}
needs: [wave, workgroup]
# As in math, which says why.
flags: [-ffp-contract=off, -fno-math-errno, -fno-builtin, -Xclang, -no-enable-noundef-analysis]
