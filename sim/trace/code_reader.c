// The listings and source files in a trace.
#include "sim/trace/reader.h"

// A damaged source chunk is no error; the source just has no lines.
bool read_source_text(gcnsim_trace *trace, struct trace_source *source) {
    struct span content;
    gcnsim_error ignored;
    uint64_t offset = source->offset;
    source->offset = 0;
    if (!offset || read_kept_chunk(trace, offset, CHUNK_SOURCE, &content, &ignored))
        return true;
    if (span_starts_with(content, "\xef\xbb\xbf"))
        content = span_after(content, 3);
    char *text = (char *)content.bytes, *end = text + content.size;
    size_t most = 1;
    for (const char *at = text; at < end; at++)
        most += *at == '\n';
    const char **lines = (const char **)arena_allocate(&trace->arena, most, sizeof *lines);
    if (!lines)
        return false;
    source->info.lines = lines;
    while (text < end) {
        char *line_end = memchr(text, '\n', (size_t)(end - text));
        line_end = line_end ? line_end : end;
        if (line_end > text && line_end[-1] == '\r')
            line_end[-1] = '\0';
        *line_end = '\0';
        lines[source->info.line_count++] = text;
        text = line_end + 1;
    }
    return true;
}

static const char *get_optional_text(struct decoder *in) {
    const char *text = get_text(in);
    return *text ? text : NULL;
}

static gcnsim_status read_lines(gcnsim_trace *trace, uint64_t offset, struct trace_listing *listing,
                                gcnsim_error *error) {
    struct span content;
    TRY(read_kept_chunk(trace, offset, CHUNK_LISTING, &content, error));
    struct decoder in = decoder_of(content);
    gcnsim_trace_line line = {0};
    uint64_t function_address = 0;
    while (bytes_left(&in)) {
        line.listing.kind = (gcnsim_listing_kind)get_at_most(&in, GCNSIM_LISTING_DATA);
        line.listing.address += get_signed(&in);
        struct span bytes = get_bytes(&in, get_number(&in));
        line.listing.bytes = bytes.bytes;
        line.listing.size = (uint32_t)bytes.size;
        line.listing.text = get_text(&in);
        line.listing.remark = get_optional_text(&in);
        uint64_t number = get_at_most(&in, trace->sources.count);
        struct trace_source *source = number ? &trace->sources.items[number - 1] : NULL;
        line.source = source ? &source->info : NULL;
        line.source_line = (uint32_t)get_at_most(&in, UINT32_MAX);
        if (get_at_most(&in, 1)) {
            line.function = get_optional_text(&in);
            function_address = get_number(&in);
        }
        line.function_offset = line.function ? line.listing.address - function_address : 0;
        require(&in, !source || line.source_line);
        if ((source && !read_source_text(trace, source)) || !LIST_ADD(listing->lines, line))
            return fail_no_memory(error);
    }
    return in.is_bad ? fail_damaged(trace, offset, error) : GCNSIM_OK;
}

// Labels stay before their instruction, and in their order, which is that of their text in the chunk.
static int compare_lines(const void *a, const void *b) {
    const gcnsim_listing_line *one = a, *other = b;
    if (one->address != other->address)
        return compare_numbers(one->address, other->address);
    if (!one->size != !other->size)
        return compare_numbers(one->size, other->size);
    return compare_numbers((uintptr_t)one->text, (uintptr_t)other->text);
}

static gcnsim_status add_listing(gcnsim_trace *trace, uint64_t code, gcnsim_error *error) {
    struct trace_listing listing = {.code = code};
    gcnsim_status status = GCNSIM_OK;
    for (size_t i = 0; i < trace->listing_chunks.count && !status; i++)
        if (trace->listing_chunks.items[i].code == code)
            status = read_lines(trace, trace->listing_chunks.items[i].offset, &listing, error);
    LIST_SORT(listing.lines, compare_lines);
    if (!status && !LIST_ADD(trace->listings, listing))
        status = fail_no_memory(error);
    if (status)
        free(listing.lines.items);
    return status;
}

gcnsim_status find_listing(gcnsim_trace *trace, uint64_t run_index, struct trace_listing **listing,
                           gcnsim_error *error) {
    struct trace_run *run = find_trace_run(trace, run_index, error);
    if (!run)
        return GCNSIM_ERROR;
    size_t index = 0;
    while (index < trace->listings.count && trace->listings.items[index].code != run->code)
        index++;
    if (index == trace->listings.count)
        TRY(add_listing(trace, run->code, error));
    *listing = &trace->listings.items[index];
    return GCNSIM_OK;
}

gcnsim_status gcnsim_trace_read_listing(gcnsim_trace *trace, uint64_t run, const gcnsim_trace_line **lines,
                                        size_t *count, gcnsim_error *error) {
    struct trace_listing *listing;
    TRY(find_listing(trace, run, &listing, error));
    *lines = listing->lines.items;
    *count = listing->lines.count;
    return GCNSIM_OK;
}
