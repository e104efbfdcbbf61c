# A test can expect a fault, or any other finding.
file: overrun.cl
grid: 1024 # what stands here holds for every case
cases:
  - name: work-item n stores past the end
    args: {out: zeros:u32:1000, n: 1000}
    expect:
      status: fault
      finding: {check: bounds, message: past buffer 'out', line: 7, lanes: 40}

  - name: a spare element hides the bug
    args: {out: zeros:u32:1001, n: 1000}
    expect:
      out: iota:u32:1001 # a SPEC can be expected too, such as "@want.npy"
