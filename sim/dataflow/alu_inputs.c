// The inputs of instructions that reach no memory: arithmetic, selections, and moves between lanes.
#include "isa/registers.h"
#include "sim/dataflow/query.h"
#include "sim/exec/translate/vector.h"

enum { EVERY_DWORD = -1 };

static const gcnsim_register scc = {GCNSIM_FILE_SCC, 0, 1};

// Whether each half of a 64-bit result comes from the same half of the sources.
static bool keeps_dwords_apart(const struct isa_operation *operation) {
    static const char *const prefixes[] = {"s_and", "s_or",  "s_xor",  "s_nand",    "s_nor", "s_xnor",
                                           "s_not", "s_mov", "s_cmov", "s_cselect", "s_wqm", "v_mov_b64"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(operation->name, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

static int dword_that_counts(const struct query *query, unsigned role) {
    if (role != ROLE_IMPLIED && isa_is_source(role) && query->instruction.operands[role].type == TYPE_V2F32 &&
        query->instruction.encoding == ENCODING_VOP3P)
        return query->instruction.modifiers[query->dword ? MOD_OP_SEL_HI : MOD_OP_SEL] >> (role - ROLE_SRC0) &
               1;
    bool is_apart = query->output.reg.file != GCNSIM_FILE_SCC && keeps_dwords_apart(query->operation);
    return is_apart ? (int)query->dword : EVERY_DWORD;
}

static bool is_lane_mask(const struct query *query, unsigned role, gcnsim_register reg) {
    if (role != ROLE_IMPLIED)
        return query->instruction.operands[role].type == TYPE_LANE_MASK;
    return query->operation->family != FAMILY_SALU && reg.file == GCNSIM_FILE_SCALAR && reg.first == REG_VCC;
}

// `first_lane` is where SRC0 comes from, which DPP may choose.
static void add_sources(struct query *query, unsigned lane, unsigned first_lane) {
    const struct register_list *reads = &query->uses.reads;
    for (unsigned i = 0; i < reads->count; i++) {
        gcnsim_register reg = reads->registers[i];
        unsigned role = reads->roles[i];
        bool is_exec = role == ROLE_IMPLIED && reg.file == GCNSIM_FILE_SCALAR && reg.first == REG_EXEC;
        if ((is_exec && query->operation->family != FAMILY_SALU) ||
            (role == ROLE_SRC0 && first_lane >= WAVE_LANES))
            continue;
        bool is_index = role == ROLE_IMPLIED && reg.file == GCNSIM_FILE_SCALAR && reg.first == REG_M0;
        int only = is_lane_mask(query, role, reg) ? (int)lane / 32 : dword_that_counts(query, role);
        for (unsigned dword = 0; dword < reg.count; dword++)
            if (only == EVERY_DWORD || only == (int)dword || reg.count == 1)
                add_dword(query, reg, dword, role == ROLE_SRC0 ? first_lane : lane,
                          is_index ? GCNSIM_INPUT_ADDRESS : GCNSIM_INPUT_DATA);
    }
    add_lane_reads(query, lane, GCNSIM_INPUT_DATA);
}

static bool find_scalar_inputs(struct query *query) {
    unsigned lane = query->output.lane;
    bool is_set = register_value(query, scc, 0, 0);
    switch (query->instruction.opcode) {
    case OP_S_CMOV_B32:
    case OP_S_CMOV_B64:
    case OP_S_CMOVK_I32:
        if (!is_set)
            return false;
        // fall through
    case OP_S_CSELECT_B32:
    case OP_S_CSELECT_B64:
        add_dword(query, source_register(query, is_set ? ROLE_SRC0 : ROLE_SRC1), query->dword, lane,
                  GCNSIM_INPUT_DATA);
        add_dword(query, scc, 0, lane, GCNSIM_INPUT_CONDITION);
        return true;
    default: break;
    }
    if (query->role == ROLE_DST && strstr(query->operation->name, "saveexec"))
        add_dword(query, (gcnsim_register){GCNSIM_FILE_SCALAR, REG_EXEC, 2}, query->dword, lane,
                  GCNSIM_INPUT_DATA);
    else
        add_sources(query, lane, lane);
    return true;
}

// A lane whose source is off gets zero.
static void add_from_lane(struct query *query, enum operand_role role, unsigned source) {
    if (is_lane_on(query, source))
        add_operand(query, role, source, GCNSIM_INPUT_DATA);
    else
        add_exec(query, source);
}

static unsigned addressed_lane(const struct query *query, unsigned lane) {
    uint32_t offset = (uint32_t)query->instruction.modifiers[MOD_OFFSET0];
    return (source_value(query, ROLE_ADDRESS, lane) + offset) / 4 % WAVE_LANES;
}

static void add_highest_sender(struct query *query, unsigned lane) {
    for (unsigned sender = WAVE_LANES; sender-- > 0;) {
        if (is_lane_on(query, sender) && addressed_lane(query, sender) == lane) {
            add_operand(query, ROLE_DATA0, sender, GCNSIM_INPUT_DATA);
            add_operand(query, ROLE_ADDRESS, sender, GCNSIM_INPUT_ADDRESS);
            return;
        }
    }
}

// The upper lanes of the destination change places with the lower lanes of the source.
static bool find_swapped_inputs(struct query *query, unsigned lane, unsigned distance) {
    enum { FETCH_INACTIVE = 1, BOUND_CONTROL = 2 };
    int32_t controls = query->instruction.modifiers[MOD_OP_SEL];
    bool is_destination = query->role == ROLE_DST;
    if (is_destination != ((lane & distance) != 0))
        return false;
    bool is_found = is_lane_on(query, lane ^ distance) || controls & FETCH_INACTIVE;
    if (is_found)
        add_operand(query, is_destination ? ROLE_SRC0 : ROLE_DST, lane ^ distance, GCNSIM_INPUT_DATA);
    return is_found || controls & BOUND_CONTROL;
}

// Gives the lane that SRC0 comes from, or WAVE_LANES for a zero. Returns false if the lane is not written.
static bool follow_dpp(const struct query *query, unsigned lane, unsigned *source) {
    const int32_t *modifiers = query->instruction.modifiers;
    int8_t map[WAVE_LANES];
    *source = lane;
    if (query->instruction.extension != EXTENSION_DPP)
        return true;
    uint64_t enabled =
        dpp_enabled_lanes((uint32_t)modifiers[MOD_ROW_MASK], (uint32_t)modifiers[MOD_BANK_MASK]);
    if (!dpp_lane_map(query->target, (uint32_t)modifiers[MOD_DPP_CTRL], map) || !(enabled >> lane & 1))
        return false;
    bool is_found = map[lane] >= 0 && is_lane_on(query, (unsigned)map[lane]);
    *source = is_found ? (unsigned)map[lane] : WAVE_LANES;
    return is_found || modifiers[MOD_BOUND_CTRL];
}

static void add_selected(struct query *query, unsigned lane, unsigned first_lane) {
    gcnsim_register mask = source_register(query, ROLE_SRC2);
    uint32_t half = mask.count ? register_value(query, mask, lane / 32, 0)
                               : (uint32_t)(query->instruction.operands[ROLE_SRC2].value >> lane / 32 * 32);
    if (half >> lane % 32 & 1)
        add_operand(query, ROLE_SRC1, lane, GCNSIM_INPUT_DATA);
    else if (first_lane < WAVE_LANES)
        add_operand(query, ROLE_SRC0, first_lane, GCNSIM_INPUT_DATA);
    add_dword(query, mask, lane / 32, lane, GCNSIM_INPUT_CONDITION);
}

static bool keeps_part_of_result(const struct query *query) {
    const struct instruction *instruction = &query->instruction;
    if (query->role != ROLE_DST || query->output.reg.file != GCNSIM_FILE_VECTOR)
        return false;
    if (instruction->extension == EXTENSION_SDWA)
        return sdwa_part((uint32_t)instruction->modifiers[MOD_DST_SEL]).width < 32 &&
               instruction->modifiers[MOD_DST_UNUSED] == SDWA_PRESERVE;
    const struct semantics *semantics = find_semantics(GCNSIM_SIMD_BASELINE, instruction->opcode);
    bool keeps_rest = false;
    if (semantics && is_16_bit(instruction->operands[ROLE_DST].type))
        half_written(query->target, instruction, semantics->flags, &keeps_rest);
    return keeps_rest;
}

static bool find_lanewise_inputs(struct query *query, unsigned lane) {
    unsigned first_lane;
    if (!follow_dpp(query, lane, &first_lane))
        return query->output.reg.file == GCNSIM_FILE_SCALAR;
    if (query->instruction.opcode == OP_V_CNDMASK_B32)
        add_selected(query, lane, first_lane);
    else
        add_sources(query, lane, first_lane);
    if (keeps_part_of_result(query))
        add_dword(query, query->output.reg, 0, lane, GCNSIM_INPUT_KEPT);
    return true;
}

static bool find_matrix_inputs(struct query *query, unsigned lane) {
    const struct register_list *reads = &query->uses.reads;
    unsigned accumulator = strstr(query->operation->name, "smfmac") ? ROLE_SRC3 : ROLE_SRC2;
    unsigned width = strstr(query->operation->name, "_f64_") ? 2 : 1;
    for (unsigned i = 0; i < width; i++)
        add_dword(query, source_register(query, accumulator), query->dword / width * width + i, lane,
                  GCNSIM_INPUT_DATA);
    for (unsigned i = 0; i < reads->count; i++)
        if (reads->roles[i] != accumulator && reads->roles[i] != ROLE_IMPLIED)
            add_operand(query, reads->roles[i], lane, GCNSIM_INPUT_SPREAD);
    return true;
}

static bool find_vector_inputs(struct query *query, unsigned lane) {
    int8_t map[WAVE_LANES];
    switch (query->instruction.opcode) {
    case OP_V_SWAP_B32:
        add_operand(query, query->role == ROLE_DST ? ROLE_SRC0 : ROLE_DST, lane, GCNSIM_INPUT_DATA);
        return true;
    case OP_V_PERMLANE16_SWAP_B32: return find_swapped_inputs(query, lane, 16);
    case OP_V_PERMLANE32_SWAP_B32: return find_swapped_inputs(query, lane, 32);
    case OP_V_PK_MOV_B32:
        add_dword(query, source_register(query, ROLE_SRC0 + query->dword),
                  query->instruction.modifiers[MOD_OP_SEL] >> query->dword & 1, lane, GCNSIM_INPUT_DATA);
        return true;
    case OP_DS_SWIZZLE_B32:
        swizzle_lane_map(query->target, (uint32_t)query->instruction.modifiers[MOD_OFFSET0], map);
        add_from_lane(query, ROLE_DATA0, (unsigned)map[lane]);
        return true;
    case OP_DS_BPERMUTE_B32:
        add_from_lane(query, ROLE_DATA0, addressed_lane(query, lane));
        add_operand(query, ROLE_ADDRESS, lane, GCNSIM_INPUT_ADDRESS);
        return true;
    case OP_DS_PERMUTE_B32: add_highest_sender(query, lane); return true;
    default: return find_lanewise_inputs(query, lane);
    }
}

bool find_alu_inputs(struct query *query) {
    unsigned lane = query->output.lane;
    if (query->operation->family == FAMILY_SALU || query->operation->family == FAMILY_SMEM)
        return find_scalar_inputs(query);
    if (query->operation->family == FAMILY_MATRIX)
        return find_matrix_inputs(query, lane);
    switch (query->instruction.opcode) {
    case OP_V_READFIRSTLANE_B32:
        add_operand(query, ROLE_SRC0, query->exec ? first_lane(query->exec) : 0, GCNSIM_INPUT_DATA);
        return true;
    case OP_V_READLANE_B32:
    case OP_V_WRITELANE_B32: {
        unsigned chosen = source_value(query, ROLE_SRC1, 0) % WAVE_LANES;
        add_operand(query, ROLE_SRC0, chosen, GCNSIM_INPUT_DATA);
        add_operand(query, ROLE_SRC1, lane, GCNSIM_INPUT_ADDRESS);
        return query->instruction.opcode == OP_V_READLANE_B32 || chosen == lane;
    }
    default: break;
    }
    if (query->output.reg.file != GCNSIM_FILE_SCALAR)
        return is_lane_on(query, lane) && find_vector_inputs(query, lane);
    // A lane mask: the lane that matters is the one in this half. Lanes that are off get a zero.
    lane = lane % 32 + 32 * (query->dword % 2);
    if (is_lane_on(query, lane))
        return find_vector_inputs(query, lane);
    add_exec(query, lane);
    return true;
}
