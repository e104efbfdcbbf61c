// Buffer loads and stores that convert through a format.
#include "isa/buffer_resource.h"
#include "sim/exec/memory/access.h"
#include "sim/exec/memory/format.h"
#include "sim/exec/scalar_float.h"

enum { SELECT_ONE = 1, SELECT_FIRST_COMPONENT = 4, IDENTITY_SELECTS = 07654 };

struct conversion {
    struct format format;
    uint32_t selects; // three bits for each of the instruction's components
    unsigned count;   // of those
    bool is_d16, is_packed, is_high;
};

static unsigned select_of(const struct conversion *conversion, unsigned component) {
    return conversion->selects >> 3 * component & 7;
}

static uint32_t *register_of(struct wave *wave, const struct conversion *conversion, unsigned slot,
                             unsigned lane, unsigned component, unsigned *shift) {
    *shift = conversion->is_packed ? 16 * (component % 2 + conversion->is_high) : 0;
    return &wave->registers[slot + (conversion->is_packed ? component / 2 : component) * WAVE_LANES + lane];
}

static uint32_t to_16_bits(const struct format *format, uint32_t value) {
    return format_is_integer(format) ? value & 0xffff : (uint32_t)float_rounded(float_value(value, 32), 16);
}

static uint32_t from_16_bits(const struct format *format, uint32_t value) {
    if (format->number == NUMBER_SINT)
        return (uint32_t)sign_extend(value, 16);
    return format->number == NUMBER_UINT ? value & 0xffff
                                         : bits_from_float((float)float_value(value & 0xffff, 16));
}

// A component that the format lacks is 0, or 1 for the fourth. An element out of range has only zeros.
static void load_element(struct wave *wave, struct op *op, const struct conversion *conversion, unsigned lane,
                         struct fault *fault) {
    const struct format *format = &conversion->format;
    uint32_t one = format_is_integer(format) ? 1 : bits_from_float(1);
    uint32_t choices[8] = {[SELECT_ONE] = format->size ? one : 0};
    uint8_t element[MAX_ELEMENT_SIZE];
    if (format->size && move_lane(wave, op, lane, element, format->size, fault)) {
        choices[SELECT_FIRST_COMPONENT + 3] = one;
        format_unpack(format, element, &choices[SELECT_FIRST_COMPONENT]);
    }
    for (unsigned i = 0; i < conversion->count; i++) {
        unsigned shift;
        uint32_t *result = register_of(wave, conversion, op->dst, lane, i, &shift);
        uint32_t value = choices[select_of(conversion, i)];
        bool keeps_other_half = conversion->is_packed && (i % 2 || !dispatch_of(wave)->sram_ecc);
        *result = (keeps_other_half ? *result & ~(0xffffU << shift) : 0) |
                  (conversion->is_d16 ? to_16_bits(format, value) : value) << shift;
    }
}

// The selects say which component of the element each register goes to. Those that get none are zero.
static void store_element(struct wave *wave, struct op *op, const struct conversion *conversion,
                          unsigned lane, struct fault *fault) {
    uint32_t choices[8] = {0};
    for (unsigned i = conversion->count; i--;) {
        unsigned shift;
        uint32_t value = *register_of(wave, conversion, op->sources[DATA_SOURCE].slot, lane, i, &shift);
        choices[select_of(conversion, i)] =
            conversion->is_d16 ? from_16_bits(&conversion->format, value >> shift) : value;
    }
    uint8_t element[MAX_ELEMENT_SIZE];
    format_pack(&conversion->format, &choices[SELECT_FIRST_COMPONENT], element);
    move_lane(wave, op, lane, element, conversion->format.size, fault);
}

struct op *access_through_format(struct wave *wave, struct op *op) {
    const struct instruction *instruction = op->access->instruction;
    const struct isa_access *kind = &isa_operation(instruction->opcode)->access;
    const uint32_t *resource = resource_of(wave, op);
    bool is_typed = op->access->is_typed;
    struct conversion conversion = {
        .selects = is_typed ? IDENTITY_SELECTS : buffer_get(resource, BUFFER_SELECTS),
        .count = kind->size,
        .is_d16 = kind->flags & ACCESS_D16,
        .is_packed = kind->flags & ACCESS_D16 && !isa_has(dispatch_of(wave)->target, FEATURE_UNPACKED_D16),
        .is_high = kind->flags & ACCESS_D16_HI,
    };
    unsigned data_format = is_typed ? (unsigned)instruction->modifiers[MOD_DATA_FORMAT]
                                    : buffer_get(resource, BUFFER_DATA_FORMAT);
    unsigned number_format = is_typed ? (unsigned)instruction->modifiers[MOD_NUMBER_FORMAT]
                                      : buffer_get(resource, BUFFER_NUMBER_FORMAT);
    if (!format_of(data_format, number_format, &conversion.format))
        return stop_wave(wave, op, GCNSIM_FAULT, "instruction", read_pair(wave, REG_EXEC),
                         "data format %u with number format %u is not a buffer format", data_format,
                         number_format);
    struct fault fault = {0};
    FOR_EACH_LANE (lane, read_pair(wave, op->lanes)) {
        if (kind->kind == ACCESS_LOAD)
            load_element(wave, op, &conversion, lane, &fault);
        else
            store_element(wave, op, &conversion, lane, &fault);
    }
    return fault.lanes ? stop_at_fault(wave, op, &fault) : run_next(wave, op);
}
