// Opens a trace by its index, or by walking its chunks if it has lost that.
#include "sim/trace/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool gcnsim_is_trace(const void *bytes, size_t size) {
    return span_starts_with((struct span){bytes, size}, TRACE_MAGIC);
}

static gcnsim_status open_file(gcnsim_trace *trace, gcnsim_error *error) {
    const char *path = trace->path;
    struct stat status;
    trace->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (trace->descriptor < 0 || fstat(trace->descriptor, &status) != 0)
        return fail(error, GCNSIM_ERROR, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, GCNSIM_ERROR, "%s: a trace is read from a regular file, and this is none", path);
    trace->summary.size = (uint64_t)status.st_size;
    uint8_t header[TRACE_HEADER_SIZE];
    ssize_t size = pread(trace->descriptor, header, sizeof header, 0);
    if (size <= 0)
        return fail(error, GCNSIM_ERROR, "%s: %s", path, size ? strerror(errno) : "the file is empty");
    if (memcmp(header, TRACE_MAGIC, size < TRACE_MAGIC_SIZE ? (size_t)size : TRACE_MAGIC_SIZE) != 0)
        return fail(error, GCNSIM_ERROR, "%s: this is not a gcnsim trace", path);
    if (size < TRACE_HEADER_SIZE)
        return fail(error, GCNSIM_ERROR, "%s: the trace is truncated within its header", path);
    unsigned version = (unsigned)load_bytes(header + TRACE_MAGIC_SIZE, 4);
    if (version != TRACE_VERSION)
        return fail(error, GCNSIM_ERROR, "%s: the trace has version %u, and this gcnsim reads version %d",
                    path, version, TRACE_VERSION);
    return GCNSIM_OK;
}

static bool find_index(gcnsim_trace *trace, struct span *index) {
    uint64_t tail = trace->summary.size - TAIL_SIZE, offset;
    struct chunk_header header;
    gcnsim_error ignored;
    return read_chunk_header(trace, tail, &header) && header.kind == CHUNK_TAIL &&
           pread(trace->descriptor, &offset, sizeof offset, (off_t)tail + CHUNK_HEADER_SIZE) ==
               sizeof offset &&
           !read_kept_chunk(trace, offset, CHUNK_INDEX, index, &ignored);
}

static gcnsim_status walk_chunks(gcnsim_trace *trace, gcnsim_error *error) {
    struct chunk_header header;
    for (uint64_t offset = TRACE_HEADER_SIZE; read_chunk_header(trace, offset, &header);
         offset += CHUNK_HEADER_SIZE + (uint64_t)header.packed_size) {
        struct span content;
        if (header.kind != CHUNK_CATALOG)
            continue;
        if (read_kept_chunk(trace, offset, CHUNK_CATALOG, &content, error))
            break;
        struct decoder in = decoder_of(content);
        TRY(read_catalog(trace, &in, error));
        if (in.is_bad)
            break;
    }
    return GCNSIM_OK;
}

static gcnsim_status read_trace(gcnsim_trace *trace, const char *path, gcnsim_error *error) {
    trace->descriptor = -1;
    trace->summary.extent = GCNSIM_TRACE_CUT_SHORT;
    trace->path = strdup(path);
    trace->decompressor = ZSTD_createDCtx();
    if (!trace->path || !trace->decompressor)
        return fail_no_memory(error);
    TRY(open_file(trace, error));
    struct span index;
    if (find_index(trace, &index)) {
        struct decoder in = decoder_of(index);
        TRY(read_catalog(trace, &in, error));
    } else {
        TRY(walk_chunks(trace, error));
    }
    if (!trace->runs.count)
        return fail(error, GCNSIM_ERROR, "%s: the trace is truncated or damaged before its first run", path);
    complete_catalog(trace);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_trace_open(const char *path, gcnsim_trace **trace, gcnsim_error *error) {
    *trace = calloc(1, sizeof **trace);
    if (!*trace)
        return fail_no_memory(error);
    gcnsim_status status = read_trace(*trace, path, error);
    if (status) {
        gcnsim_trace_close(*trace);
        *trace = NULL;
    }
    return status;
}

void gcnsim_trace_close(gcnsim_trace *trace) {
    if (!trace)
        return;
    forget_directories(trace);
    for (size_t i = 0; i < DECODED_BLOCKS; i++)
        forget_block(&trace->decoded[i]);
    for (size_t i = 0; i < trace->kept_chunks.count; i++)
        free(trace->kept_chunks.items[i]);
    for (size_t i = 0; i < trace->runs.count; i++) {
        free(trace->runs.items[i].buffers.items);
        free(trace->runs.items[i].variables.items);
        free(trace->runs.items[i].images.items);
        free(trace->runs.items[i].findings.items);
        free(trace->runs.items[i].counts.list.items);
    }
    for (size_t i = 0; i < trace->listings.count; i++) {
        free(trace->listings.items[i].lines.items);
        free(trace->listings.items[i].export_sites.items);
    }
    for (size_t i = 0; i < trace->debug_infos.count; i++) {
        free(trace->debug_infos.items[i].ranges.items);
        free((void *)trace->debug_infos.items[i].types.items);
        free(trace->debug_infos.items[i].launches.items);
    }
    free(trace->debug_infos.items);
    free(trace->sections.items);
    free((void *)trace->kept_chunks.items);
    free(trace->runs.items);
    free(trace->sources.items);
    free(trace->listing_chunks.items);
    free(trace->listings.items);
    free(trace->blocks.items);
    free(trace->ranges.items);
    free(trace->continuations.items);
    arena_free(&trace->arena);
    ZSTD_freeDCtx(trace->decompressor);
    if (trace->descriptor >= 0)
        close(trace->descriptor);
    free(trace->path);
    free(trace);
}

const gcnsim_trace_summary *gcnsim_trace_describe(const gcnsim_trace *trace) {
    return &trace->summary;
}

const gcnsim_trace_run *gcnsim_trace_run_at(const gcnsim_trace *trace, uint64_t run) {
    return run < trace->runs.count ? &trace->runs.items[run].info : NULL;
}

gcnsim_status gcnsim_trace_read_section(gcnsim_trace *trace, uint64_t run, const char *name,
                                        const void **bytes, size_t *size, gcnsim_error *error) {
    struct span content = {0};
    for (size_t i = trace->sections.count; i-- > 0 && !content.bytes;)
        if (is_section(&trace->sections.items[i], name, OWNER_RUN, run))
            TRY(read_kept_chunk(trace, trace->sections.items[i].offset, CHUNK_SECTION, &content, error));
    *bytes = content.bytes;
    *size = content.size;
    return GCNSIM_OK;
}
