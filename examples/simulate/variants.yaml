format: 1
targets:
  gfx1100: [32, 64]
