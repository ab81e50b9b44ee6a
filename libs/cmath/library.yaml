# The names of C's <math.h>.
sources: ["src/*.c"]
needs: [math]
# As in math, which says why.
flags: [-ffp-contract=off, -fno-math-errno, -fno-builtin, -Xclang, -no-enable-noundef-analysis]
