// Parameter interpolation. A pixel wave finds its primitives' attributes in LDS, where M0 says.
#include "sim/exec/ops/interpolate.h"

#include "sim/exec/memory/access.h"
#include "sim/exec/ops/semantics.h"
#include "sim/exec/stage.h"

// Bit N of M0[30:16] says that quad N + 1 starts a new primitive.
uint32_t parameter_address(uint32_t m0, uint32_t attribute, uint32_t channel, enum parameter parameter,
                           unsigned lane) {
    uint32_t starts = (uint32_t)bit_field(m0, 16, 15);
    uint32_t primitive = (uint32_t)__builtin_popcountll(starts & low_bits(lane / QUAD_LANES));
    uint32_t primitive_count = (uint32_t)__builtin_popcount(starts) + 1;
    uint32_t dword = parameter == PARAMETER_P20 ? 8 + channel : 2 * channel + (parameter == PARAMETER_P10);
    return (m0 & 0xffff) + PARAMETER_RECORD_SIZE * (attribute * primitive_count + primitive) + 4 * dword;
}

gcnsim_interpolant gcnsim_interpolant_at(uint32_t m0, uint64_t address) {
    uint64_t dword = (address - (m0 & 0xffff)) % PARAMETER_RECORD_SIZE / 4;
    return dword >= 8 ? GCNSIM_P20 : dword % 2 ? GCNSIM_P10 : GCNSIM_P0;
}

// The sources are the parameter, the attribute and the channel.
static struct op *read_parameter(struct wave *wave, struct op *op) {
    const struct stage *stage = dispatch_of(wave)->stage;
    if (dispatch_of(wave)->checks_stage && stage && stage->check_parameter)
        stage->check_parameter(stage, wave, op);
    FOR_EACH_LANE (lane, read_pair(wave, op->lanes)) {
        uint32_t address = parameter_address(wave->registers[REG_M0], (uint32_t)op->sources[1].constant,
                                             (uint32_t)op->sources[2].constant,
                                             (enum parameter)op->sources[0].constant, lane);
        const uint8_t *host = reach(wave, op, lane,
                                    (struct place){.space = GCNSIM_SPACE_LDS,
                                                   .address = address,
                                                   .is_dropped = address + 4 > wave->lds_size},
                                    4, false);
        wave->registers[op->dst + lane] = host ? (uint32_t)load_bytes(host, 4) : 0;
    }
    return run_next(wave, op);
}

static const struct semantics rows[] = {
    HANDLER(OP_V_INTERP_MOV_F32, read_parameter),
    // The translator follows each read with a v_mad_f32. The manuals do not say whether hardware fuses it.
    HANDLER(OP_V_INTERP_P1_F32, read_parameter, .flags = SEM_APPROXIMATE),
    HANDLER(OP_V_INTERP_P2_F32, read_parameter, .flags = SEM_APPROXIMATE),
    HANDLER(OP_V_INTERP_P1LL_F16, read_parameter, .flags = SEM_APPROXIMATE),
    HANDLER(OP_V_INTERP_P1LV_F16, read_parameter, .flags = SEM_APPROXIMATE),
    HANDLER(OP_V_INTERP_P2_LEGACY_F16, read_parameter, .flags = SEM_APPROXIMATE),
    HANDLER(OP_V_INTERP_P2_F16, read_parameter, .flags = SEM_APPROXIMATE),
};

DEFINE_SEMANTICS_TABLE(interpolate_semantics, rows);
