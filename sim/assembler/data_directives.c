// Numbers, strings, filling and alignment.
#include "sim/assembler/source.h"
#include "sim/assembler/value.h"
#include "sim/support/bits.h"

#include <elf.h>

enum { S_NOP_0 = (int)0xbf800000U };

static bool parse_integers(struct assembler *assembler, int size) {
    if (at_line_end(assembler))
        return true;
    // Code often writes an instruction as numbers.
    if (!add_line_row(assembler, instruction_place(assembler)))
        return false;
    do {
        struct fixup fixup = {
            .size = (unsigned)size, .offset = assembler->section->content.size, .at = here(assembler)};
        if (!parse_expression(assembler, &fixup.value) || !emit_zeros(assembler, fixup.at, fixup.size) ||
            !add_fixup(assembler, fixup))
            return false;
    } while (take(assembler, ','));
    return true;
}

static bool parse_floats(struct assembler *assembler, int size) {
    do {
        const char *at = here(assembler);
        double number;
        if (!take_any_float(assembler, size == 4, &number))
            return expected(assembler, "a number, inf or nan");
        uint64_t bits = size == 4 ? bits_from_float((float)number) : bits_from_double(number);
        if (number != number) // LLVM's NaN has every bit of the fraction set
            bits |= low_bits(8 * (unsigned)size - 1);
        if (!emit_bytes(assembler, at, &bits, (size_t)size))
            return false;
    } while (take(assembler, ','));
    return true;
}

static bool parse_strings(struct assembler *assembler, int ends_with_nul) {
    do {
        const char *at = here(assembler);
        struct word string;
        if (!parse_string(assembler, &string) ||
            !emit_bytes(assembler, at, string.start, string.length + (size_t)ends_with_nul))
            return false;
    } while (take(assembler, ',') || (!ends_with_nul && *here(assembler) == '"'));
    return true;
}

static bool emit_repeated(struct assembler *assembler, const char *at, uint64_t count, size_t size,
                          uint64_t value) {
    uint8_t *room = emit_zeros(assembler, at, min_u64(count, MAX_OUTPUT_SIZE + 1) * size);
    if (!room || !(value & low_bits(8 * size)))
        return room != NULL;
    for (uint64_t i = 0; i < count; i++)
        store_bytes(room + i * size, value, size);
    return check_storable(assembler, at, assembler->section, room, count * size);
}

// Reads an optional argument after a comma. If it is absent or empty, `number` is unchanged.
static bool parse_optional(struct assembler *assembler, const char *what, int64_t least, int64_t most,
                           int64_t *number) {
    return !take(assembler, ',') || *here(assembler) == ',' ||
           parse_number(assembler, what, least, most, number);
}

static bool parse_space(struct assembler *assembler, int unused) {
    (void)unused;
    const char *at = here(assembler);
    int64_t count, value = 0;
    return parse_number(assembler, "the number of bytes", 0, MAX_OUTPUT_SIZE, &count) &&
           parse_optional(assembler, "the byte", INT8_MIN, UINT8_MAX, &value) &&
           emit_repeated(assembler, at, (uint64_t)count, 1, (uint64_t)value);
}

// As in GNU as, the value has 32 bits, whatever the size.
static bool parse_fill(struct assembler *assembler, int unused) {
    (void)unused;
    const char *at = here(assembler);
    int64_t count, size = 1, value = 0;
    return parse_number(assembler, "the count", 0, MAX_OUTPUT_SIZE, &count) &&
           parse_optional(assembler, "the size", 0, 8, &size) &&
           parse_optional(assembler, "the value", INT32_MIN, UINT32_MAX, &value) &&
           emit_repeated(assembler, at, (uint64_t)count, (size_t)size, (uint32_t)value);
}

static bool align(struct assembler *assembler, const char *at, uint64_t alignment, size_t fill_size) {
    struct section *section = assembler->section;
    int64_t fill = INT64_MIN, most = INT64_MAX, widest = (int64_t)low_bits(8 * fill_size);
    if (!parse_optional(assembler, "the filling", -(widest / 2) - 1, widest, &fill) ||
        !parse_optional(assembler, "the most bytes to skip", 1, INT64_MAX, &most))
        return false;
    section->alignment = (uint32_t)max_u64(section->alignment, alignment);
    uint64_t gap = -section->content.size & (alignment - 1);
    if (gap > (uint64_t)most)
        return true;
    if (fill == INT64_MIN && section->flags & SHF_EXECINSTR && section->type != SHT_NOBITS)
        return emit_zeros(assembler, at, gap % 4) &&
               emit_repeated(assembler, at, gap / 4, 4, (uint32_t)S_NOP_0);
    if (gap % fill_size)
        return error_at(assembler, at, "the gap is not a whole number of %zu-byte fillings", fill_size);
    return emit_repeated(assembler, at, gap / fill_size, fill_size, (uint64_t)fill);
}

static bool parse_power_alignment(struct assembler *assembler, int fill_size) {
    const char *at = here(assembler);
    int64_t power;
    return parse_number(assembler, "the power of two", 0, MAX_ALIGNMENT_LOG2, &power) &&
           align(assembler, at, UINT64_C(1) << power, (size_t)fill_size);
}

static bool parse_byte_alignment(struct assembler *assembler, int fill_size) {
    const char *at = here(assembler);
    int64_t alignment;
    if (!parse_number(assembler, "the alignment", 0, 1 << MAX_ALIGNMENT_LOG2, &alignment))
        return false;
    if (alignment & (alignment - 1))
        return error_at(assembler, at, "the alignment must be a power of two");
    return align(assembler, at, max_u64((uint64_t)alignment, 1), (size_t)fill_size);
}

const struct directive data_directives[] = {
    {".byte", parse_integers, 1},
    {".short", parse_integers, 2},
    {".2byte", parse_integers, 2},
    {".value", parse_integers, 2},
    {".long", parse_integers, 4},
    {".int", parse_integers, 4},
    {".4byte", parse_integers, 4},
    {".quad", parse_integers, 8},
    {".8byte", parse_integers, 8},
    {".float", parse_floats, 4},
    {".single", parse_floats, 4},
    {".double", parse_floats, 8},
    {".ascii", parse_strings, false},
    {".asciz", parse_strings, true},
    {".string", parse_strings, true},
    {".zero", parse_space, 0},
    {".space", parse_space, 0},
    {".skip", parse_space, 0},
    {".fill", parse_fill, 0},
    {".p2align", parse_power_alignment, 1},
    {".p2alignw", parse_power_alignment, 2},
    {".p2alignl", parse_power_alignment, 4},
    {".align", parse_byte_alignment, 1},
    {".balign", parse_byte_alignment, 1},
    {".balignw", parse_byte_alignment, 2},
    {".balignl", parse_byte_alignment, 4},
    {0},
};
