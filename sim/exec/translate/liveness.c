// Looks ahead for whether a lane mask is ever read. Compilers must name a register for each carry, though few
// are used.
#include "decoder/decoder.h"
#include "sim/exec/translate/translator.h"

// Only a bare wave needs to keep within MASK_LOOKAHEAD, since its caller sees it at the step limit.
enum { KERNEL_LOOKAHEAD = 160, MAX_FORKS = 32 };

struct search {
    const struct dispatch *dispatch;
    unsigned first; // of the mask's two registers
    unsigned instructions_left;
    size_t fork_count;
    struct fork {
        uint64_t pc;
        unsigned halves;
    } forks[MAX_FORKS]; // the conditional branches that it has followed both ways
};

// Returns whether the search has come to this branch before, and else notes that it has.
static bool has_followed(struct search *search, struct fork fork) {
    for (size_t i = 0; i < search->fork_count; i++)
        if (search->forks[i].pc == fork.pc && search->forks[i].halves == fork.halves)
            return true;
    if (search->fork_count < MAX_FORKS)
        search->forks[search->fork_count++] = fork;
    return false;
}

// Which halves of the mask, as two bits, lie in the range.
static unsigned halves_in(const struct search *search, gcnsim_register reg) {
    unsigned halves = 0;
    for (unsigned half = 0; half < 2 && reg.file == GCNSIM_FILE_SCALAR; half++)
        halves |= (unsigned)(search->first + half - reg.first < reg.count) << half;
    return halves;
}

static unsigned halves_in_list(const struct search *search, const struct register_list *list) {
    unsigned halves = 0;
    for (unsigned i = 0; i < list->count; i++)
        halves |= halves_in(search, list->registers[i]);
    return halves;
}

static bool cannot_stop(const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    bool is_arithmetic = operation->family == FAMILY_VALU && instruction->encoding != ENCODING_VOP3P &&
                         instruction->extension == EXTENSION_NONE && !instruction->modifiers[MOD_OP_SEL];
    for (enum operand_role role = 0; role < ROLE_COUNT; role++)
        is_arithmetic &= instruction->operands[role].kind != OPERAND_SPECIAL;
    return is_arithmetic && instruction->operands[ROLE_MASK_DST].kind != OPERAND_NONE;
}

// Whether the instruction's list of registers tells the search all that it needs. The caller of a bare wave
// can read any register after a stop, so there the search passes only instructions that cannot stop.
static bool is_transparent(const struct search *search, const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    return operation->op_class != CLASS_JUMP && operation->op_class != CLASS_CALL &&
           !(operation->implicit_writes & IMPLICIT_MODE) && instruction->opcode != OP_S_GETREG_B32 &&
           instruction->opcode != OP_S_SENDMSG && !has_moving_registers(instruction->opcode) &&
           (!search->dispatch->is_bare_wave || cannot_stop(instruction));
}

// NOLINTNEXTLINE(misc-no-recursion): the lookahead bounds the depth.
static bool may_be_read(struct search *search, uint64_t pc, unsigned halves) {
    const struct isa_target *target = search->dispatch->target;
    for (; halves; search->instructions_left--) {
        struct instruction instruction;
        struct register_uses uses;
        size_t size = 0;
        const uint8_t *code = code_at(search->dispatch, pc, &size);
        if (!search->instructions_left || !code || decode_instruction(target, code, size, &instruction) ||
            !is_transparent(search, &instruction))
            return true;
        if (instruction.opcode == OP_S_ENDPGM)
            return false;
        list_register_uses(target, &instruction, &uses);
        if (halves_in_list(search, &uses.reads) & halves)
            return true;
        if (isa_class(instruction.opcode) != CLASS_CONDITIONAL_MOVE)
            halves &= ~halves_in_list(search, &uses.writes);
        uint64_t branch_target;
        bool branches = instruction_branch_target(&instruction, pc, &branch_target);
        pc = instruction.opcode == OP_S_BRANCH ? branch_target : pc + instruction.size;
        if (branches && instruction.opcode != OP_S_BRANCH) {
            search->instructions_left--;
            return !has_followed(search, (struct fork){pc, halves}) &&
                   (may_be_read(search, branch_target, halves) || may_be_read(search, pc, halves));
        }
    }
    return false;
}

bool mask_is_unused(const struct translator *translator, unsigned slot) {
    // Named registers other than VCC are read without being listed, so they always count as used.
    bool is_ordinary = slot + 1 < isa_flat_scratch_register(translator->dispatch->target) || slot == REG_VCC;
    struct search search = {.dispatch = translator->dispatch,
                            .first = slot,
                            .instructions_left =
                                translator->dispatch->is_bare_wave ? MASK_LOOKAHEAD : KERNEL_LOOKAHEAD};
    return is_ordinary && translator->length != 1 && !(translator->mode & MODE_GPR_INDEX) &&
           !may_be_read(&search, translator->pc + translator->instruction->size, 3);
}
