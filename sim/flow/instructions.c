// Decodes the instructions of a graph, and lists the registers that each may use.
#include "decoder/decoder.h"
#include "isa/mode.h"
#include "isa/registers.h"
#include "sim/effects/image_address.h"
#include "sim/effects/unified_file.h"
#include "sim/flow/nodes.h"
#include "sim/support/bits.h"

enum { MAX_DECODED = 4096 };

static void widen_to_file(gcnsim_register *reg) {
    *reg = (gcnsim_register){reg->file, 0, gcnsim_has_lanes(*reg) ? VGPR_COUNT : SCALAR_REGISTER_COUNT};
}

static void widen_role(struct register_list *list, enum operand_role role) {
    for (unsigned i = 0; i < list->count; i++)
        if (list->roles[i] == role)
            widen_to_file(&list->registers[i]);
}

// The operands that get an index are those that an index of 1 moves.
static bool widen_indexed(struct flow_instruction *decoded, uint8_t index_state) {
    struct instruction moved = decoded->instruction;
    uint32_t m0 = (uint32_t)(index_state & INDEX_OPERANDS) << M0_GPR_INDEX_MODE_SHIFT | 1;
    if (!apply_gpr_index(&moved, MODE_GPR_INDEX, m0, (struct allocation){.vgprs = VGPR_COUNT}))
        return false;
    for (enum operand_role role = 0; role < ROLE_COUNT; role++) {
        const struct operand *operand = &decoded->instruction.operands[role];
        if (operand->kind == OPERAND_AGPR || operand->was_agpr)
            return false;
        if (operand->index != moved.operands[role].index) {
            widen_role(&decoded->uses.reads, role);
            widen_role(&decoded->uses.writes, role);
        }
    }
    return true;
}

static void widen_image_address(struct flow_instruction *decoded) {
    unsigned dwords = 0;
    for (enum image_type type = IMAGE_TYPE_1D; type <= IMAGE_TYPE_2D_MSAA_ARRAY; type++)
        dwords = (unsigned)max_u64(dwords, plan_address(&decoded->instruction, type).dwords);
    struct register_list *reads = &decoded->uses.reads;
    for (unsigned i = 0; i < reads->count; i++)
        if (reads->roles[i] == ROLE_ADDRESS)
            reads->registers[i].count = (uint16_t)min_u64(dwords, VGPR_COUNT - reads->registers[i].first);
}

// Covers all that resolve_moving_registers and apply_gpr_index can make of the lists, or returns false.
static bool widen_uses(struct flow_instruction *decoded, uint8_t index_state) {
    const struct isa_operation *operation = isa_operation(decoded->instruction.opcode);
    if (operation->family == FAMILY_IMAGE)
        widen_image_address(decoded);
    if (operation->effects & EFFECT_INDEXES_SOURCE) {
        enum operand_kind source = decoded->instruction.operands[ROLE_SRC0].kind;
        if (source != OPERAND_SCALAR && source != OPERAND_VGPR)
            return false;
        widen_role(&decoded->uses.reads, ROLE_SRC0);
    }
    if (operation->effects & EFFECT_INDEXES_RESULT)
        widen_role(&decoded->uses.writes, ROLE_DST);
    return !index_state || operation->family != FAMILY_VALU || widen_indexed(decoded, index_state);
}

// Returns the instruction's region, or NULL if the graph cannot have the instruction.
static const struct region *decode(const struct flow_source *source, const struct flow_node *node,
                                   struct flow_instruction *decoded) {
    const struct region *region = address_space_find(source->memory, node->pc);
    if (!region || !region->executable || region->writable || node->pc % 4)
        return NULL;
    size_t offset = node->pc - region->base;
    if (decode_instruction(source->target, region->host + offset, region->size - offset,
                           &decoded->instruction))
        return NULL;
    decoded->pc = node->pc;
    decoded->is_indexed = node->index_state;
    unify_operands(&decoded->instruction, source->accum_offset);
    list_register_uses(source->target, &decoded->instruction, &decoded->uses);
    return widen_uses(decoded, node->index_state) ? region : NULL;
}

bool flow_add_node(struct flow_graph *graph, uint64_t pc, uint8_t index_state) {
    struct flow_node node = {.pc = pc, .index_state = index_state};
    if (graph->decoded.count < MAX_DECODED && !LIST_ADD(graph->decoded, (struct flow_instruction){0}))
        return false;
    struct flow_instruction *decoded = &graph->decoded.items[graph->nodes.count % MAX_DECODED];
    const struct region *region = decode(&graph->source, &node, decoded);
    graph->work_left += WORK_PER_INSTRUCTION;
    return region && snapshot_add(&graph->snapshot, region, pc, decoded->instruction.size) &&
           LIST_ADD(graph->nodes, node);
}

void flow_start_analysis(struct flow_graph *graph) {
    graph->work_left = WORK_PER_INSTRUCTION * (graph->nodes.count + 1);
}

const struct flow_instruction *flow_fetch(struct flow_graph *graph, uint32_t number) {
    const struct flow_node *node = &graph->nodes.items[number];
    struct flow_instruction *decoded = &graph->decoded.items[number % MAX_DECODED];
    if (!flow_spend(graph, 1))
        return NULL;
    return decoded->pc == node->pc || decode(&graph->source, node, decoded) ? decoded : NULL;
}
