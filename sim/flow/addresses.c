#include "sim/flow/addresses.h"

#include "sim/effects/lanes.h"
#include "sim/support/bits.h"

// Scalar registers go by their operand codes, and these places follow.
enum { PLACE_SCC = SCALAR_REGISTER_COUNT, FIRST_LANE_PLACE };

static const struct known_value unknown = {.kind = VALUE_UNKNOWN};

static unsigned lane_place(unsigned vgpr, unsigned lane) {
    return FIRST_LANE_PLACE + vgpr * WAVE_LANES + lane;
}

static bool has_scalar(const struct scalar_set *set, unsigned place) {
    return place < SCALAR_REGISTER_COUNT && set->words[place / 64] >> place % 64 & 1;
}

static struct known_value constant(uint64_t number) {
    return (struct known_value){.kind = VALUE_CONSTANT, .number = (uint32_t)number};
}

static struct known_value value_at(const struct known_values *known, unsigned place) {
    if (has_scalar(&known->preserved, place))
        return (struct known_value){(uint16_t)place, VALUE_AT_ENTRY, place};
    for (unsigned i = 0; i < known->count; i++)
        if (known->values[i].place == place)
            return known->values[i];
    return unknown;
}

static bool is_entry_value(struct known_value value, unsigned scalar) {
    return value.kind == VALUE_AT_ENTRY && value.number == scalar;
}

static struct known_value scalar_value(const struct known_values *known, const struct operand *operand,
                                       unsigned dword) {
    return operand->kind == OPERAND_SCALAR ? value_at(known, operand->index + dword) : unknown;
}

static void forget(struct known_values *known, unsigned first, unsigned end) {
    for (unsigned place = first; place < end && place < SCALAR_REGISTER_COUNT; place++)
        known->preserved.words[place / 64] &= ~(UINT64_C(1) << place % 64);
    for (unsigned i = known->count; i--;)
        if (known->values[i].place >= first && known->values[i].place < end)
            known->values[i] = known->values[--known->count];
}

static void forget_results(struct known_values *known, const struct register_list *writes) {
    for (const gcnsim_register *reg = writes->registers; reg < writes->registers + writes->count; reg++) {
        if (reg->file == GCNSIM_FILE_SCALAR)
            forget(known, reg->first, reg->first + reg->count);
        else if (reg->file == GCNSIM_FILE_VECTOR)
            forget(known, lane_place(reg->first, 0), lane_place(reg->first + reg->count, 0));
        else if (reg->file == GCNSIM_FILE_SCC)
            forget(known, PLACE_SCC, PLACE_SCC + 1);
    }
}

static void assign(struct known_values *known, unsigned place, struct known_value value) {
    forget(known, place, place + 1);
    value.place = (uint16_t)place;
    if (is_entry_value(value, place))
        known->preserved.words[place / 64] |= UINT64_C(1) << place % 64;
    else if (value.kind != VALUE_UNKNOWN && known->count < MAX_KNOWN_VALUES)
        known->values[known->count++] = value;
}

// What an instruction writes to its scalar destination and to SCC.
struct results {
    struct known_value dwords[2], scc;
};

static struct results pair(uint64_t value) {
    return (struct results){.dwords = {constant(value), constant(value >> 32)}};
}

static struct results add_offset(const struct known_values *known, const struct instruction *instruction) {
    enum isa_opcode opcode = instruction->opcode;
    const struct operand *offset = &instruction->operands[ROLE_SRC1];
    struct known_value base = scalar_value(known, &instruction->operands[ROLE_SRC0], 0);
    struct known_value carry =
        opcode == OP_S_ADDC_U32 || opcode == OP_S_SUBB_U32 ? value_at(known, PLACE_SCC) : constant(0);
    if (base.kind != VALUE_CONSTANT || carry.kind != VALUE_CONSTANT || offset->kind != OPERAND_CONSTANT)
        return (struct results){0};
    uint64_t change = (uint64_t)(uint32_t)offset->value + carry.number;
    uint64_t sum =
        opcode == OP_S_ADD_U32 || opcode == OP_S_ADDC_U32 ? base.number + change : base.number - change;
    return (struct results){.dwords = {constant(sum)}, .scc = constant(sum >> 32 & 1)};
}

// Reads an address from a global offset table, unless a kernel could overwrite that. Returns false if memory
// runs out.
static bool load_address(const struct known_values *known, const struct instruction *instruction,
                         struct flow_graph *graph, struct results *results) {
    const struct operand *offset = &instruction->operands[ROLE_OFFSET];
    bool has_offset = instruction->modifiers[MOD_OFFSET0] ||
                      (offset->kind != OPERAND_NONE && (offset->kind != OPERAND_CONSTANT || offset->value));
    uint64_t address;
    if (has_offset || !holds_address(known, &instruction->operands[ROLE_BASE], &address) || address % 4)
        return true;
    const struct region *region = address_space_find(graph->source.memory, address);
    if (!region || region->writable || region->owner != OWNER_OTHER || !region_holds(region, address, 8))
        return true;
    *results = pair(load_bytes(region->host + (address - region->base), 8));
    return snapshot_add(&graph->snapshot, region, address, 8);
}

// Returns false unless the instruction names one lane of one VGPR.
static bool find_lane(const struct flow_instruction *decoded, enum operand_role role, unsigned *place) {
    const struct operand *vector = &decoded->instruction.operands[role];
    const struct operand *select = &decoded->instruction.operands[ROLE_SRC1];
    *place = lane_place(vector->index, selected_lane(select->value));
    return vector->kind == OPERAND_VGPR && select->kind == OPERAND_CONSTANT && !decoded->is_indexed;
}

bool follow_values(struct known_values *known, const struct flow_instruction *decoded,
                   struct flow_graph *graph) {
    const struct instruction *instruction = &decoded->instruction;
    const struct operand *source = &instruction->operands[ROLE_SRC0],
                         *result = &instruction->operands[ROLE_DST];
    struct results results = {0};
    unsigned lane;
    switch (instruction->opcode) {
    case OP_S_GETPC_B64: results = pair(decoded->pc + instruction->size); break;
    case OP_S_MOV_B32:
    case OP_S_MOV_B64:
        for (unsigned i = 0; i < result->dwords; i++)
            results.dwords[i] = scalar_value(known, source, i);
        break;
    case OP_S_ADD_U32:
    case OP_S_ADDC_U32:
    case OP_S_SUB_U32:
    case OP_S_SUBB_U32: results = add_offset(known, instruction); break;
    case OP_S_LOAD_DWORDX2:
        if (!load_address(known, instruction, graph, &results))
            return false;
        break;
    case OP_V_READLANE_B32:
        if (find_lane(decoded, ROLE_SRC0, &lane))
            results.dwords[0] = value_at(known, lane);
        break;
    case OP_V_WRITELANE_B32:
        if (!find_lane(decoded, ROLE_DST, &lane))
            break;
        assign(known, lane, scalar_value(known, source, 0));
        return true;
    default: break;
    }
    forget_results(known, &decoded->uses.writes);
    for (unsigned i = 0; i < COUNT_OF(results.dwords); i++)
        if (results.dwords[i].kind != VALUE_UNKNOWN && result->kind == OPERAND_SCALAR)
            assign(known, result->index + i, results.dwords[i]);
    if (results.scc.kind != VALUE_UNKNOWN)
        assign(known, PLACE_SCC, results.scc);
    return true;
}

bool keep_common_values(struct known_values *known, const struct known_values *other) {
    bool has_lost = false;
    for (unsigned i = 0; i < COUNT_OF(known->preserved.words); i++) {
        has_lost |= (known->preserved.words[i] & ~other->preserved.words[i]) != 0;
        known->preserved.words[i] &= other->preserved.words[i];
    }
    for (unsigned i = known->count; i--;) {
        struct known_value own = known->values[i], others = value_at(other, own.place);
        if (own.kind == others.kind && own.number == others.number)
            continue;
        known->values[i] = known->values[--known->count];
        has_lost = true;
    }
    return has_lost;
}

bool holds_address(const struct known_values *known, const struct operand *operand, uint64_t *address) {
    struct known_value low = scalar_value(known, operand, 0), high = scalar_value(known, operand, 1);
    *address = (uint64_t)high.number << 32 | low.number;
    return low.kind == VALUE_CONSTANT && high.kind == VALUE_CONSTANT;
}

bool holds_entry_pair(const struct known_values *known, const struct operand *operand, unsigned link) {
    return is_entry_value(scalar_value(known, operand, 0), link) &&
           is_entry_value(scalar_value(known, operand, 1), link + 1);
}

void follow_call(struct known_values *known, struct scalar_set preserved) {
    for (unsigned i = 0; i < COUNT_OF(preserved.words); i++)
        known->preserved.words[i] &= preserved.words[i];
    for (unsigned i = known->count; i--;)
        if (known->values[i].place < FIRST_LANE_PLACE && !has_scalar(&preserved, known->values[i].place))
            known->values[i] = known->values[--known->count];
}
