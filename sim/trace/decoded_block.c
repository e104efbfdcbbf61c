// Unpacks a block's steps into arrays, so that any step can be read at once with its old and new values.
#include "sim/support/bits.h"
#include "sim/trace/reader.h"

// Limits on what a block unpacks to, well above what the recorder puts in one.
enum { MAX_VALUES = 6 << 20, MAX_CHANGES = 1 << 20, MAX_ACCESSES = 1 << 19, MAX_PIECES = 1 << 16 };

struct unpacker {
    struct decoder in;
    const struct directory *directory;
    struct decoded_block *decoded;
    size_t value_count, keyframe_count, step_count;
    bool is_out_of_memory;

    size_t piece; // the piece that the next step belongs to
    // How far each piece has got.
    struct suspended {
        uint64_t pc;
        uint32_t steps_done;
        uint32_t *changes; // for each register, the index of its last change plus 1
    } *waves;
};

static void add_change(struct unpacker *unpacker, unsigned number, const uint32_t *before) {
    struct decoded_block *decoded = unpacker->decoded;
    unsigned size = dwords_of_number(number);
    if (!require(&unpacker->in,
                 unpacker->value_count + size <= MAX_VALUES && decoded->changes.count < MAX_CHANGES))
        return;
    uint32_t *after = decoded->values + unpacker->value_count;
    unpacker->value_count += size;
    if (size == 1)
        *after = *before + (uint32_t)get_signed(&unpacker->in);
    else
        get_column(&unpacker->in, after, before, size);
    decoded->changes.items[decoded->changes.count++] =
        (gcnsim_trace_change){register_numbered(number), before, after};
}

static void read_keyframe(struct unpacker *unpacker) {
    struct decoded_block *decoded = unpacker->decoded;
    if (!require(&unpacker->in, unpacker->keyframe_count < unpacker->directory->pieces.count))
        return;
    struct decoded_piece *piece = &decoded->pieces[unpacker->keyframe_count];
    piece->pc = unpacker->waves[unpacker->keyframe_count++].pc = get_number(&unpacker->in);
    piece->start = (uint32_t)unpacker->step_count;
    piece->first_change = (uint32_t)decoded->changes.count;
    for (uint64_t number; (number = get_at_most(&unpacker->in, NUMBER_COUNT));)
        add_change(unpacker, (unsigned)number - 1, zero_column);
    piece->change_count = (uint32_t)decoded->changes.count - piece->first_change;
}

static void read_turn(struct unpacker *unpacker) {
    size_t index = get_below(&unpacker->in, unpacker->keyframe_count);
    if (unpacker->in.is_bad)
        return;
    struct suspended *wave = &unpacker->waves[index];
    unpacker->piece = index;
    if (wave->changes)
        return;
    wave->changes = calloc(NUMBER_COUNT, sizeof *wave->changes);
    unpacker->is_out_of_memory = !wave->changes;
    if (!require(&unpacker->in, wave->changes) || !wave->changes)
        return;
    const struct decoded_piece *piece = &unpacker->decoded->pieces[index];
    for (uint32_t i = piece->first_change; i < piece->first_change + piece->change_count; i++)
        wave->changes[number_of_register(unpacker->decoded->changes.items[i].reg)] = i + 1;
}

static const uint32_t *present_value(const struct unpacker *unpacker, unsigned number) {
    uint32_t change = unpacker->waves[unpacker->piece].changes[number];
    return change ? unpacker->decoded->changes.items[change - 1].after : zero_column;
}

static uint64_t pair_at(uint32_t columns[][GCNSIM_LANES], unsigned column, unsigned index) {
    return columns[column][index] | (uint64_t)columns[column + 1][index] << 32;
}

static void read_access_columns(struct unpacker *unpacker, unsigned count) {
    struct decoded_block *decoded = unpacker->decoded;
    uint32_t columns[ACCESS_COLUMNS][GCNSIM_LANES];
    for (unsigned column = 0; column < ACCESS_COLUMNS; column++)
        get_column(&unpacker->in, columns[column],
                   column >= ACCESS_AFTER ? columns[column - ACCESS_AFTER + ACCESS_BEFORE] : zero_column,
                   count);
    for (unsigned i = 0; i < count; i++) {
        uint32_t form = columns[ACCESS_FORM][i];
        uint8_t size = (uint8_t)form, space = (uint8_t)(form >> FORM_SPACE_SHIFT);
        if (!require(&unpacker->in, size && size <= sizeof(uint64_t) && space <= GCNSIM_SPACE_SCRATCH &&
                                        columns[ACCESS_LANE][i] < GCNSIM_LANES))
            return;
        decoded->accesses.items[decoded->accesses.count++] =
            (gcnsim_access){.address = pair_at(columns, ACCESS_ADDRESS, i),
                            .space = (gcnsim_space)space,
                            .lane = (uint8_t)columns[ACCESS_LANE][i],
                            .size = size,
                            .is_write = form & FORM_WRITE,
                            .is_dropped = form & FORM_DROPPED,
                            .value_before = pair_at(columns, ACCESS_BEFORE, i),
                            .value_after = pair_at(columns, ACCESS_AFTER, i)};
    }
}

static void read_effects(struct unpacker *unpacker, uint64_t flags) {
    struct decoder *in = &unpacker->in;
    struct decoded_block *decoded = unpacker->decoded;
    for (uint64_t number; (number = get_at_most(in, NUMBER_COUNT));) {
        add_change(unpacker, (unsigned)number - 1, present_value(unpacker, (unsigned)number - 1));
        if (!in->is_bad)
            unpacker->waves[unpacker->piece].changes[number - 1] = (uint32_t)decoded->changes.count;
    }
    uint64_t count = flags & STEP_ACCESSES ? get_at_most(in, MAX_ACCESSES - decoded->accesses.count) : 0;
    for (uint64_t done = 0; done < count && !in->is_bad; done += GCNSIM_LANES)
        read_access_columns(unpacker, (unsigned)min_u64(count - done, GCNSIM_LANES));
    if (flags & STEP_EFFECTS)
        get_bytes(in, get_number(in));
}

static void read_step(struct unpacker *unpacker, uint64_t instruction) {
    struct decoder *in = &unpacker->in;
    struct decoded_block *decoded = unpacker->decoded;
    const struct directory *directory = unpacker->directory;
    size_t index = unpacker->piece;
    if (!require(in, instruction < directory->instructions.count && index < directory->pieces.count &&
                         unpacker->waves[index].steps_done < directory->pieces.items[index].step_count))
        return;
    struct suspended *wave = &unpacker->waves[index];
    uint64_t flags = get_number(in);
    struct decoded_step *step = &decoded->steps[unpacker->step_count];
    *step = (struct decoded_step){.pc = wave->pc,
                                  .next_pc = wave->pc + get_signed(in),
                                  .exec = *present_value(unpacker, REG_EXEC) |
                                          (uint64_t)*present_value(unpacker, REG_EXEC + 1) << 32,
                                  .piece = (uint32_t)index,
                                  .number_in_piece = wave->steps_done,
                                  .instruction = (uint32_t)instruction,
                                  .first_change = (uint32_t)decoded->changes.count,
                                  .first_access = (uint32_t)decoded->accesses.count,
                                  .is_unfinished = flags & STEP_UNFINISHED};
    read_effects(unpacker, flags);
    step->change_count = (uint32_t)decoded->changes.count - step->first_change;
    step->access_count = (uint32_t)decoded->accesses.count - step->first_access;
    wave->pc = step->next_pc;
    decoded->steps_by_piece[decoded->pieces[index].first_step + wave->steps_done++] =
        (uint32_t)unpacker->step_count++;
    if (wave->steps_done == directory->pieces.items[index].step_count) {
        free(wave->changes);
        wave->changes = NULL;
    }
}

static void read_lds(struct unpacker *unpacker) {
    struct lds_keyframe keyframe = {.first_wave = get_number(&unpacker->in)};
    keyframe.bytes = get_bytes(&unpacker->in, get_number(&unpacker->in));
    if (require(&unpacker->in, unpacker->decoded->lds.count < MAX_PIECES)) {
        unpacker->is_out_of_memory = !LIST_ADD(unpacker->decoded->lds, keyframe);
        require(&unpacker->in, !unpacker->is_out_of_memory);
    }
}

static void read_entries(struct unpacker *unpacker) {
    const struct directory *directory = unpacker->directory;
    for (size_t i = 0, first = 0; i < directory->pieces.count;
         first += directory->pieces.items[i++].step_count)
        unpacker->decoded->pieces[i].first_step = (uint32_t)first;
    while (bytes_left(&unpacker->in)) {
        uint64_t kind = get_number(&unpacker->in);
        switch (kind) {
        case ENTRY_LDS: read_lds(unpacker); break;
        case ENTRY_KEYFRAME: read_keyframe(unpacker); break;
        case ENTRY_TURN: read_turn(unpacker); break;
        default: read_step(unpacker, kind - ENTRY_FIRST_INSTRUCTION); break;
        }
    }
    for (size_t i = 0; i < directory->pieces.count; i++)
        free(unpacker->waves[i].changes);
}

static void forget_content(struct decoded_block *decoded) {
    free(decoded->bytes);
    free(decoded->steps);
    free(decoded->pieces);
    free(decoded->steps_by_piece);
    decoded->bytes = NULL;
    decoded->steps = NULL;
    decoded->pieces = NULL;
    decoded->steps_by_piece = NULL;
    decoded->last_use = decoded->changes.count = decoded->accesses.count = decoded->lds.count = 0;
}

static void free_arrays(struct decoded_block *decoded) {
    free(decoded->values);
    free(decoded->changes.items);
    free(decoded->accesses.items);
}

void forget_block(struct decoded_block *decoded) {
    forget_content(decoded);
    free_arrays(decoded);
    free(decoded->lds.items);
}

// Steps point into these arrays, so they must not move. They are allocated for the most that `size` bytes
// could unpack to, since untouched pages cost nothing: a change takes at least two bytes, and 64 accesses at
// least eight. Later blocks reuse them.
static void make_arrays(struct decoded_block *decoded, size_t size) {
    size_t changes = size / 2 + 1;
    free_arrays(decoded);
    decoded->values = malloc(min_u64(changes * GCNSIM_LANES, MAX_VALUES) * sizeof *decoded->values);
    decoded->changes.items = malloc(min_u64(changes, MAX_CHANGES) * sizeof *decoded->changes.items);
    decoded->accesses.items = malloc(min_u64((size / ACCESS_COLUMNS + 1) * GCNSIM_LANES, MAX_ACCESSES) *
                                     sizeof *decoded->accesses.items);
    decoded->room = decoded->values && decoded->changes.items && decoded->accesses.items ? size : 0;
}

static bool make_room(struct decoded_block *decoded, const struct trace_block *block, size_t piece_count,
                      size_t size) {
    if (size >= decoded->room)
        make_arrays(decoded, 2 * size + 1);
    decoded->steps = calloc(block->step_count + 1, sizeof *decoded->steps);
    decoded->steps_by_piece = calloc(block->step_count + 1, sizeof *decoded->steps_by_piece);
    decoded->pieces = calloc(piece_count + 1, sizeof *decoded->pieces);
    return decoded->room && decoded->steps && decoded->steps_by_piece && decoded->pieces;
}

static gcnsim_status unpack(gcnsim_trace *trace, const struct trace_block *block,
                            const struct directory *directory, struct decoded_block *decoded,
                            gcnsim_error *error) {
    size_t size, piece_count = directory->pieces.count;
    if (piece_count > MAX_PIECES)
        return fail_damaged(trace, block->directory_offset, error);
    TRY(read_chunk(trace, block->steps_offset, CHUNK_STEPS, &decoded->bytes, &size, error));
    struct unpacker unpacker = {.in = decoder_of((struct span){decoded->bytes, size}),
                                .directory = directory,
                                .decoded = decoded,
                                .piece = SIZE_MAX,
                                .waves = calloc(piece_count + 1, sizeof *unpacker.waves)};
    unpacker.is_out_of_memory = !unpacker.waves || !make_room(decoded, block, piece_count, size);
    if (!unpacker.is_out_of_memory)
        read_entries(&unpacker);
    free(unpacker.waves);
    if (unpacker.is_out_of_memory)
        return fail_no_memory(error);
    if (unpacker.in.is_bad || unpacker.step_count != block->step_count ||
        unpacker.keyframe_count != piece_count)
        return fail_damaged(trace, block->steps_offset, error);
    return GCNSIM_OK;
}

gcnsim_status read_decoded_block(gcnsim_trace *trace, size_t block, const struct directory **directory,
                                 const struct decoded_block **found, gcnsim_error *error) {
    TRY(read_block_directory(trace, block, directory, error));
    struct decoded_block *decoded = NULL, *oldest = trace->decoded;
    for (struct decoded_block *each = trace->decoded; each < trace->decoded + DECODED_BLOCKS; each++) {
        if (each->last_use && each->block == block)
            decoded = each;
        if (each->last_use < oldest->last_use)
            oldest = each;
    }
    if (!decoded) {
        decoded = oldest;
        forget_content(decoded);
        TRY(unpack(trace, &trace->blocks.items[block], *directory, decoded, error));
        decoded->block = block;
    }
    decoded->last_use = ++trace->clock;
    *found = decoded;
    return GCNSIM_OK;
}
