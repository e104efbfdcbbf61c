// f64 arithmetic.
#define REAL_BITS 64
#include "sim/exec/lanes/approximation.h"
#include "sim/exec/lanes/real_operations.h"

// Hardware's reciprocals and roots are only as good as an f32, and compiled code refines them. These keep 23
// fraction bits, so that code which does not refine them fares no better here.
#define LAST_PLACE (UINT64_C(1) << (FRACTION_BITS - 23))

INLINE vbits shortened(vreal value) {
    return pick(is_nan((vbits)value), (vbits)value, ((vbits)value + LAST_PLACE / 2) & -LAST_PLACE);
}

INLINE vbits on_side(vbits nearest, vreal excess, gcnsim_approximation side) {
    return side == GCNSIM_APPROXIMATE_NEAREST
               ? nearest
               : neighbour((struct estimate){nearest, excess}, side, LAST_PLACE);
}

INLINE vsigned is_just_above_power(vbits value) {
    return (value & (SMALLEST_NORMAL - 1)) == 1;
}

// Next to a power of two, hardware gives the number next to the power's reciprocal. Division needs that.
INLINE vbits reciprocal_of(vbits value, gcnsim_approximation side) {
    vbits nearest = shortened(1 / real(value));
    if (side == GCNSIM_APPROXIMATE_NEAREST &&
        !any_bit((vu32)(is_just_below_power(value) | is_just_above_power(value))))
        return nearest;
    vbits excess = fused(value ^ SIGN_BIT, nearest, all(POWER_OF_TWO(0))) ^ (value & SIGN_BIT);
    vsigned is_normal = ~is_below(value, SMALLEST_NORMAL) & is_below(value, INFINITY_BITS);
    vbits result =
        pick(is_normal & is_just_below_power(value), nearest + 1, on_side(nearest, real(excess), side));
    return pick(is_normal & is_just_above_power(value), nearest - 1, result);
}

// A tiny number is scaled up, so that the excess does not underflow.
INLINE vbits root_of(vbits value, gcnsim_approximation side) {
    vbits nearest = shortened(root_f64(real(value)));
    vbits scale = pick(is_below(value, POWER_OF_TWO(0)), all(POWER_OF_TWO(100)), all(POWER_OF_TWO(0)));
    vbits root = times(nearest, scale);
    return on_side(nearest, real(fused(root ^ SIGN_BIT, root, times(times(value, scale), scale))), side);
}

INLINE vbits shortened_reciprocal_root(vreal value) {
#ifdef HOST_ESTIMATES_ROOTS
    // One step of third order takes 14 bits to 40. That settles the rounding, except near a tie.
    enum { MARGIN = 1 << (FRACTION_BITS + 1 - 40) };
    vreal rough = rough_reciprocal_root_f64(value);
    vreal shortfall = fused_f64(-(value * rough), rough, splat_f64(1));
    vreal series = fused_f64(shortfall, splat_f64(0.375), splat_f64(0.5));
    vbits refined = (vbits)fused_f64(rough * shortfall, series, rough);
    vbits raised = refined + (LAST_PLACE / 2 + MARGIN);
    if (!any_bit((vu32)(((raised & (LAST_PLACE - 2 * MARGIN)) == 0) | is_nan(refined))))
        return raised & -LAST_PLACE;
#endif
    return shortened(1 / root_f64(value));
}

INLINE vbits reciprocal_root_of(vbits value, gcnsim_approximation side) {
    vbits nearest = shortened_reciprocal_root(real(value));
    if (side == GCNSIM_APPROXIMATE_NEAREST && !any_bit((vu32)is_just_above_power(value)))
        return nearest;
    vbits root = times(value, nearest), root_error = fused(value, nearest, root ^ SIGN_BIT);
    vbits excess =
        fused(root_error ^ SIGN_BIT, nearest, fused(root ^ SIGN_BIT, nearest, all(POWER_OF_TWO(0))));
    vsigned has_exact_power =
        ((nearest & (SMALLEST_NORMAL - 1)) == 0) & has_exponent(nearest) & ~is_below(value, SMALLEST_NORMAL);
    return pick(has_exact_power & is_just_above_power(value), nearest - 1,
                on_side(nearest, real(excess), side));
}

LANEWISE64(reciprocal, 1, QWORD | NAN_1 | LONG, reciprocal_of(a, in->immediate))
LANEWISE64(square_root, 1, QWORD | NAN_1 | LONG, root_of(a, in->immediate))
LANEWISE64(reciprocal_root, 1, QWORD | NAN_1 | LONG, reciprocal_root_of(a, in->immediate))
LANEWISE64(rcp_clamp, 1, QWORD | NAN_1 | LONG, infinity_to_largest(reciprocal_of(a, in->immediate)))
LANEWISE64(rsq_clamp, 1, QWORD | NAN_1 | LONG, infinity_to_largest(reciprocal_root_of(a, in->immediate)))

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
    SEMANTICS(OP_V_RCP_F64, reciprocal, .flags = SEM_APPROXIMATE | SEM_FUNCTION),
    SEMANTICS(OP_V_SQRT_F64, square_root, .flags = SEM_APPROXIMATE | SEM_FUNCTION),
    SEMANTICS(OP_V_RSQ_F64, reciprocal_root, .flags = SEM_APPROXIMATE | SEM_FUNCTION),
    SEMANTICS(OP_V_RCP_CLAMP_F64, rcp_clamp, .flags = SEM_APPROXIMATE | SEM_FUNCTION),
    SEMANTICS(OP_V_RSQ_CLAMP_F64, rsq_clamp, .flags = SEM_APPROXIMATE | SEM_FUNCTION),
};

DEFINE_LANE_TABLE(float64, rows);
