// Moves from line to line, into included files and expansions, and back out of them.
#include "sim/assembler/source.h"

#include "sim/support/bits.h"

static const struct source_file *file_named(struct assembler *assembler, struct word name) {
    struct source_file *file = find_by_word(&assembler->file_table, name);
    if (file)
        return file;
    file = assembler_allocate(assembler, sizeof *file);
    if (!file || !keep_word(assembler, &name))
        return NULL;
    *file = (struct source_file){name, (uint32_t)assembler->files.count + 1};
    if (!LIST_ADD(assembler->files, file->name.start))
        out_of_memory(assembler);
    return !assembler->stop && put_by_word(assembler, &assembler->file_table, &file->name) ? file : NULL;
}

static const struct source *add_source(struct assembler *assembler, struct source source) {
    struct source *added = assembler_allocate(assembler, sizeof *added);
    if (!added)
        return NULL;
    *added = source;
    added->older = assembler->newest_source;
    return assembler->newest_source = added;
}

static struct word without_byte_order_mark(const char *text, size_t size) {
    size_t skipped = span_starts_with((struct span){(const uint8_t *)text, size}, "\xef\xbb\xbf") ? 3 : 0;
    return (struct word){size ? text + skipped : "", size - skipped};
}

static void end_lines_with_line_feeds(char *text) {
    for (char *at = text; (at = strchr(at, '\r')); at++)
        if (at[1] != '\n')
            *at = '\n';
}

static void start_frame(struct assembler *assembler, const struct source *source, struct loop *loop) {
    *current_frame(assembler) = (struct frame){.source = source,
                                               .counted_to = source->text,
                                               .line = source->start.line,
                                               .condition_count = assembler->conditions.count,
                                               .loop = loop};
    assembler->cursor = source->text;
}

bool open_main_text(struct assembler *assembler, const char *text, size_t size) {
    const gcnsim_assembly_options *options = assembler->options;
    const char *name = options->file_name ? options->file_name : "";
    struct word content = without_byte_order_mark(text, size);
    char *copy = arena_text(&assembler->arena, content.start, content.length);
    assembler->frames = assembler_allocate(assembler, (MAX_NESTING + 1) * sizeof(struct frame));
    struct place start = {file_named(assembler, (struct word){name, strlen(name)}),
                          options->lines_before + 1};
    assembler->text = assembler->cursor = copy;
    if (!copy || !assembler->frames || !start.file ||
        !add_source(assembler, (struct source){copy, copy + content.length, SOURCE_FILE, .start = start}))
        return false;
    end_lines_with_line_feeds(copy);
    start_frame(assembler, assembler->newest_source, NULL);
    assembler->cursor = trim_dump(assembler, copy);
    return true;
}

struct place current_place(struct assembler *assembler) {
    struct frame *frame = current_frame(assembler);
    for (; frame->counted_to < assembler->cursor; frame->counted_to++)
        frame->line += *frame->counted_to == '\n';
    return (struct place){frame->source->start.file, frame->line};
}

// A macro from another file counts as a library's, so its instructions get the line that uses it.
struct place instruction_place(struct assembler *assembler) {
    struct place place = current_place(assembler);
    for (const struct source *source = current_frame(assembler)->source; source->kind != SOURCE_FILE;
         source = source->parent)
        if (source->entry.file != place.file)
            place = source->entry;
    return place;
}

const struct source *source_holding(const struct assembler *assembler, const char *at) {
    const struct source *source = assembler->newest_source;
    while (source && !((uintptr_t)at >= (uintptr_t)source->text && (uintptr_t)at <= (uintptr_t)source->end))
        source = source->older;
    return source;
}

bool enter_source(struct assembler *assembler, struct source source, struct word text, struct loop *loop) {
    if (assembler->depth == MAX_NESTING)
        return stop_at(assembler, source.entered_at, GCNSIM_ERROR,
                       "macros, loops and includes are nested more than 256 deep");
    char *copy = assembler_allocate(assembler, text.length + 1);
    if (!copy)
        return false;
    source.text = memcpy(copy, text.start, text.length);
    source.end = copy + text.length;
    source.parent = current_frame(assembler)->source;
    if (source.kind == SOURCE_FILE)
        end_lines_with_line_feeds(copy);
    assembler->next_source = add_source(assembler, source);
    assembler->next_loop = loop;
    return assembler->next_source != NULL;
}

// A preprocessor's line, such as `# 12 "k.S"`, gives the place of the line after it.
static bool take_line_marker(struct assembler *assembler, struct place *place) {
    const char *start = assembler->cursor;
    size_t digits = start[0] == '#' && start[1] == ' ' ? strspn(start + 2, "0123456789") : 0;
    if (!digits || digits > 9 || strncmp(start + 2 + digits, " \"", 2) != 0)
        return false;
    struct diagnostic_counts before = assembler->reported;
    struct word name;
    assembler->cursor = start + 2 + digits;
    bool is_marker = parse_string(assembler, &name);
    take_back_diagnostics(assembler, before);
    *place = (struct place){is_marker ? file_named(assembler, name) : NULL,
                            (uint32_t)max_u64(strtoul(start + 2, NULL, 10), 1)};
    assembler->cursor = place->file ? strchrnul(start, '\n') : start;
    assembler->cursor += *assembler->cursor == '\n';
    return place->file != NULL;
}

static void follow_line_markers(struct assembler *assembler) {
    for (struct place place; take_line_marker(assembler, &place);) {
        struct frame *frame = current_frame(assembler);
        struct source rest = *frame->source;
        rest.text = frame->counted_to = assembler->cursor;
        rest.start = place;
        frame->line = place.line;
        if (add_source(assembler, rest))
            frame->source = assembler->newest_source;
    }
}

void pass_line(struct assembler *assembler) {
    skip_line(assembler);
    follow_line_markers(assembler);
}

// A plain .rept reads its one copy again. Any other loop makes a new copy for each pass.
static void leave_source(struct assembler *assembler) {
    struct frame frame = *current_frame(assembler);
    close_conditionals(assembler, frame.condition_count);
    bool goes_round = frame.loop && ++frame.loop->done < frame.loop->count;
    if (goes_round && frame.loop->is_plain) {
        start_frame(assembler, frame.loop->source, frame.loop);
        return;
    }
    assembler->depth--;
    assembler->cursor = current_frame(assembler)->resume;
    if (goes_round)
        start_iteration(assembler, frame.loop);
}

bool find_statement(struct assembler *assembler) {
    while (goes_on(assembler)) {
        follow_line_markers(assembler);
        if (assembler->next_source) {
            current_frame(assembler)->resume = assembler->cursor;
            assembler->depth++;
            start_frame(assembler, assembler->next_source, assembler->next_loop);
            assembler->next_source = NULL;
        } else if (!*assembler->cursor && assembler->depth) {
            leave_source(assembler);
        } else if (!*assembler->cursor) {
            close_conditionals(assembler, 0);
            break;
        } else if (is_skipping(assembler)) {
            skip_statement(assembler);
            skip_line(assembler);
        } else {
            return true;
        }
    }
    return false;
}

bool leave_expansion(struct assembler *assembler, int unused) {
    (void)unused;
    struct frame *frame = current_frame(assembler);
    if (frame->source->kind == SOURCE_FILE)
        return error_at(assembler, assembler->statement, ".exitm is outside any macro");
    if (frame->loop)
        frame->loop->count = 0;
    assembler->conditions.count = frame->condition_count;
    assembler->cursor = frame->source->end;
    return true;
}

bool end_text(struct assembler *assembler, int unused) {
    (void)unused;
    assembler->depth = 0;
    assembler->conditions.count = 0;
    assembler->cursor = current_frame(assembler)->source->end;
    return true;
}

bool parse_include(struct assembler *assembler, int unused) {
    (void)unused;
    const gcnsim_assembly_options *options = assembler->options;
    const char *at = here(assembler);
    struct place entry = current_place(assembler);
    struct word name;
    if (!parse_string(assembler, &name) || !expect_line_end(assembler))
        return false;
    gcnsim_included_file file;
    gcnsim_error error = {"files cannot be included here"};
    if (!options->include ||
        options->include(name.start, entry.file->name.start, &file, options->context, &error) != GCNSIM_OK)
        return stop_at(assembler, at, GCNSIM_ERROR, error.message);
    if (file.size && memchr(file.text, '\0', file.size))
        return stop_at(assembler, at, GCNSIM_ERROR, "the included file " NUL_BYTES_MESSAGE);
    struct place start = {file_named(assembler, (struct word){file.path, strlen(file.path)}), 1};
    struct source source = {.kind = SOURCE_FILE, .start = start, .entered_at = at, .entry = entry};
    return start.file && enter_source(assembler, source, without_byte_order_mark(file.text, file.size), NULL);
}
