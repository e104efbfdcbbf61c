// Where tags come from: an address that the code calculates from its PC, or a pointer that it loads.
#include "sim/check/neighbours/neighbours.h"
#include "sim/launch/layout.h"

const struct variable *variable_at(const struct neighbours_run *run, uint64_t address) {
    uint64_t offset = address - run->dispatch->code_base;
    size_t count = count_below(run->variables, run->variable_count, sizeof *run->variables, offset + 1);
    const struct variable *last = count ? &run->variables[count - 1] : NULL;
    return last && offset - last->address < last->size ? last : NULL;
}

// Compilers emit s_getpc_b64, and then add a literal to each half of its result.
static bool find_referenced_address(const struct dispatch *dispatch, uint64_t pc, uint64_t *address) {
    struct instruction first, second;
    if (!decode_at(dispatch, pc, &first) || first.opcode != OP_S_GETPC_B64 ||
        !decode_at(dispatch, pc + first.size, &second) || second.opcode != OP_S_ADD_U32)
        return false;
    const struct operand *operands = second.operands;
    unsigned number = register_number(&first.operands[ROLE_DST]);
    *address = pc + first.size + (uint64_t)sign_extend(operands[ROLE_SRC1].value, 32);
    return register_number(&operands[ROLE_DST]) == number &&
           register_number(&operands[ROLE_SRC0]) == number && operands[ROLE_SRC1].kind == OPERAND_CONSTANT;
}

// `i < 16 ? first[i] : second[i - 16]` gives two references to the start of `first`.
static bool has_twin(const struct dispatch *dispatch, const struct reference *reference) {
    enum { NEARBY = 256 };
    uint64_t address;
    for (uint64_t pc = reference->pc - NEARBY; pc < reference->pc + NEARBY; pc += 4)
        if (pc != reference->pc && find_referenced_address(dispatch, pc, &address) &&
            address == reference->address)
            return true;
    return false;
}

static struct reference *add_reference(struct neighbours_run *run, uint64_t pc, uint64_t address) {
    struct reference *reference = arena_allocate(&run->arena, 1, sizeof *reference);
    if (!reference || !hash_map_put(&run->references, pc, NULL, NULL, reference))
        return NULL;
    reference->pc = pc;
    reference->address = address;
    reference->has_twin = variable_at(run, address) && has_twin(run->dispatch, reference);
    return reference;
}

uint64_t tag_of_reference(struct neighbours_run *run, uint64_t pc) {
    uint64_t address;
    if (!find_referenced_address(run->dispatch, pc, &address))
        return 0;
    const struct region *region = address_space_find(run->dispatch->memory, address);
    if (region && region->executable)
        return 0;
    pthread_mutex_lock(&run->lock);
    struct reference *reference = hash_map_find(&run->references, pc, NULL, NULL);
    reference = reference ? reference : add_reference(run, pc, address);
    pthread_mutex_unlock(&run->lock);
    if (!reference)
        note_run_finding(run->dispatch, WARNING_RULE("limit", "bounds-record"),
                         "memory ran out, so the bounds check may have missed an overrun into a neighbour");
    return reference ? TAG_REFERENCE | (uintptr_t)reference : 0;
}

static struct pool *pool_at(const struct neighbours_run *run, uint64_t address) {
    const struct address_space *memory = run->dispatch->memory;
    if (run->heap && region_holds(run->heap, address, 1))
        return run->heap->pool;
    const struct region *region = memory->pool_count ? address_space_find(memory, address) : NULL;
    return region && region->owner != OWNER_OTHER ? region->pool : NULL;
}

static bool may_point_at_neighbour(const struct neighbours_run *run, uint64_t value) {
    return value >= ADDRESS_SPACING && value < APERTURE_SHARED &&
           (variable_at(run, value) || pool_at(run, value));
}

// Only a pointer to the very start gets a tag. Any other may have been moved there from elsewhere, as a
// pointer to an array that is indexed from 1 is.
static uint64_t tag_of_value(const struct neighbours_run *run, uint64_t value) {
    const struct variable *variable = variable_at(run, value);
    if (variable)
        return run->dispatch->code_base + variable->address == value ? value : 0;
    struct pool *pool = pool_at(run, value);
    struct pool_block block = pool ? pool_find(pool, value, 1) : (struct pool_block){0};
    return block.state == BLOCK_LIVE && block.start == value ? value : 0;
}

// SGPRs from `first` on hold the dwords from `address` on.
static void tag_scalars(const struct neighbours_run *run, struct wave_tags *tags, const struct wave *wave,
                        unsigned first, unsigned count, uint64_t address) {
    for (unsigned slot = first; slot + 1 < first + count; slot++)
        if (may_point_at_neighbour(run, read_pair(wave, slot)))
            set_tag(tags, slot, 0, tag_of_value(run, read_pair(wave, slot)));
    for (size_t i = 0; i < run->locals.count; i++) {
        uint64_t byte = ADDRESS_KERNARG + run->locals.items[i].kernarg_offset - address;
        if (byte < UINT64_C(4) * count && byte % 4 == 0)
            set_tag(tags, first + (unsigned)byte / 4, 0, TAG_LOCAL | i);
    }
}

void tag_preloaded(const struct neighbours_run *run, struct wave_tags *tags, const struct wave *wave) {
    const gcnsim_kernel *kernel = run->dispatch->kernel;
    if (!kernel || !isa_has(run->dispatch->target, FEATURE_KERNARG_PRELOAD))
        return;
    struct launch_layout layout = launch_layout_of(kernel);
    // No address is given, because only kernels in HIP and Triton preload, and they have no `local`
    // arguments.
    tag_scalars(run, tags, wave, layout.sgprs[SGPR_PRELOADED_ARGUMENTS].first,
                layout.sgprs[SGPR_PRELOADED_ARGUMENTS].count, 0);
}

static uint64_t value_in(const uint32_t *low_row, unsigned lane) {
    return low_row[lane] | (uint64_t)low_row[WAVE_LANES + lane] << 32;
}

static gcnsim_access first_access(const struct instruction_event *event) {
    const struct wave_access *access = event->wave_accesses;
    if (!event->wave_access_count)
        return event->accesses[0];
    return (gcnsim_access){.address = access->address + access->smallest, .space = access->space};
}

void tag_loaded(const struct neighbours_run *run, struct wave_tags *wave,
                const struct instruction_event *event) {
    const struct operand *dst = &event->instruction->operands[ROLE_DST];
    unsigned first = register_number(dst);
    if (first == REGISTER_COUNT || !dst->is_written || !(event->wave_access_count | event->access_count))
        return;
    if (first < FIRST_ROW) {
        tag_scalars(run, wave, event->wave, first, dst->dwords, first_access(event).address);
        return;
    }
    // Unoptimised code may reload a pointer from the stack one dword at a time, the high one last.
    bool is_half = dst->dwords == 1 && first > FIRST_ROW && first_access(event).space == GCNSIM_SPACE_SCRATCH;
    const uint32_t *row = &event->wave->registers[operand_slot(dst) - (is_half ? WAVE_LANES : 0)];
    for (unsigned number = first - is_half; number + 1 < first + dst->dwords; number++, row += WAVE_LANES) {
        uint64_t value = value_in(row, first_lane(event->exec));
        // The low dword of a block's address in a pool is often a plain number too, such as 0.
        if (!may_point_at_neighbour(run, value) ||
            (is_half && !variable_at(run, value) && !pool_at(run, value)->is_heap))
            continue;
        uint64_t tag = tag_of_value(run, value);
        FOR_EACH_LANE (lane, event->exec)
            set_tag(wave, number, lane,
                    value_in(row, lane) == value ? tag : tag_of_value(run, value_in(row, lane)));
    }
}
