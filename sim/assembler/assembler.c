// Assembles the text line by line, and then resolves what referred forwards.
#include "sim/assembler/assembler.h"

#include "sim/support/error.h"

#define DEFAULT_TARGET "gfx900"
enum { DEFAULT_VERSION = 6 };

bool choose_target(struct assembler *assembler, const struct target_id *id) {
    const struct isa_target *target = isa_target_named(id->processor);
    bool is_new = target != assembler->set.target;
    assembler->set = isa_set_of(target);
    assembler->target_id = *id;
    assembler->target_id.xnack = isa_has(target, FEATURE_XNACK) ? id->xnack : SETTING_ABSENT;
    assembler->target_id.sram_ecc = isa_has(target, FEATURE_SRAM_ECC) ? id->sram_ecc : SETTING_ABSENT;
    return !is_new || predefine_symbols(assembler);
}

// Reads a name, or the number of a local label.
static bool parse_first_word(struct assembler *assembler, struct word *word) {
    const char *start = here(assembler);
    *word = (struct word){start, strspn(start, "0123456789")};
    assembler->cursor += word->length;
    if (word->length && *here(assembler) == ':')
        return true;
    assembler->cursor = start;
    return peek_word(assembler).length || *start == '"'
               ? parse_name(assembler, word)
               : expected(assembler, "an instruction, a label or a directive");
}

static bool parse_line(struct assembler *assembler) {
    while (!at_line_end(assembler) && !take_hash_comment(assembler)) {
        struct word word;
        struct value value;
        if (!parse_first_word(assembler, &word))
            return false;
        if (take(assembler, '='))
            return parse_expression(assembler, &value) && assign_symbol(assembler, word, value);
        if (!take(assembler, ':'))
            return (*word.start == '.' ? parse_directive : parse_instruction)(assembler, word);
        if (!define_label(assembler, word))
            return false;
    }
    return true;
}

static bool goes_on(const struct assembler *assembler) {
    return !assembler->stop && assembler->reported.errors < MAX_ERRORS;
}

static void assemble(struct assembler *assembler, const struct target_id *target,
                     struct byte_buffer *output) {
    struct section *code = assembler->section = section_named(assembler, ".text");
    if (!code || !choose_target(assembler, target))
        return;
    while (*assembler->cursor && goes_on(assembler)) {
        if (parse_line(assembler))
            expect_line_end(assembler);
        skip_line(assembler);
    }
    if (!goes_on(assembler))
        return;
    apply_fixups(assembler);
    finish_kernels(assembler);
    if (assembler->reported.errors || !finish_symbols(assembler))
        return;
    if (assembler->options->code_only)
        append(assembler, output, code->content.bytes, code->content.size);
    else if (add_line_table(assembler))
        write_object(assembler, output);
}

static void free_assembler(struct assembler *assembler) {
    for (size_t i = 0; i < assembler->sections.count; i++) {
        struct section *section = assembler->sections.items[i];
        free(section->content.bytes);
        free(section->relocations.items);
        free(section->lines.items);
    }
    free(assembler->symbol_table.entries);
    free(assembler->mnemonic_table.entries);
    free((void *)assembler->symbols.items);
    free((void *)assembler->sections.items);
    free((void *)assembler->kernels.items);
    free(assembler->fixups.items);
    free(assembler->diagnostics);
    arena_free(&assembler->arena);
}

// Gives the scanner its own copy: without a byte-order mark, and with every line ending in a line feed.
static bool take_text(struct assembler *assembler, const char *text, size_t size) {
    size_t skipped = span_starts_with((struct span){(const uint8_t *)text, size}, "\xef\xbb\xbf") ? 3 : 0;
    char *copy = arena_text(&assembler->arena, size ? text + skipped : "", size - skipped);
    for (char *at = copy; at && (at = strchr(at, '\r')); at++)
        if (at[1] != '\n')
            *at = '\n';
    assembler->text = assembler->cursor = assembler->counted_to = copy;
    return copy != NULL;
}

gcnsim_status gcnsim_assemble(const char *text, size_t text_size, const gcnsim_assembly_options *options,
                              uint8_t **bytes, size_t *size, gcnsim_error *error) {
    *bytes = NULL;
    *size = 0;
    struct target_id target;
    TRY(target_id_from_user(options->target ? options->target : DEFAULT_TARGET, &target, error));
    if (text_size > MAX_TEXT_SIZE)
        return fail(error, GCNSIM_ERROR, "the text is longer than the limit of %d MiB", MAX_TEXT_SIZE >> 20);
    if (text_size && memchr(text, '\0', text_size))
        return fail(error, GCNSIM_ERROR,
                    "it holds NUL bytes, so it is binary or UTF-16; save source as UTF-8");
    struct assembler assembler = {
        .options = options,
        .line = options->lines_before + 1,
        .target_is_fixed = options->target != NULL,
        .version = DEFAULT_VERSION,
        .diagnostics = malloc((MAX_ERRORS + MAX_WARNINGS) * sizeof(struct diagnostic)),
    };
    struct byte_buffer output = {0};
    gcnsim_status status;
    if (assembler.diagnostics && take_text(&assembler, text, text_size)) {
        assemble(&assembler, &target, &output);
        status = deliver_diagnostics(&assembler, error);
    } else {
        status = fail_no_memory(error);
    }
    free_assembler(&assembler);
    if (status != GCNSIM_OK) {
        free(output.bytes);
        return status;
    }
    *bytes = output.bytes;
    *size = output.size;
    return GCNSIM_OK;
}

gcnsim_status gcnsim_code_object_assemble(const char *text, const char *target, gcnsim_code_object **object,
                                          gcnsim_error *error) {
    gcnsim_assembly_options options = {.target = target, .file_name = "<string>"};
    uint8_t *bytes;
    size_t size;
    *object = NULL;
    TRY(gcnsim_assemble(text, strlen(text), &options, &bytes, &size, error));
    gcnsim_status status = gcnsim_code_object_open(bytes, size, NULL, object, error);
    free(bytes);
    return status;
}
