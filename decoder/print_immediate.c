// Immediates that have a syntax of their own.
#include "decoder/printer.h"
#include "isa/constants.h"
#include "isa/names.h"
#include "isa/registers.h"
#include "isa/spelling.h"

static void print_number(struct printer *printer, uint32_t value) {
    unsigned code = isa_inline_code(printer->set.target, value, TYPE_U32);
    if (code >= SRC_HALF)
        put(printer, "%s", isa_inline_float_name(code, TYPE_U32));
    else if (code)
        put(printer, "%d", (int32_t)value);
    else
        put(printer, "0x%x", value);
}

// A counter at its maximum is not waited for, and is left out unless all are.
static void print_wait_counts(struct printer *printer, uint32_t value) {
    const uint32_t words[MAX_INSTRUCTION_DWORDS] = {value};
    unsigned counts[COUNTER_COUNT];
    unsigned waited = 0;
    for (enum isa_counter counter = 0; counter < COUNTER_COUNT; counter++) {
        struct isa_bits bits = isa_counter_bits(printer->set.target, counter);
        counts[counter] = isa_bits_get(&bits, words);
        waited |= (unsigned)(counts[counter] != (1U << isa_bits_width(&bits)) - 1) << counter;
    }
    const char *separator = "";
    for (enum isa_counter counter = 0; counter < COUNTER_COUNT; counter++) {
        if (waited && !(waited >> counter & 1))
            continue;
        put(printer, "%s%s(%u)", separator, isa_counter_name(counter), counts[counter]);
        separator = " ";
    }
}

static void print_message(struct printer *printer, uint32_t value) {
    unsigned id = value & MESSAGE_ID_MAX;
    unsigned operation = value >> MESSAGE_OPERATION_SHIFT & MESSAGE_OPERATION_MAX;
    unsigned stream = value >> MESSAGE_STREAM_SHIFT & MESSAGE_STREAM_MAX;
    const char *name = isa_message_name(&printer->set, id);
    const char *operation_name = isa_message_operation_name(&printer->set, id, operation);
    bool is_geometry = id == MESSAGE_GS || id == MESSAGE_GS_DONE;
    if (name && operation_name && is_geometry && operation)
        put(printer, "sendmsg(%s, %s, %u)", name, operation_name, stream);
    else if (name && operation_name && !stream)
        put(printer, "sendmsg(%s, %s)", name, operation_name);
    else if (name && !is_geometry && id != MESSAGE_SYSTEM && !operation && !stream)
        put(printer, "sendmsg(%s)", name);
    else if (value == (id | operation << MESSAGE_OPERATION_SHIFT | stream << MESSAGE_STREAM_SHIFT))
        put(printer, "sendmsg(%u, %u, %u)", id, operation, stream);
    else
        put(printer, "%u", value);
}

static void print_hardware_register(struct printer *printer, uint32_t value) {
    unsigned id = value & HWREG_ID_MAX;
    unsigned first_bit = value >> HWREG_OFFSET_SHIFT & HWREG_OFFSET_MAX;
    unsigned width = (value >> HWREG_WIDTH_SHIFT) + 1;
    const char *name = isa_hardware_register_name(&printer->set, id);
    if (name)
        put(printer, "hwreg(%s", name);
    else
        put(printer, "hwreg(%u", id);
    if (first_bit || width != 32)
        put(printer, ", %u, %u", first_bit, width);
    put(printer, ")");
}

static void print_index_mode(struct printer *printer, uint32_t value) {
    if (value > 15) {
        put(printer, "0x%x", value);
        return;
    }
    put(printer, "gpr_idx(");
    for (unsigned bit = 0; value >> bit; bit++)
        if (value >> bit & 1)
            put(printer, "%s%s", isa_index_mode_name(bit), value >> bit > 1 ? "," : "");
    put(printer, ")");
}

void print_immediate(struct printer *printer, enum isa_syntax syntax, uint32_t value) {
    switch (syntax) {
    case SYNTAX_SOURCE:
    case SYNTAX_NUMBER: print_number(printer, value); break;
    case SYNTAX_HEX: put(printer, "0x%x", value); break;
    case SYNTAX_WAIT_COUNTS: print_wait_counts(printer, value); break;
    case SYNTAX_MESSAGE: print_message(printer, value); break;
    case SYNTAX_HARDWARE_REGISTER: print_hardware_register(printer, value); break;
    case SYNTAX_INDEX_MODE: print_index_mode(printer, value); break;
    case SYNTAX_OPTIONAL: put(printer, "%u", value); break;
    case SYNTAX_BRANCH:
        if (printer->label)
            put(printer, "%s", printer->label);
        else
            put(printer, "%u", value);
        break;
    case SYNTAX_PARAMETER:
        if (isa_parameter_name(value))
            put(printer, "%s", isa_parameter_name(value));
        else
            put(printer, "invalid_param_%u", value);
        break;
    }
}

static bool is_power_of_two(unsigned value) {
    return __builtin_popcount(value) == 1;
}

static void print_bitmask_swizzle(struct printer *printer, unsigned keep, unsigned set, unsigned flip) {
    unsigned group_size = 32 - keep;
    if (keep == SWIZZLE_LANE_MAX && !set && is_power_of_two(flip)) {
        put(printer, "swizzle(SWAP,%u)", flip);
    } else if (keep == SWIZZLE_LANE_MAX && !set && flip && is_power_of_two(flip + 1)) {
        put(printer, "swizzle(REVERSE,%u)", flip + 1);
    } else if (group_size > 1 && is_power_of_two(group_size) && set < group_size && !flip) {
        put(printer, "swizzle(BROADCAST,%u,%u)", group_size, set);
    } else {
        unsigned from_zero = set ^ flip;
        unsigned from_one = (keep | set) ^ flip;
        put(printer, "swizzle(BITMASK_PERM,\"");
        for (int bit = 4; bit >= 0; bit--)
            put(printer, "%c", SWIZZLE_BIT_LETTERS[2 * (from_zero >> bit & 1) + (from_one >> bit & 1)]);
        put(printer, "\")");
    }
}

void print_swizzle(struct printer *printer, unsigned pattern) {
    bool has_rotations = isa_in(&printer->set, GROUP_GFX9);
    if (has_rotations && pattern >= SWIZZLE_FFT)
        put(printer, "swizzle(FFT,%u)", pattern & SWIZZLE_LANE_MAX);
    else if (has_rotations && pattern >= SWIZZLE_ROTATE)
        put(printer, "swizzle(ROTATE,%u,%u)", pattern >> SWIZZLE_FLIP_SHIFT & 1,
            pattern >> SWIZZLE_SET_SHIFT & SWIZZLE_LANE_MAX);
    else if ((pattern & ~0xffU) == SWIZZLE_QUAD)
        put(printer, "swizzle(QUAD_PERM,%u,%u,%u,%u)", pattern & 3, pattern >> 2 & 3, pattern >> 4 & 3,
            pattern >> 6 & 3);
    else if (pattern < SWIZZLE_QUAD)
        print_bitmask_swizzle(printer, pattern & SWIZZLE_LANE_MAX,
                              pattern >> SWIZZLE_SET_SHIFT & SWIZZLE_LANE_MAX, pattern >> SWIZZLE_FLIP_SHIFT);
    else
        put(printer, "%u", pattern);
}
