# A textured quad with mip maps, in perspective, through a vertex shader.
stage: pixel
file: textured.ll
target: [gfx700, gfx803, gfx900]
memory:
  corners: [[-3.0, 1.0, 1.0, 0.0, 0.0], [3.0, 1.0, 1.0, 4.0, 0.0],
            [-3.0, -7.0, 8.0, 0.0, 12.0], [3.0, -7.0, 8.0, 4.0, 12.0]]
given:
  s0+0: image:mips:@tiles.png
  s0+32: sampler:linear,repeat
cases:
  - name: the floor fades into its mip maps
    vertex_shader:
      given: {s0: "buffer:rgb32f:stride=20:corners"}
      vertices: [0, 1, 2, 2, 1, 3]
      expect: {vertex 5: {pos0: [3.0, -7.0, 0.0, 8.0], param0: [4.0, 12.0]}}
    size: [240, 120]
    background: [0.6, 0.8, 1.0]
    expect:
      picture: {file: textured.png, within: 2}
