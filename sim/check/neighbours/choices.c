// Searches a function backwards for how an address is calculated. Whatever the search does not understand
// counts as a choice between arrays, so it can hide an overrun but never invent one.
#include "decoder/decoder.h"
#include "sim/check/neighbours/arrays.h"
#include "sim/check/neighbours/neighbours.h"
#include "sim/loader/dwarf/debug_info.h"
#include "sim/loader/object.h"

enum { MAX_FUNCTION_SIZE = 256 << 10, MAX_VISITS = 1 << 16, MAX_DEPTH = 32, RESULT_VGPRS = 32 };

// How an instruction changes EXEC in the control flow that compilers emit.
enum lane_change { LANES_KEPT, LANES_IF, LANES_ELSE, LANES_END_IF };

struct node {
    uint64_t pc;
    size_t first_jumper, next_jumper; // a list of the nodes that branch here, each as its index plus 1
    uint16_t written[2][2];           // the first number and the count of its destinations
    enum lane_change lane_change;
    bool falls_through, is_call;
    bool is_accepted; // as a part of the address
    unsigned visit;   // the last query that came by
};

struct search {
    const struct dispatch *dispatch;
    uint64_t distance;
    bool is_kernel;
    LIST(struct node) nodes;
    unsigned query_count, visit_count;
};

// A place just before a node, inside `nesting` conditions that have ended by the time of the query.
struct position {
    size_t index;
    unsigned nesting;
};

static enum lane_change lane_change_of(const struct instruction *instruction) {
    if (isa_class(instruction->opcode) == CLASS_SAVE_EXEC)
        return instruction->opcode == OP_S_AND_SAVEEXEC_B64 ? LANES_IF : LANES_ELSE;
    bool may_wake = instruction->opcode == OP_S_OR_B64 || instruction->opcode == OP_S_MOV_B64;
    return may_wake && register_number(&instruction->operands[ROLE_DST]) == REG_EXEC ? LANES_END_IF
                                                                                     : LANES_KEPT;
}

static struct node node_of(const struct instruction *instruction, uint64_t pc) {
    enum isa_class op_class = isa_class(instruction->opcode);
    struct node node = {.pc = pc,
                        .lane_change = lane_change_of(instruction),
                        .falls_through = instruction->opcode != OP_S_BRANCH &&
                                         instruction->opcode != OP_S_ENDPGM && op_class != CLASS_JUMP,
                        .is_call = op_class == CLASS_CALL};
    for (unsigned role = ROLE_DST; role <= ROLE_MASK_DST; role++) {
        const struct operand *operand = &instruction->operands[role];
        node.written[role][0] = (uint16_t)register_number(operand);
        node.written[role][1] = operand->is_written ? operand->dwords : 0;
    }
    return node;
}

// A kernel has an indirect jump only as a long branch, whose target is not known here.
static bool read_function(struct search *search, uint64_t start, uint64_t end) {
    LIST(uint64_t) targets = {0};
    struct instruction instruction;
    bool is_read = true;
    for (uint64_t pc = start; is_read && pc < end; pc += instruction.size) {
        uint64_t target = 0;
        is_read = decode_at(search->dispatch, pc, &instruction) &&
                  !(search->is_kernel && isa_class(instruction.opcode) == CLASS_JUMP);
        if (!is_read)
            break;
        instruction_branch_target(&instruction, pc, &target);
        is_read = LIST_ADD(search->nodes, node_of(&instruction, pc)) && LIST_ADD(targets, target);
    }
    for (size_t i = 0; is_read && i < targets.count; i++) {
        size_t to = LIST_COUNT_BELOW(search->nodes, targets.items[i]);
        if (to == search->nodes.count || search->nodes.items[to].pc != targets.items[i])
            continue;
        search->nodes.items[i].next_jumper = search->nodes.items[to].first_jumper;
        search->nodes.items[to].first_jumper = i + 1;
    }
    free(targets.items);
    return is_read;
}

static bool writes(const struct node *node, unsigned number) {
    return number - node->written[0][0] < node->written[0][1] ||
           number - node->written[1][0] < node->written[1][1];
}

static bool is_frame_register(unsigned number) {
    return number - STACK_POINTER_SGPR < 2;
}

// The instructions whose result one register may hold at some place.
struct definitions {
    LIST(struct position) found, pending;
    bool reaches_entry, is_unknown;
};

static void step_back(struct search *search, unsigned number, struct position position,
                      struct definitions *all) {
    struct node *node = &search->nodes.items[position.index];
    if (node->visit == search->query_count)
        return;
    node->visit = search->query_count;
    all->is_unknown |=
        ++search->visit_count > MAX_VISITS || (node->is_call && number - FIRST_ROW < RESULT_VGPRS);
    if (writes(node, number)) {
        all->is_unknown |= !LIST_ADD(all->found, position);
        return;
    }
    if (number >= FIRST_ROW && node->lane_change != LANES_KEPT)
        position.nesting = node->lane_change == LANES_END_IF ? position.nesting + 1
                           : node->lane_change == LANES_IF   ? position.nesting - (position.nesting > 0)
                                                             : (unsigned)max_u64(position.nesting, 1);
    all->is_unknown |= !LIST_ADD(all->pending, position);
}

static void find_definitions(struct search *search, size_t index, unsigned number, struct definitions *all) {
    const struct node *nodes = search->nodes.items;
    search->query_count++;
    all->is_unknown = !LIST_ADD(all->pending, ((struct position){index, 0}));
    while (all->pending.count && !all->is_unknown) {
        struct position at = all->pending.items[--all->pending.count];
        all->reaches_entry |= !at.index;
        if (at.index && nodes[at.index - 1].falls_through)
            step_back(search, number, (struct position){at.index - 1, at.nesting}, all);
        for (size_t jumper = nodes[at.index].first_jumper; jumper; jumper = nodes[jumper - 1].next_jumper)
            step_back(search, number, (struct position){jumper - 1, at.nesting}, all);
    }
    free(all->pending.items);
}

// How an instruction takes part in an address. Each mask has a bit for each source.
struct roles {
    bool is_known, is_sum;
    unsigned terms;   // these may hold the base
    unsigned factors; // these multiply an index
    int shift;        // the source that shifts an index, or -1
};

static struct roles roles_of(const struct instruction *instruction) {
    enum { FIRST = 1, SECOND = 2, THIRD = 4 };
    switch (instruction->opcode) {
    case OP_S_ADD_U32:
    case OP_S_ADD_I32:
    case OP_S_ADDK_I32:
    case OP_S_SUB_I32:
    case OP_V_ADD_U32:
    case OP_V_ADD_CO_U32:
    case OP_V_SUB_U32:
    case OP_V_SUB_CO_U32:
    case OP_V_SUBREV_U32:
    case OP_V_SUBREV_CO_U32: return (struct roles){true, true, FIRST | SECOND, 0, -1};
    case OP_V_ADD3_U32: return (struct roles){true, true, FIRST | SECOND | THIRD, 0, -1};
    case OP_V_READFIRSTLANE_B32:
    case OP_S_AND_B32:
    case OP_S_OR_B32:
    case OP_V_AND_B32:
    case OP_V_OR_B32:
    case OP_V_OR3_B32:
    case OP_V_AND_OR_B32: return (struct roles){true, false, FIRST | SECOND | THIRD, 0, -1};
    case OP_S_LSHL_B32:
    case OP_S_LSHL_B64:
    case OP_V_LSHL_B64: return (struct roles){true, false, 0, 0, 1};
    case OP_V_LSHLREV_B32:
    case OP_V_LSHLREV_B64: return (struct roles){true, false, 0, 0, 0};
    case OP_V_ADD_LSHL_U32: return (struct roles){true, false, 0, 0, 2};
    case OP_V_LSHL_ADD_U32:
    case OP_V_LSHL_ADD_U64:
    case OP_V_LSHL_OR_B32: return (struct roles){true, true, THIRD, 0, 1};
    case OP_S_LSHL1_ADD_U32:
    case OP_S_LSHL2_ADD_U32:
    case OP_S_LSHL3_ADD_U32:
    case OP_S_LSHL4_ADD_U32: return (struct roles){true, true, SECOND, 0, -1};
    case OP_S_MUL_I32:
    case OP_S_MULK_I32:
    case OP_V_MUL_LO_U32:
    case OP_V_MUL_U32_U24:
    case OP_V_MUL_I32_I24: return (struct roles){true, false, 0, FIRST | SECOND, -1};
    case OP_V_MAD_U32_U24:
    case OP_V_MAD_I32_I24:
    case OP_V_MAD_U64_U32: return (struct roles){true, true, THIRD, FIRST | SECOND, -1};
    default: return (struct roles){isa_class(instruction->opcode) == CLASS_MOVE, false, FIRST, 0, -1};
    }
}

// A compiler may turn a choice between two arrays into 0 or 1 times their distance.
static bool scales_finely(const struct search *search, const struct instruction *instruction,
                          struct roles roles) {
    const struct operand *sources = &instruction->operands[ROLE_SRC0];
    FOR_EACH_LANE (factor, roles.factors)
        if (sources[factor].kind == OPERAND_CONSTANT && (uint32_t)sources[factor].value >= search->distance)
            return false;
    return roles.shift < 0 || (sources[roles.shift].kind == OPERAND_CONSTANT && sources[roles.shift].value &&
                               UINT64_C(1) << sources[roles.shift].value % 32 < search->distance);
}

// Before gfx942, a frame's address is a stack register divided by the number of lanes.
static bool gives_frame_address(const struct instruction *instruction) {
    const struct operand *sources = &instruction->operands[ROLE_SRC0];
    return (instruction->opcode == OP_S_LSHR_B32 && is_frame_register(register_number(&sources[0]))) ||
           (instruction->opcode == OP_V_LSHRREV_B32 && is_frame_register(register_number(&sources[1])));
}

static bool advances_itself(const struct instruction *instruction, unsigned number) {
    struct roles roles = roles_of(instruction);
    FOR_EACH_LANE (term, roles.is_sum ? roles.terms : 0)
        if (register_number(&instruction->operands[ROLE_SRC0 + term]) == number)
            return true;
    return false;
}

static bool has_fixed_base(struct search *search, size_t index, unsigned number, unsigned depth);

static bool calculates_from_fixed_base(struct search *search, size_t index,
                                       const struct instruction *instruction, unsigned depth) {
    struct roles roles = roles_of(instruction);
    if (search->nodes.items[index].is_accepted || gives_frame_address(instruction))
        return true;
    search->nodes.items[index].is_accepted = true;
    if (!roles.is_known || instruction->extension == EXTENSION_DPP ||
        !scales_finely(search, instruction, roles))
        return false;
    FOR_EACH_LANE (term, roles.terms)
        if (!has_fixed_base(search, index, register_number(&instruction->operands[ROLE_SRC0 + term]),
                            depth + 1))
            return false;
    return true;
}

// The register must have one definition for all lanes, besides those that only advance it in a loop.
static bool has_fixed_base(struct search *search, size_t index, unsigned number, unsigned depth) {
    if (number == REGISTER_COUNT || (is_frame_register(number) && !search->is_kernel))
        return true;
    struct definitions all = {0};
    find_definitions(search, index, number, &all);
    bool is_fixed = !all.is_unknown && depth < MAX_DEPTH && (search->is_kernel || !all.reaches_entry);
    unsigned origins = all.reaches_entry, conditional = 0;
    for (size_t i = 0; is_fixed && i < all.found.count; i++) {
        struct position at = all.found.items[i];
        struct instruction instruction;
        is_fixed = decode_at(search->dispatch, search->nodes.items[at.index].pc, &instruction) &&
                   register_number(&instruction.operands[ROLE_DST]) == number &&
                   calculates_from_fixed_base(search, at.index, &instruction, depth);
        // Of two sums that both come before, each may serve one side of a branch.
        bool is_step = is_fixed && advances_itself(&instruction, number);
        origins += !is_step || at.index < index;
        conditional += at.nesting && at.index < index;
    }
    free(all.found.items);
    return is_fixed && origins <= 1 && !conditional;
}

struct column_query {
    uint64_t address;
    bool has_column;
};

static bool find_column(const gcnsim_code_object *object, void *context) {
    struct column_query *query = context;
    query->has_column = debug_has_column(object, query->address);
    return true;
}

// `i < 64 ? a[i] : b[i - 64]` becomes plain `a[i]` if b follows a, and only the line table shows the merge.
static bool may_be_merged_choice(const struct dispatch *dispatch, const struct instruction *instruction,
                                 uint64_t pc) {
    struct column_query query = {pc - dispatch->code_base, false};
    use_debug_info(dispatch->object, find_column, &query);
    return !query.has_column && !(isa_operation(instruction->opcode)->access.flags & ACCESS_TWO_ADDRESSES);
}

bool may_choose_array(const struct dispatch *dispatch, uint64_t pc, uint64_t distance) {
    const struct label *function = function_at(dispatch->object, pc - dispatch->code_base);
    struct instruction instruction;
    if (!function || function->size > MAX_FUNCTION_SIZE ||
        pc - dispatch->code_base - function->address >= function->size ||
        !decode_at(dispatch, pc, &instruction) || may_be_merged_choice(dispatch, &instruction, pc))
        return true;
    uint64_t start = dispatch->code_base + function->address;
    struct search search = {dispatch, distance, .is_kernel = dispatch->kernel && start == dispatch->entry};
    bool is_fixed = read_function(&search, start, start + function->size);
    size_t index = LIST_COUNT_BELOW(search.nodes, pc);
    bool has_resource = isa_operation(instruction.opcode)->family == FAMILY_BUFFER;
    is_fixed =
        is_fixed && index < search.nodes.count &&
        has_fixed_base(&search, index, register_number(&instruction.operands[ROLE_ADDRESS]), 0) &&
        has_fixed_base(&search, index,
                       register_number(&instruction.operands[has_resource ? ROLE_OFFSET : ROLE_BASE]), 0);
    free(search.nodes.items);
    return !is_fixed;
}
