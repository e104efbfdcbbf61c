// Appends chunks to a trace file, keeps its catalog, and ends it with the index.
#ifndef SIM_TRACE_CHUNK_WRITER_H
#define SIM_TRACE_CHUNK_WRITER_H

#include "sim/trace/coding.h"
#include "sim/trace/format.h"

#include <zstd.h>

struct chunk_writer {
    char *path;
    char *replaced, *set_aside; // the real path of an earlier file, and where that waits; or NULL
    uint64_t max_size;
    bool is_open;
    int descriptor;
    uint64_t size;      // of the file
    bool is_full;       // a chunk would have passed the limit, so only the catalog goes on
    uint64_t held_back; // room that steps must leave for the pictures of a draw
    int failure;        // the errno of a write that failed, after which nothing is written
    ZSTD_CCtx *compressor;
    struct byte_buffer packed;
    struct byte_buffer record;  // the body of the catalog's next record
    struct byte_buffer catalog; // all records so far
    size_t catalog_written;
};

gcnsim_status chunk_writer_open(struct chunk_writer *writer, gcnsim_error *error);

static inline bool takes_chunks(const struct chunk_writer *writer) {
    return !writer->is_full && !writer->failure;
}

// Returns the chunk's offset, or 0 if it was not written.
uint64_t write_chunk(struct chunk_writer *writer, enum chunk_kind kind, const struct byte_buffer *content);

// Writes a chunk that a trace can do without, if it ends before byte `limit` of the file. It may follow the
// last block of a full trace, and never makes a trace full. Returns its offset, or 0.
uint64_t write_attachment(struct chunk_writer *writer, enum chunk_kind kind,
                          const struct byte_buffer *content, uint64_t limit);

// Adds `record` to the catalog.
void add_to_catalog(struct chunk_writer *writer, enum catalog_record kind);

// Writes a named section that belongs to a code or a run, and adds it to the catalog.
void write_section(struct chunk_writer *writer, const char *name, enum section_owner owner, uint64_t number,
                   const struct byte_buffer *content);

// Writes the records that are new. A reader knows of no chunk until they name it.
void write_catalog(struct chunk_writer *writer);

// Ends the file if it was opened, and frees everything.
gcnsim_status chunk_writer_close(struct chunk_writer *writer, gcnsim_error *error);

// Puts back the file that had the trace's name before, if there was one.
void restore_earlier_file(const struct chunk_writer *writer);

#endif
