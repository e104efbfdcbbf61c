// The state and the hooks of the check, and how tags move from register to register.
#include "sim/check/neighbours/neighbours.h"

#include "sim/check/checks.h"
#include "sim/device/simulator.h"
#include "sim/effects/lanes.h"
#include "sim/support/error.h"

struct neighbours_note {
    unsigned carried;   // a bit for each source whose tag the result takes
    uint64_t reference; // the tag that s_getpc gives
    bool is_access, is_jump;
};

// What a batch may take a tag from, and what it writes.
struct neighbours_summary {
    struct register_set carried, written;
};

static void end_run(void *state, gcnsim_status status, const gcnsim_report *report) {
    (void)status, (void)report;
    struct neighbours_run *run = state;
    group_pool_release(&run->groups);
    pthread_mutex_destroy(&run->lock);
    arena_free(&run->arena);
    free(run->references.entries);
    free(run->locals.items);
    free(run);
}

// Every HIP file has a variable of one byte that only identifies it.
static bool has_data(const struct variable *variables, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (variables[i].size > 1)
            return true;
    return false;
}

static size_t count_locals(const struct dispatch *dispatch) {
    size_t count = 0;
    for (size_t i = 0; dispatch->kernel && i < dispatch->kernel->info.parameter_count; i++)
        count += dispatch->kernel->info.parameters[i].kind == GCNSIM_PARAMETER_LOCAL;
    return count;
}

static bool list_locals(struct neighbours_run *run) {
    const struct dispatch *dispatch = run->dispatch;
    const gcnsim_kernel_info *info = &dispatch->kernel->info;
    const uint8_t *kernarg = address_space_find(dispatch->memory, ADDRESS_KERNARG)->host;
    for (size_t i = 0; i < info->parameter_count; i++) {
        const gcnsim_parameter *parameter = &info->parameters[i];
        if (parameter->kind != GCNSIM_PARAMETER_LOCAL)
            continue;
        uint32_t start = (uint32_t)load_bytes(kernarg + parameter->offset, min_u64(parameter->size, 4));
        struct local_argument local = {i, parameter->offset, start, (uint32_t)dispatch->arguments[i].size};
        if (!LIST_ADD(run->locals, local))
            return false;
    }
    return true;
}

static gcnsim_status prepare_run(struct neighbours_run *run, const struct enabled_checks *checks,
                                 bool has_locals, bool has_heap, gcnsim_error *error) {
    size_t size = sizeof(struct neighbours_group) +
                  count_group_waves(&run->dispatch->geometry) * sizeof(struct wave_tags);
    if (!group_pool_init(&run->groups, run->dispatch, size) || (has_locals && !list_locals(run)))
        return fail_no_memory(error);
    return has_heap ? start_following_heap(run, checks->has_uninit, error) : GCNSIM_OK;
}

// Most runs have no neighbours to tell apart, and are skipped.
static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    const struct enabled_checks *checks = context;
    size_t variable_count;
    const struct variable *variables = code_object_variables(dispatch->object, &variable_count);
    const struct region *heap = address_space_find(dispatch->memory, ADDRESS_DEVICE_HEAP);
    bool has_heap = heap && !checks->has_missed_heap_calls && (heap->pool || may_call_malloc(dispatch));
    bool has_locals = count_locals(dispatch) > 1;
    bool has_others = has_locals || dispatch->memory->pool_count || has_data(variables, variable_count);
    *state = NULL;
    if (!has_heap && !(checks->has_bounds && has_others))
        return GCNSIM_OK;
    struct neighbours_run *run = calloc(1, sizeof *run);
    if (!run)
        return fail_no_memory(error);
    run->dispatch = dispatch;
    run->reports = checks->has_bounds;
    run->variables = variables;
    run->variable_count = variable_count;
    pthread_mutex_init(&run->lock, NULL);
    gcnsim_status status = prepare_run(run, checks, has_locals, has_heap, error);
    if (status)
        end_run(run, status, NULL);
    else
        *state = run;
    return status;
}

static void forget_tags(struct wave_tags *wave) {
    wave->has_any = false;
    wave->tagged = (struct register_set){0};
}

static bool start_group(void *run_state, const struct workgroup *workgroup, void **state) {
    struct neighbours_run *run = run_state;
    struct neighbours_group *group = *state = group_pool_take(&run->groups, workgroup);
    if (!group)
        return false;
    group->run = run;
    for (unsigned i = 0; i < workgroup->wave_count; i++) {
        forget_tags(&group->waves[i]);
        group->waves[i].call.return_address = 0;
        tag_preloaded(run, &group->waves[i], workgroup->waves);
    }
    return true;
}

static void end_group(void *state, const struct workgroup *workgroup) {
    struct neighbours_group *group = state;
    group_pool_give_back(&group->run->groups, workgroup, group);
}

static void wave_changed(void *state, const struct wave *wave) {
    forget_tags(&((struct neighbours_group *)state)->waves[wave->index]);
}

static void add_register(struct register_set *set, unsigned number) {
    if (number < REGISTER_COUNT)
        set->words[number / 64] |= lane_bit(number % 64);
}

void set_tag(struct wave_tags *wave, unsigned number, unsigned lane, uint64_t tag) {
    bool is_new = !is_tagged(wave, number);
    if ((is_new && !tag) || number >= REGISTER_COUNT)
        return;
    add_register(&wave->tagged, number);
    wave->has_any = true;
    if (number < FIRST_ROW) {
        wave->scalars[number] = tag;
        return;
    }
    if (is_new)
        memset(wave->rows[number - FIRST_ROW], 0, sizeof *wave->rows);
    wave->rows[number - FIRST_ROW][lane] = tag;
}

static void add_writes(struct register_set *set, const struct register_list *writes) {
    for (const gcnsim_register *reg = writes->registers; reg < writes->registers + writes->count; reg++) {
        unsigned first = reg->file == GCNSIM_FILE_SCALAR        ? 0
                         : reg->file == GCNSIM_FILE_VECTOR      ? FIRST_ROW
                         : reg->file == GCNSIM_FILE_ACCUMULATOR ? FIRST_ROW + VGPR_COUNT
                                                                : REGISTER_COUNT;
        for (unsigned i = 0; i < reg->count; i++)
            add_register(set, first + reg->first + i);
    }
}

// A row loses its tags in inactive lanes too. A lost tag can hide a finding, but never cause one.
static void untag(struct wave_tags *wave, const struct register_set *written) {
    uint64_t left = 0;
    for (size_t i = 0; i < COUNT_OF(written->words); i++)
        left |= wave->tagged.words[i] &= ~written->words[i];
    wave->has_any = left;
}

static unsigned carried_sources(const struct instruction *instruction) {
    enum { FIRST = 1, SECOND = 2, THIRD = 4 };
    const struct operand *shift = &instruction->operands[ROLE_SRC1];
    if (instruction->extension == EXTENSION_DPP || instruction->extension == EXTENSION_SDWA)
        return 0;
    switch (instruction->opcode) {
    case OP_V_PK_MOV_B32: return modifier_bit(instruction, MOD_OP_SEL, 0) ? 0 : FIRST;
    case OP_V_READFIRSTLANE_B32: return FIRST;
    case OP_S_ADD_U32:
    case OP_S_ADD_I32:
    case OP_V_ADD_U32:
    case OP_V_ADD_CO_U32: return FIRST | SECOND;
    case OP_V_ADD3_U32: return FIRST | SECOND | THIRD;
    case OP_S_LSHL1_ADD_U32:
    case OP_S_LSHL2_ADD_U32:
    case OP_S_LSHL3_ADD_U32:
    case OP_S_LSHL4_ADD_U32: return SECOND;
    case OP_V_LSHL_ADD_U32:
    case OP_V_LSHL_ADD_U64: return shift->kind == OPERAND_CONSTANT && !shift->value ? FIRST | THIRD : THIRD;
    case OP_V_MAD_U32_U24:
    case OP_V_MAD_I32_I24:
    case OP_V_MAD_U64_U32:
    case OP_V_MAD_I64_I32: return THIRD;
    default: return isa_class(instruction->opcode) == CLASS_MOVE ? FIRST : 0;
    }
}

static void carry_tags(struct wave_tags *wave, const struct instruction_event *event, unsigned carried) {
    const struct operand *operands = event->instruction->operands;
    unsigned dst = register_number(&operands[ROLE_DST]);
    uint64_t lanes = dst < FIRST_ROW ? lane_bit(first_active_lane(event->exec)) : event->exec;
    uint64_t tags[WAVE_LANES] = {0}, has_one = 0, has_more = 0;
    FOR_EACH_LANE (source, carried) {
        unsigned number = register_number(&operands[ROLE_SRC0 + source]);
        FOR_EACH_LANE (lane, is_tagged(wave, number) ? lanes : 0) {
            uint64_t tag = tag_of(wave, number, lane), bit = tag ? lane_bit(lane) : 0;
            tags[lane] |= tag;
            has_more |= has_one & bit;
            has_one |= bit;
        }
    }
    // The two sides of a branch may each put a pointer into their lanes of one row.
    FOR_EACH_LANE (lane, has_one && dst >= FIRST_ROW && is_tagged(wave, dst) ? ~lanes : 0) {
        tags[lane] = tag_of(wave, dst, lane);
        has_one |= lane_bit(lane);
    }
    struct register_set written = {0};
    add_writes(&written, &event->uses->writes);
    untag(wave, &written);
    FOR_EACH_LANE (lane, has_one & ~has_more)
        set_tag(wave, dst, lane, tags[lane]);
}

static void follow_instruction(void *state, const struct instruction_event *event) {
    struct neighbours_group *group = state;
    struct wave_tags *wave = &group->waves[event->wave->index];
    const struct neighbours_note *note = event->note;
    if (note->is_access && !wave->call.return_address)
        check_neighbours(group->run, wave, event);
    if (wave->has_any && note->carried) {
        carry_tags(wave, event, note->carried);
    } else if (wave->has_any && event->uses->writes.count) {
        struct register_set written = {0};
        add_writes(&written, &event->uses->writes);
        untag(wave, &written);
    }
    if (note->is_access)
        tag_loaded(group->run, wave, event);
    else if (note->reference)
        set_tag(wave, register_number(&event->instruction->operands[ROLE_DST]), 0, note->reference);
    else if (note->is_jump)
        follow_heap_call(group->run, wave, event);
}

static struct instruction_hooks describe(void *state, const struct instruction_event *event, void *room) {
    struct neighbours_run *run = state;
    struct neighbours_note *note = room;
    const struct instruction *instruction = event->instruction;
    enum isa_class op_class = isa_class(instruction->opcode);
    note->is_jump = run->heap && (op_class == CLASS_CALL || op_class == CLASS_JUMP);
    if (run->reports) {
        note->carried = carried_sources(instruction);
        note->is_access = isa_operation(instruction->opcode)->access.kind != ACCESS_NONE;
        note->reference = instruction->opcode == OP_S_GETPC_B64 ? tag_of_reference(run, event->pc) : 0;
    }
    bool matters = note->is_jump || note->is_access || (run->reports && event->uses->writes.count);
    return (struct instruction_hooks){.after = matters ? follow_instruction : NULL};
}

static size_t summarize(void *run, const struct instruction_event *events, size_t count, void *room) {
    (void)run;
    struct neighbours_summary *summary = room;
    for (size_t i = 0; i < count; i++) {
        const struct neighbours_note *note = events[i].note;
        if (note->reference || note->is_jump)
            return i;
        FOR_EACH_LANE (source, note->carried)
            add_register(&summary->carried,
                         register_number(&events[i].instruction->operands[ROLE_SRC0 + source]));
        add_writes(&summary->written, &events[i].uses->writes);
    }
    return count;
}

static bool pass_batch(void *state, const struct wave *running, const void *room) {
    struct wave_tags *wave = &((struct neighbours_group *)state)->waves[running->index];
    const struct neighbours_summary *summary = room;
    if (!wave->has_any)
        return true;
    uint64_t carried = 0;
    for (size_t i = 0; i < COUNT_OF(wave->tagged.words); i++)
        carried |= wave->tagged.words[i] & summary->carried.words[i];
    if (!carried)
        untag(wave, &summary->written);
    return !carried;
}

const struct observer neighbours_check = {.start_run = start_run,
                                          .start_group = start_group,
                                          .describe = describe,
                                          .note_size = sizeof(struct neighbours_note),
                                          .summarize = summarize,
                                          .pass_batch = pass_batch,
                                          .summary_size = sizeof(struct neighbours_summary),
                                          .wave_changed = wave_changed,
                                          .end_group = end_group,
                                          .end_run = end_run,
                                          .takes_wave_accesses = true};
