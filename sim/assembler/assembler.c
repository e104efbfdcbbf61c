// Assembles the text line by line, and then resolves what referred forwards.
#include "sim/assembler/assembler.h"

#include "sim/assembler/source.h"
#include "sim/support/error.h"

#include <stdio.h>

#define DEFAULT_TARGET "gfx900"
enum { DEFAULT_VERSION = 6 };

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
        bool is_valid;
        assembler->statement = assembler->cursor;
        assembler->statement_count++;
        if (take_listing_line(assembler, &is_valid))
            return is_valid;
        if (!parse_first_word(assembler, &word))
            return false;
        if (take(assembler, '='))
            return parse_expression(assembler, &value) && assign_symbol(assembler, word, value);
        if (!take(assembler, ':'))
            return (is_macro(assembler, word) ? expand_macro
                    : *word.start == '.'      ? parse_directive
                                              : parse_instruction)(assembler, word);
        if (!define_label(assembler, word))
            return false;
    }
    return true;
}

static bool parse_block_line(struct assembler *assembler, bool (*parse)(struct assembler *, void *),
                             void *context) {
    struct word word = peek_word(assembler);
    if (is_macro(assembler, word) || find_directive(conditional_directives, word) ||
        find_directive(macro_directives, word))
        return parse_line(assembler);
    return at_line_end(assembler) || take_hash_comment(assembler) || parse(assembler, context);
}

bool parse_block(struct assembler *assembler, const char *opener, const char *closer,
                 bool (*parse)(struct assembler *assembler, void *context), void *context) {
    const char *at = assembler->statement;
    bool is_whole = expect_line_end(assembler);
    for (skip_line(assembler); find_statement(assembler); skip_line(assembler)) {
        if (take_keyword(assembler, closer))
            return is_whole;
        is_whole &= parse_block_line(assembler, parse, context) && expect_line_end(assembler);
    }
    return error_at(assembler, at, "this %s has no %s", opener, closer);
}

struct input {
    const char *text;
    size_t size;
    const gcnsim_assembly_options *options;
};

static struct assembler new_assembler(const gcnsim_assembly_options *options) {
    return (struct assembler){.options = options,
                              .target_is_fixed = options->target != NULL,
                              .version = DEFAULT_VERSION,
                              .error_limit = MAX_ERRORS};
}

// Does all but write the object.
static void assemble(struct assembler *assembler, const struct input *input, const struct target_id *target) {
    assembler->diagnostics = malloc((MAX_ERRORS + MAX_WARNINGS) * sizeof(struct diagnostic));
    choose_target(assembler, target);
    if (!assembler->diagnostics || !open_main_text(assembler, input->text, input->size)) {
        assembler->stop = GCNSIM_ERROR;
        assembler->reported = (struct diagnostic_counts){0};
        return;
    }
    if (!enter_section(assembler, ".text") || !predefine_symbols(assembler))
        return;
    for (; find_statement(assembler); skip_line(assembler))
        if (parse_line(assembler))
            expect_line_end(assembler);
    if (!goes_on(assembler))
        return;
    apply_fixups(assembler);
    finish_kernels(assembler);
    if (!assembler->reported.errors)
        finish_symbols(assembler);
}

static bool has_failed(const struct assembler *assembler) {
    return assembler->stop || assembler->reported.errors;
}

static void write_output(struct assembler *assembler, struct byte_buffer *output) {
    const struct byte_buffer *code = &assembler->sections.items[0]->content;
    if (assembler->options->code_only)
        append(assembler, output, code->bytes, code->size);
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
    free(assembler->file_table.entries);
    free(assembler->macro_table.entries);
    free((void *)assembler->files.items);
    free(assembler->conditions.items);
    free(assembler->scratch.bytes);
    free(assembler->fixups.items);
    free(assembler->diagnostics);
    arena_free(&assembler->arena);
}

static void assemble_again(struct assembler *assembler, const struct input *input, struct target_id target,
                           bool must_agree) {
    free_assembler(assembler);
    *assembler = new_assembler(input->options);
    assembler->listing.must_agree = must_agree;
    assemble(assembler, input, &target);
}

// Each has a bit for each of isa_target_at's targets.
struct trials {
    uint64_t succeeded, got_further;
};

static struct trials try_other_targets(const struct assembler *guess, const struct input *input) {
    struct trials trials = {0};
    gcnsim_assembly_options options = *input->options;
    for (size_t i = 0; isa_target_at(i); i++) {
        if (isa_target_at(i) == guess->set.target || isa_is_generic(isa_target_at(i)))
            continue;
        struct target_id target;
        options.target = isa_target_at(i)->name;
        target_id_parse(options.target, &target);
        struct assembler trial = new_assembler(&options);
        trial.error_limit = 1;
        trial.listing.must_agree = true;
        assemble(&trial, input, &target);
        if (!has_failed(&trial))
            trials.succeeded |= UINT64_C(1) << i;
        else if (trial.first_error_statement > guess->first_error_statement)
            trials.got_further |= UINT64_C(1) << i;
        free_assembler(&trial);
    }
    return trials;
}

// A listing whose encodings fit only other targets fails too, since its text may mean something else here.
static void review_guess(struct assembler *assembler, const struct input *input, char *advice, size_t size) {
    if (assembler->target_is_fixed || assembler->stop ||
        !(assembler->reported.errors || assembler->listing.has_disagreement))
        return;
    struct trials trials = try_other_targets(assembler, input);
    if (trials.succeeded && !assembler->reported.errors)
        assemble_again(assembler, input, assembler->target_id, true);
    char list[200];
    list_targets(trials.succeeded ? trials.succeeded : trials.got_further, list, sizeof list);
    if (*list)
        snprintf(advice, size, "; %s was a guess, since no target is given, and %s %s",
                 assembler->set.target->name,
                 trials.succeeded ? "the text assembles for" : "this line assembles for", list);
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
        return fail(error, GCNSIM_ERROR, "it " NUL_BYTES_MESSAGE);
    struct input input = {text, text_size, options};
    struct assembler assembler = new_assembler(options);
    assembler.may_restart = !options->target;
    assemble(&assembler, &input, &target);
    if (*assembler.restart_id.processor)
        assemble_again(&assembler, &input, assembler.restart_id, false);
    char advice[300] = "";
    review_guess(&assembler, &input, advice, sizeof advice);
    struct byte_buffer output = {0};
    if (!has_failed(&assembler))
        write_output(&assembler, &output);
    gcnsim_status status = deliver_diagnostics(&assembler, advice, error);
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
