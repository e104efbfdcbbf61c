# Several launches over the same buffers: sum each block, and then sum the sums.
file: block_sum.cl
cases:
  - name: two passes add up 0 to 1023
    memory: # named memory lasts from launch to launch
      numbers: iota:u32:1024
      parts: zeros:u32:4
      total: zeros:u32:1
    launches:
      - grid: 1024
        block: 256
        args: [numbers, parts, "local:1024"]
        expect: {parts: [32640, 98176, 163712, 229248]}
      - grid: 4
        block: 4
        args: [parts, total, "local:16"]
    expect: {total: 523776}
