// Judges an access by the variable, block or `local` argument that its pointer came from.
#include "sim/check/neighbours/neighbours.h"
#include "sim/exec/memory/overhang.h"
#include "sim/exec/observe/finding_list.h"
#include "sim/loader/names.h"
#include "sim/support/span.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

// Contiguous bytes that one lane accesses, or that hold all of a wave's access.
struct reach {
    gcnsim_space space;
    uint64_t address, size, tag;
    unsigned lane;
};

enum miss_kind { MISS_NONE, MISS_VARIABLE, MISS_MAYBE_VARIABLE, MISS_BLOCK, MISS_LOCAL };

// What an access has missed. A block that is not live is the one that it has hit instead.
struct miss {
    enum miss_kind kind;
    struct pool_block extent;
    const struct variable *variable;
    const struct region *region; // of a block
};

static bool lies_in(const struct reach *reach, uint64_t start, uint64_t size) {
    return reach->address >= start && range_fits(reach->address - start, reach->size, size);
}

static struct miss miss_unless_inside(const struct reach *reach, struct miss miss) {
    return lies_in(reach, miss.extent.start, miss.extent.size) ? (struct miss){0} : miss;
}

static uint64_t start_of(const struct neighbours_run *run, const struct variable *variable) {
    return run->dispatch->code_base + variable->address;
}

static struct miss judge_by_variable(const struct neighbours_run *run, const struct reach *reach,
                                     const struct variable *variable, enum miss_kind kind) {
    struct pool_block extent = {
        .start = start_of(run, variable), .size = variable->size, .state = BLOCK_LIVE};
    return miss_unless_inside(reach, (struct miss){kind, extent, variable, NULL});
}

static const struct variable *variable_starting_at(const struct neighbours_run *run, uint64_t address) {
    const struct variable *variable = variable_at(run, address);
    return variable && start_of(run, variable) == address ? variable : NULL;
}

static struct reference *reference_in(uint64_t tag) {
    return tag & TAG_REFERENCE ? (struct reference *)(uintptr_t)(tag & ~TAG_REFERENCE) : NULL;
}

static struct mention mention_variable(const struct variable *variable) {
    struct arena arena = {0};
    const char *name = plain_name(&arena, variable->name);
    struct mention mention;
    snprintf(mention.text, sizeof mention.text, "variable '%.60s'", name ? name : variable->name);
    arena_free(&arena);
    return mention;
}

// Threads decide whether an overrun comes before the access that proves it, which must not change the
// outcome.
static void confirm_doubt(const struct neighbours_run *run, const struct reference *reference) {
    const struct variable *variable = reference->variable;
    uint64_t pc = reference->doubted_pc;
    if (variable && pc)
        note_run_finding(run->dispatch, ERROR_RULE("bounds", "variable"),
                         "%s does overrun %s, since another access through the same pointer lies inside it",
                         cite_instruction(run->dispatch, pc).text, mention_variable(variable).text);
}

// A reference to the start of a variable serves that one if it ever reaches it. Any other serves the first
// variable that it reaches.
static void learn_variable(const struct neighbours_run *run, uint64_t tag, uint64_t address) {
    struct reference *reference = reference_in(tag);
    if (!reference || reference->variable)
        return;
    const struct variable *named = variable_starting_at(run, reference->address), *none = NULL;
    const struct variable *reached = variable_at(run, address);
    if (reached && (!named || reached == named) &&
        atomic_compare_exchange_strong(&reference->variable, &none, reached))
        confirm_doubt(run, reference);
}

static struct miss judge_reference(const struct neighbours_run *run, const struct reach *reach) {
    const struct reference *reference = reference_in(reach->tag);
    const struct variable *known = reference->variable;
    if (known)
        return judge_by_variable(run, reach, known, MISS_VARIABLE);
    const struct variable *named = variable_starting_at(run, reference->address);
    if (!named)
        return (struct miss){0};
    if (!variable_at(run, reach->address))
        return judge_by_variable(run, reach, named, MISS_VARIABLE);
    // The reference may be to the end of the variable before, or to a later one less a constant.
    if (reach->address < reference->address || named->size <= sizeof(uint64_t) || reference->has_twin)
        return (struct miss){0};
    return judge_by_variable(run, reach, named, MISS_MAYBE_VARIABLE);
}

// A pointer to the start of one neighbour may be meant as the end of the other.
static struct miss judge_variable_pointer(const struct neighbours_run *run, const struct reach *reach) {
    const struct variable *named = variable_starting_at(run, reach->tag);
    const struct variable *reached = variable_at(run, reach->address);
    bool is_in_image =
        reach->address - run->dispatch->code_base < code_object_image_layout(run->dispatch->object)->size;
    if (!named || !is_in_image || (reached && start_of(run, reached) + reached->size == reach->tag))
        return (struct miss){0};
    return judge_by_variable(run, reach, named, MISS_VARIABLE);
}

static struct miss judge_in_pool(const struct region *region, const struct reach *reach) {
    struct pool_block here = pool_find(region->pool, reach->address, 1), home = here;
    if (region_holds(region, reach->tag, 1) && reach->tag != here.start &&
        !(here.state == BLOCK_LIVE && here.start + here.size == reach->tag))
        home = pool_find(region->pool, reach->tag, 1);
    if (home.state != BLOCK_LIVE || home.start != reach->tag)
        home = here;
    if (home.state == BLOCK_LIVE)
        return miss_unless_inside(reach, (struct miss){MISS_BLOCK, home, NULL, region});
    if (!here.state && !region->pool->is_heap) {
        here = pool_find(region->pool, reach->address, reach->size);
        return (struct miss){here.state > BLOCK_LIVE ? MISS_BLOCK : MISS_NONE, here, NULL, region};
    }
    struct pool_block before = pool_find_before(region->pool, here.state ? here.start : reach->address);
    return (struct miss){MISS_BLOCK, here.state != BLOCK_FREED && before.state == BLOCK_LIVE ? before : here,
                         NULL, region};
}

static bool is_pool(const struct neighbours_run *run, const struct region *region) {
    return region && region->pool && (!region->pool->is_heap || run->heap);
}

static struct miss judge(const struct neighbours_run *run, const struct reach *reach) {
    if (reach->space == GCNSIM_SPACE_LDS && reach->tag & TAG_LOCAL) {
        const struct local_argument *local = &run->locals.items[reach->tag & ~TAG_LOCAL];
        struct pool_block extent = {.start = local->start, .size = local->size, .state = BLOCK_LIVE};
        return miss_unless_inside(reach, (struct miss){.kind = MISS_LOCAL, .extent = extent});
    }
    if (reach->space != GCNSIM_SPACE_GLOBAL || belongs_to_runtime(reach->address))
        return (struct miss){0};
    const struct region *region = address_space_find(run->dispatch->memory, reach->address);
    if (is_pool(run, region))
        return judge_in_pool(region, reach);
    if (!region || region->owner != OWNER_OTHER || !reach->tag)
        return (struct miss){0};
    return reference_in(reach->tag) ? judge_reference(run, reach) : judge_variable_pointer(run, reach);
}

// The same accesses may run past a neighbour's end as may run past a buffer's.
static bool is_widened(const struct instruction_event *event, const struct reach *reach,
                       const struct pool_block *extent) {
    const struct isa_operation *operation = isa_operation(event->instruction->opcode);
    uint64_t end = extent->start + extent->size;
    if (extent->state != BLOCK_LIVE || reach->address >= end || reach->address + reach->size <= extent->start)
        return false;
    if (reach->size == 4 && reach->address % 4 == 0 &&
        (operation->access.kind == ACCESS_ATOMIC ||
         serves_compare_swap(dispatch_of(event->wave), event->instruction, event->pc)))
        return true;
    return reach->address >= extent->start &&
           ((operation->family == FAMILY_SMEM && operation->access.kind == ACCESS_LOAD) ||
            (reach->address % reach->size == 0 && may_be_widened(event, reach->address, end)));
}

static struct mention mention_extent(const struct neighbours_run *run, const struct reach *reach,
                                     const struct miss *miss) {
    struct mention mention;
    if (miss->variable)
        return mention_variable(miss->variable);
    if (!miss->region) {
        size_t index = run->locals.items[reach->tag & ~TAG_LOCAL].index;
        const char *name = gcnsim_kernel_describe(run->dispatch->kernel)->parameters[index].name;
        if (name && *name)
            snprintf(mention.text, sizeof mention.text, "the LDS of argument '%.60s'", name);
        else
            snprintf(mention.text, sizeof mention.text, "the LDS of argument %zu", index);
    } else if (miss->region->pool->is_heap) {
        snprintf(mention.text, sizeof mention.text, "a block from the kernel's malloc");
    } else {
        snprintf(mention.text, sizeof mention.text, "the block at byte %" PRIu64 " of %s",
                 miss->extent.start - miss->region->base, miss->region->label);
    }
    return mention;
}

// The other side of an overrun, or where the block came from.
static struct mention mention_rest(const struct neighbours_run *run, const struct reach *reach,
                                   const struct miss *miss) {
    bool is_before = reach->address < miss->extent.start;
    const struct variable *other = variable_at(run, reach->address + (is_before ? 0 : reach->size - 1));
    struct mention mention = mention_heap_call(run->dispatch, "allocated", miss->extent.made_at);
    if (miss->variable && other)
        snprintf(mention.text, sizeof mention.text, ", in %.72s%s", mention_variable(other).text,
                 miss->kind == MISS_VARIABLE ? ""
                                             : "; that is right only if the source indexes the latter, less "
                                               "a constant");
    return mention;
}

static struct rule rule_for(const struct miss *miss) {
    switch (miss->kind) {
    case MISS_VARIABLE: return ERROR_RULE("bounds", "variable");
    case MISS_MAYBE_VARIABLE: return WARNING_RULE("bounds", "maybe-variable");
    case MISS_LOCAL: return ERROR_RULE("bounds", "local-argument");
    default: return ERROR_RULE("bounds", miss->extent.state == BLOCK_FREED ? "freed-block" : "block");
    }
}

static void report(const struct neighbours_run *run, const struct instruction_event *event,
                   const struct reach *reach, const struct miss *miss, uint64_t lanes) {
    struct finding_site site = site_of(event, rule_for(miss), lanes);
    site.buffer = miss->region ? miss->region->base : 0;
    if (miss->kind == MISS_MAYBE_VARIABLE &&
        !atomic_exchange(&reference_in(reach->tag)->doubted_pc, event->pc))
        confirm_doubt(run, reference_in(reach->tag));
    if (count_known_finding(site))
        return;
    enum isa_access_kind kind = isa_operation(event->instruction->opcode)->access.kind;
    const char *verb = kind == ACCESS_LOAD ? "load" : kind == ACCESS_STORE ? "store" : "atomic";
    const struct pool_block *extent = &miss->extent;
    assert(extent->state == BLOCK_LIVE || miss->region);
    bool is_before = reach->address < extent->start;
    uint64_t distance = is_before ? extent->start - reach->address
                                  : reach->address + reach->size - extent->start - extent->size;
    if (extent->state == BLOCK_LIVE)
        note_finding(site, "%s %s %" PRIu64 " byte%s %s %s (%" PRIu64 " byte%s)%s", verb,
                     is_before ? "starts" : "ends", distance, distance == 1 ? "" : "s",
                     is_before ? "before" : "past", mention_extent(run, reach, miss).text, extent->size,
                     extent->size == 1 ? "" : "s", mention_rest(run, reach, miss).text);
    else if (extent->state == BLOCK_FREED)
        note_finding(site, "%s uses byte %" PRIu64 " of %s (%" PRIu64 " bytes), which has been freed%s%s",
                     verb, is_before ? 0 : reach->address - extent->start,
                     mention_extent(run, reach, miss).text, extent->size,
                     mention_heap_call(run->dispatch, "allocated", extent->made_at).text,
                     mention_heap_call(run->dispatch, "freed", extent->freed_at).text);
    else
        note_finding(site, "%s uses byte %" PRIu64 " of %s, which is in no block that was given out", verb,
                     reach->address - miss->region->base, miss->region->label);
}

// The registers that an access adds up to its address.
struct address_registers {
    unsigned address, base;
};

static uint64_t tag_of_lane(const struct wave_tags *wave, struct address_registers registers, unsigned lane) {
    return tag_of_sum(tag_of(wave, registers.address, lane), tag_of(wave, registers.base, lane));
}

// Joins the pieces of one address of a lane, and returns the piece that follows them.
static const gcnsim_access *join_pieces(const struct instruction_event *event, const gcnsim_access *piece,
                                        struct reach *reach) {
    const struct isa_access *kind = &isa_operation(event->instruction->opcode)->access;
    const gcnsim_access *end = event->accesses + event->access_count;
    *reach = (struct reach){piece->space, piece->address, piece->size, 0, piece->lane};
    for (piece++;
         piece < end && piece->lane == reach->lane && piece->address == reach->address + reach->size &&
         reach->size < kind->size && !piece->is_dropped;
         piece++)
        reach->size += piece->size;
    return piece;
}

static void check_each_lane(const struct neighbours_run *run, const struct wave_tags *wave,
                            const struct instruction_event *event, struct address_registers registers) {
    const gcnsim_access *end = event->accesses + event->access_count;
    // An overrun at either end leaves the middle lane inside.
    const gcnsim_access *middle = event->accesses + event->access_count / 2;
    learn_variable(run, tag_of_lane(wave, registers, middle->lane), middle->address);
    for (const gcnsim_access *piece = event->accesses; piece < end; piece++)
        learn_variable(run, tag_of_lane(wave, registers, piece->lane), piece->address);
    struct reach reach, first_reach = {0};
    struct miss first = {0};
    uint64_t lanes = 0;
    for (const gcnsim_access *piece = event->accesses, *next; piece < end; piece = next) {
        next = join_pieces(event, piece, &reach);
        reach.tag = tag_of_lane(wave, registers, reach.lane);
        struct miss miss = piece->is_dropped ? (struct miss){0} : judge(run, &reach);
        if (!miss.kind || is_widened(event, &reach, &miss.extent))
            continue;
        if (!lanes) {
            first = miss;
            first_reach = reach;
        }
        lanes |= lane_bit(reach.lane);
    }
    if (lanes)
        report(run, event, &first_reach, &first,
               event->instruction->encoding == ENCODING_SMEM ? event->exec : lanes);
}

static bool has_one_tag(const struct wave_tags *wave, unsigned number, uint64_t lanes) {
    uint64_t first = tag_of(wave, number, first_lane(lanes)), differences = 0;
    FOR_EACH_LANE (lane, number >= FIRST_ROW && is_tagged(wave, number) ? lanes : 0)
        differences |= wave->rows[number - FIRST_ROW][lane] ^ first;
    return !differences;
}

// Whether one look at the whole range of a wave's access shows that no lane misses.
static bool is_surely_inside(const struct neighbours_run *run, const struct wave_tags *wave,
                             const struct wave_access *access, struct address_registers registers) {
    struct reach all = {access->space, access->address + access->smallest,
                        end_offset_of(access) - access->smallest,
                        tag_of_lane(wave, registers, first_lane(access->lanes)), 0};
    const struct region *region = access->space == GCNSIM_SPACE_GLOBAL ? access->region : NULL;
    if (!has_one_tag(wave, registers.address, access->lanes))
        return false;
    if (is_pool(run, region)) {
        struct pool_block block = pool_find(region->pool, all.address, all.size);
        if (block.state ? !lies_in(&all, block.start, block.size) : region->pool->is_heap)
            return belongs_to_runtime(all.address);
    } else if (!all.tag) {
        return true;
    } else if (region) {
        const struct variable *variable = variable_at(run, all.address);
        if (!variable || !lies_in(&all, start_of(run, variable), variable->size))
            return false;
        learn_variable(run, all.tag, all.address);
    }
    return !judge(run, &all).kind;
}

void check_neighbours(const struct neighbours_run *run, const struct wave_tags *wave,
                      const struct instruction_event *event) {
    const struct operand *operands = event->instruction->operands;
    struct address_registers registers = {register_number(&operands[ROLE_ADDRESS]),
                                          register_number(&operands[ROLE_BASE])};
    if (!is_tagged(wave, registers.address) && !is_tagged(wave, registers.base) && !run->heap &&
        !run->dispatch->memory->pool_count)
        return;
    bool is_inside = !event->access_count || event->wave_access_count;
    for (size_t i = 0; i < event->wave_access_count; i++)
        is_inside = is_inside && is_surely_inside(run, wave, &event->wave_accesses[i], registers);
    if (is_inside)
        return;
    struct instruction_event listed = with_access_list(event);
    check_each_lane(run, wave, &listed, registers);
}
