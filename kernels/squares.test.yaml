# A kernel in assembly is tested as any other. It names its own target.
file: squares.s
cases:
  - name: the second workgroup goes on from 64
    groups: 2
    args: ["fill:u32:130:7"]
    expect:
      # Keys pick elements: a list starts at its index, and a range shares one value.
      out:
        0: [0, 1, 4, 9]
        63: [3969, 4096]
        127: 16129
        128-129: 7
