# f16 attributes, and op_sel on gfx9's v_interp_p2_f16.
stage: pixel
file: pack_f16.s
target: gfx900
attributes:
  attr0.x.lo: [1.0, 0.0, 0.0]
  attr0.x.hi: [0.0, 1.0, 0.0]
  attr0.y.lo: [0.0, 0.0, 1.0]
  attr0.y.hi: 1.0
cases:
  - name: each half keeps its own result
    barycentrics: [0.5, 0.125]
    expect: {mrt0: [0.375, 0.5, 0.125, 1.0]}
  - name: an integer is the half's bits
    barycentrics: [0.5, 0.125]
    expect: {mrt0: [0x3600, 0x3800, 0x3000, 0x3c00]}
  - name: the colour triangle again
    triangles: [[48, 6], [91, 86], [5, 86]]
    expect:
      picture: {file: triangle.png, within: 1}
