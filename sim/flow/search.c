// Finds the instructions that waves can reach, and the edges between them. Where a jump leads depends on the
// values in registers, so those are followed along, one function at a time.
#include "decoder/decoder.h"
#include "isa/mode.h"
#include "sim/flow/addresses.h"
#include "sim/flow/nodes.h"
#include "sim/flow/worklist.h"
#include "sim/support/arena.h"
#include "sim/support/bits.h"
#include "sim/support/hash_map.h"

enum {
    PAGE_DWORDS = 256,
    MAX_NODES = 1 << 26,
    NO_NODE = MAX_NODES,
    MODE_CHANGES_DECODING = MODE_GPR_INDEX | MODE_VSKIP,
};

// What is known of a dword of code.
struct slot {
    uint32_t number : 30; // of the node that starts here, if there is one
    uint32_t has_node : 1;
    uint32_t is_target : 1;
};

// The code that a call reaches until it returns. That includes the functions that it jumps to as tail calls.
struct function {
    struct function *next;
    struct scalar_set preserved; // at every return found so far
    LIST(uint32_t) returns;
    LIST(struct call_site) calls;
    unsigned link; // the pair of SGPRs that holds the return address at the entry
};

struct call_site {
    struct label *label; // from which the search came to the call
    uint64_t return_address;
};

// An address that a branch or a call leads to, within one function.
struct label {
    uint64_t pc;
    struct function *function; // NULL in the entry's own code
    struct known_values *known;
    const struct function *callee; // whose list of calls it is in
    bool is_pending, is_returning;
};

// An edge, before its target has been decoded.
struct jump {
    uint32_t from;
    uint64_t to;
};

struct search {
    struct flow_graph *graph;
    uint64_t limit;
    bool has_branched, is_too_large;
    struct arena arena;
    struct hash_map pages, labels, functions;
    struct function *newest_function;
    struct worklist pending;
    LIST(struct jump) jumps;
    struct known_values known; // at the instruction that is being followed
};

// All functions below return false or NULL if there can be no graph.

static struct slot *slot_at(struct search *search, uint64_t pc) {
    uint64_t number = pc / 4 / PAGE_DWORDS;
    struct slot *page = hash_map_find(&search->pages, number, NULL, NULL);
    if (!page) {
        page = arena_allocate(&search->arena, PAGE_DWORDS, sizeof *page);
        if (!page || !hash_map_put(&search->pages, number, NULL, NULL, page))
            return NULL;
    }
    return pc % 4 ? NULL : &page[pc / 4 % PAGE_DWORDS];
}

static bool is_same_label(const void *item, const void *key) {
    const struct label *a = item, *b = key;
    return a->pc == b->pc && a->function == b->function;
}

static bool schedule(struct search *search, struct label *label) {
    if (label->is_pending)
        return true;
    label->is_pending = true;
    return worklist_add(&search->pending, label->pc, label);
}

// Notes that a wave can be at `pc` with the known values.
static bool reach(struct search *search, struct function *function, uint64_t pc,
                  const struct known_values *known) {
    struct label wanted = {.pc = pc, .function = function};
    uint64_t hash = add_to_hash(pc, (uintptr_t)function);
    struct label *label = hash_map_find(&search->labels, hash, is_same_label, &wanted);
    if (label)
        return !keep_common_values(label->known, known) || schedule(search, label);
    struct slot *slot = slot_at(search, pc);
    label = arena_allocate(&search->arena, 1, sizeof *label + known_values_size(known));
    if (!slot || !label)
        return false;
    slot->is_target = true;
    *label = wanted;
    label->known = memcpy(label + 1, known, known_values_size(known));
    return hash_map_put(&search->labels, hash, is_same_label, label, label) && schedule(search, label);
}

static bool add_jump(struct search *search, uint32_t from, uint64_t to) {
    return flow_spend(search->graph, 1) && LIST_ADD(search->jumps, ((struct jump){from, to}));
}

static bool is_end(const struct search *search, uint64_t pc) {
    return pc && pc == search->graph->source.end_address;
}

static bool go_to(struct search *search, const struct label *label, uint32_t from, uint64_t to) {
    return add_jump(search, from, to) &&
           (is_end(search, to) || reach(search, label->function, to, &search->known));
}

static struct function *enter_function(struct search *search, uint64_t entry, unsigned link) {
    uint64_t key = entry * SCALAR_REGISTER_COUNT + link;
    struct function *function = hash_map_find(&search->functions, key, NULL, NULL);
    if (function)
        return function;
    function = arena_allocate(&search->arena, 1, sizeof *function);
    if (!function)
        return NULL;
    const struct known_values at_entry = {.preserved = {{UINT64_MAX, UINT64_MAX}}};
    *function =
        (struct function){.next = search->newest_function, .preserved = at_entry.preserved, .link = link};
    search->newest_function = function;
    return hash_map_put(&search->functions, key, NULL, NULL, function) &&
                   reach(search, function, entry, &at_entry)
               ? function
               : NULL;
}

// The code after a call is reached only once the function is known to return.
static bool call(struct search *search, struct label *label, uint32_t number,
                 const struct flow_instruction *decoded, uint64_t entry) {
    const struct operand *link = &decoded->instruction.operands[ROLE_DST];
    uint64_t return_address = decoded->pc + decoded->instruction.size;
    bool can_follow = link->kind == OPERAND_SCALAR &&
                      address_space_find(search->graph->source.memory, entry) && !is_end(search, entry);
    struct function *callee = can_follow ? enter_function(search, entry, link->index) : NULL;
    if (!callee || !add_jump(search, number, entry))
        return false;
    if (label->callee != callee && !LIST_ADD(callee->calls, ((struct call_site){label, return_address})))
        return false;
    label->callee = callee;
    if (!callee->returns.count || is_end(search, return_address))
        return true;
    follow_call(&search->known, callee->preserved);
    return reach(search, label->function, return_address, &search->known);
}

static bool leave_function(struct search *search, struct label *label, uint32_t number) {
    struct function *function = label->function;
    bool affects_callers = !function->returns.count;
    if (!label->is_returning && !LIST_ADD(function->returns, number))
        return false;
    label->is_returning = true;
    for (unsigned i = 0; i < COUNT_OF(function->preserved.words); i++) {
        affects_callers |= (function->preserved.words[i] & ~search->known.preserved.words[i]) != 0;
        function->preserved.words[i] &= search->known.preserved.words[i];
    }
    for (size_t i = 0; affects_callers && i < function->calls.count; i++)
        if (!flow_spend(search->graph, 1) || !schedule(search, function->calls.items[i].label))
            return false;
    return true;
}

enum transfer {
    TO_NEXT,
    TO_TARGET,
    TO_NEXT_OR_TARGET,
    TO_NEXT_OR_END,
    TO_CALLEE,
    TO_CALLER,
    TO_END,
    TO_NOWHERE, // the run stops
    TO_UNKNOWN,
};

static bool may_change_decoding(const struct instruction *setreg) {
    struct hardware_field field = hardware_field(setreg->operands[ROLE_SRC1].value);
    return field.id == HW_MODE && low_bits(field.width) << field.offset & MODE_CHANGES_DECODING;
}

static enum transfer transfer_of(const struct known_values *known, const struct function *function,
                                 const struct flow_instruction *decoded, uint64_t *target) {
    const struct instruction *instruction = &decoded->instruction;
    const struct operand *source = &instruction->operands[ROLE_SRC0];
    if (isa_operation(instruction->opcode)->family != FAMILY_SALU)
        return TO_NEXT;
    bool is_relative = instruction_branch_target(instruction, decoded->pc, target);
    switch (instruction->opcode) {
    case OP_S_BRANCH: return TO_TARGET;
    case OP_S_CALL_B64: return TO_CALLEE;
    case OP_S_SWAPPC_B64: return holds_address(known, source, target) ? TO_CALLEE : TO_UNKNOWN;
    case OP_S_SETPC_B64:
        if (function && holds_entry_pair(known, source, function->link))
            return TO_CALLER;
        return holds_address(known, source, target) ? TO_TARGET : TO_UNKNOWN;
    case OP_S_ENDPGM:
    case OP_S_ENDPGM_SAVED:
    case OP_S_ENDPGM_ORDERED_PS_DONE: return TO_END;
    case OP_S_SETKILL: return TO_NEXT_OR_END;
    case OP_S_TRAP:
    case OP_S_SENDMSGHALT: return TO_NOWHERE;
    case OP_S_SETREG_B32:
    case OP_S_SETREG_IMM32_B32: return may_change_decoding(instruction) ? TO_UNKNOWN : TO_NEXT;
    case OP_S_SETVSKIP:
    case OP_S_CBRANCH_I_FORK:
    case OP_S_CBRANCH_G_FORK:
    case OP_S_CBRANCH_JOIN:
    case OP_S_RFE_B64:
    case OP_S_RFE_RESTORE_B64: return TO_UNKNOWN;
    default: return is_relative ? TO_NEXT_OR_TARGET : TO_NEXT;
    }
}

static bool transfer_control(struct search *search, struct label *label, uint32_t number,
                             const struct flow_instruction *decoded, enum transfer transfer,
                             uint64_t target) {
    struct flow_node *node = &search->graph->nodes.items[number];
    uint64_t next = decoded->pc + decoded->instruction.size;
    node->transfers_control = search->has_branched = true;
    node->may_end_wave |= transfer == TO_END || transfer == TO_NEXT_OR_END;
    switch (transfer) {
    case TO_TARGET: return go_to(search, label, number, target);
    case TO_NEXT_OR_TARGET: return go_to(search, label, number, target) && go_to(search, label, number, next);
    case TO_NEXT_OR_END: return go_to(search, label, number, next);
    case TO_CALLEE: return call(search, label, number, decoded, target);
    case TO_CALLER: return leave_function(search, label, number);
    default: return transfer != TO_UNKNOWN;
    }
}

static uint8_t index_state_after(const struct flow_instruction *decoded, uint8_t state) {
    switch (decoded->instruction.opcode) {
    case OP_S_SET_GPR_IDX_ON:
        return INDEX_ON | (decoded->instruction.operands[ROLE_SRC1].value & INDEX_OPERANDS);
    case OP_S_SET_GPR_IDX_OFF: return 0;
    case OP_S_SET_GPR_IDX_IDX: return state;
    default: break;
    }
    const struct register_list *writes = &decoded->uses.writes;
    for (const gcnsim_register *reg = writes->registers; state && reg < writes->registers + writes->count;
         reg++)
        if (reg->file == GCNSIM_FILE_SCALAR && reg->first <= REG_M0 && reg->first + reg->count > REG_M0)
            return INDEX_ON | INDEX_OPERANDS;
    return state;
}

// Decodes the slot's instruction, unless that has been done.
static bool fill_slot(struct search *search, struct slot *slot, uint64_t pc, uint8_t index_state) {
    struct flow_graph *graph = search->graph;
    if (slot->has_node)
        return graph->nodes.items[slot->number].index_state == index_state;
    search->limit += !search->has_branched;
    search->is_too_large = graph->nodes.count >= search->limit;
    slot->number = graph->nodes.count % MAX_NODES;
    slot->has_node = true;
    return !search->is_too_large && graph->nodes.count < MAX_NODES && flow_add_node(graph, pc, index_state);
}

// Follows the code from a label to the next label or transfer of control. Compilers turn indexing off before
// either, so it is not followed further.
static bool follow_label(struct search *search, struct label *label) {
    memcpy(&search->known, label->known, known_values_size(label->known));
    uint8_t index_state = 0;
    uint32_t previous = NO_NODE;
    for (uint64_t pc = label->pc;;) {
        struct slot *slot = slot_at(search, pc);
        if (!slot)
            return false;
        // A block's instructions have consecutive numbers.
        bool is_apart =
            slot->is_target || is_end(search, pc) || (slot->has_node && slot->number != previous + 1);
        if (previous != NO_NODE && is_apart) {
            search->graph->nodes.items[previous].transfers_control = true;
            return !index_state && go_to(search, label, previous, pc);
        }
        const struct flow_instruction *decoded =
            fill_slot(search, slot, pc, index_state) ? flow_fetch(search->graph, slot->number) : NULL;
        if (!decoded)
            return false;
        uint64_t target = 0;
        enum transfer transfer = transfer_of(&search->known, label->function, decoded, &target);
        if (!follow_values(&search->known, decoded, search->graph))
            return false;
        if (transfer != TO_NEXT)
            return !index_state && transfer_control(search, label, slot->number, decoded, transfer, target);
        index_state = index_state_after(decoded, index_state);
        previous = slot->number;
        pc += decoded->instruction.size;
    }
}

static bool add_returns(struct search *search) {
    for (const struct function *function = search->newest_function; function; function = function->next)
        for (size_t i = 0; i < function->returns.count; i++)
            for (size_t j = 0; j < function->calls.count; j++)
                if (!add_jump(search, function->returns.items[i], function->calls.items[j].return_address))
                    return false;
    return true;
}

static bool connect(struct search *search) {
    struct flow_node *nodes = search->graph->nodes.items;
    struct flow_edge *edges = arena_allocate(&search->arena, search->jumps.count, sizeof *edges);
    size_t count = 0;
    for (size_t i = 0; edges && i < search->jumps.count; i++) {
        struct jump jump = search->jumps.items[i];
        if (is_end(search, jump.to)) {
            nodes[jump.from].may_end_wave = true;
            continue;
        }
        const struct slot *slot = slot_at(search, jump.to);
        if (!slot || !slot->has_node)
            return false;
        nodes[slot->number].starts_block = true;
        edges[count++] = (struct flow_edge){jump.from, slot->number};
    }
    return edges && flow_form_blocks(search->graph, edges, count);
}

static bool search_code(struct search *search) {
    const struct flow_source *source = &search->graph->source;
    if (source->mode & MODE_CHANGES_DECODING || is_end(search, source->entry) ||
        !reach(search, NULL, source->entry, &search->known))
        return false;
    for (struct label *label; (label = worklist_take(&search->pending));) {
        label->is_pending = false;
        if (!follow_label(search, label))
            return false;
    }
    return add_returns(search) && connect(search);
}

enum flow_result flow_build(struct flow_graph *graph, const struct flow_source *source, uint64_t limit) {
    *graph = (struct flow_graph){.source = *source};
    struct search search = {.graph = graph, .limit = min_u64(limit, UINT32_MAX)};
    bool is_built = search_code(&search);
    for (struct function *function = search.newest_function; function; function = function->next) {
        free(function->returns.items);
        free(function->calls.items);
    }
    free(search.pages.entries);
    free(search.labels.entries);
    free(search.functions.entries);
    free(search.pending.heap.items);
    free(search.jumps.items);
    arena_free(&search.arena);
    return is_built ? FLOW_BUILT : search.is_too_large ? FLOW_TOO_LARGE : FLOW_UNKNOWN;
}
