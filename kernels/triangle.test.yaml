# A pixel shader, first on one wave and then as a picture.
stage: pixel
file: triangle.s
target: [gfx700, gfx803, gfx900]
attributes:
  attr0: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] # a colour for each vertex
cases:
  - name: I and J weigh the second and the third vertex
    barycentrics: [0.5, 0.125]
    expect: {mrt0: [0.375, 0.5, 0.125, 1.0]}
  - name: two triangles share a wave
    attributes:
      attr0: [[1.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 0.0, 0.0]]
    primitives: [0, 1] # for each quad
    barycentrics: [0.5, 0.0]
    expect: {mrt0.x: {0-3: 0.5, 4-7: 3.0}}
  - name: a colour triangle
    size: [96, 96]
    triangles: [[48, 6], [91, 86], [5, 86]]
    expect:
      picture: {file: triangle.png, within: 1}
      pixel 0,0: {valid: false}
