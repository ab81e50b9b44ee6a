format: 1
sources: ["src/*.c"]
include: [src]
flags: [-DFACTOR=1]
file_flags: {src/size.c: [-UFACTOR, -DFACTOR=2]}
needs: []
overrides: {gfx9: src/none}
controls: {offset: {default: 0, gfx11 wave64: 1}}
externals: ["on_*"]
headers: []
licenses: []
