# One file tests a kernel and the function that it calls.
file: matmul.cl
flags: -DTILE=16 # four waves a workgroup, so the barriers matter
cases:
  - name: a matrix smaller than a tile
    memory:
      a:
        type: f32
        value: [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
      b:
        type: f32
        value: [[0, 1, 0], [0, 0, 2], [-1, 0, 0]]
    grid: [16, 16]
    args: [a, b, "zeros:f32:9", 3]
    expect:
      c: [[-3, 1, 4], [-6, 4, 10], [-9, 7, 16]]

  # With ones for a, each row of c holds b's column sums: the sum of 20 k + j over k < 20 is 3800 + 20 j.
  - name: sums run across tiles
    grid: [32, 32]
    args: {a: fill:f32:400:1, b: iota:f32:400, c: fill:f32:401:-1, n: 20}
    expect:
      c:
        0: [3800, 3820, 3840]
        15: [4100, 4120]
        398: [4160, 4180, -1]

  # LLVM passes arguments in v0, v1... with two registers for a pointer, and returns the result in v0.
  - name: element is zero outside the matrix
    function: element
    memory:
      matrix: [1.5, 2.5, 3.5, 4.5]
    given:
      v[0:1]: matrix
      v2: 2
      v3: [0, 0, 1, 1, 2, 0]
      v4: [0, 1, 0, 1, 0, 2]
    expect:
      v0: [1.5, 2.5, 3.5, 4.5, 0.0, 0.0]
