# f16 values, ranges of registers, and the layout of a matrix over the lanes.
file: mfma_tile.s
target: [gfx90a, gfx942]
memory:
  A: iota:f16:256 # A[i][k] = 16 i + k
  C: zeros:f32:256
given:
  s[0:5]: [A, B, C] # a list in place of one value gives its parts, from the lowest
cases:
  # Each element of row i is the sum of A's row i: 256 i + 120.
  - name: ones add up the rows
    memory: {B: fill:f16:256:1}
    expect:
      C: {0-15: 120, 16-31: 376, 240-255: 3960}
      v[4:5]: {all: [f16:1, f16:1, f16:1, f16:1]}
      a[0:3]:
        0-15: [120.0, 376.0, 632.0, 888.0]
        48-63: [3192.0, 3448.0, 3704.0, 3960.0]

  # B[k][n] = 16 n + k, so C[i][n] is the sum over k of (16 i + k)(16 n + k) = 4096 i n + 1920 (i + n) + 1240.
  - name: A times its transpose
    memory: {B: iota:f16:256}
    expect:
      C:
        0: [1240, 3160, 5080]
        16: [3160, 9176, 15192]
        255: 980440
