format: 1
targets:
  gfx11-generic: [64]
options: {unsafe_math: false}
pipeline: {opt: 2, unroll: false, optimizer-last: [verify]}
controls: {offset: 100}
processors: {gfx1310: {like: gfx1201}}
