#include "sim/exec/ops/per_lane.h"

#include "sim/format/scalar_float.h"

static void write_lane(struct wave *wave, const struct op *op, size_t lane, uint64_t value, unsigned dwords) {
    for (size_t dword = 0; dword < dwords; dword++)
        wave->registers[op->dst + dword * WAVE_LANES + lane] = (uint32_t)(value >> 32 * dword);
}

static void read_sources(const struct wave *wave, const struct op *op, size_t lane,
                         uint64_t sources[MAX_SOURCES]) {
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        sources[i] = read_lane64(wave, &op->sources[i], lane);
}

struct op *run_per_lane(struct wave *wave, struct op *op, lane_operation *operation, unsigned result_dwords) {
    FOR_EACH_LANE (lane, read_pair(wave, op->lanes)) {
        uint64_t sources[MAX_SOURCES];
        read_sources(wave, op, lane, sources);
        write_lane(wave, op, lane, operation(sources[0], sources[1], sources[2]), result_dwords);
    }
    return run_next(wave, op);
}

static uint64_t nan_by_rule(enum nan_rule rule, uint64_t sources[MAX_SOURCES], unsigned count,
                            unsigned bits) {
    if (rule == NAN_OF_DIFFERENCE)
        sources[1] ^= UINT64_C(1) << (bits - 1);
    return rule == NAN_OF_FMA ? nan_of_fma(sources, bits) : first_nan(sources, count, bits);
}

struct op *finish_with_nans(struct wave *wave, struct op *op, bool is_wide, unsigned source_count,
                            enum nan_rule rule) {
    const struct source result = {.slot = SLOT_NAN_RESULT, .is_row = true};
    unsigned bits = is_wide ? 64 : 32;
    FOR_EACH_LANE (lane, read_pair(wave, op->lanes)) {
        uint64_t value = read_lane64(wave, &result, lane);
        if (is_wide ? isnan(double_from_bits(value)) : isnan(float_from_bits(value))) {
            uint64_t sources[MAX_SOURCES];
            read_sources(wave, op, lane, sources);
            value = nan_by_rule(rule, sources, source_count, bits);
            value = wave->mode & MODE_IEEE ? nan_result(&value, 1, bits) : value;
        }
        write_lane(wave, op, lane, value, bits / 32);
    }
    return run_next(wave, op);
}
