# The simplest test of a kernel: launch it, and say what its buffers hold afterwards.
#   gcnsim test kernels/saxpy.test.yaml
file: saxpy.cl
target: [gfx803, gfx900]
cases:
  # Arguments are SPECs, as on the command line. A list under 'expect' is the buffer's first elements.
  - name: lanes past n are left alone
    grid: 64
    args: ["iota:f32:64", "fill:f32:64:1", "f32:2", "u32:3"]
    expect: {1: [1.0, 3.0, 5.0, 1.0]}

  # Arguments may go by name, and 'step' makes a series: y[i] = 100 + 2.5 i.
  - name: a grid that is no whole number of waves
    grid: 1000
    args: {x: iota:f32:1000, y: fill:f32:1000:100, a: 2.5, n: 1000}
    expect:
      y: {value: 100, step: 2.5}

  # 0.1 is no binary fraction, so 3 * 0.1 and 0.3 may be neighbours. nan matches any NaN.
  - name: rounding and infinities
    grid: 3
    args: {x: "list:f32:3,inf,inf", y: "list:f32:0,1,-inf", a: 0.1, n: 3}
    tolerance: {ulp: 1}
    expect:
      y: [0.3, inf, nan]
