#include "decoder/decoder.h"

#include <endian.h>
#include <string.h>

#include "decoder/reader.h"
#include "isa/registers.h"

static const char cut_short[] = "the instruction is cut short";

static bool has_prefix(const struct isa_layout *layout, const uint32_t words[MAX_INSTRUCTION_DWORDS]) {
    for (size_t i = 0; i < layout->dwords; i++)
        if ((words[i] & layout->prefix_mask[i]) != layout->prefix[i])
            return false;
    return true;
}

static const char *read_opcode(struct reader *reader) {
    struct isa_variant *variant = &reader->variant;
    for (enum isa_format format = 0; format <= FORMAT_EXP; format++) {
        variant->layout = isa_layout(&variant->set, format);
        if (!variant->layout || !has_prefix(variant->layout, reader->words))
            continue;
        reader->instruction->encoding = variant->layout->encoding;
        enum isa_opcode opcode = isa_opcode_numbered(&variant->set, format, read_field(reader, FIELD_OPCODE));
        if (opcode == OP_COUNT)
            return "no operation of this target has that opcode";
        variant->operation = isa_operation(opcode);
        reader->instruction->opcode = opcode;

        return NULL;
    }
    return "no encoding of this target starts with these bits";
}

static bool extension_names_a_source(const struct reader *reader) {
    if (reader->variant.extension == EXTENSION_SDWA)
        return reader->words[1];
    return read_field(reader, MOD_NEG) || read_field(reader, MOD_ABS);
}

static const char *read_extension(struct reader *reader) {
    struct isa_variant *variant = &reader->variant;
    enum encoding encoding = variant->layout->encoding;
    if (encoding != ENCODING_VOP1 && encoding != ENCODING_VOP2 && encoding != ENCODING_VOPC)
        return NULL;
    unsigned code = read_field(reader, FIELD_SRC0);
    if (code != SRC_SDWA && code != SRC_DPP)
        return NULL;
    struct isa_variant plain = *variant;
    bool is_extended = isa_extend_variant(variant, code == SRC_SDWA ? EXTENSION_SDWA : EXTENSION_DPP);
    if (!variant->operation->operands[0].dwords && (!is_extended || extension_names_a_source(reader))) {
        *variant = plain;
        reader->flaw = "the operation has no source to select from";
    } else if (!is_extended) {
        return code == SRC_SDWA ? "the operation has no SDWA form on this target"
                                : "the operation has no DPP form on this target";
    }
    reader->instruction->extension = variant->extension;
    return NULL;
}

static const char *read_size(struct reader *reader) {
    const struct isa_variant *variant = &reader->variant;
    size_t dwords = (variant->extension ? variant->extension_layout : variant->layout)->dwords;
    reader->instruction->size = (uint8_t)(4 * dwords);
    return dwords > reader->available_dwords ? cut_short : NULL;
}

const char *read_literal(struct reader *reader) {
    const struct isa_variant *variant = &reader->variant;
    if (!variant->layout->takes_literal || variant->extension)
        return "this encoding cannot have a literal";
    if (reader->available_dwords < 2)
        return cut_short;
    reader->instruction->literal = reader->words[1];
    reader->instruction->size = 8;
    return NULL;
}

static const char *decode(const struct isa_target *target, const uint8_t *bytes, size_t size,
                          struct instruction *instruction) {
    *instruction = (struct instruction){0};
    if (size < 4)
        return cut_short;
    struct reader reader = {.variant.set = isa_set_of(target), .instruction = instruction};
    reader.available_dwords = size / 4 < MAX_INSTRUCTION_DWORDS ? size / 4 : MAX_INSTRUCTION_DWORDS;
    memcpy(reader.words, bytes, 4 * reader.available_dwords);
    for (size_t i = 0; i < MAX_INSTRUCTION_DWORDS; i++)
        reader.unclaimed[i] = reader.words[i] = le32toh(reader.words[i]);

    const char *error = read_opcode(&reader);
    error = error ? error : read_extension(&reader);
    error = error ? error : read_size(&reader);
    error = error ? error : read_modifiers(&reader);
    error = error ? error : read_operands(&reader);
    instruction->is_printable = !error;
    return error ? error : reader.flaw;
}

const char *decode_instruction(const struct isa_target *target, const uint8_t *bytes, size_t size,
                               struct instruction *instruction) {
    const char *error = decode(target, bytes, size, instruction);
    // Without a valid MFMA after it, v_mfma_ld_scale_b32 stands alone.
    if (!instruction->is_printable && instruction->encoding == ENCODING_VOP3P && size > 8)
        return decode(target, bytes, 8, instruction);
    return error;
}

bool instruction_branch_target(const struct instruction *instruction, uint64_t address, uint64_t *target) {
    for (const struct isa_operand *operand = isa_operation(instruction->opcode)->operands; operand->dwords;
         operand++) {
        if (operand->syntax != SYNTAX_BRANCH)
            continue;
        int64_t dwords = (int32_t)instruction->operands[operand->role].value;
        *target = address + instruction->size + (uint64_t)(4 * dwords);
        return true;
    }
    return false;
}
