// Which part of the uninit check follows an instruction, and the short cut for one that reads nothing
// undefined.
#include "sim/check/uninit/uninit.h"
#include "sim/effects/image_address.h"

// An undefined bit of EXEC is an undefined branch for its lane. Once reported, EXEC counts as defined.
static void check_exec(const struct tracker *tracker) {
    if (!undefined_bits_of_pair(tracker->wave, REG_EXEC))
        return;
    const struct register_list *reads = &tracker->event->uses->reads;
    for (unsigned i = 0; i < reads->count; i++) {
        if (reads->roles[i] == ROLE_IMPLIED && reads->registers[i].first == REG_EXEC) {
            struct tracked exec = read_scalars(tracker, REG_EXEC, 2);
            if (!(exec.bits.undefined & tracker->wave->covered_lanes))
                return;
            report_use(tracker, USE_EXEC, exec.bits.undefined, exec.origin);
            write_scalars(tracker->wave, REG_EXEC, 2, 0, exec.origin);
            return;
        }
    }
}

static bool is_scalar(const struct instruction *instruction) {
    return instruction->encoding <= ENCODING_SMEM;
}

// VSKIP skips vector instructions, and so does an index that takes the destination out of the allocation.
static bool is_skipped(const struct instruction_event *event) {
    return event->instruction->is_dropped ||
           (event->wave->mode & MODE_VSKIP && !is_scalar(event->instruction));
}

static struct tracker tracker_for(struct uninit_group *group, const struct instruction_event *event) {
    return (struct tracker){event, event->instruction, group, &group->waves[event->wave->index],
                            group->follows_lds ? &group->lds : NULL};
}

static void place_operands(struct instruction *instruction, const struct register_list *list) {
    for (unsigned i = 0; i < list->count; i++)
        if (list->roles[i] != ROLE_IMPLIED && instruction->operands[list->roles[i]].kind != OPERAND_SPECIAL)
            instruction->operands[list->roles[i]].index = list->registers[i].first;
}

static void track_movrel(const struct tracker *unmoved) {
    struct tracker tracker = *unmoved;
    const struct register_uses *uses = tracker.event->uses;
    struct instruction moved = *tracker.instruction;
    place_operands(&moved, &uses->reads);
    place_operands(&moved, &uses->writes);
    tracker.instruction = &moved;
    require_defined(&tracker, (gcnsim_register){GCNSIM_FILE_SCALAR, REG_M0, 1},
                    is_scalar(&moved) ? ALL_LANES : tracker.event->exec, USE_INDEX);
    if (uses->writes.count)
        (is_scalar(&moved) ? track_scalar : track_vector)(&tracker);
}

static bool is_memory(const struct instruction *instruction) {
    return instruction->encoding == ENCODING_SMEM || instruction->encoding >= ENCODING_DS;
}

static __attribute__((noinline)) void track_instruction(void *state, const struct instruction_event *event) {
    const struct uninit_note *note = event->note;
    struct tracker tracker = tracker_for(state, event);
    if (!is_scalar(event->instruction))
        check_exec(&tracker);
    note->track(&tracker);
}

static __attribute__((noinline)) void track_each_access(void *state, const struct instruction_event *event) {
    struct tracker tracker = tracker_for(state, event);
    if (track_wave_accesses(&tracker))
        return;
    struct instruction_event listed = with_access_list(event);
    tracker.event = &listed;
    track_accesses(&tracker);
}

static void track_sample(void *state, const struct instruction_event *event) {
    struct tracker tracker = tracker_for(state, event);
    track_each_access(state, event);
    spoil_lanes_without_derivatives(&tracker);
}

static struct wave_shadow *shadow_for(struct uninit_group *group, const struct instruction_event *event) {
    return &group->waves[event->wave->index];
}

static inline bool reads_undefined(const struct wave_shadow *wave, const struct instruction_event *event) {
    const struct uninit_note *note = event->note;
    return (undefined_lanes_read(wave, note) & event->exec) |
           share_scalars(&note->read_scalars, &wave->undefined_scalars);
}

static void before_scalar(void *state, const struct instruction_event *event) {
    const struct uninit_note *note = event->note;
    struct wave_shadow *wave = shadow_for(state, event);
    if (share_scalars(&note->read_scalars, &wave->undefined_scalars))
        track_instruction(state, event);
    else
        define_scalars(wave, &note->written_scalars);
}

static void before_vector(void *state, const struct instruction_event *event) {
    struct wave_shadow *wave = shadow_for(state, event);
    if (reads_undefined(wave, event))
        track_instruction(state, event);
    else
        define_noted_writes(wave, event->note, event->exec);
}

static void before_access(void *state, const struct instruction_event *event) {
    struct wave_shadow *wave = shadow_for(state, event);
    wave->sources_were_defined = !reads_undefined(wave, event);
    if (!wave->sources_were_defined)
        track_instruction(state, event);
}

static void after_access(void *state, const struct instruction_event *event) {
    struct tracker tracker = tracker_for(state, event);
    const struct uninit_note *note = event->note;
    if (!tracker.wave->sources_were_defined || !move_defined_waves(&tracker))
        track_each_access(state, event);
    else if (note->has_all_writes)
        define_noted_writes(tracker.wave, note, event->exec);
    else
        define_writes(&tracker, event->exec);
}

static __attribute__((noinline)) void track_in_batch(void *state, const struct instruction_event *event) {
    struct tracker tracker = tracker_for(state, event);
    if (move_defined_waves(&tracker))
        return;
    track_each_access(state, event);
    const struct register_list *writes = &event->uses->writes;
    uint64_t lanes = is_scalar(event->instruction) ? ALL_LANES : event->exec;
    if (undefined_lanes_in(tracker.wave, writes) & lanes)
        doubt_batch(event);
}

// Whether the access touches only memory that is known to be defined already.
static inline bool is_plainly_defined(const struct uninit_group *group, const struct wave_access *access) {
    if (access->space == GCNSIM_SPACE_GLOBAL)
        return !access->region->given && is_all_defined(access->region->definedness);
    return access->space == GCNSIM_SPACE_LDS && access->largest + access->size <= group->lds.defined_end;
}

// The batch's pass has found the sources defined, and has marked the results as defined too.
static void after_access_in_batch(void *state, const struct instruction_event *event) {
    const struct uninit_group *group = state;
    size_t count = event->wave_access_count;
    if (!count || !is_plainly_defined(group, event->wave_accesses) ||
        (count > 1 && !is_plainly_defined(group, event->wave_accesses + 1)))
        track_in_batch(state, event);
}

// A packed operation may take both its elements from one register of a pair, and never read the other.
static gcnsim_register selected_registers(const struct instruction *instruction, unsigned role,
                                          gcnsim_register reg) {
    if (!is_packed(instruction) || !isa_is_source(role) || reg.count != 2)
        return reg;
    uint64_t bits = source_bits(instruction, role - ROLE_SRC0);
    return bits == UINT64_MAX ? reg
                              : (gcnsim_register){reg.file, (uint16_t)(reg.first + (bits > UINT32_MAX)), 1};
}

// Returns the new number of rows, which may exceed the room.
static size_t add_registers(const struct instruction *instruction, const struct register_list *list,
                            struct scalar_set *scalars, uint16_t *rows, size_t count, size_t room) {
    for (unsigned index = 0; index < list->count; index++) {
        gcnsim_register reg = selected_registers(instruction, list->roles[index], list->registers[index]);
        for (unsigned i = 0; i < reg.count && reg.file != GCNSIM_FILE_MODE; i++) {
            if (!has_lanes(reg))
                put_scalar(scalars, reg.file == GCNSIM_FILE_SCALAR ? reg.first + i : SLOT_SCC, true);
            else if (count++ < room)
                rows[count - 1] = (uint16_t)(row_of(reg) + i);
        }
    }
    for (size_t i = count; i < room; i++)
        rows[i] = NO_ROW;
    return count;
}

// A destination that keeps some of its bits counts as read.
static void note_registers(struct uninit_note *note, const struct instruction_event *event, bool keeps_bits) {
    const struct instruction *instruction = event->instruction;
    const struct register_uses *uses = event->uses;
    const size_t read_room = COUNT_OF(note->read_rows), write_room = COUNT_OF(note->written_rows);
    note->has_all_writes = add_registers(instruction, &uses->writes, &note->written_scalars,
                                         note->written_rows, 0, write_room) <= write_room;
    size_t count =
        add_registers(instruction, &uses->reads, &note->read_scalars, note->read_rows, 0, read_room);
    if (keeps_bits)
        count =
            add_registers(instruction, &uses->writes, &note->read_scalars, note->read_rows, count, read_room);
    note->has_all_reads = count <= read_room;
}

static bool is_pixel_shader(const struct instruction_event *event) {
    const struct stage *stage = dispatch_of(event->wave)->stage;
    return stage && stage->kind == GCNSIM_STAGE_PIXEL;
}

static bool takes_derivatives(const struct instruction_event *event) {
    enum isa_opcode opcode = event->instruction->opcode;
    return is_pixel_shader(event) && isa_operation(opcode)->family == FAMILY_IMAGE && takes_sampler(opcode) &&
           !(isa_operation(opcode)->image_traits & TRAITS_WITHOUT_QUADS);
}

static struct instruction_hooks describe_access(const struct instruction_event *event,
                                                struct uninit_note *note) {
    if (takes_derivatives(event)) {
        note->track = check_derivatives;
        return (struct instruction_hooks){.before = track_instruction, .after = track_sample};
    }
    note->track = check_memory_sources;
    note_registers(note, event, isa_operation(event->instruction->opcode)->access.flags & ACCESS_D16);
    note->has_short_cut = note->has_all_reads;
    if (note->has_all_reads)
        return (struct instruction_hooks){before_access, after_access,
                                          .after_in_batch = after_access_in_batch};
    return (struct instruction_hooks){.before = track_instruction, .after = track_each_access};
}

// For the instructions that have no short cut. Returns NULL for any other.
static track_function *special_tracker(const struct instruction_event *event) {
    enum isa_opcode opcode = event->instruction->opcode;
    switch (isa_operation(opcode)->family) {
    case FAMILY_MATRIX: return track_matrix;
    case FAMILY_EXPORT: return check_export;
    default: break;
    }
    if ((opcode == OP_S_WQM_B64 || opcode == OP_S_WQM_B32) && is_pixel_shader(event))
        return wake_helpers;
    if (reads_missing_attribute(dispatch_of(event->wave), event->instruction))
        return track_missing_attribute;
    return isa_class(opcode) == CLASS_INDEXED_MOVE ? track_movrel : track_across_lanes(opcode);
}

struct instruction_hooks describe_for_uninit(void *run, const struct instruction_event *event, void *room) {
    (void)run;
    const struct instruction *instruction = event->instruction;
    struct uninit_note *note = room;
    if (is_skipped(event))
        return (struct instruction_hooks){0};
    bool keeps_part = result_placement(dispatch_of(event->wave)->target, instruction).keeps_rest;
    note->track = special_tracker(event);
    if (note->track) {
        note_registers(note, event, keeps_part);
        return (struct instruction_hooks){.before = track_instruction};
    }
    if (is_memory(instruction))
        return describe_access(event, note);
    if (!event->uses->reads.count && !event->uses->writes.count)
        return (struct instruction_hooks){0};
    if (is_scalar(instruction)) {
        note->track = track_scalar;
        note->has_short_cut = true;
        note_registers(note, event, isa_class(instruction->opcode) == CLASS_CONDITIONAL_MOVE);
        return (struct instruction_hooks){.before = before_scalar};
    }
    note->track = track_vector;
    note_registers(note, event, keeps_part || instruction->extension == EXTENSION_DPP);
    note->has_short_cut = note->has_all_reads && note->has_all_writes;
    return (struct instruction_hooks){.before = note->has_short_cut ? before_vector : track_instruction};
}

static bool has_row(const struct row_list *list, uint16_t row) {
    for (size_t i = 0; i < list->count; i++)
        if (list->rows[i] == row)
            return true;
    return row == NO_ROW;
}

static void add_to_summary(struct uninit_summary *summary, const struct uninit_note *note,
                           const struct register_list *writes) {
    for (size_t i = 0; i < COUNT_OF(note->read_scalars.words); i++) {
        summary->read_scalars.words[i] |= note->read_scalars.words[i] & ~summary->written_scalars.words[i];
        summary->written_scalars.words[i] |= note->written_scalars.words[i];
    }
    for (size_t i = 0; i < COUNT_OF(note->read_rows); i++)
        if (!has_row(&summary->read, note->read_rows[i]) && !has_row(&summary->written, note->read_rows[i]))
            summary->read.rows[summary->read.count++] = note->read_rows[i];
    for (const gcnsim_register *reg = writes->registers; reg < writes->registers + writes->count; reg++)
        for (uint16_t row = (uint16_t)row_of(*reg); has_lanes(*reg) && row < row_of(*reg) + reg->count; row++)
            if (!has_row(&summary->written, row))
                summary->written.rows[summary->written.count++] = row;
}

// A summary covers only vector instructions that run with the EXEC that the batch starts with. So if a load
// turns out to be undefined, whatever the pass has marked too early is overwritten before it is read.
size_t summarise_for_uninit(void *run, const struct instruction_event *events, size_t count, void *room) {
    (void)run;
    struct uninit_summary *summary = room;
    struct scalar_set exec = {0};
    put_scalar(&exec, REG_EXEC, true);
    put_scalar(&exec, REG_EXEC + 1, true);
    for (size_t i = 0; i < count; i++) {
        const struct uninit_note *note = events[i].note;
        if (!note->track)
            continue;
        bool has_room = max_u64(summary->read.count, summary->written.count) + COUNT_OF(note->read_rows) <=
                        COUNT_OF(summary->read.rows);
        bool has_other_lanes =
            !is_scalar(events[i].instruction) && share_scalars(&summary->written_scalars, &exec);
        if (!note->has_short_cut || !has_room || has_other_lanes)
            return i;
        add_to_summary(summary, note, &events[i].uses->writes);
    }
    return count;
}

bool pass_defined_batch(void *state, const struct wave *running, const void *room) {
    struct wave_shadow *wave = &((struct uninit_group *)state)->waves[running->index];
    const struct uninit_summary *summary = room;
    uint64_t exec = read_pair(running, REG_EXEC), undefined = 0;
    for (size_t i = 0; i < summary->read.count; i++)
        undefined |= wave->undefined_lanes[summary->read.rows[i]];
    if ((undefined & exec) | share_scalars(&summary->read_scalars, &wave->undefined_scalars))
        return false;
    for (size_t i = 0; i < summary->written.count; i++)
        wave->undefined_lanes[summary->written.rows[i]] &= ~exec;
    define_scalars(wave, &summary->written_scalars);
    return true;
}
