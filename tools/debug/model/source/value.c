#include "debug/model/source/value.h"

#include "debug/model/internal.h"
#include "host/data/values.h"
#include "sim/support/span.h"

enum { DWORD = 4 };

struct evaluator open_evaluator(struct debugger *debugger, gcnsim_trace_position position,
                                const struct frame *frame, uint32_t lane) {
    struct evaluator evaluator = {.debugger = debugger,
                                  .position = position,
                                  .frame = *frame,
                                  .lane = lane,
                                  .run = gcnsim_trace_run_at(debugger->trace, frame->run),
                                  .info = debug_info_of(debugger, frame->run),
                                  .end_pc = UINT64_MAX};
    gcnsim_trace_read_wave(debugger->trace, position.wave, &evaluator.wave, NULL);
    return evaluator;
}

struct evaluator open_evaluator_at_cursor(struct debugger *debugger) {
    struct frame frame = selected_frame(debugger, NULL);
    return open_evaluator(debugger, debugger->cursor.position, &frame, debugger->cursor.lane);
}

void close_evaluator(struct evaluator *evaluator) {
    arena_free(&evaluator->arena);
    free(evaluator->reads.items);
}

void *allocate_for(struct evaluator *evaluator, size_t count, size_t item_size) {
    return must_exist(arena_allocate(&evaluator->arena, count, item_size));
}

struct typed_value value_in(struct evaluator *evaluator, const gcnsim_source_type *type,
                            struct value_piece piece) {
    struct value_piece *copy = allocate_for(evaluator, 1, sizeof *copy);
    *copy = piece;
    copy->start = 0;
    copy->size = UINT64_MAX;
    return (struct typed_value){.type = type, .pieces = copy, .piece_count = 1};
}

struct typed_value constant_value(struct evaluator *evaluator, const gcnsim_source_type *type,
                                  uint64_t bits) {
    return value_in(evaluator, type, (struct value_piece){.kind = PIECE_CONSTANT, .bits = bits});
}

struct typed_value absent_value(struct evaluator *evaluator, const gcnsim_source_type *type,
                                enum absence absence) {
    return value_in(evaluator, type, (struct value_piece){.kind = PIECE_ABSENT, .absence = absence});
}

struct typed_value memory_value(struct evaluator *evaluator, const gcnsim_source_type *type,
                                gcnsim_pointer_space space, uint64_t address) {
    const gcnsim_trace_addresses *known = &evaluator->run->addresses;
    if (space == GCNSIM_POINTER_GENERIC && known->lds_aperture)
        space = address - known->lds_aperture <= UINT32_MAX       ? GCNSIM_POINTER_LDS
                : address - known->private_aperture <= UINT32_MAX ? GCNSIM_POINTER_PRIVATE
                                                                  : space;
    address = space == GCNSIM_POINTER_GENERIC ? address : (uint32_t)address;
    return value_in(evaluator, type,
                    (struct value_piece){.kind = PIECE_MEMORY, .space = space, .address = address});
}

struct typed_value value_in_registers(struct evaluator *evaluator, const gcnsim_source_type *type,
                                      gcnsim_register reg, uint32_t lane) {
    struct value_piece *pieces = allocate_for(evaluator, reg.count, sizeof *pieces);
    for (uint16_t i = 0; i < reg.count; i++)
        pieces[i] = (struct value_piece){.kind = PIECE_REGISTER,
                                         .start = UINT64_C(32) * i,
                                         .size = 32,
                                         .reg = {reg.file, (uint16_t)(reg.first + i), 1},
                                         .lane = lane};
    return (struct typed_value){.type = type, .pieces = pieces, .piece_count = reg.count};
}

struct typed_value element_of(struct typed_value value, uint64_t index) {
    value.type = value.type->element;
    value.start += 8 * index * value.type->size;
    value.stands_for_x = false;
    return value;
}

struct typed_value member_of(struct typed_value value, const gcnsim_member *member) {
    value.type = member->type;
    value.start += member->value;
    value.bit_size = member->bit_size;
    return value;
}

struct typed_value target_of(struct evaluator *evaluator, struct typed_value pointer) {
    uint64_t address;
    enum absence absence = read_scalar(evaluator, pointer, &address);
    return absence ? absent_value(evaluator, pointer.type->element, absence)
                   : memory_value(evaluator, pointer.type->element, pointer.type->space, address);
}

struct typed_value follow_reference(struct evaluator *evaluator, struct typed_value value) {
    return value.type->kind == GCNSIM_KIND_REFERENCE && value.type->element ? target_of(evaluator, value)
                                                                            : value;
}

// `*offset` gets the number of bits from the piece's start. Returns NULL between pieces.
static const struct value_piece *piece_at(struct typed_value value, uint64_t bit, uint64_t *offset) {
    for (const struct value_piece *piece = value.pieces; piece < value.pieces + value.piece_count; piece++) {
        *offset = bit - piece->start;
        if (bit >= piece->start && *offset < piece->size)
            return piece;
    }
    return NULL;
}

// A private dword is contiguous in scratch, but the next one is not.
static struct location location_in(const struct evaluator *evaluator, const struct value_piece *piece,
                                   uint64_t offset, size_t size) {
    static const gcnsim_space spaces[] = {[GCNSIM_POINTER_GENERIC] = GCNSIM_SPACE_GLOBAL,
                                          [GCNSIM_POINTER_LDS] = GCNSIM_SPACE_LDS,
                                          [GCNSIM_POINTER_GDS] = GCNSIM_SPACE_GDS,
                                          [GCNSIM_POINTER_PRIVATE] = GCNSIM_SPACE_SCRATCH};
    if (piece->kind == PIECE_REGISTER)
        return (struct location){.reg = gcnsim_canonical_register(piece->reg, evaluator->run->accum_offset),
                                 .lane = gcnsim_has_lanes(piece->reg) ? piece->lane : GCNSIM_EVERY_LANE};
    uint64_t address = piece->address + offset;
    if (piece->space == GCNSIM_POINTER_PRIVATE) {
        size = min_u64(size, DWORD - address % DWORD);
        address = scratch_address_of(evaluator->run, evaluator->wave.index, evaluator->lane, address);
    }
    return (struct location){
        .is_memory = true, .lane = GCNSIM_EVERY_LANE, .span = {spaces[piece->space], address, size}};
}

// A kernel's LDS reads as zero until it is written, which on hardware it would not. The search is left out
// late in a long wave, where it would be slow.
static bool is_unwritten_lds(const struct evaluator *evaluator, gcnsim_trace_span span) {
    enum { MOST_STEPS_SEARCHED = 200000 };
    gcnsim_trace_position writer;
    bool is_written;
    return span.space == GCNSIM_SPACE_LDS && evaluator->info.launch && evaluator->wave.first_step == 1 &&
           evaluator->position.step * evaluator->wave.group_size < MOST_STEPS_SEARCHED &&
           !gcnsim_trace_find_write(evaluator->debugger->trace, evaluator->position, GCNSIM_TRACE_BACKWARD,
                                    span, &is_written, &writer, NULL) &&
           !is_written;
}

static enum absence read_span(const struct evaluator *evaluator, gcnsim_trace_span span, uint8_t *bytes) {
    bool known[sizeof(uint64_t)];
    bool is_outside = span.space == GCNSIM_SPACE_GLOBAL && span.address <= UINT32_MAX;
    if (is_outside || span.address > UINT64_MAX - span.size)
        return ABSENT_BAD_ADDRESS;
    const gcnsim_trace_run *run = evaluator->run;
    if (span.space == GCNSIM_SPACE_GLOBAL &&
        range_fits(span.address - run->addresses.kernarg, span.size, run->arguments_size)) {
        memcpy(bytes, run->arguments + (span.address - run->addresses.kernarg), span.size);
        return PRESENT;
    }
    if (gcnsim_trace_read_memory(evaluator->debugger->trace, evaluator->position, span, bytes, known, NULL))
        return ABSENT_UNRECORDED;
    if (!memchr(known, false, span.size))
        return !load_bytes(bytes, span.size) && is_unwritten_lds(evaluator, span) ? ABSENT_NOT_SET : PRESENT;
    return span.space == GCNSIM_SPACE_LDS ? ABSENT_BAD_ADDRESS : ABSENT_UNRECORDED;
}

static enum absence read_private(const struct evaluator *evaluator, const struct value_piece *piece,
                                 uint64_t offset, gcnsim_trace_span span, uint8_t *bytes) {
    for (size_t i = 0; i < span.size; i++) {
        uint64_t step = find_private_byte(evaluator->debugger, evaluator->position, evaluator->lane,
                                          piece->address + offset + i, &bytes[i]);
        if (!step && !piece->first_step && evaluator->wave.first_step > 1)
            return read_span(evaluator, span, bytes);
        if (step <= piece->first_step)
            return ABSENT_NOT_SET;
    }
    return PRESENT;
}

// Reads up to `*size` bytes from `offset` within the piece, and sets `*size` to how many it read.
static enum absence read_piece(struct evaluator *evaluator, const struct value_piece *piece, uint64_t offset,
                               size_t *size, uint8_t *bytes) {
    if (piece->kind == PIECE_ABSENT)
        return piece->absence;
    if (piece->kind == PIECE_CONSTANT) {
        if (offset >= sizeof piece->bits || *size > sizeof piece->bits - offset)
            return ABSENT_OPTIMISED_OUT;
        memcpy(bytes, (const uint8_t *)&piece->bits + offset, *size);
        return PRESENT;
    }
    if (!evaluator->position.step)
        return ABSENT_UNRECORDED;
    struct location location = location_in(evaluator, piece, offset, *size);
    LIST_PUSH(evaluator->reads, location);
    if (location.is_memory) {
        *size = location.span.size;
        return piece->space == GCNSIM_POINTER_PRIVATE
                   ? read_private(evaluator, piece, offset, location.span, bytes)
                   : read_span(evaluator, location.span, bytes);
    }
    const gcnsim_trace_state *state = registers_at(evaluator->debugger, evaluator->frame.position);
    if (!state || offset >= DWORD || *size > DWORD - offset)
        return state ? ABSENT_OPTIMISED_OUT : ABSENT_UNRECORDED;
    const uint32_t *dword = gcnsim_trace_register(state, location.reg);
    memcpy(bytes, (const uint8_t *)&dword[gcnsim_has_lanes(piece->reg) ? piece->lane : 0] + offset, *size);
    return PRESENT;
}

static bool is_signed(const gcnsim_source_type *type) {
    return (type->kind == GCNSIM_KIND_ENUM && type->element ? type->element : type)->kind ==
           GCNSIM_KIND_SIGNED;
}

enum absence read_scalar(struct evaluator *evaluator, struct typed_value value, uint64_t *bits) {
    uint64_t width = value.bit_size ? value.bit_size : 8 * min_u64(value.type->size, sizeof *bits);
    uint64_t shift = value.start % 8, count = (shift + width + 7) / 8;
    uint8_t bytes[sizeof *bits] = {0};
    *bits = 0;
    if (!is_scalar(value.type) || count > sizeof bytes)
        return ABSENT_UNKNOWN_LOCATION;
    for (size_t done = 0, size; done < count; done += size) {
        uint64_t offset;
        const struct value_piece *piece = piece_at(value, value.start - shift + 8 * done, &offset);
        if (!piece || offset % 8 || piece->size - offset < 8)
            return ABSENT_OPTIMISED_OUT;
        size = min_u64(count - done, (piece->size - offset) / 8);
        enum absence absence = read_piece(evaluator, piece, offset / 8, &size, bytes + done);
        if (absence)
            return absence;
    }
    *bits = load_bytes(bytes, sizeof bytes) >> shift & low_bits((unsigned)width);
    if (is_signed(value.type))
        *bits = (uint64_t)sign_extend(*bits, (unsigned)width);
    return PRESENT;
}

double real_of(const gcnsim_source_type *type, uint64_t bits) {
    gcnsim_type format = number_type_of(type);
    return format ? load_real(format, &bits) : 0;
}

uint64_t bits_of_real(const gcnsim_source_type *type, double number) {
    uint64_t bits = 0;
    if (number_type_of(type))
        store_real(number_type_of(type), number, &bits);
    return bits;
}

bool find_value_address(struct typed_value value, gcnsim_pointer_space *space, uint64_t *address) {
    uint64_t offset;
    const struct value_piece *piece = piece_at(value, value.start, &offset);
    if (!piece || piece->kind != PIECE_MEMORY || value.bit_size ||
        (piece->size - offset) / 8 < value.type->size)
        return false;
    *space = piece->space;
    *address = piece->address + offset / 8;
    return true;
}

size_t find_part(const struct evaluator *evaluator, struct typed_value value, uint64_t offset,
                 struct location *location) {
    uint64_t within, total = value.bit_size ? (value.start % 8 + value.bit_size + 7) / 8 : value.type->size;
    const struct value_piece *piece =
        offset < total ? piece_at(value, value.start / 8 * 8 + 8 * offset, &within) : NULL;
    if (!piece || piece->kind < PIECE_REGISTER || (piece->kind == PIECE_REGISTER && within >= 8 * DWORD))
        return 0;
    size_t size = min_u64(min_u64(total - offset, DWORD), (piece->size - within) / 8);
    *location = location_in(evaluator, piece, within / 8, size);
    return location->is_memory ? location->span.size : size;
}

bool find_result(struct evaluator *evaluator, const gcnsim_source_type *type, struct typed_value *value) {
    enum { MOST_BYTES = 64 };
    if (!type || !(is_scalar(type) || (type->kind == GCNSIM_KIND_VECTOR && type->element->size >= DWORD &&
                                       type->size <= MOST_BYTES)))
        return false;
    gcnsim_register reg = {GCNSIM_FILE_VECTOR, 0, (uint16_t)((type->size + DWORD - 1) / DWORD)};
    *value = evaluator->debugger->cursor.exec >> evaluator->lane & 1
                 ? value_in_registers(evaluator, type, reg, evaluator->lane)
                 : absent_value(evaluator, type, ABSENT_LANE_OFF);
    return true;
}
