// Walks code twice: once to find where branches lead, and once to list it with labels there.

#include "decoder/decoder.h"
#include "sim/loader/object.h"
#include "sim/loader/shader/shader.h"

#include <inttypes.h>
#include <stdio.h>

enum { STARTS_LINE = 1, IS_TARGET = 2, LABEL_SIZE = 24, MAX_BRANCH_LABEL = 200, MIN_SECTION_PADDING = 256 };

_Static_assert(sizeof((gcnsim_disassembly){0}.text) >= INSTRUCTION_TEXT_SIZE, "room for any instruction");

gcnsim_status gcnsim_disassemble(const char *target, const void *bytes, size_t size,
                                 gcnsim_disassembly *instruction, gcnsim_error *error) {
    const struct isa_target *processor;
    TRY(processor_from_user(target, &processor, error));
    struct instruction decoded;
    const char *problem = decode_instruction(processor, bytes, size, &decoded);
    if (!decoded.is_printable)
        return fail(error, GCNSIM_ERROR, "%s", problem);
    instruction->size = decoded.size;
    print_instruction(processor, &decoded, NULL, instruction->text);
    return GCNSIM_OK;
}

struct listing {
    const gcnsim_code_object *object;
    gcnsim_listing_callback *callback;
    void *context;
    bool is_stopped;
    uint64_t start, end; // the range being listed
    uint8_t *marks;      // one for each of its bytes
};

// One item of a listing: an instruction, invalid bytes, a version 2 header or padding.
struct piece {
    enum { PIECE_INSTRUCTION, PIECE_INVALID, PIECE_HEADER, PIECE_PADDING } kind;
    struct span bytes;
    struct instruction instruction;
    const char *problem;
};

static const struct label *label_at(const gcnsim_code_object *object, uint64_t address) {
    size_t index = LIST_COUNT_BELOW(object->labels, address);
    bool exists = index < object->labels.count && object->labels.items[index].address == address;
    return exists ? &object->labels.items[index] : NULL;
}

static bool is_filler(struct span bytes) {
    enum { S_NOP_0 = 0xbf800000U >> 16, S_CODE_END = 0xbf9f0000U >> 16 };
    for (; bytes.size >= 4; bytes = span_after(bytes, 4)) {
        uint64_t upper = load_bytes(bytes.bytes + 2, 2);
        if (load_bytes(bytes.bytes, 2) != 0 || (upper != 0 && upper != S_NOP_0 && upper != S_CODE_END))
            return false;
    }
    return bytes.size == 0;
}

static void read_piece(const struct listing *listing, uint64_t address, struct piece *piece) {
    const gcnsim_code_object *object = listing->object;
    // A piece never crosses a symbol, so that data before the symbol cannot misalign the decoding of its
    // code.
    size_t next = LIST_COUNT_BELOW(object->labels, address + 1);
    uint64_t end = listing->end;
    if (next < object->labels.count && object->labels.items[next].address < end)
        end = object->labels.items[next].address;
    piece->bytes = (struct span){bytes_at(object, address).bytes, end - address};
    const struct label *function = function_at(object, address);
    uint64_t offset = function ? address - function->address : 0;
    // Compilers pad after a function, and pad the section even of a translation unit that has no code.
    bool may_be_padding = function ? offset > 0 && offset == function->size
                                   : address == listing->start && piece->bytes.size >= MIN_SECTION_PADDING;
    if (function && function->starts_with_header && offset == 0 &&
        piece->bytes.size >= KERNEL_CODE_HEADER_SIZE) {
        piece->kind = PIECE_HEADER;
        piece->bytes.size = KERNEL_CODE_HEADER_SIZE;
    } else if (may_be_padding && is_filler(piece->bytes)) {
        piece->kind = PIECE_PADDING;
    } else {
        piece->problem =
            decode_instruction(object->target, piece->bytes.bytes, piece->bytes.size, &piece->instruction);
        bool is_printable = piece->instruction.is_printable;
        piece->kind = is_printable ? PIECE_INSTRUCTION : PIECE_INVALID;
        piece->bytes.size = is_printable ? piece->instruction.size : piece->bytes.size >= 4 ? 4 : 1;
    }
}

static const struct relocation *relocation_within(const gcnsim_code_object *object, uint64_t address,
                                                  size_t size) {
    size_t index = LIST_COUNT_BELOW(object->relocations, address);
    return index < LIST_COUNT_BELOW(object->relocations, address + size) ? &object->relocations.items[index]
                                                                         : NULL;
}

static bool find_target(const struct listing *listing, uint64_t address, const struct piece *piece,
                        uint64_t *target) {
    if (piece->kind != PIECE_INSTRUCTION || !instruction_branch_target(&piece->instruction, address, target))
        return false;
    const struct relocation *relocation = relocation_within(listing->object, address, piece->bytes.size);
    if (relocation)
        *target = relocation->value;
    return !relocation || relocation->value_moves;
}

static bool is_listed(const struct listing *listing, uint64_t address) {
    return address >= listing->start && address < listing->end;
}

static void mark_targets(struct listing *listing) {
    struct piece piece;
    for (uint64_t address = listing->start, target; address < listing->end; address += piece.bytes.size) {
        read_piece(listing, address, &piece);
        listing->marks[address - listing->start] |= STARTS_LINE;
        if (find_target(listing, address, &piece, &target) && is_listed(listing, target))
            listing->marks[target - listing->start] |= IS_TARGET;
    }
}

// Returns the label for a branch target, or NULL if no branch leads there or the address is inside an
// instruction.
static const char *made_up_label(const struct listing *listing, uint64_t address, char name[LABEL_SIZE]) {
    if (!is_listed(listing, address) || listing->marks[address - listing->start] != (STARTS_LINE | IS_TARGET))
        return NULL;
    snprintf(name, LABEL_SIZE, ".L_%" PRIx64, address);
    return name;
}

// The symbol that stands for the address in a branch, unless it is too long for an instruction's text.
static const char *branch_symbol(const gcnsim_code_object *object, uint64_t address) {
    const struct label *label = label_at(object, address);
    return label && strlen(label->name) <= MAX_BRANCH_LABEL ? label->name : NULL;
}

static void emit(struct listing *listing, gcnsim_listing_line line) {
    listing->is_stopped = listing->is_stopped || !listing->callback(&line, listing->context);
}

static void emit_labels(struct listing *listing, uint64_t address) {
    const gcnsim_code_object *object = listing->object;
    size_t end = LIST_COUNT_BELOW(object->labels, address + 1);
    for (size_t i = LIST_COUNT_BELOW(object->labels, address); i < end; i++) {
        const struct label *label = &object->labels.items[i];
        emit(listing, (gcnsim_listing_line){
                          .kind = label->is_function ? GCNSIM_LISTING_FUNCTION : GCNSIM_LISTING_LABEL,
                          .address = address,
                          .text = label->name,
                          .remark = strcmp(label->plain_name, label->name) != 0 ? label->plain_name : NULL});
    }
    char name[LABEL_SIZE];
    if (made_up_label(listing, address, name) && !branch_symbol(object, address))
        emit(listing, (gcnsim_listing_line){.kind = GCNSIM_LISTING_LABEL, .address = address, .text = name});
}

static void emit_piece(struct listing *listing, uint64_t address, const struct piece *piece) {
    char text[INSTRUCTION_TEXT_SIZE], name[LABEL_SIZE];
    gcnsim_listing_line line = {GCNSIM_LISTING_DATA,         address, piece->bytes.bytes,
                                (uint32_t)piece->bytes.size, text,    NULL};
    if (piece->kind == PIECE_HEADER) {
        snprintf(text, sizeof text, ".skip %d", KERNEL_CODE_HEADER_SIZE);
        line.remark = "amd_kernel_code_t";
    } else if (piece->kind == PIECE_INVALID) {
        snprintf(text, sizeof text, "%s 0x%0*" PRIx64, line.size == 4 ? ".long" : ".byte", 2 * (int)line.size,
                 load_bytes(line.bytes, line.size));
        line.remark = piece->problem;
    } else {
        const char *label = NULL;
        uint64_t target;
        if (find_target(listing, address, piece, &target)) {
            label = branch_symbol(listing->object, target);
            if (!label)
                label = made_up_label(listing, target, name);
        }
        print_instruction(listing->object->target, &piece->instruction, label, text);
        const struct relocation *relocation = relocation_within(listing->object, address, line.size);
        line.kind = GCNSIM_LISTING_INSTRUCTION;
        line.remark = relocation && relocation->symbol->name[0] ? relocation->symbol->name : piece->problem;
        if (!line.remark)
            line.remark = source_name_in(listing->object, &piece->instruction);
    }
    emit(listing, line);
}

static gcnsim_status list_range(struct listing *listing, uint64_t start, uint64_t end, gcnsim_error *error) {
    if (!bytes_at(listing->object, start).bytes)
        return GCNSIM_OK;
    listing->start = start;
    listing->end = end;
    listing->marks = calloc(end - start, 1);
    if (!listing->marks)
        return fail_no_memory(error);
    mark_targets(listing);
    struct piece piece;
    for (uint64_t address = start; address < end && !listing->is_stopped; address += piece.bytes.size) {
        read_piece(listing, address, &piece);
        emit_labels(listing, address);
        if (piece.kind != PIECE_PADDING)
            emit_piece(listing, address, &piece);
    }
    free(listing->marks);
    return GCNSIM_OK;
}

// A kernel ends where its symbol says; without a size, at the next function or the end of its section.
static gcnsim_status list_kernel(struct listing *listing, uint64_t entry, gcnsim_error *error) {
    const gcnsim_code_object *object = listing->object;
    const struct image_part *part = part_at(object, entry);
    const struct label *function = function_at(object, entry);
    uint64_t start = function ? function->address : entry, end = part->address + part->size;
    if (function && function->size > entry - start && function->size <= end - start)
        return list_range(listing, start, start + function->size, error);
    for (size_t i = LIST_COUNT_BELOW(object->labels, entry + 1); i < object->labels.count; i++)
        if (object->labels.items[i].is_function && object->labels.items[i].address < end)
            end = object->labels.items[i].address;
    return list_range(listing, start, end, error);
}

gcnsim_status list_function_at(const gcnsim_code_object *object, uint64_t address,
                               gcnsim_listing_callback *callback, void *context, gcnsim_error *error) {
    struct listing listing = {.object = object, .callback = callback, .context = context};
    const struct image_part *part = part_at(object, address);
    return part && part->executable ? list_kernel(&listing, address, error) : GCNSIM_OK;
}

gcnsim_status gcnsim_list_code(const gcnsim_code_object *object, const gcnsim_kernel *kernel,
                               gcnsim_listing_callback *callback, void *context, gcnsim_error *error) {
    struct listing listing = {.object = object, .callback = callback, .context = context};
    if (kernel)
        TRY(list_kernel(&listing, kernel->info.entry, error));
    for (size_t i = 0; !kernel && i < object->parts.count && !listing.is_stopped; i++) {
        const struct image_part *part = &object->parts.items[i];
        if (part->executable)
            TRY(list_range(&listing, part->address, part->address + part->size, error));
    }
    return code_object_ran_out_of_memory(object) ? fail_no_memory(error) : GCNSIM_OK;
}
