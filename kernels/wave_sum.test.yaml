# Code with no kernel around it runs on one bare wave: 'given' sets registers, and 'expect' reads them.
file: wave_sum.s
target: [gfx900, gfx942]
cases:
  - name: ones count the lanes
    given: {v0: 1} # one value stands for every lane
    expect:
      v1: {value: 1, step: 1}
      s0: 64

  - name: lane numbers add up to 2016
    given: {v0: iota:u32:64}
    expect:
      v1: [0, 1, 3, 6, 10] # a list gives lanes from 0
      s0: 2016

  - name: sums cross the rows
    given:
      v0: {all: 0, 15: 1, 16: 10, 47: 100, 63: -111} # keys pick lanes
    expect:
      v1: {0-14: 0, 15: 1, 16-46: 11, 47-62: 111, 63: 0}
      s0: 0
