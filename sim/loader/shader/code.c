// Infers from a shader's instructions the settings that compilers leave out of the metadata.
#include "decoder/decoder.h"
#include "isa/registers.h"
#include "sim/loader/shader/shader.h"
#include "sim/support/bits.h"

// For each scalar register, 1 more than the SGPR whose starting value it holds; or 0.
struct origins {
    uint8_t of[SCALAR_REGISTER_COUNT];
};

struct scan {
    struct shader_traits traits;
    struct origins origins;
};

static struct origins starting_origins(void) {
    struct origins origins = {0};
    for (unsigned sgpr = 0; sgpr <= GCNSIM_MAX_USER_SGPRS; sgpr++)
        origins.of[sgpr] = (uint8_t)(sgpr + 1);
    return origins;
}

static void follow_scalars(struct origins *origins, const struct instruction *instruction) {
    const struct operand *source = &instruction->operands[ROLE_SRC0];
    bool is_copy = instruction->opcode == OP_S_MOV_B32 && source->kind == OPERAND_SCALAR;
    uint8_t origin = is_copy ? origins->of[source->index] : 0;
    for (enum operand_role role = 0; role < ROLE_COUNT; role++) {
        const struct operand *operand = &instruction->operands[role];
        if (operand->kind == OPERAND_SCALAR && operand->is_written)
            memset(&origins->of[operand->index], origin, operand->dwords);
    }
}

static void note_interpolation(struct scan *scan, const struct instruction *instruction) {
    struct shader_traits *traits = &scan->traits;
    uint32_t attribute = (uint32_t)instruction->modifiers[MOD_ATTRIBUTE];
    traits->stage = GCNSIM_STAGE_PIXEL;
    if (!traits->attribute_count && scan->origins.of[REG_M0])
        traits->primitive_mask_sgpr = scan->origins.of[REG_M0] - 1U;
    if (attribute >= GCNSIM_MAX_ATTRIBUTES)
        return;
    traits->attribute_count = (uint32_t)max_u64(traits->attribute_count, attribute + 1);
    if (isa_takes(isa_operation(instruction->opcode), MOD_HIGH))
        traits->f16_attributes |= 1U << attribute;
}

static bool jumps_by_register(const struct instruction *instruction) {
    return instruction->opcode == OP_S_SETPC_B64 || instruction->opcode == OP_S_SWAPPC_B64;
}

struct span shader_code(const gcnsim_code_object *object, uint64_t entry) {
    struct span code = bytes_at(object, entry);
    for (size_t i = LIST_COUNT_BELOW(object->labels, entry + 1); i < object->labels.count; i++) {
        if (object->labels.items[i].is_function) {
            code.size = min_u64(code.size, object->labels.items[i].address - entry);
            break;
        }
    }
    return code;
}

struct shader_traits scan_shader(const gcnsim_code_object *object, uint64_t entry) {
    struct scan scan = {.origins = starting_origins()};
    struct instruction instruction;
    const struct span whole = shader_code(object, entry);
    for (struct span code = whole;
         code.size && !decode_instruction(object->target, code.bytes, code.size, &instruction);
         code = span_after(code, instruction.size)) {
        enum isa_family family = isa_operation(instruction.opcode)->family;
        if (family == FAMILY_INTERP)
            note_interpolation(&scan, &instruction);
        if (family == FAMILY_EXPORT && !scan.traits.stage)
            scan.traits.stage = instruction.modifiers[MOD_EXPORT_TARGET] < GCNSIM_TARGET_POS0
                                    ? GCNSIM_STAGE_PIXEL
                                    : GCNSIM_STAGE_VERTEX;
        uint64_t target;
        scan.traits.may_leave |= jumps_by_register(&instruction) ||
                                 (instruction_branch_target(&instruction, whole.size - code.size, &target) &&
                                  target > whole.size) ||
                                 instruction.opcode == OP_S_CALL_B64;
        follow_scalars(&scan.origins, &instruction);
    }
    return scan.traits;
}
