// The descriptor check: registers that a kernel uses beyond those that its descriptor allocates.
#include "sim/check/descriptor.h"
#include "sim/exec/worker.h"

#include "sim/check/checks.h"
#include "sim/check/group_pool.h"
#include "sim/effects/unified_file.h"
#include "sim/exec/exports.h"
#include "sim/flow/graph.h"
#include "sim/loader/code_object.h"
#include "sim/support/error.h"

// What an instruction, or a workgroup so far, needs of the SGPRs.
struct sgpr_demand {
    uint8_t numbered;
    uint8_t reserved; // for VCC and the like, at the top of the allocation
};

struct entry {
    struct sgpr_demand sgprs;
    gcnsim_register stray; // a vector register beyond the allocation, if its count is not 0
};

struct run {
    struct group_pool pool;
    unsigned sgprs;
    struct sgpr_demand at_start;
};

struct group {
    struct run *run;
    struct sgpr_demand sgprs;
};

enum { FOR_VCC = 2, FOR_XNACK_MASK = 4 };

// VCC is the last two SGPRs. Below it lie XNACK_MASK, from gfx8, and then FLAT_SCRATCH.
static unsigned for_flat_scratch(const struct isa_target *target) {
    return target->generation >= ISA_GFX8 ? 6 : 4;
}

static void add_scalar(const struct isa_target *target, gcnsim_register reg, struct sgpr_demand *demand) {
    unsigned flat_scratch = isa_flat_scratch_register(target);
    unsigned numbered_end = target->generation >= ISA_GFX8 ? flat_scratch : REG_XNACK_MASK;
    unsigned last = reg.first + reg.count - 1U, pair = last & ~1U;
    unsigned reserved = pair == REG_VCC          ? FOR_VCC
                        : pair == flat_scratch   ? for_flat_scratch(target)
                        : pair == REG_XNACK_MASK ? FOR_XNACK_MASK
                                                 : 0;
    if (last < numbered_end)
        demand->numbered = (uint8_t)max_u64(demand->numbered, last + 1);
    else
        demand->reserved = (uint8_t)max_u64(demand->reserved, reserved);
}

static void add_registers(const struct dispatch *dispatch, const struct register_list *list,
                          struct entry *entry) {
    for (const gcnsim_register *reg = list->registers; reg < list->registers + list->count; reg++) {
        unsigned end = reg->first + reg->count;
        unsigned allocated =
            reg->file == GCNSIM_FILE_VECTOR ? dispatch->start.vgpr_count : dispatch->start.agpr_count;
        if (reg->file == GCNSIM_FILE_SCALAR)
            add_scalar(dispatch->target, *reg, &entry->sgprs);
        else if (has_lanes(*reg) && end > allocated)
            entry->stray = (gcnsim_register){reg->file, (uint16_t)(end - 1), 1};
    }
}

static void report_stray(const struct instruction_event *event, gcnsim_register reg) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    const struct wave_template *start = &dispatch->start;
    reg = register_as_written(event->instruction, reg, start->accum_offset);
    bool is_agpr = reg.file == GCNSIM_FILE_ACCUMULATOR;
    unsigned agprs = start->accum_offset ? start->vgpr_count - start->accum_offset : start->agpr_count;
    const char *remedy = !dispatch->kernel ? "the VGPR count in the shader's metadata"
                         : is_agpr && start->accum_offset
                             ? ".amdhsa_next_free_vgpr, which counts AGPRs from .amdhsa_accum_offset on"
                             : ".amdhsa_next_free_vgpr";
    struct finding_site site =
        site_of(event, ERROR_RULE("descriptor", is_agpr ? "agpr-count" : "vgpr-count"), event->exec);
    site.cause = CAUSE_IS_RULE;
    note_finding(site, "%c%u is beyond the %u %cGPRs that the descriptor allocates; raise %s",
                 is_agpr ? 'a' : 'v', reg.first, is_agpr ? agprs : start->vgpr_count, is_agpr ? 'A' : 'V',
                 remedy);
}

static void report_sgprs(const struct instruction_event *event, struct sgpr_demand demand,
                         unsigned allocated) {
    struct finding_site site = site_of(event, ERROR_RULE("descriptor", "sgpr-count"), 0);
    site.cause = CAUSE_IS_RULE;
    bool is_flat_scratch = demand.reserved == for_flat_scratch(dispatch_of(event->wave)->target);
    const char *name = is_flat_scratch ? "FLAT_SCRATCH" : demand.reserved == FOR_VCC ? "VCC" : "XNACK_MASK";
    if (demand.numbered > allocated)
        note_finding(site,
                     "s%u is beyond the %u SGPRs that the descriptor allocates; raise .amdhsa_next_free_sgpr",
                     demand.numbered - 1U, allocated);
    else
        note_finding(
            site,
            "the kernel uses s%u and %s, which needs the last %u of the %u SGPRs that the descriptor "
            "allocates; raise .amdhsa_next_free_sgpr, or reserve it",
            demand.numbered - 1U, name, demand.reserved, allocated);
}

static struct sgpr_demand merged(struct sgpr_demand a, struct sgpr_demand b) {
    return (struct sgpr_demand){(uint8_t)max_u64(a.numbered, b.numbered),
                                (uint8_t)max_u64(a.reserved, b.reserved)};
}

static bool exceeds(struct sgpr_demand demand, const struct run *run) {
    return demand.numbered + demand.reserved > run->sgprs;
}

static void check_registers(void *state, const struct instruction_event *event) {
    struct group *group = state;
    const struct entry *entry = event->note;
    if (entry->stray.count)
        report_stray(event, entry->stray);
    if (entry->sgprs.numbered <= group->sgprs.numbered && entry->sgprs.reserved <= group->sgprs.reserved)
        return;
    struct sgpr_demand demand = merged(entry->sgprs, group->sgprs);
    if (exceeds(demand, group->run))
        report_sgprs(event, demand, group->run->sgprs);
    // An SGPR beyond the allocation is not remembered, or every later use of VCC would be reported too.
    if (demand.numbered <= group->run->sgprs)
        group->sgprs = demand;
}

// Indexed registers are not checked, because compilers index with whatever an inactive lane holds.
static struct entry needs_of(const struct dispatch *dispatch, const struct instruction *instruction,
                             const struct register_uses *uses, bool is_indexed) {
    enum isa_family family = isa_operation(instruction->opcode)->family;
    struct entry entry = {0};
    if (has_moving_registers(instruction->opcode) || (is_indexed && family == FAMILY_VALU))
        return entry;
    add_registers(dispatch, &uses->reads, &entry);
    add_registers(dispatch, &uses->writes, &entry);
    if (family == FAMILY_EXPORT && is_placeholder_source(entry.stray.first, dispatch->start.vgpr_count))
        entry.stray.count = 0;
    if (family == FAMILY_SCRATCH)
        entry.sgprs.reserved = (uint8_t)for_flat_scratch(dispatch->target);
    return entry;
}

static struct instruction_hooks describe(void *context, const struct instruction_event *event, void *note) {
    const struct run *run = context;
    const struct dispatch *dispatch = dispatch_of(event->wave);
    struct entry *entry = note;
    *entry = needs_of(dispatch, event->instruction, event->uses, event->wave->mode & MODE_GPR_INDEX);
    bool may_matter = entry->stray.count || entry->sgprs.reserved ||
                      entry->sgprs.numbered + for_flat_scratch(dispatch->target) > run->sgprs;
    return (struct instruction_hooks){.before = may_matter ? check_registers : NULL};
}

// The waves of a workgroup may take different paths, so all reachable code must fit together.
static bool prove(void *context, const struct dispatch *dispatch, struct flow_graph *graph) {
    const struct run *run = context;
    struct sgpr_demand demand = run->at_start;
    for (uint32_t number = 0; number < graph->nodes.count; number++) {
        const struct flow_instruction *next = flow_fetch(graph, number);
        if (!next)
            return false;
        struct entry entry = needs_of(dispatch, &next->instruction, &next->uses, next->is_indexed);
        demand = merged(demand, entry.sgprs);
        if (entry.stray.count || exceeds(demand, run))
            return false;
    }
    return true;
}

static size_t summarize(void *run, const struct instruction_event *events, size_t count, void *summary) {
    (void)run;
    struct sgpr_demand *demand = summary;
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = events[i].note;
        if (entry->stray.count)
            return i;
        *demand = merged(*demand, entry->sgprs);
    }
    return count;
}

static bool pass_batch(void *state, const struct wave *wave, const void *summary) {
    (void)wave;
    struct group *group = state;
    struct sgpr_demand demand = merged(*(const struct sgpr_demand *)summary, group->sgprs);
    if (exceeds(demand, group->run))
        return false;
    group->sgprs = demand;
    return true;
}

static bool start_group(void *context, const struct workgroup *workgroup, void **state) {
    struct run *run = context;
    struct group *group = group_pool_take(&run->pool, workgroup);
    if (!group)
        return false;
    *group = (struct group){run, run->at_start};
    *state = group;
    return true;
}

static void end_group(void *state, const struct workgroup *workgroup) {
    group_pool_give_back(&((struct group *)state)->run->pool, workgroup, state);
}

// Only a kernel has a descriptor, but a shader's metadata may limit its VGPRs.
static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    (void)context;
    *state = NULL;
    if (!dispatch->kernel && dispatch->start.vgpr_count >= VGPR_COUNT)
        return GCNSIM_OK;
    struct run *run = create_pooled_run(sizeof *run, dispatch, sizeof(struct group));
    if (!run)
        return fail_no_memory(error);
    run->sgprs = SCALAR_REGISTER_COUNT;
    if (dispatch->kernel) {
        gcnsim_layout layout = gcnsim_kernel_layout(dispatch->kernel);
        check_descriptor_fields(dispatch, &layout);
        run->sgprs = allocated_sgprs(dispatch->target, &layout);
        run->at_start.reserved = code_object_needs_xnack(dispatch->object) ? FOR_XNACK_MASK : 0;
    }
    *state = run;
    return GCNSIM_OK;
}

const struct observer descriptor_check = {.start_run = start_run,
                                          .prove = prove,
                                          .start_group = start_group,
                                          .describe = describe,
                                          .note_size = sizeof(struct entry),
                                          .summarize = summarize,
                                          .pass_batch = pass_batch,
                                          .summary_size = sizeof(struct sgpr_demand),
                                          .stays_passed = true,
                                          .end_group = end_group,
                                          .end_run = end_pooled_run,
                                          .takes_wave_accesses = true};
