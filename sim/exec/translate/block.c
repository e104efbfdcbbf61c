// Decodes a block's instructions, and hands each to the translation of its family.
#include "decoder/decoder.h"
#include "sim/effects/unified_file.h"
#include "sim/exec/observe/batch.h"
#include "sim/exec/translate/support.h"
#include "sim/exec/translate/translate.h"
#include "sim/exec/translate/translator.h"

#include <inttypes.h>

// Code after a taken branch is translated again from the target, so a block holds only a few branches.
enum { MAX_BLOCK_BRANCHES = 4 };

void translate_scalar(struct translator *translator, const struct semantics *semantics) {
    const struct instruction *instruction = translator->instruction;
    struct source a = source_of(translator, operand_in(translator, ROLE_SRC0));
    struct source b = source_of(translator, operand_in(translator, ROLE_SRC1));
    enum isa_type type = operand_in(translator, ROLE_SRC0)->type;
    unsigned operation = instruction->opcode;
    if (!semantics)
        operation = translator->operation->outcomes % OUTCOME_UNORDERED +
                    (type == TYPE_I32   ? MICRO_SCALAR_COMPARE_I32
                     : type == TYPE_U32 ? MICRO_SCALAR_COMPARE_U32
                                        : MICRO_SCALAR_COMPARE_U64);
    uint64_t next_pc = translator->pc + instruction->size;
    struct op *op = emit_into(translator, destination_of(operand_in(translator, ROLE_DST)), operation, a, b,
                              constant(next_pc));
    op->replaces_scc = translator->operation->implicit_writes & IMPLICIT_SCC;
    op->reads_scc = translator->operation->implicit_reads & IMPLICIT_SCC;
    if (!instruction_branch_target(instruction, translator->pc, &op->target_pc))
        op->target_pc = next_pc;
}

static void translate_whole(struct translator *translator) {
    const struct instruction *kept = keep(translator, translator->instruction, sizeof *kept);
    emit_operation(translator, translator->instruction->opcode)->instruction = kept;
}

static void translate_by_family(struct translator *translator, const struct semantics *semantics) {
    const struct isa_operation *operation = translator->operation;
    if (semantics)
        emit_note_if_approximate(translator, semantics);
    if (semantics && semantics->flags & SEM_WHOLE_INSTRUCTION)
        translate_whole(translator);
    else if (operation->family == FAMILY_IMAGE)
        translate_image(translator);
    else if (!semantics && !operation->is_comparison)
        translate_memory(translator);
    else if (isa_is_scalar(operation))
        translate_scalar(translator, semantics);
    else if (operation->family == FAMILY_INTERP)
        translate_interpolation(translator, semantics);
    else if (operation->op_class == CLASS_LANE_EXCHANGE)
        translate_lane_exchange(translator, semantics);
    else
        translate_vector(translator, semantics);
}

// Code may use registers beyond its allocation, and those too must be cleared for the next wave.
static void note_used_registers(struct worker *worker, const struct operand *operand) {
    if (operand->kind != OPERAND_VGPR && operand->kind != OPERAND_AGPR)
        return;
    unsigned *used = operand->kind == OPERAND_AGPR ? &worker->agprs_used : &worker->vgprs_used;
    unsigned end = operand->index + operand->dwords;
    if (end > *used)
        *used = end;
}

// This starts each block. It warns once for a wave, so that the count does not depend on where blocks start.
static struct op *warn_of_exceptions(struct wave *wave, struct op *op) {
    if (wave->has_warned_of_exceptions)
        return run_next(wave, op);
    wave->has_warned_of_exceptions = true;
    struct finding_site site =
        site_of_op(wave, op, WARNING_RULE("descriptor", "exceptions"), read_pair(wave, REG_EXEC));
    site.cause = CAUSE_IS_RULE;
    note_finding(site, "MODE enables traps on arithmetic exceptions, which gcnsim does not raise");
    return run_next(wave, op);
}

static const struct op_info exceptions_warning = {.run = warn_of_exceptions};

static void translate_instruction(struct translator *translator, struct instruction *instruction,
                                  uint32_t index_state) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    translator->operation = operation;
    translator->temporary_rows = translator->temporary_scalars = 0;
    if (translator->mode & MODE_VSKIP && !isa_is_scalar(operation))
        return;
    if (!apply_gpr_index(instruction, translator->mode, index_state,
                         allocation_of(&translator->dispatch->start)))
        return;
    translator->unified = *instruction;
    unify_operands(&translator->unified, translator->dispatch->start.accum_offset);
    translator->instruction = &translator->unified;
    const struct semantics *semantics = semantics_of(translator, instruction->opcode);
    enum opcode_status status = opcode_status(translator->dispatch->target, instruction->opcode, semantics);
    if (status == OPCODE_UNSUPPORTED || status == OPCODE_MISSING) {
        emit_unsupported(translator, status == OPCODE_MISSING ? "it is not implemented"
                                                              : unsupported_because(instruction->opcode));
        return;
    }
    for (enum operand_role role = 0; role < ROLE_COUNT; role++)
        note_used_registers(translator->worker, operand_in(translator, role));
    if (status != OPCODE_NO_EFFECT)
        translate_by_family(translator, semantics);
    if (translator->ops_to_stop) { // an operand may stop the wave, and a block must end there
        translator->op_count = translator->ops_to_stop;
        return;
    }
#ifndef __x86_64__
    // x86 only lets a load pass an earlier store, and a load that could tell has a fence of its own.
    if (instruction->opcode == OP_S_WAITCNT)
        emit_operation(translator, MICRO_ORDER_ACCESSES);
#endif
}

// In a batch, which never has an index from M0.
static void translate_watched_access(struct translator *translator, struct instruction *instruction) {
    if (is_visible_write(instruction))
        emit(translator, &hooks_before_access);
    translate_instruction(translator, instruction, 0);
    if (!translator->is_finished)
        emit(translator, &hooks_after_access)->target_pc = translator->pc + instruction->size;
}

// Returns false after emitting the reason why there is no instruction here.
static bool fetch(struct translator *translator, struct instruction *instruction) {
    const struct dispatch *dispatch = translator->dispatch;
    size_t size = 0;
    const uint8_t *code = code_at(dispatch, translator->pc, &size);
    const char *problem = code ? decode_instruction(dispatch->target, code, size, instruction) : NULL;
    if (!code)
        emit_stop(translator, GCNSIM_FAULT, ERROR_RULE("bounds", "code"),
                  "the wave ran out of the code: is s_endpgm missing, or a branch wrong?");
    else if (problem)
        emit_stop(translator, GCNSIM_FAULT, ILLEGAL_INSTRUCTION_RULE, "illegal instruction for %s: %s",
                  dispatch->target->name, problem);
    return code && !problem;
}

static struct stepped_instruction *describe_for_observers(struct translator *translator,
                                                          const struct instruction *instruction) {
    const struct isa_target *target = translator->dispatch->target;
    char text[sizeof((gcnsim_finding *)NULL)->instruction];
    print_instruction(target, instruction, NULL, text);
    size_t text_size = strlen(text) + 1;
    struct stepped_instruction *stepped = code_cache_allocate(translator->cache, sizeof *stepped + text_size);
    if (!stepped) {
        translator->is_out_of_memory = true;
        return NULL;
    }
    *stepped =
        (struct stepped_instruction){.instruction = *instruction, .op_count = (uint16_t)translator->op_count};
    uint64_t branch_target;
    stepped->may_branch =
        translator->is_finished || instruction_branch_target(instruction, translator->pc, &branch_target);
    unify_operands(&stepped->instruction, translator->dispatch->start.accum_offset);
    if (!instruction->is_dropped)
        list_register_uses(target, &stepped->instruction, &stepped->uses);
    stepped->has_moving_registers = has_moving_registers(instruction->opcode);
    memcpy(stepped->text, text, text_size);
    return stepped;
}

static struct block *store_block(const struct translator *translator, uint64_t pc, uint64_t variant,
                                 struct stepped_instruction *stepped) {
    struct code_cache *cache = translator->cache;
    size_t ops_size = translator->op_count * sizeof(struct op);
    struct block *block =
        translator->is_out_of_memory ? NULL : code_cache_allocate(cache, sizeof *block + ops_size);
    if (!block)
        return NULL;
    *block = (struct block){
        .pc = pc, .variant = variant, .stepped = stepped, .op_count = (uint16_t)translator->op_count};
    memcpy(block->ops, translator->ops, ops_size);
    return code_cache_add(cache, block) ? block : NULL;
}

struct block *translate_block(struct worker *worker, struct code_cache *cache, uint64_t pc,
                              uint64_t variant) {
    struct translator translator;
    memset(&translator, 0, offsetof(struct translator, ops));
    translator.worker = worker;
    translator.dispatch = worker->dispatch;
    translator.cache = cache;
    translator.mode = (uint32_t)variant;
    translator.pc = pc;
    unsigned length = translator.length = length_in_variant(variant);
    // Any instruction may change M0, and with it the index that the next one gets.
    bool depends_on_m0 = translator.mode & MODE_GPR_INDEX;
    unsigned longest = depends_on_m0 ? 1 : length ? length : MAX_BLOCK_INSTRUCTIONS;
    struct stepped_instruction *stepped = NULL;
    struct instruction instruction;
    unsigned branches = 0;
    while (!translator.is_finished) {
        if (translator.pc == translator.dispatch->end_address) {
            emit_operation(&translator, OP_S_ENDPGM); // not a real instruction, so it counts as no step
            break;
        }
        translator.step++;
        if (translator.step == 1 && translator.mode & MODE_EXCEPTIONS)
            emit(&translator, &exceptions_warning);
        if (!fetch(&translator, &instruction))
            break;
        if (length > 1 && is_plain_access(&instruction))
            translate_watched_access(&translator, &instruction);
        else
            translate_instruction(&translator, &instruction, (uint32_t)(variant >> VARIANT_M0_SHIFT));
        if (length == 1)
            stepped = describe_for_observers(&translator, &instruction);
        uint64_t target;
        branches += instruction_branch_target(&instruction, translator.pc, &target);
        bool is_full = translator.step == longest || branches == MAX_BLOCK_BRANCHES ||
                       translator.op_count > SURE_BLOCK_OPS;
        if (is_full && !translator.is_finished)
            emit_operation(&translator, depends_on_m0 ? MICRO_CONTINUE : OP_S_BRANCH)->target_pc =
                translator.pc + instruction.size;
        translator.pc += instruction.size;
    }
    return store_block(&translator, pc, variant, stepped);
}
