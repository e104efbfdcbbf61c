// The inputs of instructions that reach no memory: arithmetic, selections, and moves between lanes.
#include "isa/mode.h"
#include "isa/registers.h"
#include "sim/dataflow/query.h"

enum { EVERY_DWORD = -1 };

static const gcnsim_register scc = {GCNSIM_FILE_SCC, 0, 1};

// Which dword of a 64-bit source the output depends on.
static int dword_that_counts(const struct query *query, unsigned role, unsigned lane) {
    if (role != ROLE_IMPLIED && query->instruction.operands[role].kind == OPERAND_SPECIAL)
        return EVERY_DWORD;
    if (role != ROLE_IMPLIED && query->instruction.operands[role].type == TYPE_LANE_MASK)
        return (int)lane / 32;
    if (is_packed(&query->instruction) && isa_is_source(role))
        return (int)source_part(&query->instruction, role - ROLE_SRC0, query->dword).shift / 32;
    enum isa_class op_class = query->operation->op_class;
    bool is_apart = op_class == CLASS_MOVE || op_class == CLASS_INDEXED_MOVE ||
                    op_class == CLASS_SCALAR_LOGIC || op_class == CLASS_SAVE_EXEC ||
                    op_class == CLASS_SELECT || op_class == CLASS_CONDITIONAL_MOVE;
    return is_apart && query->output.reg.file != GCNSIM_FILE_SCC ? (int)query->dword : EVERY_DWORD;
}

static void add_register(struct query *query, gcnsim_register reg, unsigned role, unsigned lane,
                         gcnsim_input_role input_role) {
    int only = dword_that_counts(query, role, lane);
    for (unsigned dword = 0; dword < reg.count; dword++)
        if (only == EVERY_DWORD || only == (int)dword || reg.count == 1)
            add_dword(query, reg, dword, lane, input_role);
}

static void add_source(struct query *query, enum operand_role role, unsigned lane) {
    add_register(query, source_register(query, role), role, lane, GCNSIM_INPUT_DATA);
}

// `first_lane` is where SRC0 comes from, which DPP may choose, or WAVE_LANES for a zero.
static void add_sources(struct query *query, unsigned lane, unsigned first_lane) {
    const struct register_list *reads = &query->uses.reads;
    for (unsigned i = 0; i < reads->count; i++) {
        gcnsim_register reg = reads->registers[i];
        unsigned role = reads->roles[i], from = role == ROLE_SRC0 ? first_lane : lane;
        bool only_masks =
            role == ROLE_IMPLIED && gcnsim_is_exec(reg) && query->operation->family != FAMILY_SALU;
        bool is_index = role == ROLE_IMPLIED && reg.file == GCNSIM_FILE_SCALAR && reg.first == REG_M0;
        if (!only_masks && from < WAVE_LANES)
            add_register(query, reg, role, from, is_index ? GCNSIM_INPUT_ADDRESS : GCNSIM_INPUT_DATA);
    }
}

// The table does not list what s_getreg reads, since that depends on its immediate.
static void add_hardware_register(struct query *query, unsigned lane) {
    static const gcnsim_register status[] = {
        {GCNSIM_FILE_SCC, 0, 1}, {GCNSIM_FILE_SCALAR, REG_VCC, 2}, {GCNSIM_FILE_SCALAR, REG_EXEC, 2}};
    unsigned id = hardware_field(query->instruction.operands[ROLE_SRC0].value).id;
    for (size_t i = 0; id == HW_STATUS && i < COUNT_OF(status); i++)
        add_register(query, status[i], ROLE_IMPLIED, lane, GCNSIM_INPUT_DATA);
}

static bool find_scalar_inputs(struct query *query) {
    unsigned lane = query->output.lane;
    if (query->instruction.opcode == OP_S_GETREG_B32)
        add_hardware_register(query, lane);
    enum isa_class op_class = query->operation->op_class;
    if (op_class == CLASS_SELECT || op_class == CLASS_CONDITIONAL_MOVE) {
        bool is_set = register_value(query, scc, 0, 0);
        add_source(query, is_set ? ROLE_SRC0 : ROLE_SRC1, lane);
        add_dword(query, scc, 0, lane, GCNSIM_INPUT_CONDITION);
        return is_set || op_class == CLASS_SELECT;
    }
    if (query->role == ROLE_DST && op_class == CLASS_SAVE_EXEC)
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
    return permute_lane(source_value(query, ROLE_ADDRESS, lane),
                        (uint32_t)query->instruction.modifiers[MOD_OFFSET0]);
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

static bool find_swapped_inputs(struct query *query, unsigned lane) {
    struct permlane_route route = permlane_route(&query->instruction, query->exec, lane);
    if (route.source != NO_LANE)
        add_operand(query, route.from, (unsigned)route.source, GCNSIM_INPUT_DATA);
    return route.is_written && source_register(query, route.to).first == query->output.reg.first;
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

static bool find_lanewise_inputs(struct query *query, unsigned lane) {
    const struct instruction *instruction = &query->instruction;
    unsigned first_lane = lane;
    if (instruction->extension == EXTENSION_DPP) {
        int8_t map[WAVE_LANES];
        // A lane that DPP leaves out keeps its VGPR, and gets a zero in a lane mask.
        if (!(dpp_route(query->target, instruction, query->exec, map) >> lane & 1))
            return query->output.reg.file == GCNSIM_FILE_SCALAR;
        first_lane = map[lane] == NO_LANE ? WAVE_LANES : (unsigned)map[lane];
    }
    if (query->operation->op_class == CLASS_SELECT &&
        instruction->operands[ROLE_SRC2].kind != OPERAND_SPECIAL)
        add_selected(query, lane, first_lane);
    else
        add_sources(query, lane, first_lane);
    if (query->role == ROLE_DST && result_placement(query->target, instruction).keeps_rest)
        add_dword(query, query->output.reg, 0, lane, GCNSIM_INPUT_KEPT);
    return true;
}

static bool find_matrix_inputs(struct query *query, unsigned lane) {
    const struct register_list *reads = &query->uses.reads;
    unsigned accumulator = accumulator_role(query->instruction.opcode);
    unsigned width = query->operation->matrix.a == ELEMENT_F64 ? 2 : 1;
    // The factors come first, since a register that is also in the accumulator is listed only once.
    for (unsigned i = 0; i < reads->count; i++)
        if (reads->roles[i] != accumulator && reads->roles[i] != ROLE_IMPLIED)
            add_operand(query, reads->roles[i], lane, GCNSIM_INPUT_SPREAD);
    for (unsigned i = 0; i < width; i++)
        add_dword(query, source_register(query, accumulator), query->dword / width * width + i, lane,
                  GCNSIM_INPUT_DATA);
    return true;
}

static bool find_vector_inputs(struct query *query, unsigned lane) {
    int8_t map[WAVE_LANES];
    switch (query->instruction.opcode) {
    case OP_V_SWAP_B32:
        add_operand(query, query->role == ROLE_DST ? ROLE_SRC0 : ROLE_DST, lane, GCNSIM_INPUT_DATA);
        return true;
    case OP_V_PERMLANE16_SWAP_B32:
    case OP_V_PERMLANE32_SWAP_B32: return find_swapped_inputs(query, lane);
    case OP_V_PK_MOV_B32: add_source(query, ROLE_SRC0 + query->dword, lane); return true;
    case OP_DS_SWIZZLE_B32:
        swizzle_lane_map(query->target, &query->instruction, map);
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
    if (isa_is_scalar(query->operation))
        return find_scalar_inputs(query);
    // Interpolation reads LDS for each lane, and lds_direct once for the whole wave.
    add_lane_reads(query, query->operation->family == FAMILY_INTERP ? lane : 0, GCNSIM_INPUT_DATA);
    if (query->operation->family == FAMILY_MATRIX)
        return find_matrix_inputs(query, lane);
    enum isa_class op_class = query->operation->op_class;
    if (op_class == CLASS_READ_LANE || op_class == CLASS_WRITE_LANE) {
        unsigned chosen = query->instruction.operands[ROLE_SRC1].kind
                              ? selected_lane(source_value(query, ROLE_SRC1, 0))
                              : first_active_lane(query->exec);
        add_operand(query, ROLE_SRC0, chosen, GCNSIM_INPUT_DATA);
        add_operand(query, ROLE_SRC1, lane, GCNSIM_INPUT_ADDRESS);
        return op_class == CLASS_READ_LANE || chosen == lane;
    }
    if (query->output.reg.file != GCNSIM_FILE_SCALAR)
        return is_lane_on(query, lane) && find_vector_inputs(query, lane);
    // The output is half of a lane mask, so the lane is taken to be in that half. An inactive lane's bit is
    // zero.
    lane = lane % 32 + 32 * (query->dword % 2);
    if (is_lane_on(query, lane))
        return find_vector_inputs(query, lane);
    add_exec(query, lane);
    return true;
}
