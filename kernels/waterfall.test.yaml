# A bare wave with memory. The name of a block stands for its address.
file: waterfall.s
target: [gfx803, gfx900, gfx942]
memory:
  table: [100, 101, 102, 103]
given: # a case adds to this
  s[0:1]: table
cases:
  - name: a uniform index takes one round
    given: {v0: 2}
    expect: {v1: 102, s2: 1, exec: -1}

  - name: one round for each index
    given:
      v0: {all: 0, 1: 3, 32-47: 1, 63: 3}
    expect:
      v1: {0: 100, 1: 103, 2-31: 100, 32-47: 101, 48-62: 100, 63: 103}
      s2: 3

  - name: lanes that are off are not served
    given: {exec: 0b0110, v0: [9999, 1, 2, 9999], v1: 7}
    expect: {v1: [7, 101, 102, 7], s2: 2, exec: 0b0110}

  - name: no lane is on
    given: {exec: 0, v0: 9999}
    expect: {s2: 0, exec: 0}

  - name: an index past the table faults
    given: {v0: [0, 4]}
    expect: fault
