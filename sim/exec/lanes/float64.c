// f64 arithmetic.
#define REAL_BITS 64
#include "sim/exec/lanes/real_operations.h"

// Hardware gets only the upper half of these results right. Compiled code refines them, which also works on
// exact ones.
LANEWISE64(reciprocal, 1, QWORD | NAN_1 | LONG, 1 / real(a))
LANEWISE64(square_root, 1, QWORD | NAN_1 | LONG, root_f64(real(a)))
LANEWISE64(reciprocal_root, 1, QWORD | NAN_1 | LONG, 1 / root_f64(real(a)))
LANEWISE64(rcp_clamp, 1, QWORD | NAN_1 | LONG, infinity_to_largest((vbits)(1 / real(a))))
LANEWISE64(rsq_clamp, 1, QWORD | NAN_1 | LONG, infinity_to_largest((vbits)(1 / root_f64(real(a)))))

static const struct semantics rows[] = {
    SEMANTICS(MICRO_FLUSH_F64, flush),
    SEMANTICS(MICRO_CLAMP_F64, clamp),
    SEMANTICS(MICRO_OMOD_F64, omod),

    SEMANTICS(OP_V_ADD_F64, add),
    SEMANTICS(OP_V_MUL_F64, mul),
    SEMANTICS(OP_V_FMA_F64, fused_mad),
    SEMANTICS(OP_V_FMAC_F64, fused_mad),
    SEMANTICS(OP_V_MIN_F64, min, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_MAX_F64, max, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_FLOOR_F64, to_floor),
    SEMANTICS(OP_V_CEIL_F64, to_ceiling),
    SEMANTICS(OP_V_TRUNC_F64, round_to_zero),
    SEMANTICS(OP_V_RNDNE_F64, round_to_even, .flags = SEM_ROUNDS_TO_NEAREST),
    SEMANTICS(OP_V_FRACT_F64, fract),
    SEMANTICS(OP_V_LDEXP_F64, load_exponent),
    SEMANTICS(OP_V_FREXP_MANT_F64, frexp_mantissa),
    SEMANTICS(OP_V_FREXP_EXP_I32_F64, frexp_exponent),
    SEMANTICS(OP_V_DIV_SCALE_F64, div_scale),
    SEMANTICS(OP_V_DIV_FMAS_F64, div_fmas, .flags = SEM_KEEPS_INPUT_DENORMALS),
    SEMANTICS(OP_V_DIV_FIXUP_F64, div_fixup),
    SEMANTICS(OP_V_RCP_F64, reciprocal, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_SQRT_F64, square_root, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_RSQ_F64, reciprocal_root, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_RCP_CLAMP_F64, rcp_clamp, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_RSQ_CLAMP_F64, rsq_clamp, .flags = SEM_APPROXIMATE),
};

DEFINE_LANE_TABLE(float64, rows);
