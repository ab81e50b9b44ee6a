# Stands in for NVIDIA's libdevice.
sources: []
overrides: {nvptx64: src}
needs: [math]
# As in math, which says why.
flags: [-ffp-contract=off, -fno-math-errno, -fno-builtin, -Xclang, -no-enable-noundef-analysis]
