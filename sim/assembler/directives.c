// Finds a directive by its name, and carries out those about the target, sections and symbols.
#include "sim/assembler/source.h"
#include "sim/assembler/value.h"
#include "sim/loader/elf_numbers.h"

#include <elf.h>
#include <gcnsim/suggestion.h>
#include <stdio.h>

static bool parse_target(struct assembler *assembler, int unused) {
    (void)unused;
    const char *at = here(assembler);
    struct word text;
    if (!parse_string(assembler, &text) || !state_target(assembler, at, text.start))
        return false;
    return !strcasestr(text.start, "-gfx") || word_starts_with(text, "amdgcn-amd-amdhsa-") ||
           needs_llvm(assembler, at, ".amdgcn_target with a triple other than amdgcn-amd-amdhsa");
}

static bool parse_version(struct assembler *assembler, int unused) {
    (void)unused;
    int64_t version;
    if (!parse_number(assembler, "the code-object version", 4, 6, &version) ||
        !enter_later_version(assembler))
        return false;
    assembler->version = (unsigned)version;
    return true;
}

static bool parse_usual_section(struct assembler *assembler, int index) {
    static const char *const names[] = {".text", ".rodata", ".data", ".bss"};
    if (!at_line_end(assembler))
        return needs_llvm(assembler, here(assembler), "%s with a subsection", names[index]);
    return enter_section(assembler, names[index]);
}

// Reads a type such as @function. The name may also follow % or stand in quotes.
static bool parse_type_name(struct assembler *assembler, struct word *name) {
    (void)(take(assembler, '@') || take(assembler, '%') || take(assembler, '#'));
    return parse_name(assembler, name);
}

// As in "#alloc, #write", which older releases of clang print.
static bool parse_named_flags(struct assembler *assembler, struct section *section) {
    do {
        if (!expect(assembler, '#'))
            return false;
        struct word name = take_word(assembler);
        uint32_t flag = word_is(name, "alloc")       ? SHF_ALLOC
                        : word_is(name, "write")     ? SHF_WRITE
                        : word_is(name, "execinstr") ? SHF_EXECINSTR
                                                     : 0;
        if (!flag)
            return needs_llvm(assembler, name.start, ".section with the flag #%.*s", QUOTE(name));
        section->flags |= flag;
    } while (take(assembler, ','));
    return true;
}

static bool parse_section_attributes(struct assembler *assembler, struct section *section) {
    const char *at = here(assembler);
    struct word flags, type;
    if (*at == '#')
        return parse_named_flags(assembler, section);
    if (!parse_string(assembler, &flags))
        return false;
    if (strspn(flags.start, "awx") != flags.length)
        return needs_llvm(assembler, at, ".section with the flags \"%.*s\"", QUOTE(flags));
    section->flags |= (strchr(flags.start, 'a') ? SHF_ALLOC : 0) |
                      (strchr(flags.start, 'w') ? SHF_WRITE : 0) |
                      (strchr(flags.start, 'x') ? SHF_EXECINSTR : 0);
    if (!take(assembler, ','))
        return true;
    if (!parse_type_name(assembler, &type))
        return false;
    uint32_t number = word_is(type, "progbits") ? SHT_PROGBITS
                      : word_is(type, "nobits") ? SHT_NOBITS
                      : word_is(type, "note")   ? SHT_NOTE
                                                : SHT_NULL;
    if (number == SHT_NULL || !at_line_end(assembler))
        return needs_llvm(assembler, type.start, ".section with this type");
    if (section->content.size && section->type != number)
        return error_at(assembler, type.start, "the section already has another type");
    section->type = number;
    return true;
}

static bool parse_section(struct assembler *assembler, int unused) {
    (void)unused;
    struct word name = {here(assembler), strcspn(assembler->cursor, ", \t\r\n;")};
    if (*name.start == '"' && !parse_name(assembler, &name))
        return false;
    if (name.start == assembler->cursor)
        assembler->cursor += name.length;
    if (!name.length)
        return expected(assembler, "a section's name");
    if (word_starts_with(name, ".debug_"))
        return needs_llvm(assembler, name.start, "the debug section %.*s", QUOTE(name));
    return keep_word(assembler, &name) && enter_section(assembler, name.start) &&
           (!take(assembler, ',') || parse_section_attributes(assembler, assembler->section));
}

static struct symbol *parse_symbol(struct assembler *assembler) {
    struct word name;
    return parse_name(assembler, &name) ? symbol_named(assembler, name) : NULL;
}

enum { IS_VISIBILITY = 0x100 };

static bool parse_attribute(struct assembler *assembler, int attribute) {
    do {
        struct symbol *symbol = parse_symbol(assembler);
        if (!symbol)
            return false;
        *(attribute & IS_VISIBILITY ? &symbol->visibility : &symbol->binding) = (uint8_t)attribute;
    } while (take(assembler, ','));
    return true;
}

static bool parse_type(struct assembler *assembler, int unused) {
    (void)unused;
    static const char *const names[][2] = {[STT_NOTYPE] = {"notype", "STT_NOTYPE"},
                                           [STT_OBJECT] = {"object", "STT_OBJECT"},
                                           [STT_FUNC] = {"function", "STT_FUNC"}};
    struct symbol *symbol = parse_symbol(assembler);
    struct word name;
    take(assembler, ',');
    if (!symbol || !parse_type_name(assembler, &name))
        return false;
    for (size_t type = 0; type < COUNT_OF(names); type++) {
        if (word_is(name, names[type][0]) || word_is(name, names[type][1])) {
            if (symbol->type != SYMBOL_TYPE_KERNEL_V2)
                symbol->type = (uint8_t)type;
            return true;
        }
    }
    return error_at(assembler, name.start, "expected @function, @object or @notype");
}

static bool parse_size(struct assembler *assembler, int unused) {
    (void)unused;
    struct symbol *symbol = parse_symbol(assembler);
    return symbol && expect(assembler, ',') && parse_expression(assembler, &symbol->size);
}

static bool parse_set(struct assembler *assembler, int must_be_new) {
    struct word name;
    struct value value;
    if (!parse_name(assembler, &name) || !expect(assembler, ',') || !parse_expression(assembler, &value))
        return false;
    const struct symbol *old = find_symbol(assembler, name);
    if (must_be_new && old && old->is_defined)
        return error_at(assembler, name.start, "'%.*s' is already defined", QUOTE(name));
    return assign_symbol(assembler, name, value);
}

// Skips a directive that has no effect on what runs.
static bool skip_arguments(struct assembler *assembler, int is_file) {
    if (is_file && *here(assembler) != '"')
        return needs_llvm(assembler, assembler->cursor, ".file with a number");
    skip_to_line_end(assembler);
    return true;
}

static const struct directive directives[] = {
    {".amdgcn_target", parse_target, 0},
    {".amdhsa_code_object_version", parse_version, 0},
    {".amdhsa_kernel", parse_kernel_block, 0},
    {".amdgpu_metadata", parse_metadata_block, 0},
    {".text", parse_usual_section, 0},
    {".rodata", parse_usual_section, 1},
    {".data", parse_usual_section, 2},
    {".bss", parse_usual_section, 3},
    {".section", parse_section, 0},
    {".globl", parse_attribute, STB_GLOBAL},
    {".global", parse_attribute, STB_GLOBAL},
    {".extern", parse_attribute, STB_GLOBAL},
    {".weak", parse_attribute, STB_WEAK},
    {".local", parse_attribute, STB_LOCAL},
    {".hidden", parse_attribute, IS_VISIBILITY | STV_HIDDEN},
    {".protected", parse_attribute, IS_VISIBILITY | STV_PROTECTED},
    {".internal", parse_attribute, IS_VISIBILITY | STV_INTERNAL},
    {".type", parse_type, 0},
    {".size", parse_size, 0},
    {".set", parse_set, false},
    {".equ", parse_set, false},
    {".equiv", parse_set, true},
    {".file", skip_arguments, true},
    {".ident", skip_arguments, false},
    {".addrsig", skip_arguments, false},
    {".addrsig_sym", skip_arguments, false},
    {".end", end_text, 0},
    {0},
};

// The rest of LLVM's directive language. A name that ends in * stands for all that start so.
// clang-format off
static const char llvm_directives[][24] = {
    ".macros_o*", ".incbin", ".reloc", ".loc", ".loc_label", ".line", ".cfi_*", ".cv_*", ".stab*",
    ".uleb128", ".sleb128", ".octa", ".org", ".comm*", ".lcomm", ".pushsection", ".popsection", ".previous",
    ".subsection", ".symver", ".weakref", ".version", ".tdata", ".tbss", ".eh_frame", ".data.rel*", ".dc",
    ".dc.*", ".dcb*", ".ds", ".ds.*", ".base64", ".cg_profile", ".lto_*", ".amd_amdgpu_pal_*",
    ".amdgpu_lds", ".amdgpu_pal_metadata",
};
// clang-format on

static bool is_left_to_llvm(struct word name) {
    for (size_t i = 0; i < COUNT_OF(llvm_directives); i++) {
        char prefix[sizeof llvm_directives[i]];
        snprintf(prefix, sizeof prefix, "%.*s", (int)strcspn(llvm_directives[i], "*"), llvm_directives[i]);
        if (strchr(llvm_directives[i], '*') ? word_starts_with(name, prefix) : word_is(name, prefix))
            return true;
    }
    return false;
}

const struct directive *find_directive(const struct directive *table, struct word name) {
    for (; name.length > 1 && *name.start == '.' && table->name; table++)
        if (table->name[1] == (name.start[1] | 0x20) && word_is(name, table->name))
            return table;
    return NULL;
}

bool parse_directive(struct assembler *assembler, struct word name) {
    const struct directive *const tables[] = {conditional_directives, macro_directives, data_directives,
                                              directives, version_2_directives};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const struct directive *directive = find_directive(tables[i], name);
        if (directive)
            return directive->parse(assembler, directive->argument);
    }
    if (is_left_to_llvm(name))
        return needs_llvm(assembler, name.start, "%.*s", QUOTE(name));
    char word[64];
    snprintf(word, sizeof word, "%.*s", QUOTE(name));
    struct gcnsim_suggestion suggestion = {.word = word};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct directive *directive = tables[i]; directive->name; directive++)
            gcnsim_offer_suggestion(&suggestion, directive->name);
    if (word_starts_with(name, ".amdhsa_") && (!suggestion.best || suggestion.distance > 2))
        return error_at(assembler, name.start, "'%.*s' is no directive outside .amdhsa_kernel", QUOTE(name));
    return unknown_word(assembler, name, "directive", suggestion.best);
}
