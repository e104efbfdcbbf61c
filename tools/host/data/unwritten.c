#include "host/data/unwritten.h"

// A lone struct is hard to tell from an array that lacks an element, so it must be small.
enum { LARGEST_ALIGNMENT = 16, LARGEST_STRUCT = 128, LARGEST_LONE_STRUCT = 32 };

struct memory {
    const gcnsim_simulator *simulator;
    uint64_t address;
    size_t size;
};

static gcnsim_range next_gap(const struct memory *memory, size_t from) {
    gcnsim_range gap = gcnsim_find_undefined(memory->simulator, memory->address + from, memory->size - from);
    return (gcnsim_range){from + gap.begin, from + gap.end};
}

// Padding ends at an alignment that is larger than itself.
static bool may_be_padding(gcnsim_range gap) {
    return gap.end - gap.begin < (gap.end & -gap.end) && gap.end - gap.begin < LARGEST_ALIGNMENT;
}

// Whether the memory is an array of structs of this size, each with the same padding and mostly data.
static bool is_array_of_structs(const struct memory *memory, size_t struct_size) {
    gcnsim_range gaps[LARGEST_STRUCT];
    size_t count = 0, padding = 0;
    gcnsim_range gap = next_gap(memory, 0);
    for (; gap.begin < struct_size; gap = next_gap(memory, gap.end)) {
        if (!may_be_padding(gap) || gap.end > struct_size)
            return false;
        padding += gap.end - gap.begin;
        gaps[count++] = gap;
    }
    for (size_t start = struct_size; count && start < memory->size; start += struct_size)
        for (size_t i = 0; i < count; i++, gap = next_gap(memory, gap.end))
            if (gap.begin != start + gaps[i].begin || gap.end != start + gaps[i].end)
                return false;
    return gap.begin == gap.end && (count > 1 ? 4 * padding < 3 * struct_size : 2 * padding < struct_size);
}

gcnsim_range find_unwritten_data(const gcnsim_simulator *simulator, uint64_t address, size_t size) {
    struct memory memory = {simulator, address, size};
    gcnsim_range first = next_gap(&memory, 0);
    if (first.begin == first.end || !may_be_padding(first))
        return first;
    for (size_t struct_size = first.end; struct_size <= LARGEST_STRUCT && struct_size <= size; struct_size++)
        if (size % struct_size == 0 && (struct_size < size || size <= LARGEST_LONE_STRUCT) &&
            is_array_of_structs(&memory, struct_size))
            return (gcnsim_range){size, size};
    return first;
}
