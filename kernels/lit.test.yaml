file: lit.frag
tolerance: 0.001
args: {albedo: "image:rgba8:1,1:fill:255,102,0,255", direction: [0, 0, 1]}
cases:
  - name: light at 60 degrees gives half of the diffuse part
    args: {uv: [0.5, 0.5], normal: [1.7320508, 0, 1]}
    expect: {color: [0.6, 0.24, 0, 1]}
  - name: a back face is dark
    size: [8, 8]
    vertex_shader: mesh.vert
    args:
      position: [[-1, -1, 0], [-1, 1, 0], [1, -1, 0]]
      transform: [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    expect:
      pixel 1,1: {color: [0.2, 0.08, 0, 1]}
      pixel 7,7: {valid: false}
