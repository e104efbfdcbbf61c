// CDNA 4's instructions that bring data into the layouts of the matrix instructions.
#include "sim/effects/lanes.h"
#include "sim/exec/memory/access.h"
#include "sim/exec/ops/semantics.h"

enum { MAX_LANE_BYTES = 12 };

static inline __attribute__((always_inline)) void transpose(const uint8_t *data, unsigned bits, unsigned size,
                                                            uint32_t *rows) {
    unsigned count = size * 8 / bits;
    for (size_t lane = 0; lane < WAVE_LANES; lane++) {
        const uint8_t *group = data + lane / TRANSPOSED_LANES * TRANSPOSED_LANES * size;
        unsigned __int128 column = 0;
        _Pragma("GCC unroll 16") for (unsigned row = 0; row < count; row++) {
            size_t first_bit = transposed_bit(bits, (unsigned)lane, row);
            uint64_t element = bit_field(load_bytes(group + first_bit / 8, 2), first_bit % 8, bits);
            column |= (unsigned __int128)element << row * bits;
        }
        for (size_t dword = 0; dword < size / 4; dword++)
            rows[dword * WAVE_LANES + lane] = (uint32_t)(column >> 32 * dword);
    }
}

static inline __attribute__((always_inline)) struct op *read_transposed(struct wave *wave, struct op *op,
                                                                        unsigned bits, unsigned size) {
    const struct instruction *instruction = op->instruction;
    uint64_t exec = read_pair(wave, REG_EXEC);
    if (!exec)
        return run_next(wave, op);
    if (exec != ALL_LANES)
        return stop_unsupported(wave, op,
                                "a transposing LDS read while some lanes are off: EXEC must be all ones");
    const uint32_t *addresses = &wave->registers[operand_slot(&instruction->operands[ROLE_ADDRESS])];
    unsigned alignment = size == 8 ? 8 : 16;
    uint64_t misaligned = 0;
    uint8_t data[WAVE_LANES * MAX_LANE_BYTES + 1] = {0};
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t address = addresses[lane] + (uint32_t)instruction->modifiers[MOD_OFFSET0];
        for (uint64_t byte = 0; byte < size; byte += 4) {
            struct place place = {.space = GCNSIM_SPACE_LDS,
                                  .address = address + byte,
                                  .is_dropped = address + byte + 4 > wave->lds_size};
            const uint8_t *host = reach(wave, op, lane, place, 4, false);
            if (host)
                memcpy(data + (size_t)lane * size + byte, host, 4);
        }
        misaligned |= (uint64_t)(address % alignment != 0) << lane;
    }
    if (misaligned)
        return stop_wave(wave, op, GCNSIM_UNSUPPORTED, UNSUPPORTED_RULE, misaligned,
                         "gcnsim cannot execute a transposing LDS read whose address is no multiple of %u: "
                         "the result is undefined",
                         alignment);
    transpose(data, bits, size, &wave->registers[operand_slot(&instruction->operands[ROLE_DST])]);
    return run_next(wave, op);
}

#define TRANSPOSING_READ(bits, size)                                              \
    static struct op *read_transposed_b##bits(struct wave *wave, struct op *op) { \
        return read_transposed(wave, op, bits, size);                             \
    }

TRANSPOSING_READ(4, 8)
TRANSPOSING_READ(6, 12)
TRANSPOSING_READ(8, 8)
TRANSPOSING_READ(16, 8)

// The manual does not say what inactive lanes do, so a run with any is reported as approximate.
static struct op *swap_lanes(struct wave *wave, struct op *op) {
    const struct instruction *instruction = op->instruction;
    uint64_t exec = read_pair(wave, REG_EXEC);
    if (exec && exec != ALL_LANES)
        wave->worker->outcome.approximate[instruction->opcode] = true;
    uint32_t *rows[] = {[ROLE_DST] = &wave->registers[operand_slot(&instruction->operands[ROLE_DST])],
                        [ROLE_SRC0] = &wave->registers[operand_slot(&instruction->operands[ROLE_SRC0])]};
    uint32_t old[COUNT_OF(rows)][WAVE_LANES];
    memcpy(old[ROLE_DST], rows[ROLE_DST], sizeof *old);
    memcpy(old[ROLE_SRC0], rows[ROLE_SRC0], sizeof *old);
    FOR_EACH_LANE (lane, exec) {
        struct permlane_route route = permlane_route(instruction, exec, lane);
        if (route.is_written)
            rows[route.to][lane] = route.source == NO_LANE ? 0 : old[route.from][route.source];
    }
    return run_next(wave, op);
}

static const struct semantics rows[] = {
    HANDLER(OP_DS_READ_B64_TR_B4, read_transposed_b4, .flags = SEM_WHOLE_INSTRUCTION | SEM_APPROXIMATE),
    HANDLER(OP_DS_READ_B96_TR_B6, read_transposed_b6, .flags = SEM_WHOLE_INSTRUCTION | SEM_APPROXIMATE),
    HANDLER(OP_DS_READ_B64_TR_B8, read_transposed_b8, .flags = SEM_WHOLE_INSTRUCTION),
    HANDLER(OP_DS_READ_B64_TR_B16, read_transposed_b16, .flags = SEM_WHOLE_INSTRUCTION),
    HANDLER(OP_V_PERMLANE16_SWAP_B32, swap_lanes, .flags = SEM_WHOLE_INSTRUCTION),
    HANDLER(OP_V_PERMLANE32_SWAP_B32, swap_lanes, .flags = SEM_WHOLE_INSTRUCTION),
};

DEFINE_SEMANTICS_TABLE(rearrange_semantics, rows);
