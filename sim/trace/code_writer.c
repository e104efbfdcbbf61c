#include "sim/trace/code_writer.h"

#include "sim/loader/object.h"
#include "sim/trace/debug_writer.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MAX_WHOLE_CODE = 64 << 10, MAX_SOURCE_SIZE = 4 << 20, LISTING_CHUNK_SIZE = 4 << 20 };

struct recorded_code *find_recorded_code(struct code_writer *writer, struct recorded_code **list,
                                         const gcnsim_code_object *object, uint64_t base) {
    for (struct recorded_code *code = *list; code; code = code->next)
        if (code->object == object && code->base == base)
            return code;
    struct recorded_code *code = malloc(sizeof *code);
    if (code) {
        *code =
            (struct recorded_code){.next = *list, .object = object, .base = base, .id = writer->code_count++};
        *list = code;
    }
    return code;
}

void free_codes(struct recorded_code *list) {
    for (struct recorded_code *next; list; list = next) {
        next = list->next;
        free((void *)list->functions.items);
        free((void *)list->kernels.items);
        free(list);
    }
}

void code_writer_release(struct code_writer *writer) {
    for (size_t i = 0; i < writer->source_paths.count; i++)
        free(writer->source_paths.items[i]);
    free((void *)writer->source_paths.items);
}

// Returns the chunk's offset, or 0 for a file that cannot be read. The name may be that of a pipe.
static uint64_t write_source_text(struct chunk_writer *file, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_SIZE)
        return 0;
    struct byte_buffer text = {.bytes = malloc((size_t)status.st_size + 1)};
    FILE *stream = text.bytes ? fopen(path, "rbe") : NULL;
    if (!text.bytes || (!stream && errno == ENOMEM))
        file->failure = ENOMEM;
    if (stream) {
        text.size = fread(text.bytes, 1, (size_t)status.st_size, stream);
        fclose(stream);
    }
    // A source file may take only a quarter of the trace, to leave room for steps.
    uint64_t offset =
        text.size && text.size <= file->max_size / 4 ? write_chunk(file, CHUNK_SOURCE, &text) : 0;
    free(text.bytes);
    return offset;
}

// Sources are numbered from 1. Returns 0 for none.
static size_t source_number(struct code_writer *writer, const gcnsim_location *location) {
    const char *name = location->file, *folder = location->directory ? location->directory : "";
    char *path;
    if (!name || !location->line)
        return 0;
    bool is_relative = name[0] != '/' && folder[0];
    if (asprintf(&path, "%s%s%s", is_relative ? folder : "", is_relative ? "/" : "", name) < 0) {
        writer->file->failure = ENOMEM;
        return 0;
    }
    size_t number = writer->source_paths.count;
    while (number && strcmp(writer->source_paths.items[number - 1], path) != 0)
        number--;
    if (number || !LIST_ADD(writer->source_paths, path)) {
        if (!number)
            writer->file->failure = ENOMEM;
        free(path);
        return number;
    }
    size_t length = strlen(folder);
    if (length > 1 && !strncmp(name, folder, length) && name[length] == '/')
        name += length + 1;
    while (!strncmp(name, "./", 2))
        name += 2;
    uint64_t offset = write_source_text(writer->file, path);
    put_text(&writer->file->record, name);
    put_number(&writer->file->record, offset);
    add_to_catalog(writer->file, RECORD_SOURCE);
    return writer->source_paths.count;
}

// The text of a library's header is kept only if the listing has a line of it.
static size_t number_own_source(void *writer, const gcnsim_source_file *file) {
    gcnsim_location location = {.file = file->name, .line = 1, .directory = file->directory};
    return file->is_own ? source_number(writer, &location) : 0;
}

struct lister {
    struct code_writer *writer;
    const struct recorded_code *code;
    struct byte_buffer lines;
    struct debug_writer debug;
    uint64_t address;     // of the last line
    const char *function; // of the last line
};

static void write_lines(struct lister *lister) {
    struct chunk_writer *file = lister->writer->file;
    uint64_t offset = lister->lines.size ? write_chunk(file, CHUNK_LISTING, &lister->lines) : 0;
    if (offset) {
        put_number(&file->record, lister->code->id);
        put_number(&file->record, offset);
        add_to_catalog(file, RECORD_LISTING);
    }
    write_debug_section(&lister->debug, file, lister->code->id);
    lister->lines.size = lister->address = 0;
    lister->function = NULL;
}

static bool put_line(const gcnsim_listing_line *line, void *context) {
    struct lister *lister = context;
    struct byte_buffer *out = &lister->lines;
    gcnsim_location location = gcnsim_locate(lister->code->object, line->address);
    put_number(out, line->kind);
    put_signed(out, line->address - lister->address);
    put_number(out, line->size);
    buffer_append(out, line->bytes, line->size);
    put_text(out, line->text);
    put_text(out, line->remark);
    put_number(out, source_number(lister->writer, &location));
    put_number(out, location.line);
    put_number(out, location.function != lister->function);
    if (location.function != lister->function) {
        put_text(out, location.function);
        put_number(out, line->address - location.function_offset);
    }
    put_code_range(&lister->debug, gcnsim_describe_address(lister->code->object, line->address));
    lister->address = line->address;
    lister->function = location.function;
    if (out->size >= LISTING_CHUNK_SIZE)
        write_lines(lister);
    return takes_chunks(lister->writer->file);
}

void record_code_at(struct code_writer *writer, struct recorded_code *code, uint64_t address) {
    if (code->is_whole)
        return;
    const void *function = function_at(code->object, address);
    for (size_t i = code->functions.count; i--;)
        if (code->functions.items[i] == function)
            return;
    struct lister lister = {
        .writer = writer, .code = code, .debug = {.number_source = number_own_source, .context = writer}};
    gcnsim_error error;
    code->is_whole = code->object->layout.code_size <= MAX_WHOLE_CODE;
    gcnsim_status status = code->is_whole
                               ? gcnsim_list_code(code->object, NULL, put_line, &lister, &error)
                               : list_function_at(code->object, address, put_line, &lister, &error);
    write_lines(&lister);
    free(lister.lines.bytes);
    if (status || !LIST_ADD(code->functions, function))
        writer->file->failure = ENOMEM;
}

void record_launch_scope(struct code_writer *writer, struct recorded_code *code,
                         const gcnsim_kernel *kernel) {
    for (size_t i = code->kernels.count; i--;)
        if (code->kernels.items[i] == kernel)
            return;
    struct debug_writer debug = {.number_source = number_own_source, .context = writer};
    put_launch_scope(&debug, kernel_launch_scope(kernel), kernel->info.entry);
    write_debug_section(&debug, writer->file, code->id);
    if (!LIST_ADD(code->kernels, kernel))
        writer->file->failure = ENOMEM;
}
