file: prefix_sum.comp
target: [gfx803, gfx900]
cases:
  - name: sums cross subgroups, and start again in each workgroup
    groups: 2
    args: {values: "iota:u32:300", sums: "zeros:u32:300", count: 300}
    expect:
      sums: {0: [0, 1, 3, 6], 64: 2080, 255: 32640, 256: 256, 299: 12210}
  - name: a count beyond the buffer is found
    args: {values: "iota:u32:100", sums: "zeros:u32:256", count: 101}
    expect: {finding: bounds}
