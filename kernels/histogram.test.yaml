# A HIP kernel. `groups` and `block` are the two sizes between <<< and >>>.
file: histogram.hip
target: gfx90a
groups: 3
block: 64
cases:
  - name: each bin gets sixteen of every 256 bytes
    args: {bytes: "iota:u8:1024", bins: "zeros:u32:16", count: 1024}
    expect: {bins: "fill:u32:16:64"}
  - name: bytes past the count are left out
    args: {bytes: "list:u8:0,15,16,47,32,255", bins: "zeros:u32:16", count: 5}
    expect: {bins: [2, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}
