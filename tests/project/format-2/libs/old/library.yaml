format: 1
sources: ["src/*.c"]
exclude: ["src/*_host.c"]
needs: [base]
exports: ["scaled_*"]
flags: {default: [-DFACTOR=1], gfx11: [-DFACTOR=2]}
system_headers: false
