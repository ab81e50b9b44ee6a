format: 1
name: sample
version: 1.2.0
targets:
  gfx11-generic: [64]
  gfx1030: [64]
controls: {offset: 100}
