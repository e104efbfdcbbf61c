// One use of each relocation type. test_image.c knows the offsets.
    .text
    .globl start, far, variable, table
    .weak absent
start:
    s_branch far                            // 0: REL16
    .long variable@rel32@lo + 4             // 4
    .long variable@rel32@hi + 4             // 8
    .long variable@gotpcrel32@lo            // 12
    .long variable@gotpcrel32@hi            // 16
    .long shared@gotpcrel                   // 20
    .long variable@abs32@lo + 8             // 24
    .long variable@abs32@hi                 // 28
    .long variable - .                      // 32: REL32

    .section .text.far, "ax"
    .p2align 8
far:
    s_endpgm

    .data
    .p2align 3
    .quad 0x1122334455667788
variable:
    .long 42, 0
table:
    .quad zeros + 3                         // 16: ABS64
    .quad far - .                           // 24: REL64
    .quad absent                            // 32
    .quad shared                            // 40

    .bss
zeros:
    .skip 100

    .comm shared, 24, 64
