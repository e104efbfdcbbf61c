# Discard, helper lanes and a derivative.
stage: pixel
file: discard.s
target: [gfx700, gfx803, gfx900]
given: {s0: 0.81}
attributes: # at the top left, the top right and the bottom left
  attr0.x: [-1.0, 1.0, -1.0]
  attr0.y: [-1.0, -1.0, 1.0]
cases:
  - name: a lone pixel gets its derivative from a helper lane
    coverage: 0x1
    barycentrics: [[0.5, 0.625], 0.5] # x is 0 in lane 0, and 0.25 in lane 1
    expect: {valid: 0x1, mrt0: [0.0, 0.75, 1.0, 1.0]}
  - name: pixels outside the disc are discarded
    primitives: [0] # one quad
    barycentrics: [[0.5, 1.0, 0.75, 0.0], 0.5]
    expect: {valid: 0x5}
  - name: a disc
    size: [64, 64]
    expect:
      picture: {file: discard.png, within: 1}
