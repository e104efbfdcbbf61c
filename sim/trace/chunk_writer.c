#include "sim/trace/chunk_writer.h"

#include "sim/support/bits.h"
#include "sim/support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { COMPRESSION_LEVEL = 1, MOST_RESERVED = 256 << 10 };

// Nothing is buffered, so a process that is killed loses only the block that it was filling.
static void append(struct chunk_writer *writer, const uint8_t *bytes, size_t size) {
    while (size && !writer->failure) {
        ssize_t written = write(writer->descriptor, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0) {
            writer->failure = written ? errno : ENOSPC;
            return;
        }
        bytes += written;
        size -= (size_t)written;
        writer->size += (uint64_t)written;
    }
}

static gcnsim_status refuse_file(const struct chunk_writer *writer, gcnsim_error *error) {
    return fail(error, GCNSIM_ERROR, "cannot write the trace %s: %s", writer->path,
                strerror(writer->failure));
}

// A trace has its name from the start, since the process may be killed. So an earlier file waits under
// another name, to come back if the trace cannot be written. Returns false, with errno set, for want of
// memory.
static bool set_earlier_file_aside(struct chunk_writer *writer, mode_t *mode) {
    struct stat facts;
    if (stat(writer->path, &facts) != 0 || !S_ISREG(facts.st_mode) || !facts.st_size ||
        access(writer->path, W_OK) != 0)
        return true;
    *mode = facts.st_mode & 0777;
    free(writer->replaced);
    const char *real = writer->replaced = realpath(writer->path, NULL);
    if (!real)
        return errno != ENOMEM;
    const char *name = strrchr(real, '/') + 1;
    char *other;
    if (asprintf(&other, "%.*s.%.200s.earlier", (int)(name - real), real, name) < 0)
        return false;
    if (rename(real, other) == 0)
        writer->set_aside = other;
    else
        free(other);
    return true;
}

void restore_earlier_file(const struct chunk_writer *writer) {
    if (writer->set_aside)
        rename(writer->set_aside, writer->replaced);
}

static void restore_or_delete_earlier_file(struct chunk_writer *writer) {
    if (writer->failure)
        restore_earlier_file(writer);
    else if (writer->set_aside)
        unlink(writer->set_aside);
    free(writer->set_aside);
    writer->set_aside = NULL;
}

gcnsim_status chunk_writer_open(struct chunk_writer *writer, gcnsim_error *error) {
    if (writer->is_open)
        return GCNSIM_OK;
    if (!writer->compressor)
        writer->compressor = ZSTD_createCCtx();
    if (!writer->compressor)
        return fail_no_memory(error);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
    mode_t mode = 0666;
    if (!set_earlier_file_aside(writer, &mode))
        return fail_no_memory(error);
    writer->descriptor = open(writer->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    writer->is_open = writer->descriptor >= 0;
    writer->failure = writer->is_open ? 0 : errno;
    if (!writer->is_open) {
        restore_or_delete_earlier_file(writer);
        return refuse_file(writer, error);
    }
    uint8_t header[TRACE_HEADER_SIZE] = TRACE_MAGIC;
    store_bytes(header + TRACE_MAGIC_SIZE, TRACE_VERSION, 4);
    append(writer, header, sizeof header);
    return GCNSIM_OK;
}

static void fill_header(uint8_t *header, enum chunk_kind kind, size_t packed_size, size_t size) {
    store_bytes(header, kind, 4);
    store_bytes(header + 4, packed_size, 4);
    store_bytes(header + 8, size, 4);
    store_bytes(header + 12, crc32(0, header, 12), 4);
}

// Returns the chunk's offset, or 0 if it fails or would leave fewer than `reserved` bytes below the size
// limit.
static uint64_t write_packed(struct chunk_writer *writer, enum chunk_kind kind, struct span content,
                             uint64_t reserved) {
    struct byte_buffer *packed = &writer->packed;
    size_t room = ZSTD_compressBound(content.size);
    if (writer->failure || room > MAX_CHUNK_SIZE)
        return 0;
    size_t size = 0;
    if (buffer_reserve(packed, CHUNK_HEADER_SIZE + room))
        size = ZSTD_compress2(writer->compressor, packed->bytes + CHUNK_HEADER_SIZE, room, content.bytes,
                              content.size);
    if (!size || ZSTD_isError(size)) {
        writer->failure = ENOMEM;
        return 0;
    }
    uint64_t offset = writer->size;
    if (CHUNK_HEADER_SIZE + size + reserved > writer->max_size - offset)
        return 0;
    fill_header(packed->bytes, kind, size, content.size);
    append(writer, packed->bytes, CHUNK_HEADER_SIZE + size);
    return writer->failure ? 0 : offset;
}

static bool is_complete(struct chunk_writer *writer, const struct byte_buffer *content) {
    if (content->is_out_of_memory && !writer->failure)
        writer->failure = ENOMEM;
    return !content->is_out_of_memory;
}

// Room stays for the findings, which come last, and for the index.
static uint64_t room_for_ending(const struct chunk_writer *writer) {
    return min_u64(writer->max_size / 4, MOST_RESERVED);
}

uint64_t write_chunk(struct chunk_writer *writer, enum chunk_kind kind, const struct byte_buffer *content) {
    if (!is_complete(writer, content) || !takes_chunks(writer))
        return 0;
    uint64_t reserved = room_for_ending(writer) + writer->catalog.size + writer->held_back;
    uint64_t offset = write_packed(writer, kind, (struct span){content->bytes, content->size}, reserved);
    writer->is_full = !offset && !writer->failure;
    return offset;
}

uint64_t write_attachment(struct chunk_writer *writer, enum chunk_kind kind,
                          const struct byte_buffer *content, uint64_t limit) {
    if (!is_complete(writer, content) || content->size > MAX_ATTACHMENT_SIZE)
        return 0;
    uint64_t reserved = max_u64(room_for_ending(writer) / 2 + writer->catalog.size, writer->max_size - limit);
    return write_packed(writer, kind, (struct span){content->bytes, content->size}, reserved);
}

void add_to_catalog(struct chunk_writer *writer, enum catalog_record kind) {
    put_record(&writer->catalog, kind, &writer->record);
}

void write_section(struct chunk_writer *writer, const char *name, enum section_owner owner, uint64_t number,
                   const struct byte_buffer *content) {
    uint64_t offset = owner == OWNER_RUN ? write_attachment(writer, CHUNK_SECTION, content, writer->max_size)
                                         : write_chunk(writer, CHUNK_SECTION, content);
    if (!offset)
        return;
    put_text(&writer->record, name);
    put_number(&writer->record, owner);
    put_number(&writer->record, number);
    put_number(&writer->record, offset);
    add_to_catalog(writer, RECORD_SECTION);
}

void write_catalog(struct chunk_writer *writer) {
    const struct byte_buffer *catalog = &writer->catalog;
    if (!is_complete(writer, catalog) || catalog->size == writer->catalog_written)
        return;
    struct span fresh = span_after((struct span){catalog->bytes, catalog->size}, writer->catalog_written);
    if (write_packed(writer, CHUNK_CATALOG, fresh, 0))
        writer->catalog_written = catalog->size;
    else
        writer->is_full = true;
}

static void write_ending(struct chunk_writer *writer) {
    put_number(&writer->record, writer->is_full ? GCNSIM_TRACE_SIZE_LIMIT : GCNSIM_TRACE_WHOLE);
    add_to_catalog(writer, RECORD_TRACE_END);
    write_catalog(writer);
    struct span catalog = {writer->catalog.bytes, writer->catalog.size};
    uint64_t index = write_packed(writer, CHUNK_INDEX, catalog, TAIL_SIZE);
    if (!index)
        return;
    uint8_t tail[TAIL_SIZE];
    fill_header(tail, CHUNK_TAIL, sizeof index, sizeof index);
    store_bytes(tail + CHUNK_HEADER_SIZE, index, sizeof index);
    append(writer, tail, sizeof tail);
}

gcnsim_status chunk_writer_close(struct chunk_writer *writer, gcnsim_error *error) {
    gcnsim_status status = GCNSIM_OK;
    if (writer->is_open) {
        write_ending(writer);
        if (close(writer->descriptor) != 0 && !writer->failure)
            writer->failure = errno;
        restore_or_delete_earlier_file(writer);
        if (writer->failure)
            status = refuse_file(writer, error);
    }
    ZSTD_freeCCtx(writer->compressor);
    free(writer->packed.bytes);
    free(writer->record.bytes);
    free(writer->catalog.bytes);
    free(writer->replaced);
    free(writer->path);
    return status;
}
