#include "sim/target/float_mode.h"

#include "isa/mode.h"
#include "sim/support/error.h"

static const uint32_t all_kept = DENORMAL_INPUTS_KEPT | DENORMAL_OUTPUTS_KEPT;

gcnsim_status mode_bits(const gcnsim_float_mode *mode, uint32_t *bits, gcnsim_error *error) {
    if (((unsigned)mode->rounding_f32 | mode->rounding_f64 | mode->denormals_f32 | mode->denormals_f64) > 3)
        return fail(error, GCNSIM_ERROR, "the float mode has an unknown rounding or denormal setting");
    *bits = (uint32_t)mode->rounding_f32 << MODE_ROUND_F32_SHIFT |
            (uint32_t)mode->rounding_f64 << MODE_ROUND_F64_SHIFT |
            (all_kept ^ mode->denormals_f32) << MODE_DENORMAL_F32_SHIFT |
            (all_kept ^ mode->denormals_f64) << MODE_DENORMAL_F64_SHIFT | (mode->no_ieee ? 0 : MODE_IEEE) |
            (mode->no_dx10_clamp ? 0 : MODE_DX10_CLAMP) | (mode->fp16_overflow ? MODE_FP16_OVERFLOW : 0);
    return GCNSIM_OK;
}

gcnsim_float_mode mode_from_bits(uint32_t bits) {
    return (gcnsim_float_mode){.rounding_f32 = bits >> MODE_ROUND_F32_SHIFT & 3,
                               .rounding_f64 = bits >> MODE_ROUND_F64_SHIFT & 3,
                               .denormals_f32 = all_kept ^ (bits >> MODE_DENORMAL_F32_SHIFT & 3),
                               .denormals_f64 = all_kept ^ (bits >> MODE_DENORMAL_F64_SHIFT & 3),
                               .no_ieee = !(bits & MODE_IEEE),
                               .no_dx10_clamp = !(bits & MODE_DX10_CLAMP),
                               .fp16_overflow = bits & MODE_FP16_OVERFLOW};
}
