#include "sim/exec/jit/patcher.h"

#include "sim/support/bits.h"

// Constants are shared within this many of the latest bytes, which keeps the search short.
enum { SHARED_CONSTANTS = 2048 };

size_t new_label(struct patcher *patcher) {
    patcher->has_failed |= !LIST_ADD(patcher->labels, 0);
    return patcher->labels.count - 1;
}

void place_label(struct patcher *patcher, size_t label) {
    if (!patcher->has_failed)
        patcher->labels.items[label] = patcher->code.size;
}

static void pad(struct byte_buffer *buffer, size_t alignment) {
    if (buffer->size % alignment)
        buffer_append(buffer, NULL, alignment - buffer->size % alignment);
}

// Returns its offset among the constants. A vector must be aligned to its size.
static size_t add_constant(struct byte_buffer *constants, const void *bytes, size_t size) {
    size_t alignment = size <= sizeof(uint64_t) ? sizeof(uint64_t) : CODE_ALIGNMENT;
    size_t first = round_up(constants->size - min_u64(constants->size, SHARED_CONSTANTS), alignment);
    for (size_t at = first; at + size <= constants->size; at += alignment)
        if (load_bytes(constants->bytes + at, 1) == load_bytes(bytes, 1) &&
            !memcmp(constants->bytes + at, bytes, size))
            return at;
    pad(constants, alignment);
    buffer_append(constants, bytes, size);
    return constants->size - size;
}

static void fill_hole(struct patcher *patcher, size_t start, const struct patch *patch,
                      const uint64_t *holes) {
    struct fixup fixup = {start + patch->offset, .addend = patch->addend,
                          .is_label = takes_place(patch->hole)};
    uint8_t *bytes = patcher->code.bytes + fixup.offset;
    if (takes_offset(patch->hole)) {
        store_bytes(bytes, holes[patch->hole] + (uint64_t)patch->addend, 4);
        return;
    }
    if (patch->hole == HOLE_NEXT) {
        store_bytes(bytes, patcher->code.size - fixup.offset + (uint64_t)patch->addend, 4);
        return;
    }
    if (fixup.is_label)
        fixup.to = holes[patch->hole];
    else if (patch->hole == HOLE_DATA)
        fixup.to = add_constant(&patcher->constants, stencil_bytes + patch->data, patch->data_size);
    else
        fixup.to = add_constant(&patcher->constants, &holes[patch->hole], sizeof *holes);
    patcher->has_failed |= !LIST_ADD(patcher->fixups, fixup);
}

void paste(struct patcher *patcher, const struct stencil *stencil, const uint64_t holes[HOLE_COUNT]) {
    size_t start = patcher->code.size;
    patcher->has_failed |=
        !is_usable(stencil) || !buffer_append(&patcher->code, stencil_bytes + stencil->code, stencil->size);
    for (size_t i = 0; !patcher->has_failed && i < stencil->patch_count; i++)
        fill_hole(patcher, start, &stencil_patches[stencil->first_patch + i], holes);
}

// The constants follow the code.
static const uint8_t *link_code(struct patcher *patcher, struct code_memory *memory) {
    struct byte_buffer *code = &patcher->code;
    pad(code, CODE_ALIGNMENT);
    size_t constants = code->size;
    buffer_append(code, patcher->constants.bytes, patcher->constants.size);
    if (code->is_out_of_memory || patcher->constants.is_out_of_memory)
        return NULL;
    for (size_t i = 0; i < patcher->fixups.count; i++) {
        const struct fixup *fixup = &patcher->fixups.items[i];
        size_t to = fixup->is_label ? patcher->labels.items[fixup->to] : constants + fixup->to;
        store_bytes(code->bytes + fixup->offset, to - fixup->offset + (uint64_t)fixup->addend, 4);
    }
    return code_memory_add(memory, code->bytes, code->size);
}

const uint8_t *patcher_finish(struct patcher *patcher, struct code_memory *memory) {
    const uint8_t *start = patcher->has_failed ? NULL : link_code(patcher, memory);
    free(patcher->code.bytes);
    free(patcher->constants.bytes);
    free(patcher->fixups.items);
    return start;
}
