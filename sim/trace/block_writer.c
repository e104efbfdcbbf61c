#include "sim/trace/block_writer.h"

#include "sim/effects/unified_file.h"
#include "sim/exec/schedule/lds_loads.h"
#include "sim/profile/profile.h"

#include <errno.h>

// A block's weight estimates the memory that a reader needs for it, and so the time of a jump.
enum {
    BLOCK_BUDGET = 2 << 20,
    MAX_BLOCK_WEIGHT = 12 << 20,
    STEP_WEIGHT = 64,
    CHANGE_WEIGHT = 32,
    ROW_WEIGHT = CHANGE_WEIGHT + WAVE_LANES * 4,
    INSTRUCTION_WEIGHT = 256,
    PIECE_WEIGHT = 256,
    NEAR = 1 << 16, // touched ranges that are this close become one
};

static void close_open_step(struct block_writer *writer);

void block_writer_start(struct block_writer *writer, struct chunk_writer *file) {
    writer->file = file;
    writer->serial = 1;
    writer->lowest_group = UINT64_MAX;
    // A block that does not fit the file is lost entirely, so a small file gets small blocks.
    writer->budget = min_u64(BLOCK_BUDGET, file->max_size / 4);
}

static void clear_block(struct block_writer *writer) {
    for (size_t i = 0; i < writer->pieces.count; i++)
        free(writer->pieces.items[i].barriers.bytes);
    writer->runs.count = writer->pieces.count = writer->instructions.count = 0;
    writer->steps.size = writer->directory.size = writer->texts.size = 0;
    writer->weight = writer->keyframe_weight = writer->step_count = writer->turn = 0;
    writer->touched_count = writer->last_touched = 0;
    writer->lowest_group = UINT64_MAX;
    writer->highest_group = 0;
    writer->serial++;
}

void block_writer_release(struct block_writer *writer) {
    clear_block(writer);
    free((void *)writer->runs.items);
    free(writer->pieces.items);
    free(writer->instructions.items);
    free(writer->steps.bytes);
    free(writer->directory.bytes);
    free(writer->record.bytes);
    free(writer->texts.bytes);
}

static const uint32_t *live_dwords(const struct wave *wave, unsigned number) {
    return register_dwords(
        wave, unified_register(register_numbered(number), dispatch_of(wave)->start.accum_offset), 0);
}

static void count_register(struct recorded_run *run, gcnsim_register reg) {
    uint32_t end = (uint32_t)min_u64(reg.first + reg.count, VGPR_COUNT);
    bool is_counted = gcnsim_has_lanes(reg) ||
                      (reg.file == GCNSIM_FILE_SCALAR &&
                       end <= isa_flat_scratch_register(run->dispatch->target) && end <= REG_XNACK_MASK);
    if (is_counted && end > run->register_counts[reg.file])
        run->register_counts[reg.file] = end;
}

static void put_change(struct block_writer *writer, unsigned number, const uint32_t *values,
                       const uint32_t *known) {
    put_number(&writer->steps, number + 1);
    if (number >= NUMBER_FIRST_VGPR)
        put_column(&writer->steps, values, known, WAVE_LANES);
    else
        put_signed(&writer->steps, (uint64_t)(int32_t)(*values - *known));
    writer->weight += number >= NUMBER_FIRST_VGPR ? ROW_WEIGHT : CHANGE_WEIGHT;
}

static void put_unless_zero(struct block_writer *writer, struct recorded_run *run, const struct wave *wave,
                            unsigned first, unsigned count) {
    for (unsigned number = first; number < first + count; number++) {
        const uint32_t *values = live_dwords(wave, number);
        if (values[0] || memcmp(values, zero_column, dwords_of_number(number) * sizeof *values) != 0) {
            put_change(writer, number, values, zero_column);
            count_register(run, register_numbered(number));
        }
    }
}

static void put_registers(struct block_writer *writer, struct recorded_run *run, const struct wave *wave) {
    unsigned vgprs = wave->worker->vgprs_used, agprs = wave->worker->agprs_used;
    unsigned accum_offset = run->dispatch->start.accum_offset;
    if (accum_offset) {
        agprs = vgprs - accum_offset;
        vgprs = accum_offset;
    }
    put_unless_zero(writer, run, wave, 0, NUMBER_FIRST_VGPR + vgprs);
    put_unless_zero(writer, run, wave, NUMBER_FIRST_AGPR, agprs);
}

static void put_lds(struct block_writer *writer, const struct recorded_group *group) {
    size_t size = group->run->dispatch->lds_size;
    const uint8_t *lds = group->live->lds;
    const size_t stride = sizeof zero_column;
    bool has_late_loads = delays_lds_loads(group->run->dispatch);
    while (!has_late_loads && size >= stride && !memcmp(lds + size - stride, zero_column, stride))
        size -= stride;
    if (!size)
        return;
    put_number(&writer->steps, ENTRY_LDS);
    put_number(&writer->steps, group->first_wave);
    put_number(&writer->steps, size);
    uint8_t *copy = buffer_append(&writer->steps, lds, size);
    // A trace shows a load into LDS at its own step, so a keyframe has those that have yet to land.
    if (copy)
        add_lds_loads(group->live, copy);
    writer->weight += size;
}

// Returns false if memory runs out.
static bool put_keyframe(struct block_writer *writer, struct recorded_group *group, const struct wave *wave) {
    struct recorded_wave *recorded = &group->waves[wave->index];
    struct written_piece piece = {.wave = group->first_wave + wave->index,
                                  .first_step = wave->steps + 1,
                                  .has_ended = wave->event == EVENT_END};
    if ((group->run->block != writer->serial && !LIST_ADD(writer->runs, group->run)) ||
        !LIST_ADD(writer->pieces, piece)) {
        writer->file->failure = ENOMEM;
        return false;
    }
    if (group->block != writer->serial)
        put_lds(writer, group);
    group->run->block = group->block = recorded->block = writer->serial;
    recorded->has_ended = piece.has_ended;
    recorded->piece = writer->pieces.count - 1;
    memcpy(recorded->scalars, wave->registers, NUMBER_MODE * sizeof *recorded->scalars);
    recorded->scalars[NUMBER_MODE] = wave->mode;

    put_number(&writer->steps, ENTRY_KEYFRAME);
    put_number(&writer->steps, wave->pc - group->run->dispatch->code_base);
    put_registers(writer, group->run, wave);
    put_number(&writer->steps, 0);
    writer->weight += PIECE_WEIGHT;
    return true;
}

// A block may outgrow its budget by three times the weight of keyframes that only repeat earlier state, so
// that those stay a small part of the file.
static void finish_block_if_heavy(struct block_writer *writer) {
    if (writer->weight >= min_u64(writer->budget + 3 * writer->keyframe_weight, MAX_BLOCK_WEIGHT))
        finish_block(writer);
}

void record_group_start(struct block_writer *writer, struct recorded_group *group) {
    const struct workgroup *live = group->live;
    close_open_step(writer);
    finish_block_if_heavy(writer);
    group->first_wave = writer->wave_count;
    if (!group->run->wave_count)
        group->run->first_wave = group->first_wave;
    group->run->wave_count += live->wave_count;
    writer->wave_count += live->wave_count;
    writer->lowest_group = min_u64(writer->lowest_group, live->index);
    writer->highest_group = max_u64(writer->highest_group, live->index);
    put_number(&writer->record, group->run->id);
    for (unsigned axis = 0; axis < 3; axis++)
        put_number(&writer->record, live->id[axis]);
    put_number(&writer->record, live->wave_count);
    put_record(&writer->directory, RECORD_WORKGROUP, &writer->record);
    for (unsigned i = 0; i < live->wave_count; i++)
        put_keyframe(writer, group, &live->waves[i]);
}

static bool is_same_list(const struct register_list *a, const struct register_list *b) {
    return a->count == b->count && !memcmp(a->registers, b->registers, a->count * sizeof *a->registers);
}

// Finds the block's entry for the open instruction, or returns false. Indexed registers depend on M0, so the
// register lists must match too.
static bool find_instruction(struct block_writer *writer, const struct recorded_run *run,
                             const struct register_uses *uses) {
    struct open_step *open = &writer->open;
    open->instruction = writer->slots[open->pc / 4 % INSTRUCTION_SLOTS];
    if (open->instruction >= writer->instructions.count)
        return false;
    const struct written_instruction *known = &writer->instructions.items[open->instruction];
    return known->count.pc == open->pc && known->run == run &&
           is_same_list(&known->uses.reads, &uses->reads) && is_same_list(&known->uses.writes, &uses->writes);
}

static bool add_instruction(struct block_writer *writer, struct recorded_run *run,
                            const struct instruction_event *event, const struct register_uses *uses) {
    struct open_step *open = &writer->open;
    struct written_instruction instruction = {.run = run,
                                              .count.pc = open->pc,
                                              .uses = *uses,
                                              .text = writer->texts.size,
                                              .is_barrier = event->instruction->opcode == OP_S_BARRIER};
    open->instruction = writer->instructions.count;
    writer->slots[open->pc / 4 % INSTRUCTION_SLOTS] = (uint32_t)open->instruction;
    put_text(&writer->texts, event->text);
    if (writer->texts.is_out_of_memory || !LIST_ADD(writer->instructions, instruction)) {
        writer->file->failure = ENOMEM;
        return false;
    }
    for (unsigned i = 0; i < uses->reads.count; i++)
        count_register(run, uses->reads.registers[i]);
    for (unsigned i = 0; i < uses->writes.count; i++)
        count_register(run, uses->writes.registers[i]);
    writer->weight += INSTRUCTION_WEIGHT;
    return true;
}

// An indexed register range can run past the end of its file.
static unsigned end_of_range(gcnsim_register reg) {
    unsigned first = number_of_register(reg);
    return (unsigned)min_u64(first + reg.count, end_of_file(first));
}

static void keep_written_rows(struct open_step *open, const struct register_list *writes) {
    open->row_count = 0;
    for (const gcnsim_register *reg = writes->registers; reg < writes->registers + writes->count; reg++) {
        size_t earlier = open->row_count;
        for (unsigned number = number_of_register(*reg);
             gcnsim_has_lanes(*reg) && number < end_of_range(*reg); number++) {
            bool is_kept = false;
            for (size_t i = 0; i < earlier; i++)
                is_kept |= open->rows[i].number == number;
            if (is_kept)
                continue;
            open->rows[open->row_count].number = number;
            memcpy(open->rows[open->row_count++].lanes, live_dwords(open->wave, number), sizeof zero_column);
        }
    }
}

bool record_before(struct block_writer *writer, struct recorded_group *group,
                   const struct instruction_event *event) {
    struct open_step *open = &writer->open;
    close_open_step(writer);
    finish_block_if_heavy(writer);
    if (!takes_chunks(writer->file))
        return false;
    if (group->waves[event->wave->index].block != writer->serial) {
        size_t weight = writer->weight;
        if (!put_keyframe(writer, group, event->wave))
            return false;
        writer->keyframe_weight += writer->weight - weight;
    }
    open->wave = event->wave;
    open->number = event->step;
    open->pc = event->pc - group->run->dispatch->code_base;
    open->exec = event->exec;
    struct register_uses uses = canonical_uses(event->uses, group->run->dispatch->start.accum_offset);
    bool is_new = !find_instruction(writer, group->run, &uses);
    if (is_new && !add_instruction(writer, group->run, event, &uses))
        return false;
    keep_written_rows(open, &uses.writes);
    open->group = group;
    return is_new;
}

static void start_step(struct block_writer *writer, unsigned flags) {
    struct open_step *open = &writer->open;
    size_t index = open->group->waves[open->wave->index].piece;
    struct written_piece *piece = &writer->pieces.items[index];
    struct written_instruction *instruction = &writer->instructions.items[open->instruction];
    if (writer->turn != index + 1) {
        put_number(&writer->steps, ENTRY_TURN);
        put_number(&writer->steps, index);
        writer->turn = index + 1;
    }
    put_number(&writer->steps, ENTRY_FIRST_INSTRUCTION + open->instruction);
    put_number(&writer->steps, flags);
    put_signed(&writer->steps, open->wave->pc - open->group->run->dispatch->code_base - open->pc);
    if (instruction->is_barrier)
        put_number(&piece->barriers, piece->step_count);
    piece->step_count++;
    piece->has_ended = open->group->waves[open->wave->index].has_ended = open->wave->event == EVENT_END;
    instruction->count.executions++;
    instruction->count.lanes += (uint64_t)__builtin_popcountll(open->exec);
    writer->step_count++;
    writer->weight += STEP_WEIGHT;
}

// Closes a step whose `after` hook never came. If the instruction stopped the run, it is recorded as
// unfinished. If it is blocked, it does not count as a step.
static void close_open_step(struct block_writer *writer) {
    struct open_step *open = &writer->open;
    if (open->group && open->wave->steps == open->number) {
        start_step(writer, STEP_UNFINISHED);
        put_number(&writer->steps, 0);
    }
    open->group = NULL;
}

static void put_scalar(struct block_writer *writer, uint32_t *known, unsigned number) {
    const uint32_t *value = live_dwords(writer->open.wave, number);
    put_change(writer, number, value, &known[number]);
    known[number] = *value;
}

// Writes the scalar registers that the instruction lists, and any other that has changed.
static void put_scalars(struct block_writer *writer, const struct register_list *writes) {
    const struct wave *wave = writer->open.wave;
    uint32_t *known = writer->open.group->waves[wave->index].scalars;
    bool is_put[NUMBER_FIRST_VGPR] = {false};
    for (const gcnsim_register *reg = writes->registers; reg < writes->registers + writes->count; reg++) {
        for (unsigned number = number_of_register(*reg);
             !gcnsim_has_lanes(*reg) && number < end_of_range(*reg); number++) {
            if (!is_put[number])
                put_scalar(writer, known, number);
            is_put[number] = true;
        }
    }
    _Static_assert((int)SLOT_SCC == NUMBER_SCC, "the scalar registers and SCC are compared as one array");
    if (known[NUMBER_MODE] == wave->mode && !memcmp(known, wave->registers, NUMBER_MODE * sizeof *known))
        return;
    for (unsigned number = 0; number < NUMBER_FIRST_VGPR; number++)
        if (known[number] != *live_dwords(wave, number))
            put_scalar(writer, known, number);
}

static uint64_t distance_to(const struct touched_range *range, const gcnsim_access *access) {
    if (range->is_written != access->is_write)
        return UINT64_MAX;
    return access->address < range->first ? range->first - access->address
                                          : access->address - min_u64(access->address, range->last);
}

static void note_touched(struct block_writer *writer, const gcnsim_access *access) {
    struct touched_range *range = &writer->touched[writer->last_touched];
    if (!writer->touched_count || distance_to(range, access) > NEAR) {
        for (size_t i = 0; i < writer->touched_count; i++)
            if (distance_to(&writer->touched[i], access) < distance_to(range, access))
                range = &writer->touched[i];
        // The last slot is reserved, so that reads and writes can each have at least one range.
        bool has_room =
            writer->touched_count + 1 < MAX_TOUCHED_RANGES || range->is_written != access->is_write;
        if (!writer->touched_count || (has_room && distance_to(range, access) > NEAR)) {
            range = &writer->touched[writer->touched_count++];
            *range = (struct touched_range){access->address, access->address, access->is_write};
        }
        writer->last_touched = (size_t)(range - writer->touched);
    }
    range->first = min_u64(range->first, access->address);
    range->last = max_u64(range->last, access->address + access->size - 1);
}

static void put_access_columns(struct block_writer *writer, const gcnsim_access *accesses, unsigned count) {
    uint32_t columns[ACCESS_COLUMNS][WAVE_LANES];
    for (unsigned i = 0; i < count; i++) {
        const gcnsim_access *access = &accesses[i];
        columns[ACCESS_FORM][i] = access->size | (uint32_t)access->space << FORM_SPACE_SHIFT |
                                  (access->is_write ? FORM_WRITE : 0) |
                                  (access->is_dropped ? FORM_DROPPED : 0);
        columns[ACCESS_LANE][i] = access->lane;
        for (unsigned half = 0; half < 2; half++) {
            columns[ACCESS_ADDRESS + half][i] = (uint32_t)(access->address >> 32 * half);
            columns[ACCESS_BEFORE + half][i] = (uint32_t)(access->value_before >> 32 * half);
            columns[ACCESS_AFTER + half][i] = (uint32_t)(access->value_after >> 32 * half);
        }
        if (access->space != GCNSIM_SPACE_LDS && !access->is_dropped)
            note_touched(writer, access);
    }
    for (unsigned column = 0; column < ACCESS_COLUMNS; column++)
        put_column(&writer->steps, columns[column],
                   column >= ACCESS_AFTER ? columns[column - ACCESS_AFTER + ACCESS_BEFORE] : zero_column,
                   count);
}

static void put_accesses(struct block_writer *writer, const struct instruction_event *event) {
    put_number(&writer->steps, event->access_count);
    for (size_t done = 0; done < event->access_count; done += WAVE_LANES)
        put_access_columns(writer, event->accesses + done,
                           (unsigned)min_u64(event->access_count - done, WAVE_LANES));
    writer->weight += event->access_count * sizeof(gcnsim_access);

    gcnsim_trace_count *count = &writer->instructions.items[writer->open.instruction].count;
    gcnsim_counts costs = {0};
    count_accesses(event, &costs);
    count->bank_conflicts += costs.bank_conflicts;
    count->memory_accesses += costs.memory_accesses;
    count->cache_lines += costs.cache_lines;
}

void record_after(struct block_writer *writer, const struct instruction_event *event) {
    struct open_step *open = &writer->open;
    if (!open->group)
        return;
    start_step(writer, event->access_count ? STEP_ACCESSES : 0);
    for (size_t i = 0; i < open->row_count; i++)
        put_change(writer, open->rows[i].number, live_dwords(open->wave, open->rows[i].number),
                   open->rows[i].lanes);
    put_scalars(writer, &event->uses->writes);
    put_number(&writer->steps, 0);
    if (event->access_count)
        put_accesses(writer, event);
    open->group = NULL;
}

void record_group_end(struct block_writer *writer, struct recorded_group *group) {
    close_open_step(writer);
    // A wave that runs off the end of its code ends without a step.
    for (unsigned i = 0; i < group->live->wave_count && takes_chunks(writer->file); i++) {
        const struct recorded_wave *recorded = &group->waves[i];
        if (recorded->has_ended || group->live->waves[i].event != EVENT_END)
            continue;
        if (recorded->block == writer->serial)
            writer->pieces.items[recorded->piece].has_ended = true;
        else
            put_keyframe(writer, group, &group->live->waves[i]);
    }
}

static void put_register_list(struct byte_buffer *out, const struct register_list *list) {
    put_number(out, list->count);
    for (const gcnsim_register *reg = list->registers; reg < list->registers + list->count; reg++) {
        put_number(out, number_of_register(*reg));
        put_number(out, end_of_range(*reg) - number_of_register(*reg));
    }
}

static void complete_directory(struct block_writer *writer) {
    struct byte_buffer *record = &writer->record;
    for (size_t i = 0; i < writer->instructions.count; i++) {
        const struct written_instruction *instruction = &writer->instructions.items[i];
        put_number(record, instruction->run->id);
        put_count(record, &instruction->count);
        put_text(record, (const char *)writer->texts.bytes + instruction->text);
        put_number(record, instruction->is_barrier);
        put_register_list(record, &instruction->uses.reads);
        put_register_list(record, &instruction->uses.writes);
        put_record(&writer->directory, RECORD_INSTRUCTION, record);
        if (!add_count(&instruction->run->counts, instruction->count))
            writer->file->failure = ENOMEM;
    }
    for (size_t i = 0; i < writer->pieces.count; i++) {
        const struct written_piece *piece = &writer->pieces.items[i];
        put_signed(record, piece->wave - (i ? piece[-1].wave : 0));
        put_number(record, piece->first_step);
        put_number(record, piece->step_count);
        put_number(record, piece->has_ended);
        put_number(record, piece->barriers.size);
        put_encoded(record, &piece->barriers);
        put_record(&writer->directory, RECORD_PIECE, record);
    }
}

static void catalog_block(struct block_writer *writer, uint64_t directory, uint64_t steps) {
    struct byte_buffer *record = &writer->file->record;
    put_number(record, directory);
    put_number(record, steps);
    put_number(record, writer->step_count);
    put_number(record, writer->wave_count - writer->waves_written);
    put_number(record, min_u64(writer->lowest_group, writer->highest_group));
    put_number(record, writer->highest_group);
    put_number(record, writer->touched_count);
    for (const struct touched_range *range = writer->touched; range < writer->touched + writer->touched_count;
         range++) {
        put_number(record, range->first);
        put_number(record, range->last - range->first);
        put_number(record, range->is_written);
    }
    const struct written_piece *end = writer->pieces.items + writer->pieces.count;
    size_t older_count = 0;
    for (const struct written_piece *piece = writer->pieces.items; piece < end; piece++)
        older_count += piece->wave < writer->waves_written;
    put_number(record, older_count);
    for (const struct written_piece *piece = writer->pieces.items; piece < end; piece++) {
        if (piece->wave >= writer->waves_written)
            continue;
        put_number(record, piece->wave);
        put_number(record, piece->first_step);
    }
    add_to_catalog(writer->file, RECORD_BLOCK);
}

static void catalog_progress(struct chunk_writer *file, struct recorded_run *run) {
    run->block_count++;
    put_number(&file->record, run->id);
    put_number(&file->record, run->first_wave);
    put_number(&file->record, run->wave_count);
    for (size_t i = 0; i < COUNT_OF(run->register_counts); i++)
        put_number(&file->record, run->register_counts[i]);
    add_to_catalog(file, RECORD_PROGRESS);
}

void finish_block(struct block_writer *writer) {
    close_open_step(writer);
    if (!writer->pieces.count)
        return;
    complete_directory(writer);
    uint64_t steps = write_chunk(writer->file, CHUNK_STEPS, &writer->steps);
    uint64_t directory = write_chunk(writer->file, CHUNK_DIRECTORY, &writer->directory);
    if (steps && directory) {
        catalog_block(writer, directory, steps);
        for (size_t i = 0; i < writer->runs.count; i++)
            catalog_progress(writer->file, writer->runs.items[i]);
        writer->waves_written = writer->wave_count;
        writer->steps_written += writer->step_count;
    }
    write_catalog(writer->file);
    clear_block(writer);
}
