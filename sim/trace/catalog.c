// Reads the records that say what a trace holds and where. Each reader returns false if memory runs out. A
// bad record marks its decoder as bad and has no visible effect.
#include "sim/memory/address_map.h"
#include "sim/trace/reader.h"

#include <stdio.h>

enum { MAX_BLOCK_STEPS = 1 << 19, MAX_BLOCK_WAVES = 1 << 16 };

static bool read_run(gcnsim_trace *trace, struct decoder *in) {
    struct trace_run run = {0};
    gcnsim_trace_run *info = &run.info;
    info->title = get_text(in);
    info->name = get_text(in);
    info->target = get_text(in);
    info->number = get_number(in);
    info->simulator = get_number(in);
    run.code = get_number(in);
    info->entry = get_number(in);
    for (unsigned axis = 0; axis < 3; axis++) {
        info->geometry.grid[axis] = (uint32_t)get_at_most(in, UINT32_MAX);
        info->geometry.block[axis] = (uint32_t)get_at_most(in, UINT32_MAX);
        require(in, info->geometry.grid[axis] && info->geometry.block[axis]);
    }
    info->lds_size = (uint32_t)get_at_most(in, MAX_TRACE_LDS);
    info->input_count = get_at_most(in, GCNSIM_TRACE_SCALARS);
    gcnsim_register_use *inputs = arena_allocate(&trace->arena, info->input_count, sizeof *inputs);
    for (size_t i = 0; inputs && i < info->input_count; i++) {
        inputs[i].is_vgpr = get_at_most(in, 1);
        inputs[i].first = (uint32_t)get_below(in, GCNSIM_TRACE_SCALARS);
        inputs[i].count = (uint32_t)get_at_most(in, GCNSIM_TRACE_SCALARS - inputs[i].first);
        inputs[i].content = get_text(in);
    }
    info->inputs = inputs;
    info->accum_offset = bytes_left(in) ? (uint32_t)get_at_most(in, GCNSIM_TRACE_VECTORS) : 0;
    info->allocated_vgprs =
        bytes_left(in) ? (uint32_t)get_at_most(in, UINT64_C(2) * GCNSIM_TRACE_VECTORS) : 0;
    info->allocated_agprs = bytes_left(in) ? (uint32_t)get_at_most(in, GCNSIM_TRACE_VECTORS) : 0;
    info->approximation = bytes_left(in) ? (gcnsim_approximation)get_at_most(in, GCNSIM_APPROXIMATE_HIGH)
                                         : GCNSIM_APPROXIMATE_NEAREST;
    uint64_t schedule = bytes_left(in) ? get_number(in) : 0, seed = bytes_left(in) ? get_number(in) : 0;
    if (schedule <= GCNSIM_SCHEDULE_RANDOM) // a later version may know more
        info->schedule = (gcnsim_schedule){(gcnsim_schedule_kind)schedule, seed};
    return inputs && (in->is_bad || LIST_ADD(trace->runs, run));
}

// NULL if the record is bad.
static struct trace_run *get_run(gcnsim_trace *trace, struct decoder *in) {
    uint64_t index = get_below(in, trace->runs.count);
    return in->is_bad ? NULL : &trace->runs.items[index];
}

static bool read_buffer(gcnsim_trace *trace, struct decoder *in) {
    struct trace_run *run = get_run(trace, in);
    gcnsim_trace_buffer buffer = {.address = get_number(in)};
    buffer.size = get_at_most(in, UINT64_MAX - buffer.address);
    buffer.label = get_text(in);
    uint64_t type = bytes_left(in) ? get_number(in) : GCNSIM_TYPE_UNKNOWN;
    buffer.element_type = type <= GCNSIM_TYPE_BF8_FNUZ ? (gcnsim_type)type : GCNSIM_TYPE_UNKNOWN;
    buffer.owner = buffer.address >= ADDRESS_DISPATCH_PACKET && buffer.address < ADDRESS_FIRST_ALLOCATION
                       ? GCNSIM_OWNED_BY_RUNTIME
                   : buffer.label[0] == '.' ? GCNSIM_OWNED_BY_CODE
                                            : GCNSIM_OWNED_BY_USER;
    return !run || in->is_bad || LIST_ADD(run->buffers, buffer);
}

static bool read_variable(gcnsim_trace *trace, struct decoder *in) {
    struct trace_run *run = get_run(trace, in);
    gcnsim_trace_buffer variable = {.address = get_number(in)};
    variable.size = get_at_most(in, UINT64_MAX - variable.address);
    variable.label = get_text(in);
    return !run || in->is_bad || LIST_ADD(run->variables, variable);
}

static bool read_image(gcnsim_trace *trace, struct decoder *in) {
    struct trace_run *run = get_run(trace, in);
    struct image_copy copy = {.address = get_number(in)};
    copy.offset = get_number(in);
    return !run || in->is_bad || LIST_ADD(run->images, copy);
}

static bool read_listing(gcnsim_trace *trace, struct decoder *in) {
    struct listing_chunk chunk = {.code = get_number(in)};
    chunk.offset = get_number(in);
    size_t count = trace->listing_chunks.count;
    require(in, !count || chunk.offset > trace->listing_chunks.items[count - 1].offset);
    return in->is_bad || LIST_ADD(trace->listing_chunks, chunk);
}

static bool read_source(gcnsim_trace *trace, struct decoder *in) {
    struct trace_source source = {.info.path = get_text(in)};
    source.offset = get_number(in);
    return in->is_bad || LIST_ADD(trace->sources, source);
}

static bool read_block_lists(gcnsim_trace *trace, struct decoder *in, struct trace_block *block) {
    block->first_range = trace->ranges.count;
    block->range_count = get_at_most(in, bytes_left(in));
    for (size_t i = 0; i < block->range_count && !in->is_bad; i++) {
        struct touched_range range = {.first = get_number(in)};
        range.last = range.first + get_at_most(in, UINT64_MAX - range.first);
        range.is_written = get_at_most(in, 1);
        if (!LIST_ADD(trace->ranges, range))
            return false;
    }
    for (uint64_t left = get_at_most(in, MAX_BLOCK_WAVES); left && !in->is_bad; left--) {
        struct continuation continuation = {.wave = get_below(in, block->first_wave),
                                            .block = trace->blocks.count};
        continuation.first_step = get_number(in);
        if (!LIST_ADD(trace->continuations, continuation))
            return false;
    }
    return true;
}

static bool read_block_record(gcnsim_trace *trace, struct decoder *in) {
    size_t continuation_count = trace->continuations.count, count = trace->blocks.count;
    struct trace_block block = {.first_order = trace->summary.step_count,
                                .first_wave = trace->summary.wave_count};
    block.directory_offset = get_below(in, trace->summary.size);
    block.steps_offset = get_below(in, trace->summary.size);
    require(in, !count || block.steps_offset > trace->blocks.items[count - 1].steps_offset);
    block.step_count = get_at_most(in, MAX_BLOCK_STEPS);
    block.wave_count = get_at_most(in, MAX_BLOCK_WAVES);
    block.lowest_group = get_number(in);
    block.highest_group = get_number(in);
    if (!read_block_lists(trace, in, &block))
        return false;
    if (in->is_bad) {
        trace->continuations.count = continuation_count;
        return true;
    }
    trace->summary.step_count += block.step_count;
    trace->summary.wave_count += block.wave_count;
    return LIST_ADD(trace->blocks, block);
}

// A progress record follows each block that has steps of the run.
static bool read_progress(gcnsim_trace *trace, struct decoder *in) {
    struct trace_run *run = get_run(trace, in);
    uint64_t first_wave = get_below(in, trace->summary.wave_count);
    uint64_t wave_count = get_at_most(in, trace->summary.wave_count - first_wave);
    uint64_t sgprs = get_at_most(in, GCNSIM_TRACE_SCALARS), vgprs = get_at_most(in, GCNSIM_TRACE_VECTORS);
    uint64_t agprs = get_at_most(in, GCNSIM_TRACE_VECTORS);
    if (!run || in->is_bad)
        return true;
    if (!run->end_block)
        run->first_block = trace->blocks.count - 1;
    run->end_block = trace->blocks.count;
    run->info.first_wave = first_wave;
    run->info.wave_count = wave_count;
    run->info.sgpr_count = (uint32_t)sgprs;
    run->info.vgpr_count = (uint32_t)vgprs;
    run->info.agpr_count = (uint32_t)agprs;
    return true;
}

static bool read_finding(gcnsim_trace *trace, struct decoder *in) {
    struct trace_run *run = get_run(trace, in);
    gcnsim_finding finding = {.check = get_text(in)};
    finding.severity = (gcnsim_severity)get_at_most(in, GCNSIM_SEVERITY_ERROR);
    snprintf(finding.message, sizeof finding.message, "%s", get_text(in));
    finding.pc = get_number(in);
    snprintf(finding.instruction, sizeof finding.instruction, "%s", get_text(in));
    finding.count = get_number(in);
    finding.has_wave = get_at_most(in, 1);
    for (unsigned axis = 0; axis < 3; axis++)
        finding.workgroup[axis] = (uint32_t)get_at_most(in, UINT32_MAX);
    finding.wave = (uint32_t)get_below(in, MAX_TRACE_GROUP_WAVES);
    finding.lanes = get_number(in);
    finding.step = get_number(in);
    finding.rule = bytes_left(in) ? get_text(in) : ""; // older traces lack the rule
    finding.own_pc = bytes_left(in) ? get_number(in) : finding.pc;
    snprintf(finding.variable, sizeof finding.variable, "%s", bytes_left(in) ? get_text(in) : "");
    return !run || in->is_bad || LIST_ADD(run->findings, finding);
}

static bool read_run_end(gcnsim_trace *trace, struct decoder *in) {
    struct trace_run *run = get_run(trace, in);
    gcnsim_status status = (gcnsim_status)get_at_most(in, GCNSIM_INTERRUPTED);
    uint64_t counts_offset = get_number(in);
    if (run && !in->is_bad) {
        run->counts_offset = counts_offset;
        run->info.has_ended = true;
        run->info.status = status;
    }
    return true;
}

static bool read_trace_end(gcnsim_trace *trace, struct decoder *in) {
    gcnsim_trace_extent extent = (gcnsim_trace_extent)get_at_most(in, GCNSIM_TRACE_CUT_SHORT);
    if (!in->is_bad)
        trace->summary.extent = extent;
    return true;
}

static bool read_section(gcnsim_trace *trace, struct decoder *in) {
    struct trace_section section = {.name = get_text(in)};
    section.owner = get_number(in);
    section.number = get_number(in);
    section.offset = get_number(in);
    size_t count = trace->sections.count;
    require(in, !count || section.offset > trace->sections.items[count - 1].offset);
    return in->is_bad || LIST_ADD(trace->sections, section);
}

static bool read_addresses(gcnsim_trace *trace, struct decoder *in) {
    struct trace_run *run = get_run(trace, in);
    gcnsim_trace_addresses addresses = {.code = get_number(in)};
    addresses.kernarg = get_number(in);
    addresses.scratch = get_number(in);
    addresses.lds_aperture = get_number(in);
    addresses.private_aperture = get_number(in);
    addresses.wave_scratch_size = (uint32_t)get_at_most(in, UINT32_MAX);
    addresses.stack_scale = (uint32_t)get_at_most(in, GCNSIM_LANES);
    uint64_t offset[3];
    for (unsigned axis = 0; axis < 3; axis++)
        offset[axis] = get_number(in);
    struct span arguments = get_bytes(in, bytes_left(in) ? get_number(in) : 0);
    if (run && !in->is_bad) {
        run->info.arguments = arguments.bytes;
        run->info.arguments_size = arguments.size;
        run->info.addresses = addresses;
        memcpy(run->info.global_offset, offset, sizeof offset);
    }
    return true;
}

gcnsim_status read_catalog(gcnsim_trace *trace, struct decoder *in, gcnsim_error *error) {
    static bool (*const readers[])(gcnsim_trace *, struct decoder *) = {
        [RECORD_RUN] = read_run,
        [RECORD_BUFFER] = read_buffer,
        [RECORD_LISTING] = read_listing,
        [RECORD_SOURCE] = read_source,
        [RECORD_BLOCK] = read_block_record,
        [RECORD_PROGRESS] = read_progress,
        [RECORD_FINDING] = read_finding,
        [RECORD_RUN_END] = read_run_end,
        [RECORD_TRACE_END] = read_trace_end,
        [RECORD_SECTION] = read_section,
        [RECORD_ADDRESSES] = read_addresses,
        [RECORD_IMAGE] = read_image,
        [RECORD_VARIABLE] = read_variable,
    };
    while (bytes_left(in)) {
        uint64_t kind;
        struct decoder body = get_record(in, &kind);
        if (kind < COUNT_OF(readers) && readers[kind] && !readers[kind](trace, &body))
            return fail_no_memory(error);
        require(in, !body.is_bad);
    }
    return GCNSIM_OK;
}

static int compare_continuations(const void *a, const void *b) {
    const struct continuation *one = a, *other = b;
    return one->wave != other->wave ? compare_numbers(one->wave, other->wave)
                                    : compare_numbers(one->block, other->block);
}

void complete_catalog(gcnsim_trace *trace) {
    LIST_SORT(trace->continuations, compare_continuations);
    trace->summary.run_count = trace->runs.count;
    for (size_t i = 0; i < trace->runs.count; i++) {
        struct trace_run *run = &trace->runs.items[i];
        LIST_SORT(run->buffers, compare_by_address);
        run->info.buffers = run->buffers.items;
        run->info.buffer_count = run->buffers.count;
        LIST_SORT(run->variables, compare_by_address);
        run->info.variables = run->variables.items;
        run->info.variable_count = run->variables.count;
        run->info.findings = run->findings.items;
        run->info.finding_count = run->findings.count;
    }
}
