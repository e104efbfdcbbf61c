// The observer that records a trace. It chooses the runs and workgroups, and adds each run to the catalog.
#include "sim/device/simulator.h"
#include "sim/loader/code_object.h"
#include "sim/memory/address_map.h"
#include "sim/support/error.h"
#include "sim/trace/block_writer.h"
#include "sim/trace/code_writer.h"
#include "sim/trace/image_writer.h"
#include "sim/trace/stage_writer.h"

#include <errno.h>
#include <gcnsim/runtime.h>
#include <inttypes.h>

enum { FEW_BUFFERS = 32 }; // up to this many are all listed, even if no step accesses them

struct gcnsim_recorder {
    gcnsim_recorder_options options; // with its own copy of the groups and the name
    struct arena arena;
    struct attachment *attachments;
    uint64_t attachment_count, runs_seen, run_count;
    uint64_t latest_number; // for gcnsim_recorder_run_number
    bool has_latest_run;
    bool has_recorded; // a run, since gcnsim_record
    struct image_writer images;
    struct chunk_writer file;
    struct code_writer code;
    struct block_writer blocks;
};

// The observer's context: one simulator's link to the recorder.
struct attachment {
    struct attachment *next;
    gcnsim_recorder *recorder;
    gcnsim_simulator *simulator;
    uint64_t number;
    char *title;
    struct recorded_code *codes;
};

struct watched_run {
    struct recorded_run recorded;
    gcnsim_recorder *recorder;
    struct recorded_code *code;
    uint64_t code_size;     // of the loaded image, with its data
    LIST(uint64_t) buffers; // the addresses of those that the catalog has
    struct recorded_images images;
    struct hash_map variables; // those that the catalog has, by address
    struct region last_seen;   // of the last global access
};

struct watched_group {
    struct recorded_group recorded;
    struct watched_run *run;
    bool has_started;
};

static bool wants_run(gcnsim_recorder *recorder, const struct dispatch *dispatch) {
    const char *kernel = recorder->options.kernel;
    recorder->latest_number = 0;
    if (kernel && !(dispatch->kernel ? gcnsim_kernel_has_name(dispatch->kernel, kernel)
                                     : !strcmp(kernel, dispatch->name)))
        return false;
    recorder->latest_number = ++recorder->runs_seen;
    return !recorder->options.run_number || recorder->options.run_number == recorder->runs_seen;
}

static bool wants_group(const gcnsim_recorder_options *options, const uint32_t id[3]) {
    for (size_t i = 0; i < options->group_count; i++) {
        bool is_inside = true;
        for (unsigned axis = 0; axis < 3; axis++)
            is_inside &=
                id[axis] >= options->groups[i].first[axis] && id[axis] <= options->groups[i].last[axis];
        if (is_inside)
            return true;
    }
    return !options->group_count;
}

static void catalog_buffer(struct watched_run *run, const struct region *region) {
    struct chunk_writer *file = &run->recorder->file;
    for (size_t i = 0; i < run->buffers.count; i++)
        if (run->buffers.items[i] == region->base)
            return;
    if (!LIST_ADD(run->buffers, region->base))
        file->failure = ENOMEM;
    put_number(&file->record, run->recorded.id);
    put_number(&file->record, region->base);
    put_number(&file->record, region->size);
    put_text(&file->record, region->label);
    put_number(&file->record, region->element_type);
    add_to_catalog(file, RECORD_BUFFER);
}

static void catalog_run(const struct attachment *attachment, struct watched_run *run) {
    const struct dispatch *dispatch = run->recorded.dispatch;
    struct byte_buffer *record = &run->recorder->file.record;
    put_text(record, attachment->title);
    put_text(record, dispatch->name);
    put_text(record, dispatch->target->name);
    put_number(record, run->recorder->runs_seen);
    put_number(record, attachment->number);
    put_number(record, run->code->id);
    put_number(record, dispatch->entry - dispatch->code_base);
    for (unsigned axis = 0; axis < 3; axis++) {
        put_number(record, dispatch->geometry.grid[axis]);
        put_number(record, dispatch->geometry.block[axis]);
    }
    put_number(record, dispatch->lds_size);
    gcnsim_layout layout = dispatch->kernel ? gcnsim_kernel_layout(dispatch->kernel) : (gcnsim_layout){0};
    put_number(record, layout.use_count);
    for (const gcnsim_register_use *use = layout.uses; use < layout.uses + layout.use_count; use++) {
        put_number(record, use->is_vgpr);
        put_number(record, use->first);
        put_number(record, use->count);
        put_text(record, use->content);
    }
    put_number(record, dispatch->start.accum_offset);
    put_number(record, dispatch->start.vgpr_count);
    put_number(record, dispatch->start.agpr_count);
    put_number(record, dispatch->approximation);
    put_number(record, dispatch->schedule.kind);
    put_number(record, dispatch->schedule.seed);
    add_to_catalog(&run->recorder->file, RECORD_RUN);
    for (size_t i = 0; i < dispatch->memory->count && dispatch->memory->count <= FEW_BUFFERS; i++)
        catalog_buffer(run, &dispatch->memory->regions[i]);
}

static uint64_t global_offset(const struct dispatch *dispatch, unsigned axis) {
    const gcnsim_kernel *kernel = dispatch->kernel;
    const struct region *kernarg = address_space_find(dispatch->memory, ADDRESS_KERNARG);
    for (size_t i = 0; kernel && kernarg && i < kernel->hidden_count; i++)
        if (kernel->hidden[i].kind == HIDDEN_GLOBAL_OFFSET_X + axis)
            return load_bytes(kernarg->host + kernel->hidden[i].offset, kernel->hidden[i].size);
    return 0;
}

// A debugger shows parameters even if the kernel never loads them.
static void put_arguments(struct byte_buffer *record, const struct dispatch *dispatch) {
    enum { MOST_BYTES = 4096 };
    const gcnsim_kernel *kernel = dispatch->kernel;
    const struct region *kernarg = address_space_find(dispatch->memory, ADDRESS_KERNARG);
    const gcnsim_parameter *last =
        kernel && kernarg && kernel->info.parameter_count && kernel_launch_scope(kernel)
            ? &kernel->info.parameters[kernel->info.parameter_count - 1]
            : NULL;
    size_t size = last ? min_u64(min_u64(last->offset + last->size, kernarg->size), MOST_BYTES) : 0;
    put_number(record, size);
    if (size)
        buffer_append(record, kernarg->host, size);
}

static void catalog_addresses(struct chunk_writer *file, const struct recorded_run *run) {
    const struct dispatch *dispatch = run->dispatch;
    const uint64_t fields[] = {
        run->id,          dispatch->code_base,         ADDRESS_KERNARG,      ADDRESS_SCRATCH, APERTURE_SHARED,
        APERTURE_PRIVATE, dispatch->wave_scratch_size, stack_scale(dispatch)};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_number(&file->record, fields[i]);
    for (unsigned axis = 0; axis < 3; axis++)
        put_number(&file->record, global_offset(dispatch, axis));
    put_arguments(&file->record, dispatch);
    add_to_catalog(file, RECORD_ADDRESSES);
}

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    struct attachment *attachment = context;
    gcnsim_recorder *recorder = attachment->recorder;
    *state = NULL;
    recorder->has_latest_run = false;
    if (!wants_run(recorder, dispatch))
        return GCNSIM_OK;
    TRY(chunk_writer_open(&recorder->file, error));
    if (!takes_chunks(&recorder->file))
        return GCNSIM_OK;
    struct recorded_code *code =
        find_recorded_code(&recorder->code, &attachment->codes, dispatch->object, dispatch->code_base);
    struct watched_run *run = code ? calloc(1, sizeof *run) : NULL;
    if (!run) {
        recorder->file.failure = ENOMEM;
        return fail_no_memory(error);
    }
    run->recorded = (struct recorded_run){.id = recorder->run_count++, .dispatch = dispatch};
    run->recorder = recorder;
    run->code = code;
    run->code_size = code_object_image_layout(dispatch->object)->size;
    recorder->has_latest_run = recorder->has_recorded = true;
    catalog_run(attachment, run);
    catalog_addresses(&recorder->file, &run->recorded);
    if (dispatch->kernel)
        record_launch_scope(&recorder->code, code, dispatch->kernel);
    record_code_at(&recorder->code, code, dispatch->entry - dispatch->code_base);
    record_stage(&recorder->file, run->recorded.id, dispatch);
    write_catalog(&recorder->file);
    *state = run;
    return GCNSIM_OK;
}

static void start_recording(struct watched_group *group) {
    record_group_start(&group->run->recorder->blocks, &group->recorded);
    group->has_started = true;
}

static bool start_group(void *context, const struct workgroup *live, void **state) {
    struct watched_run *run = context;
    gcnsim_recorder *recorder = run->recorder;
    *state = NULL;
    if (!takes_chunks(&recorder->file) || !wants_group(&recorder->options, live->id)) {
        // The rest of the launch may take long and be interrupted, so what is recorded goes to the file now.
        finish_block(&recorder->blocks);
        return true;
    }
    struct watched_group *group = calloc(1, sizeof *group);
    if (!group)
        return false;
    group->recorded.run = &run->recorded;
    group->recorded.live = live;
    group->run = run;
    if (recorder->options.first_step <= 1)
        start_recording(group);
    *state = group;
    return true;
}

static void before(void *state, const struct instruction_event *event) {
    struct watched_group *group = state;
    struct watched_run *run = group->run;
    gcnsim_recorder *recorder = run->recorder;
    if (!takes_chunks(&recorder->file) || (!group->has_started && event->step < recorder->options.first_step))
        return;
    if (!group->has_started)
        start_recording(group);
    if (isa_operation(event->instruction->opcode)->family == FAMILY_IMAGE)
        record_image(&recorder->images, &run->images, &run->recorded, event);
    if (record_before(&recorder->blocks, &group->recorded, event))
        record_code_at(&recorder->code, run->code, event->pc - run->recorded.dispatch->code_base);
}

// Compilers lay out global variables as they like, so two traces can be compared only by their names.
static void catalog_variable(struct watched_run *run, uint64_t offset) {
    struct chunk_writer *file = &run->recorder->file;
    size_t count;
    const struct variable *variables = code_object_variables(run->recorded.dispatch->object, &count);
    size_t below = count_below(variables, count, sizeof *variables, offset + 1);
    const struct variable *variable = below ? &variables[below - 1] : NULL;
    if (!variable || offset - variable->address >= variable->size ||
        hash_map_find(&run->variables, variable->address, NULL, NULL))
        return;
    if (!hash_map_put(&run->variables, variable->address, NULL, NULL, (void *)variable))
        file->failure = ENOMEM;
    put_number(&file->record, run->recorded.id);
    put_number(&file->record, run->recorded.dispatch->code_base + variable->address);
    put_number(&file->record, variable->size);
    put_text(&file->record, variable->name);
    add_to_catalog(file, RECORD_VARIABLE);
}

static void after(void *state, const struct instruction_event *event) {
    struct watched_group *group = state;
    struct watched_run *run = group->run;
    if (!group->has_started || !takes_chunks(&run->recorder->file))
        return;
    record_after(&run->recorder->blocks, event);
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count;
         access++) {
        if (access->is_write && access->space == GCNSIM_SPACE_GLOBAL &&
            access->address - run->recorded.dispatch->code_base < run->code_size)
            catalog_variable(run, access->address - run->recorded.dispatch->code_base);
        if (access->space != GCNSIM_SPACE_GLOBAL || region_holds(&run->last_seen, access->address, 1))
            continue;
        const struct region *region = address_space_find(run->recorded.dispatch->memory, access->address);
        if (region) {
            run->last_seen.base = region->base;
            run->last_seen.size = region->size;
            catalog_buffer(run, region);
        }
    }
}

// Ending the block makes the next one start with a keyframe, which has the caller's change.
static void wave_changed(void *state, const struct wave *wave) {
    const struct watched_group *group = state;
    (void)wave;
    finish_block(&group->run->recorder->blocks);
}

static void end_group(void *state, const struct workgroup *live) {
    struct watched_group *group = state;
    (void)live;
    if (group->has_started)
        record_group_end(&group->run->recorder->blocks, &group->recorded);
    free(group);
}

static void catalog_finding(struct chunk_writer *file, uint64_t run, const gcnsim_finding *finding) {
    struct byte_buffer *record = &file->record;
    put_number(record, run);
    put_text(record, finding->check);
    put_number(record, finding->severity);
    put_text(record, finding->message);
    put_number(record, finding->pc);
    put_text(record, finding->instruction);
    put_number(record, finding->count);
    put_number(record, finding->has_wave);
    for (unsigned axis = 0; axis < 3; axis++)
        put_number(record, finding->workgroup[axis]);
    put_number(record, finding->wave);
    put_number(record, finding->lanes);
    put_number(record, finding->step);
    put_text(record, finding->rule);
    put_number(record, finding->own_pc);
    put_text(record, finding->variable);
    add_to_catalog(file, RECORD_FINDING);
}

// Writes a run's counts, so that a reader need not add up all directories. Returns their offset, or 0.
static uint64_t write_counts(struct chunk_writer *file, struct recorded_run *run) {
    struct byte_buffer counts = {0};
    if (run->block_count <= 1)
        return 0;
    put_counts(&counts, &run->counts);
    uint64_t offset = write_chunk(file, CHUNK_COUNTS, &counts);
    free(counts.bytes);
    return offset;
}

static void end_run(void *state, gcnsim_status status, const gcnsim_report *report) {
    struct watched_run *run = state;
    struct chunk_writer *file = &run->recorder->file;
    if (status == GCNSIM_ERROR || code_object_ran_out_of_memory(run->recorded.dispatch->object))
        file->failure = ENOMEM;
    finish_block(&run->recorder->blocks);
    for (size_t i = 0; i < report->finding_count; i++)
        catalog_finding(file, run->recorded.id, &report->findings[i]);
    put_number(&file->record, run->recorded.id);
    put_number(&file->record, status);
    put_number(&file->record, write_counts(file, &run->recorded));
    add_to_catalog(file, RECORD_RUN_END);
    write_catalog(file);
    record_pictures(file, run->recorded.id, run->recorded.dispatch);
    write_catalog(file);
    free(run->images.items);
    free(run->variables.entries);
    free(run->recorded.counts.list.items);
    free(run->buffers.items);
    free(run);
}

static void release(void *context) {
    struct attachment *attachment = context;
    struct attachment **link = &attachment->recorder->attachments;
    while (*link != attachment)
        link = &(*link)->next;
    *link = attachment->next;
    free_codes(attachment->codes);
    free(attachment->title);
    free(attachment);
}

gcnsim_status gcnsim_record(gcnsim_recorder *recorder, gcnsim_simulator *simulator, const char *title,
                            gcnsim_error *error) {
    char *own_title = strdup(title ? title : "");
    if (!own_title)
        return fail_no_memory(error);
    recorder->latest_number = 0;
    recorder->has_recorded = false;
    for (struct attachment *known = recorder->attachments; known; known = known->next) {
        if (known->simulator == simulator) {
            free(known->title);
            known->title = own_title;
            return GCNSIM_OK;
        }
    }
    struct attachment *attachment = malloc(sizeof *attachment);
    if (!attachment) {
        free(own_title);
        return fail_no_memory(error);
    }
    *attachment = (struct attachment){recorder->attachments,        recorder,  simulator,
                                      recorder->attachment_count++, own_title, NULL};
    recorder->attachments = attachment;
    struct observer observer = {.start_run = start_run,
                                .start_group = start_group,
                                .before = before,
                                .after = after,
                                .wave_changed = wave_changed,
                                .end_group = end_group,
                                .end_run = end_run,
                                .release = release,
                                .needs_one_thread = true,
                                .context = attachment};
    gcnsim_status status = simulator_add_observer(simulator, &observer, error);
    if (status)
        release(attachment);
    return status;
}

static bool keep_options(gcnsim_recorder *recorder, const gcnsim_recorder_options *options) {
    gcnsim_recorder_options *kept = &recorder->options;
    gcnsim_group_range *groups = arena_allocate(&recorder->arena, options->group_count, sizeof *groups);
    *kept = *options;
    for (size_t i = 0; groups && i < options->group_count; i++)
        groups[i] = options->groups[i];
    kept->groups = groups;
    if (options->kernel)
        kept->kernel = arena_text(&recorder->arena, options->kernel, strlen(options->kernel));
    return groups && (kept->kernel || !options->kernel);
}

gcnsim_status gcnsim_recorder_create(const char *path, const gcnsim_recorder_options *options,
                                     gcnsim_recorder **recorder, gcnsim_error *error) {
    static const gcnsim_recorder_options defaults = {0};
    *recorder = NULL;
    options = options ? options : &defaults;
    if (options->max_size && options->max_size < GCNSIM_MIN_TRACE_SIZE)
        return fail(error, GCNSIM_ERROR, "a trace needs room for at least %" PRIu64 " bytes",
                    GCNSIM_MIN_TRACE_SIZE);
    gcnsim_recorder *created = calloc(1, sizeof *created);
    if (!created)
        return fail_no_memory(error);
    created->file.path = strdup(path);
    created->file.max_size = options->max_size ? options->max_size : GCNSIM_DEFAULT_TRACE_SIZE;
    created->code.file = created->images.file = &created->file;
    block_writer_start(&created->blocks, &created->file);
    if (!created->file.path || !keep_options(created, options)) {
        gcnsim_recorder_close(created, NULL, error);
        return fail_no_memory(error);
    }
    *recorder = created;
    return GCNSIM_OK;
}

uint64_t gcnsim_recorder_run_number(const gcnsim_recorder *recorder) {
    return recorder->latest_number;
}

void gcnsim_recorder_add_closing_section(gcnsim_recorder *recorder, const char *name, const void *bytes,
                                         size_t size) {
    if (!recorder->has_recorded)
        return;
    struct byte_buffer content = {.bytes = (uint8_t *)bytes, .size = size};
    write_section(&recorder->file, name, OWNER_RUN, recorder->run_count - 1, &content);
    write_catalog(&recorder->file);
}

void gcnsim_recorder_add_section(gcnsim_recorder *recorder, const char *name, const void *bytes,
                                 size_t size) {
    if (recorder->has_latest_run)
        gcnsim_recorder_add_closing_section(recorder, name, bytes, size);
}

void gcnsim_recorder_restore_file(const gcnsim_recorder *recorder) {
    restore_earlier_file(&recorder->file);
}

gcnsim_status gcnsim_recorder_close(gcnsim_recorder *recorder, gcnsim_trace_summary *summary,
                                    gcnsim_error *error) {
    if (!recorder)
        return GCNSIM_OK;
    while (recorder->attachments)
        simulator_remove_observers(recorder->attachments->simulator, recorder->attachments);
    gcnsim_status status = chunk_writer_close(&recorder->file, error);
    if (summary)
        *summary = (gcnsim_trace_summary){.extent = status                   ? GCNSIM_TRACE_CUT_SHORT
                                                    : recorder->file.is_full ? GCNSIM_TRACE_SIZE_LIMIT
                                                                             : GCNSIM_TRACE_WHOLE,
                                          .run_count = recorder->run_count,
                                          .wave_count = recorder->blocks.waves_written,
                                          .step_count = recorder->blocks.steps_written,
                                          .size = recorder->file.size};
    block_writer_release(&recorder->blocks);
    code_writer_release(&recorder->code);
    image_writer_release(&recorder->images);
    arena_free(&recorder->arena);
    free(recorder);
    return status;
}
