// Buffer loads and stores that convert through a format.
#include "isa/buffer_resource.h"
#include "sim/exec/memory/access.h"
#include "sim/exec/memory/components.h"

struct conversion {
    struct format format;
    uint32_t selects;
    struct component_rows rows;
};

// Before gfx810, hardware reads the 2-bit alpha of 2_10_10_10 without its sign. Drivers' vertex shaders
// restore the sign in a way that would spoil a correct value, so the fault must be modelled. gfx810 is also
// the first target to pack d16.
static void drop_sign_of_alpha(const struct isa_target *target, const struct format *format,
                               const uint8_t *element, uint32_t stored[MAX_COMPONENTS]) {
    bool is_affected = target->generation < ISA_GFX8 || isa_has(target, FEATURE_UNPACKED_D16);
    if (!is_affected || format->data != DATA_2_10_10_10)
        return;
    struct format without_sign = *format;
    switch (format->number) {
    case NUMBER_SNORM: without_sign.number = NUMBER_UNORM; break;
    case NUMBER_SSCALED: without_sign.number = NUMBER_USCALED; break;
    case NUMBER_SINT: without_sign.number = NUMBER_UINT; break;
    default: return;
    }
    uint32_t components[MAX_COMPONENTS];
    format_unpack(&without_sign, element, components);
    stored[3] = components[3];
}

// A component that the format lacks is 0, or 1 for the fourth. An element out of range has only zeros.
static void load_formatted(struct wave *wave, struct op *op, const struct conversion *conversion,
                           unsigned lane, struct fault *fault) {
    const struct format *format = &conversion->format;
    uint32_t one = format->size ? format_one(format) : 0;
    uint32_t stored[MAX_COMPONENTS] = {0}, seen[MAX_COMPONENTS];
    uint8_t element[MAX_ELEMENT_SIZE];
    if (format->size && move_lane(wave, op, lane, element, format->size, fault)) {
        stored[3] = one;
        format_unpack(format, element, stored);
        drop_sign_of_alpha(dispatch_of(wave)->target, format, element, stored);
    }
    select_components(conversion->selects, one, stored, seen);
    write_components(wave, &conversion->rows, format, lane, seen);
}

static void store_formatted(struct wave *wave, struct op *op, const struct conversion *conversion,
                            unsigned lane, struct fault *fault) {
    uint32_t given[MAX_COMPONENTS], stored[MAX_COMPONENTS];
    read_components(wave, &conversion->rows, &conversion->format, lane, given);
    place_components(conversion->selects, given, conversion->rows.count, stored);
    uint8_t element[MAX_ELEMENT_SIZE];
    format_pack(&conversion->format, stored, element);
    move_lane(wave, op, lane, element, conversion->format.size, fault);
}

struct op *access_through_format(struct wave *wave, struct op *op) {
    const struct instruction *instruction = op->access->instruction;
    const struct isa_access *kind = &isa_operation(instruction->opcode)->access;
    const uint32_t *resource = resource_of(wave, op);
    bool is_typed = op->access->is_typed;
    struct conversion conversion = {
        .selects = is_typed ? IDENTITY_SELECTS : buffer_get(resource, BUFFER_SELECTS),
        .rows = {.slot = kind->kind == ACCESS_LOAD ? op->dst : op->sources[DATA_SOURCE].slot,
                 .count = kind->size,
                 .is_d16 = kind->flags & ACCESS_D16,
                 .is_packed =
                     kind->flags & ACCESS_D16 && !isa_has(dispatch_of(wave)->target, FEATURE_UNPACKED_D16),
                 .is_high = kind->flags & ACCESS_D16_HI},
    };
    unsigned data_format = is_typed ? (unsigned)instruction->modifiers[MOD_DATA_FORMAT]
                                    : buffer_get(resource, BUFFER_DATA_FORMAT);
    unsigned number_format = is_typed ? (unsigned)instruction->modifiers[MOD_NUMBER_FORMAT]
                                      : buffer_get(resource, BUFFER_NUMBER_FORMAT);
    if (!join_formats(data_format, number_format, &conversion.format))
        return stop_wave(wave, op, GCNSIM_FAULT, ILLEGAL_INSTRUCTION_RULE, read_pair(wave, REG_EXEC),
                         "data format %u with number format %u is not a buffer format", data_format,
                         number_format);
    struct fault fault = {0};
    FOR_EACH_LANE (lane, read_pair(wave, op->lanes)) {
        if (kind->kind == ACCESS_LOAD)
            load_formatted(wave, op, &conversion, lane, &fault);
        else
            store_formatted(wave, op, &conversion, lane, &fault);
    }
    return fault.lanes ? stop_at_fault(wave, op, &fault) : run_next(wave, op);
}
