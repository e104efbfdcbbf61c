// Finds the extent of a shader in a driver's memory, which records no size, and makes a code object of it.
#include "decoder/decoder.h"
#include "sim/loader/shader/shader.h"
#include "sim/support/bits.h"
#include "sim/target/target_id.h"

// Nothing says where a shader's constants end, so this much of what follows the code is taken.
enum { MAX_CONSTANT_BYTES = 1 << 20 };

struct extent {
    size_t code_size, size;
};

// The code ends at the first s_endpgm that no branch leads past. A jump through a register may lead
// anywhere, so code that has one ends only at the invalid instruction with which Mesa marks the end.
static struct extent measure(const struct isa_target *target, struct span whole) {
    bool reads_pc = false, has_far_jump = false;
    uint64_t at = 0, furthest = 0, destination;
    struct instruction instruction;
    while (at < whole.size && !decode_instruction(target, whole.bytes + at, whole.size - at, &instruction)) {
        if (instruction_branch_target(&instruction, at, &destination) && destination < whole.size)
            furthest = max_u64(furthest, destination);
        reads_pc |= instruction.opcode == OP_S_GETPC_B64;
        has_far_jump |= instruction.opcode == OP_S_SETPC_B64;
        at += instruction.size;
        if (instruction.opcode == OP_S_ENDPGM && at > furthest && !has_far_jump)
            return (struct extent){at, reads_pc ? min_u64(whole.size, at + MAX_CONSTANT_BYTES) : at};
    }
    // The invalid instruction is kept, so that a wave which gets there is reported.
    at = min_u64(at + 4, whole.size);
    return (struct extent){at, min_u64(whole.size, at + MAX_CONSTANT_BYTES)};
}

size_t gcnsim_driver_code_size(const gcnsim_driver_code *code) {
    const struct isa_target *target;
    if (processor_from_user(code->target, &target, NULL) != GCNSIM_OK)
        return 0;
    return measure(target, (struct span){code->bytes, code->size}).size;
}

static const char *keep_name(gcnsim_code_object *object, const char *name) {
    return name ? arena_text(&object->arena, name, strlen(name)) : NULL;
}

static gcnsim_status keep_names(gcnsim_code_object *object, const gcnsim_driver_code *code,
                                gcnsim_error *error) {
    gcnsim_driver_code *names = arena_allocate(&object->arena, 1, sizeof *names);
    for (unsigned i = 0; names && i < GCNSIM_MAX_ATTRIBUTES; i++)
        for (unsigned channel = 0; channel < 4; channel++)
            names->attribute_names[i][channel] = keep_name(object, code->attribute_names[i][channel]);
    for (unsigned i = 0; names && i < GCNSIM_TARGET_COUNT; i++)
        names->export_names[i] = keep_name(object, code->export_names[i]);
    object->source_names = names;
    return object->arena.has_failed ? fail_no_memory(error) : GCNSIM_OK;
}

gcnsim_status gcnsim_code_object_from_driver(const gcnsim_driver_code *code, gcnsim_code_object **object,
                                             gcnsim_error *error) {
    const struct isa_target *target;
    *object = NULL;
    TRY(processor_from_user(code->target, &target, error));
    struct extent extent = measure(target, (struct span){code->bytes, code->size});
    if (!extent.code_size)
        return fail(error, GCNSIM_ERROR, "the shader has no code");
    TRY(wrap_code(target, (struct span){code->bytes, extent.size}, extent.code_size, code->name, object,
                  error));
    gcnsim_status status = keep_names(*object, code, error);
    if (status != GCNSIM_OK) {
        gcnsim_code_object_close(*object);
        *object = NULL;
    }
    return status;
}

const char *source_name_in(const gcnsim_code_object *object, const struct instruction *instruction) {
    const gcnsim_driver_code *names = object->source_names;
    enum isa_family family = isa_operation(instruction->opcode)->family;
    if (names && family == FAMILY_EXPORT)
        return names->export_names[instruction->modifiers[MOD_EXPORT_TARGET]];
    if (names && family == FAMILY_INTERP && instruction->modifiers[MOD_ATTRIBUTE] < GCNSIM_MAX_ATTRIBUTES)
        return names
            ->attribute_names[instruction->modifiers[MOD_ATTRIBUTE]][instruction->modifiers[MOD_CHANNEL]];
    return NULL;
}
