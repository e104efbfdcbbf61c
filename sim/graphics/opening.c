#include "sim/graphics/opening.h"

#include "decoder/decoder.h"
#include "isa/registers.h"
#include "sim/exec/image/form.h"
#include "sim/exec/observer.h"
#include "sim/graphics/inputs.h"
#include "sim/loader/shader.h"

// Compilers also read registers that they never wrote, so only a few, where inputs could lie, are watched.
enum { MOST_PIXEL_VGPRS = 24, MOST_COMPUTE_SGPRS = 20 };

struct opening {
    struct shader_run *run;
    uint64_t loaded_vgprs, loaded_sgprs;
    bool written_vgprs[VGPR_COUNT], written_sgprs[SCALAR_REGISTER_COUNT];
    struct origins origins;
    uint64_t reported_sgprs;
    bool has_warned; // of an input
};

static void note_loaded(gcnsim_register reg, const char *content, void *context) {
    struct opening *opening = context;
    (void)content;
    if (reg.first < 64)
        *(reg.file == GCNSIM_FILE_VECTOR ? &opening->loaded_vgprs : &opening->loaded_sgprs) |=
            low_bits(reg.count) << reg.first;
}

// Only where the inputs are a guess: a file that states SPI_PS_INPUT_ADDR has them right.
static bool lacks_pixel_input(const struct opening *opening, const struct operand *operand) {
    const gcnsim_shader *shader = opening->run->shader;
    return shader->stage == GCNSIM_STAGE_PIXEL && !shader->input_addr && operand->kind == OPERAND_VGPR &&
           operand->index < MOST_PIXEL_VGPRS && !opening->written_vgprs[operand->index] &&
           !(opening->loaded_vgprs >> operand->index & 1);
}

// LLVM does not record how many user SGPRs come before the workgroup ids.
static bool lacks_compute_input(const struct opening *opening, const struct operand *operand) {
    return opening->run->shader->stage == GCNSIM_STAGE_COMPUTE && operand->kind == OPERAND_SCALAR &&
           operand->dwords == 1 && operand->index < MOST_COMPUTE_SGPRS &&
           !opening->written_sgprs[operand->index] && !(opening->loaded_sgprs >> operand->index & 1);
}

static void review_source(struct opening *opening, const struct instruction *instruction,
                          const struct operand *source) {
    const struct dispatch *dispatch = &opening->run->dispatch;
    const char *mnemonic = isa_mnemonic(dispatch->target, instruction->opcode);
    if (lacks_pixel_input(opening, source))
        note_run_finding(dispatch, WARNING_RULE("stage", "missing-input"),
                         "%s reads v%u, which SPI_PS_INPUT_ENA 0x%x does not load; give input_ena", mnemonic,
                         source->index, opening->run->shader->input_ena);
    else if (lacks_compute_input(opening, source))
        note_run_finding(dispatch, WARNING_RULE("stage", "missing-input"),
                         "%s reads s%u, which holds nothing; give it a value, or give user_sgprs if it is a "
                         "workgroup id, since those now start at s%u",
                         mnemonic, source->index, user_sgprs_of(opening->run->shader));
    else
        return;
    opening->has_warned = true;
}

static void review_resource(struct opening *opening, const struct instruction *instruction,
                            enum operand_role role) {
    const struct operand *operand = &instruction->operands[role];
    unsigned origin = operand->kind == OPERAND_SCALAR ? opening->origins.of[operand->index] : 0;
    uint64_t bit = origin && origin <= GCNSIM_MAX_USER_SGPRS ? UINT64_C(1) << (origin - 1) : 0;
    if (!(bit & ~opening->run->user_data.taken_sgprs & ~opening->reported_sgprs))
        return;
    opening->reported_sgprs |= bit;
    const struct dispatch *dispatch = &opening->run->dispatch;
    const char *kind = role == ROLE_SAMPLER                                         ? "a sampler"
                       : operand->dwords <= 2                                       ? "an address"
                       : isa_operation(instruction->opcode)->family == FAMILY_IMAGE ? "an image"
                                                                                    : "a buffer";
    note_run_finding(dispatch, WARNING_RULE("stage", "missing-input"),
                     "%s takes %s from s%u, which was given no value",
                     isa_mnemonic(dispatch->target, instruction->opcode), kind, origin - 1);
}

// Helper lanes have their inputs, but nothing that the code has computed while they slept.
static bool samples_without_helpers(const struct opening *opening, const struct instruction *instruction) {
    return isa_operation(instruction->opcode)->family == FAMILY_IMAGE && takes_sampler(instruction->opcode) &&
           !(image_traits(instruction->opcode) & TRAITS_WITHOUT_QUADS) && !opening->written_sgprs[REG_EXEC] &&
           opening->written_vgprs[instruction->operands[ROLE_ADDRESS].index];
}

static void note_writes(struct opening *opening, const struct instruction *instruction) {
    opening->written_sgprs[REG_EXEC] |=
        !!(isa_operation(instruction->opcode)->implicit_writes & IMPLICIT_EXEC);
    for (enum operand_role role = 0; role < ROLE_COUNT; role++) {
        const struct operand *operand = &instruction->operands[role];
        for (unsigned i = operand->index; operand->is_written && i < operand->index + operand->dwords; i++) {
            if (operand->kind == OPERAND_VGPR && i < VGPR_COUNT)
                opening->written_vgprs[i] = true;
            if (operand->kind == OPERAND_SCALAR && i < SCALAR_REGISTER_COUNT)
                opening->written_sgprs[i] = true;
        }
    }
}

void review_opening(struct shader_run *run) {
    struct opening opening = {.run = run, .origins = starting_origins()};
    gcnsim_list_shader_inputs(run->shader, note_loaded, &opening);
    struct span code = shader_code(run->shader->object, run->shader->entry);
    struct instruction instruction;
    for (uint64_t pc = run->dispatch.entry, target;
         code.size && !decode_instruction(run->dispatch.target, code.bytes, code.size, &instruction) &&
         !instruction_branch_target(&instruction, pc, &target) && !jumps_by_register(&instruction) &&
         instruction.opcode != OP_S_ENDPGM;
         code = span_after(code, instruction.size), pc += instruction.size) {
        for (enum operand_role role = ROLE_SRC0; role <= ROLE_ADDRESS && !opening.has_warned; role++)
            if (instruction.operands[role].is_read)
                review_source(&opening, &instruction, &instruction.operands[role]);
        review_resource(&opening, &instruction, ROLE_BASE);
        review_resource(&opening, &instruction, ROLE_SAMPLER);
        if (run->shader->stage == GCNSIM_STAGE_PIXEL && !run->stage.sample_without_helpers &&
            samples_without_helpers(&opening, &instruction))
            run->stage.sample_without_helpers = pc;
        note_writes(&opening, &instruction);
        follow_scalars(&opening.origins, &instruction);
    }
}
