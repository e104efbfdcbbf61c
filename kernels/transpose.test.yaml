# Compiler flags, and a grid of two dimensions.
file: transpose.cl
flags: -DTILE=2
cases:
  - name: tiles change places
    grid: [4, 4]
    args: {in: iota:f32:16, out: zeros:f32:16, n: 4}
    expect:
      out:
        - [0, 4, 8, 12]
        - [1, 5, 9, 13]
        - [2, 6, 10, 14]
        - [3, 7, 11, 15]
