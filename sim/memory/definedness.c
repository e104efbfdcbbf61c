#include "sim/memory/definedness.h"

#include "sim/support/bits.h"
#include "sim/support/pages.h"

#include <gcnsim/marks.h>
#include <stdlib.h>

enum { WORD_BITS = 64 };

static size_t size_of_exceptions(const struct definedness *map) {
    return (map->size / WORD_BITS + 1) * sizeof *map->exceptions;
}

struct definedness *definedness_create(uint64_t size) {
    struct definedness *map = calloc(1, sizeof *map);
    if (!map)
        return NULL;
    map->size = size;
    map->is_usually_defined = true;
    map->exceptions = pages_allocate_small(size_of_exceptions(map));
    if (map->exceptions)
        return map;
    free(map);
    return NULL;
}

void definedness_destroy(struct definedness *map) {
    if (map)
        pages_free_small((void *)map->exceptions, size_of_exceptions(map));
    free(map);
}

// The bits of the word that holds byte `begin`, from there up to byte `end`.
static uint64_t mask_from(uint64_t begin, uint64_t end) {
    return low_bits((unsigned)min_u64(end - begin, WORD_BITS)) << begin % WORD_BITS;
}

static uint64_t next_word(uint64_t byte) {
    return (byte | (WORD_BITS - 1)) + 1;
}

void set_defined(struct definedness *map, uint64_t begin, uint64_t end, bool is_defined) {
    uint64_t wanted = is_defined == map->is_usually_defined ? 0 : UINT64_MAX;
    if (!atomic_load_explicit(&map->has_exceptions, memory_order_relaxed)) {
        if (!wanted)
            return;
        atomic_store_explicit(&map->has_exceptions, true, memory_order_relaxed);
    }
    for (; begin < end; begin = next_word(begin)) {
        _Atomic uint64_t *word = &map->exceptions[begin / WORD_BITS];
        uint64_t mask = mask_from(begin, end);
        if (mask == UINT64_MAX)
            atomic_store_explicit(word, wanted, memory_order_relaxed);
        else if (!((atomic_load_explicit(word, memory_order_relaxed) ^ wanted) & mask))
            continue;
        else if (wanted)
            atomic_fetch_or_explicit(word, mask, memory_order_relaxed);
        else
            atomic_fetch_and_explicit(word, ~mask, memory_order_relaxed);
    }
}

void reset_defined(struct definedness *map, uint64_t begin, uint64_t end, bool is_defined) {
    if (begin || end < map->size) {
        set_defined(map, begin, end, is_defined);
        return;
    }
    if (map->has_exceptions)
        pages_clear_small((void *)map->exceptions, size_of_exceptions(map));
    map->has_exceptions = false;
    map->is_usually_defined = is_defined;
}

uint64_t find_byte(const struct definedness *map, uint64_t begin, uint64_t end, bool is_defined) {
    uint64_t flip = is_defined == map->is_usually_defined ? UINT64_MAX : 0;
    if (!atomic_load_explicit(&map->has_exceptions, memory_order_relaxed))
        return flip ? begin : end;
    for (; begin < end; begin = next_word(begin)) {
        uint64_t word = atomic_load_explicit(&map->exceptions[begin / WORD_BITS], memory_order_relaxed);
        uint64_t found = (word ^ flip) & mask_from(begin, end);
        if (found)
            return begin / WORD_BITS * WORD_BITS + (unsigned)__builtin_ctzll(found);
    }
    return end;
}

// A byte alone may equal the poison by chance, so all undefined bytes of a dword are judged together.
static void define_changed_run(struct definedness *map, const uint8_t *bytes, uint64_t begin, uint64_t end) {
    uint64_t changed = begin; // where the current series of changed dwords starts
    for (uint64_t next; begin < end; begin = next) {
        next = min_u64(round_up(begin + 1, 4), end);
        unsigned size = (unsigned)(next - begin);
        if (load_bytes(bytes + begin, size) != bit_field(GCNSIM_POISON, begin % 4 * 8, 8 * size))
            continue;
        if (changed < begin)
            set_defined(map, changed, begin, true);
        changed = next;
    }
    if (changed < end)
        set_defined(map, changed, end, true);
}

void define_changed_dwords(struct definedness *map, const uint8_t *bytes, uint64_t begin, uint64_t end) {
    end = min_u64(round_up(end, 4), map->size);
    for (uint64_t at = begin - begin % 4; at < end;) {
        uint64_t first = find_byte(map, at, end, false);
        at = find_byte(map, first, end, true);
        define_changed_run(map, bytes, first, at);
    }
}
