// Writes just enough DWARF 4 to map an address to a line of the text, with a unit for each section of code.
// Running out of memory sets the assembler's `stop`, which is checked at the end.
#include "sim/assembler/source.h"
#include "sim/loader/elf_numbers.h"
#include "sim/support/bits.h"

#include <dwarf.h>
#include <elf.h>

// A failure to allocate stops the assembler, which is asked at the end.
struct writer {
    struct assembler *assembler;
    struct section *section;
};

static void put_bytes(struct writer out, const void *bytes, size_t size) {
    append(out.assembler, &out.section->content, bytes, size);
}

#define PUT(out, ...) put_bytes(out, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put_number(struct writer out, uint64_t number, size_t size) {
    put_bytes(out, &number, size);
}

static void put_text(struct writer out, const char *text) {
    put_bytes(out, text, strlen(text) + 1);
}

// Writes signed LEB128. For a number that is not negative, it is valid as unsigned LEB128 too.
static void put_leb(struct writer out, int64_t number) {
    for (; number >= 0x40 || number < -0x40; number >>= 7)
        PUT(out, 0x80 | (number & 0x7f));
    PUT(out, number & 0x7f);
}

static void put_reference(struct writer out, const struct section *to, size_t offset, size_t size) {
    add_relocation(out.assembler, out.section,
                   (struct object_relocation){out.section->content.size, size == 8 ? R_ABS64 : R_ABS32, NULL,
                                              to, (int64_t)offset});
    put_number(out, 0, size);
}

// Reserves a 32-bit length, which end_length fills in with the number of bytes that follow it.
static size_t begin_length(struct writer out) {
    put_number(out, 0, 4);
    return out.section->content.size;
}

static void end_length(struct writer out, size_t start) {
    if (!out.assembler->stop)
        store_bytes(out.section->content.bytes + start - 4, out.section->content.size - start, 4);
}

static void put_line_program(struct writer out, const struct section *code) {
    size_t unit = begin_length(out);
    put_number(out, 4, 2);
    size_t header = begin_length(out);
    // Steps of a byte, every row a statement, special opcodes from 13, and the standard ones' operand counts.
    PUT(out, 1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1);
    PUT(out, 0); // no directories
    for (size_t i = 0; i < out.assembler->files.count; i++) {
        const char *name = out.assembler->files.items[i];
        put_text(out, *name ? name : "?");
        PUT(out, 0, 0, 0); // its directory, time and size
    }
    PUT(out, 0); // no more files
    end_length(out, header);
    PUT(out, 0, 9, DW_LNE_set_address);
    put_reference(out, code, 0, 8);
    struct line_row last = {0, 1, 1};
    for (size_t i = 0; i < code->lines.count; last = code->lines.items[i++]) {
        PUT(out, DW_LNS_advance_pc);
        put_leb(out, code->lines.items[i].offset - last.offset);
        PUT(out, DW_LNS_advance_line);
        put_leb(out, (int64_t)code->lines.items[i].line - last.line);
        if (code->lines.items[i].file != last.file) {
            PUT(out, DW_LNS_set_file);
            put_leb(out, code->lines.items[i].file);
        }
        PUT(out, DW_LNS_copy);
    }
    PUT(out, DW_LNS_advance_pc);
    put_leb(out, (uint32_t)code->content.size - last.offset);
    PUT(out, 0, 1, DW_LNE_end_sequence);
    end_length(out, unit);
}

static void put_unit(struct writer out, const struct section *abbreviations, const struct section *lines,
                     const struct section *code) {
    const gcnsim_assembly_options *options = out.assembler->options;
    size_t unit = begin_length(out);
    put_number(out, 4, 2);
    put_reference(out, abbreviations, 0, 4);
    PUT(out, 8, 1); // the size of an address, and the abbreviation
    put_reference(out, lines, lines->content.size, 4);
    put_reference(out, code, 0, 8);
    put_number(out, code->content.size, 4);
    put_text(out, options->file_name);
    put_text(out, options->directory ? options->directory : ".");
    put_number(out, DW_LANG_Mips_Assembler, 2);
    end_length(out, unit);
}

bool add_line_row(struct assembler *assembler, struct place place) {
    struct section *section = assembler->section;
    struct line_row row = {(uint32_t)section->content.size, place.file->number, place.line};
    return !assembler->options->file_name || !(section->flags & SHF_EXECINSTR) ||
           LIST_ADD(section->lines, row) || out_of_memory(assembler);
}

bool add_line_table(struct assembler *assembler) {
    if (!assembler->options->file_name || !*assembler->options->file_name)
        return true;
    struct writer abbreviations = {assembler, section_named(assembler, ".debug_abbrev")};
    struct writer units = {assembler, section_named(assembler, ".debug_info")};
    struct writer lines = {assembler, section_named(assembler, ".debug_line")};
    if (!abbreviations.section || !units.section || !lines.section)
        return false;
    PUT(abbreviations, 1, DW_TAG_compile_unit, DW_CHILDREN_no, DW_AT_stmt_list, DW_FORM_sec_offset,
        DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_data4, DW_AT_name, DW_FORM_string, DW_AT_comp_dir,
        DW_FORM_string, DW_AT_language, DW_FORM_data2, 0, 0, 0);
    for (size_t i = 0; i < assembler->sections.count; i++) {
        const struct section *code = assembler->sections.items[i];
        if (code->lines.count) {
            put_unit(units, abbreviations.section, lines.section, code);
            put_line_program(lines, code);
        }
    }
    return !assembler->stop;
}
