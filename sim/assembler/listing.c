// The lines of a listing that are not instructions: SP3's frame, RADV's repeats and constant data, and
// llvm-objdump's labels.
#include "sim/assembler/listing.h"

#include "sim/assembler/source.h"
#include "sim/assembler/value.h"

#include <elf.h>
#include <stdio.h>

static bool starts(const char *line, const char *prefix) {
    return !strncmp(line, prefix, strlen(prefix));
}

static char *next_line(char *line) {
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

static bool line_has(const char *line, const char *text) {
    return memmem(line, strcspn(line, "\n"), text, strlen(text)) != NULL;
}

static bool starts_radv_code(char *line) {
    return starts(line, "disasm:") && starts(next_line(line), "BB0:");
}

static bool starts_sp3_code(char *line) {
    return starts(line, "; ---") && line_has(line, " Disassembly ---") &&
           starts(next_line(line) + strspn(next_line(line), " \t\r\n"), "shader ");
}

// These begin the statistics after the code, or the compiler's input for the next shader.
static bool ends_code(const char *line) {
    return (starts(line, "; ---") && line_has(line, " Data ---")) || starts(line, "*** SHADER") ||
           starts(line, "shader: MESA_") || starts(line, "After ");
}

static char *find_code(char *line) {
    for (; *line; line = next_line(line))
        if (starts_radv_code(line) || starts_sp3_code(line) || starts(line, "Disassembly of section .text:"))
            return line;
    return NULL;
}

const char *trim_dump(struct assembler *assembler, char *text) {
    char *start = find_code(text);
    if (!start)
        return text;
    start = next_line(start);
    const char *second = find_code(start);
    if (second)
        stop_at(assembler, second, GCNSIM_ERROR, "a second shader starts here; keep only one in the file");
    char *end = start;
    while (*end && !ends_code(end))
        end = next_line(end);
    if (!second)
        *end = '\0';
    assembler->listing.is_recognised = true;
    return start;
}

// SP3 names a family or one of its members, and its code for one may use what only another has.
static bool parse_asic(struct assembler *assembler) {
    static const char names[][2][12] = {
        {"SI", "gfx600"},    {"TAHITI", "gfx600"}, {"GFX6", "gfx600"},  {"CI", "gfx700"},
        {"GFX7", "gfx700"},  {"VI", "gfx803"},     {"GFX8", "gfx803"},  {"GFX8_1", "gfx810"},
        {"AI", "gfx900"},    {"GFX9", "gfx900"},   {"MI100", "gfx908"}, {"MI200", "gfx90a"},
        {"MI300", "gfx942"}, {"MI350", "gfx950"},
    };
    struct word name = take_word(assembler);
    if (word_is(name, "DEFAULT"))
        return expect(assembler, ')');
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!word_is(name, names[i][0]))
            continue;
        assembler->listing.has_asic = true;
        return expect(assembler, ')') && state_generation(assembler, name.start, names[i][1]);
    }
    char message[160];
    snprintf(message, sizeof message, "asic(%.*s) is not simulated; gcnsim runs SI, CI, VI and GFX9",
             QUOTE(name));
    return stop_at(assembler, name.start, GCNSIM_UNSUPPORTED, message);
}

// The other settings, such as type(PS) and sgpr_count(14), describe the shader and change no byte.
static bool parse_setting(struct assembler *assembler, struct word name) {
    int64_t lanes;
    if (word_is(name, "asic"))
        return parse_asic(assembler);
    if (word_is(name, "wave_size"))
        return parse_number(assembler, "wave_size", 64, 64, &lanes) && expect(assembler, ')');
    take_text_before(assembler, ')');
    return expect(assembler, ')');
}

static bool parse_shader(struct assembler *assembler) {
    struct word name = take_word(assembler);
    if (assembler->listing.is_in_shader)
        return error_at(assembler, assembler->statement, "the shader above has no 'end'");
    assembler->listing.is_in_shader = assembler->listing.is_recognised = true;
    assembler->listing.shader_start = assembler->section->content.size;
    if (!define_label(assembler, name))
        return false;
    find_symbol(assembler, name)->type = STT_FUNC;
    return true;
}

// As in "(then repeated 3 times)".
static bool parse_repeats(struct assembler *assembler) {
    struct section *section = assembler->section;
    size_t size = assembler->listing.last_size;
    int64_t count;
    if (!parse_number(assembler, "the count", 0, MAX_OUTPUT_SIZE / 4, &count) ||
        !(take_keyword(assembler, "times") || expected(assembler, "'times'")) || !expect(assembler, ')'))
        return false;
    if (!size || assembler->listing.last_section != section ||
        assembler->listing.last_end != section->content.size)
        return error_at(assembler, assembler->statement, "no instruction that can be repeated comes before");
    uint8_t *room = emit_zeros(assembler, assembler->statement, (uint64_t)count * size);
    for (size_t i = 0; room && i < (size_t)count * size; i++)
        room[i] = (room - size)[i];
    return room != NULL;
}

// The code finds its constant data by adding a literal to the result of s_getpc_b64.
static bool code_reaches_its_end(const struct assembler *assembler) {
    const struct byte_buffer *code = &assembler->section->content;
    struct instruction previous = {.opcode = OP_COUNT}, instruction;
    bool has_address = false;
    for (size_t at = 0; at < code->size; at += instruction.size, previous = instruction) {
        if (decode_instruction(assembler->set.target, code->bytes + at, code->size - at, &instruction))
            break;
        if (previous.opcode != OP_S_GETPC_B64 || instruction.opcode != OP_S_ADD_U32)
            continue;
        if (at + (uint32_t)instruction.operands[ROLE_SRC1].value == code->size)
            return true;
        has_address = true;
    }
    return !has_address;
}

// As in "[000032] 3f000000 3f19999a", where the offset is decimal.
static bool parse_constant_data(struct assembler *assembler) {
    const char *at = assembler->cursor;
    char *end;
    uint64_t offset = strtoull(at, &end, 10);
    assembler->cursor = end;
    if (!expect(assembler, ']'))
        return false;
    if (!assembler->listing.data_size && !code_reaches_its_end(assembler))
        error_at(assembler, at,
                 "the code looks for its constant data elsewhere; after a change in its length, correct the "
                 "number that is added to the result of s_getpc_b64");
    if (offset != assembler->listing.data_size)
        return error_at(assembler, at, "expected the constant data at offset %zu",
                        assembler->listing.data_size);
    while (!at_line_end(assembler)) {
        at = assembler->cursor;
        uint32_t word = (uint32_t)strtoul(at, &end, 16);
        if (strspn(at, HEX_DIGITS) != 8 || end != at + 8)
            return expected(assembler, "eight hexadecimal digits");
        assembler->cursor = end;
        assembler->listing.data_size += sizeof word;
        if (!emit_bytes(assembler, at, &word, sizeof word))
            return false;
    }
    return true;
}

// Tests for llvm-objdump's form of a label, as in "0000000000001000 <name>:".
static bool take_dumped_label(struct assembler *assembler, struct word *name) {
    const char *at = assembler->cursor + strspn(assembler->cursor, HEX_DIGITS);
    if (at != assembler->cursor + 16 || !starts(at, " <"))
        return false;
    *name = (struct word){at + 2, strcspn(at + 2, ">\n")};
    if (!name->length || !starts(name->start + name->length, ">:"))
        return false;
    assembler->cursor = name->start + name->length + 2;
    return true;
}

bool take_listing_line(struct assembler *assembler, bool *is_valid) {
    const char *start = here(assembler);
    struct listing *listing = &assembler->listing;
    if (*start == '[' && start[1] >= '0' && start[1] <= '9') {
        assembler->cursor++;
        *is_valid = parse_constant_data(assembler);
        return true;
    }
    if (take(assembler, '(') && take_keyword(assembler, "then") && take_keyword(assembler, "repeated")) {
        *is_valid = parse_repeats(assembler);
        return true;
    }
    assembler->cursor = start;
    struct word word;
    if (take_dumped_label(assembler, &word)) {
        *is_valid = define_label(assembler, word);
        return true;
    }
    word = take_word(assembler);
    bool is_in_head = listing->is_in_shader && listing->shader_start == assembler->section->content.size;
    *is_valid = true;
    if (word_is(word, "shader") && peek_word(assembler).length && !is_macro(assembler, word))
        *is_valid = parse_shader(assembler);
    else if (listing->is_in_shader && word_is(word, "end") && at_line_end(assembler))
        listing->is_in_shader = false;
    else if (is_in_head && word.length && *word.start != '.' && *assembler->cursor == '(' &&
             opcode_named(assembler, word) == OP_COUNT && !is_macro(assembler, word) && take(assembler, '('))
        *is_valid = parse_setting(assembler, word);
    else
        assembler->cursor = start;
    return assembler->cursor != start;
}
