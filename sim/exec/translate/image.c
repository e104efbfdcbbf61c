// Image instructions. What a descriptor says is known only when the op runs.
#include "sim/exec/image/image.h"

#include "sim/exec/translate/translator.h"

// The bytes that an atomic updates, or 0 if dmask makes no sense for it.
static uint8_t atomic_size(enum isa_atomic atomic, unsigned mask) {
    bool compares = atomic == ATOMIC_CMPSWAP || atomic == ATOMIC_FCMPSWAP;
    return mask == (compares ? 0x3 : 0x1) ? 4 : mask == (compares ? 0xf : 0x3) ? 8 : 0;
}

static struct image_access describe_access(struct translator *translator) {
    const struct isa_access *kind = &translator->operation->access;
    const struct operand *result = operand_in(translator, ROLE_DST);
    bool returns = result->kind != OPERAND_NONE, is_d16 = modifier(translator, MOD_D16);
    struct image_access image = {
        .access = {.family = FAMILY_IMAGE,
                   .kind = kind->kind == ACCESS_NONE ? ACCESS_LOAD : kind->kind,
                   .atomic = kind->atomic,
                   .returns = returns},
        .has_sampler = takes_sampler(translator->instruction->opcode),
        .traits = translator->operation->image_traits,
        .mask = modifier(translator, MOD_DMASK),
        .data = {.slot = operand_slot(returns ? result : operand_in(translator, ROLE_DATA0)),
                 .is_d16 = is_d16,
                 .is_packed = is_d16 && !isa_has(translator->dispatch->target, FEATURE_UNPACKED_D16)},
    };
    image.data.count = image_components(translator->instruction);
    if (kind->kind == ACCESS_ATOMIC) {
        image.access.size = atomic_size(kind->atomic, image.mask);
        image.data.count = image.access.size / 4;
        bool compares = (unsigned)__builtin_popcount(image.mask) > image.data.count;
        image.access.second_data =
            compares ? dword_of(in_slot(image.data.slot), image.data.count) : constant(0);
    }
    if (returns && modifier(translator, MOD_TFE))
        image.status_slot = image.data.slot + (result->dwords - 1U) * WAVE_LANES;
    return image;
}

void translate_image(struct translator *translator) {
    struct image_access image = describe_access(translator);
    if (image.access.kind == ACCESS_ATOMIC && !image.access.size) {
        emit_stop(translator, GCNSIM_FAULT, ILLEGAL_INSTRUCTION_RULE,
                  "an image atomic cannot have dmask 0x%x", image.mask);
        return;
    }
    if (image.traits & TRAIT_GATHER && __builtin_popcount(image.mask) != 1) {
        emit_stop(translator, GCNSIM_FAULT, ILLEGAL_INSTRUCTION_RULE,
                  "a gather's dmask has one bit, unlike 0x%x", image.mask);
        return;
    }
    if (image.has_sampler)
        emit_note_if_approximate(translator, &(struct semantics){.flags = SEM_APPROXIMATE});
    else if (image.access.returns && modifier(translator, MOD_GLC))
        emit_operation(translator, MICRO_NOTE_POLLING);
    image.access.instruction = keep(translator, translator->instruction, sizeof *translator->instruction);
    static const struct op_info info = {.run = run_image_op};
    struct op *op = emit(translator, &info);
    op->access = keep(translator, &image, sizeof image);
    op->sources[ADDRESS_SOURCE] = source_of(translator, operand_in(translator, ROLE_ADDRESS));
    op->sources[DATA_SOURCE] = in_slot(image.data.slot);
    op->sources[BASE_SOURCE] = source_of(translator, operand_in(translator, ROLE_BASE));
    op->sources[SAMPLER_SOURCE] = source_of(translator, operand_in(translator, ROLE_SAMPLER));
}
