#include "sim/trace/reader.h"

#include <inttypes.h>
#include <unistd.h>
#include <zlib.h>

gcnsim_status fail_damaged(const gcnsim_trace *trace, uint64_t offset, gcnsim_error *error) {
    return fail(error, GCNSIM_ERROR, "%s: the trace is damaged in its chunk at byte %" PRIu64, trace->path,
                offset);
}

bool read_chunk_header(const gcnsim_trace *trace, uint64_t offset, struct chunk_header *header) {
    uint8_t bytes[CHUNK_HEADER_SIZE];
    if (!range_fits(offset, sizeof bytes, trace->summary.size) ||
        pread(trace->descriptor, bytes, sizeof bytes, (off_t)offset) != sizeof bytes)
        return false;
    memcpy(header, bytes, sizeof *header);
    return load_bytes(bytes + sizeof *header, 4) == crc32(0, bytes, sizeof *header) &&
           range_fits(offset + sizeof bytes, header->packed_size, trace->summary.size);
}

gcnsim_status read_chunk(gcnsim_trace *trace, uint64_t offset, enum chunk_kind kind, uint8_t **bytes,
                         size_t *size, gcnsim_error *error) {
    struct chunk_header header;
    *bytes = NULL;
    if (!read_chunk_header(trace, offset, &header) || header.kind != kind ||
        header.packed_size > MAX_CHUNK_SIZE || header.size > MAX_CHUNK_SIZE)
        return fail_damaged(trace, offset, error);
    uint8_t *packed = malloc(header.packed_size + 1), *content = malloc(header.size + 1);
    gcnsim_status status = GCNSIM_OK;
    if (!packed || !content)
        status = fail_no_memory(error);
    else if (pread(trace->descriptor, packed, header.packed_size, (off_t)offset + CHUNK_HEADER_SIZE) !=
                 header.packed_size ||
             ZSTD_decompressDCtx(trace->decompressor, content, header.size, packed, header.packed_size) !=
                 header.size)
        status = fail_damaged(trace, offset, error);
    free(packed);
    if (status || !content) {
        free(content);
        return GCNSIM_ERROR;
    }
    content[header.size] = 0;
    *bytes = content;
    *size = header.size;
    return GCNSIM_OK;
}

gcnsim_status read_kept_chunk(gcnsim_trace *trace, uint64_t offset, enum chunk_kind kind,
                              struct span *content, gcnsim_error *error) {
    uint8_t *bytes;
    TRY(read_chunk(trace, offset, kind, &bytes, &content->size, error));
    content->bytes = bytes;
    if (LIST_ADD(trace->kept_chunks, bytes))
        return GCNSIM_OK;
    free(bytes);
    return fail_no_memory(error);
}
