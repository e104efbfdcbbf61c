// The mnemonic and the list of operands.
#include "decoder/printer.h"

#include <stdarg.h>
#include <stdio.h>

#include "isa/names.h"
#include "isa/spelling.h"

void put(struct printer *printer, const char *format, ...) {
    size_t room = INSTRUCTION_TEXT_SIZE - printer->length;
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(printer->text + printer->length, room, format, arguments);
    va_end(arguments);
    printer->length += length < room ? length : room - 1;
}

static bool has_number_in(const struct printer *printer, enum isa_format format) {
    return isa_number_of(&printer->set, format, printer->instruction->opcode) >= 0;
}

// Only an operation that has both a 32-bit and a 64-bit encoding gets _e32 or _e64.
static const char *suffix(const struct printer *printer) {
    const struct instruction *instruction = printer->instruction;
    bool has_operands = printer->operation->operands[0].dwords;
    if (instruction->extension == EXTENSION_SDWA)
        return !has_operands || (instruction->encoding == ENCODING_VOPC && isa_in(&printer->set, GROUP_GFX8))
                   ? ""
                   : "_sdwa";
    if (instruction->extension == EXTENSION_DPP)
        return has_operands ? "_dpp" : "";
    if (!has_operands || !has_number_in(printer, FORMAT_VOP3))
        return "";
    if (instruction->encoding != ENCODING_VOP3)
        return "_e32";
    bool has_short_form = has_number_in(printer, FORMAT_VOP1) || has_number_in(printer, FORMAT_VOP2) ||
                          has_number_in(printer, FORMAT_VOPC) || has_number_in(printer, FORMAT_VINTRP);
    return has_short_form ? "_e64" : "";
}

static void print_export(struct printer *printer) {
    const int32_t *modifiers = printer->instruction->modifiers;
    unsigned number = (unsigned)modifiers[MOD_EXPORT_TARGET];
    const struct isa_export_target *target = isa_export_target_of(number);
    if (!target)
        put(printer, " invalid_target_%u", number);
    else if (target->count > 1)
        put(printer, " %s%u", target->name, number - target->first);
    else
        put(printer, " %s", target->name);
    for (unsigned component = 0; component < 4; component++) {
        put(printer, component ? ", " : " ");
        if (modifiers[MOD_EXPORT_ENABLE] >> component & 1)
            print_operand(printer, &printer->operation->operands[component >> modifiers[MOD_COMPRESSED]]);
        else
            put(printer, "off");
    }
}

// SMEM writes its immediate in the place of an absent offset register, in the unit of the encoding.
static void print_scalar_offset(struct printer *printer) {
    const struct instruction *instruction = printer->instruction;
    int32_t bytes = instruction->modifiers[MOD_OFFSET0];
    if (printer->set.era == ERA_OLD)
        put(printer, ", 0x%x", instruction->size > 4 ? instruction->literal : (uint32_t)bytes / 4);
    else
        put(printer, ", %s0x%x", bytes < 0 ? "-" : "", (unsigned)(bytes < 0 ? -bytes : bytes));
}

static void print_operands(struct printer *printer) {
    const struct instruction *instruction = printer->instruction;
    const char *separator = " ";
    for (const struct isa_operand *spec = printer->operation->operands; spec->dwords; spec++) {
        const struct operand *operand = &instruction->operands[spec->role];
        bool is_absent = operand->kind == OPERAND_NONE;
        if (is_absent && spec->role == ROLE_OFFSET)
            print_scalar_offset(printer);
        if (spec->flags & IS_HIDDEN || (is_absent && !(spec->flags & IS_OFF_IF_ABSENT)) ||
            (spec->syntax == SYNTAX_OPTIONAL && !operand->value))
            continue;
        put(printer, "%s", separator);
        separator = ", ";
        print_operand(printer, spec);
        if (printer->operation->family == FAMILY_INTERP && spec->role == ROLE_SRC0)
            put(printer, ", attr%d.%c", instruction->modifiers[MOD_ATTRIBUTE],
                CHANNEL_LETTERS[instruction->modifiers[MOD_CHANNEL]]);
    }
}

void print_instruction(const struct isa_target *target, const struct instruction *instruction,
                       const char *label, char text[INSTRUCTION_TEXT_SIZE]) {
    struct printer printer = {
        isa_set_of(target), instruction, isa_operation(instruction->opcode), label, text, 0};
    text[0] = '\0';
    put(&printer, "%s%s", isa_mnemonic(target, instruction->opcode), suffix(&printer));
    if (printer.operation->family == FAMILY_EXPORT)
        print_export(&printer);
    else
        print_operands(&printer);
    print_modifiers(&printer);
}
