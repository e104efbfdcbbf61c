// Macros, loops and conditionals, in the forms that llvm-mc takes too.
.macro pair first, second=7
    .long \first, \second
.endm
pair 1
pair 1, 2
pair 3 4
pair 1 + 2, (3 + 4) * 2
pair second=5, first=6
pair 8,

.macro .dotted kind:req, rest:vararg
    v_\kind\()_f32 \rest
.endm
.dotted add, v0, v1, v2
.dotted fma v0, v[1], -v2, |v3|

.macro countdown n
    .if \n == 0
        .exitm
    .endif
    s_nop \n
    countdown (\n - 1)
.endm
countdown 3

.macro spin
.Lagain\@:
    s_cbranch_scc1 .Lagain\@
    .long \+
.endm
spin
spin

.macro define name, value
    .macro \name register
        s_mov_b32 \register, \value
    .endm
.endm
define five, 5
five s1
.purgem five
define five, 55
five "s2"

index = 0
.rept 3
    .rept 2
        v_mov_b32 v[index], index * 100
        index = index + 1
    .endr
.endr
.rept 0
    not assembled
.endr
.irp register, s0, vcc_lo, m0
    s_mov_b32 \register, 0
.endr
.irpc digit, 135
    s_nop \digit
.endr

.macro classify n
    .iflt \n
        .long 1
    .elseif \n > 9
        .long 2
    .else
        .ifeq \n
            .long 3
        .endif
        .ifgt \n
            .long 4
        .endif
    .endif
.endm
.irp n, -1, 0, 1, 10
    classify \n
.endr

.macro compare a, b
    .ifb \b
        .long 5
    .endif
    .ifc \a, \b
        .long 6
    .endif
    .ifnes "\a", "x"
        .long 7
    .endif
.endm
compare x
compare y, y
.ifdef index
    .long 8
.endif
.ifndef missing
    .long 9
.else
    .error "not reached"
.endif

.altmacro
.macro numbered n
    .long entry_\n
.endm
entry_6 = 66
numbered %index
.noaltmacro

// Each use of a symbol takes the value that it has at that point.
step = 1
.long step
step = step + 1
.long step

.globl k
.p2align 8
k: s_endpgm
.rodata
.amdhsa_kernel k
    .amdhsa_next_free_vgpr index
    .amdhsa_next_free_sgpr index * 2
.end_amdhsa_kernel
