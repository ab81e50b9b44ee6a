# The helpers that compilers call for complex and 128-bit arithmetic.
sources: ["src/*.c"]
needs: [math]
# As in math, which says why.
flags: [-ffp-contract=off, -fno-math-errno, -fno-builtin, -Xclang, -no-enable-noundef-analysis]
