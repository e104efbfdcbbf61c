// An open trace. The catalog is read at once; directories and steps are read on demand, and a few are kept.
// Nothing in the file is trusted: what these structures hold has been checked.
#ifndef SIM_TRACE_READER_H
#define SIM_TRACE_READER_H

#include "sim/support/error.h"
#include "sim/trace/counts.h"
#include "sim/trace/format.h"

#include <zstd.h>

struct image_copy {
    uint64_t address, offset;
};

struct trace_run {
    gcnsim_trace_run info;
    uint64_t code;
    size_t first_block, end_block;
    LIST(gcnsim_trace_buffer) buffers, variables;
    LIST(struct image_copy) images;
    const gcnsim_trace_stage *stage; // NULL until it is read
    const gcnsim_trace_colors *colors[GCNSIM_TARGET_MRTZ + 1];
    LIST(gcnsim_finding) findings;
    uint64_t counts_offset; // or 0
    bool has_counts;
    struct count_table counts;
};

struct trace_source {
    gcnsim_trace_source info;
    uint64_t offset; // of its text; 0 if there is none, or once that is read
};

struct listing_chunk {
    uint64_t code, offset;
};

struct trace_listing {
    uint64_t code;
    LIST(gcnsim_trace_line) lines;
    bool has_export_sites;
    LIST(struct export_site) export_sites; // by address
};

struct trace_section {
    const char *name;
    uint64_t owner, number, offset;
};

static inline bool is_section(const struct trace_section *section, const char *name, enum section_owner owner,
                              uint64_t number) {
    return section->owner == owner && section->number == number && !strcmp(section->name, name);
}

struct launch_scope {
    uint64_t entry;
    const gcnsim_scope *scope;
};

// The debug sections of one code, joined.
struct trace_debug_info {
    uint64_t code;
    LIST(gcnsim_code_range) ranges;
    LIST(const gcnsim_source_type *) types;
    LIST(struct launch_scope) launches;
    bool is_out_of_memory;
};

// Structures in sorted lists start with their key, as LIST_COUNT_BELOW needs.
struct trace_block {
    uint64_t first_order;
    uint64_t step_count;
    uint64_t first_wave, wave_count; // those that start here
    uint64_t lowest_group, highest_group;
    uint64_t directory_offset, steps_offset;
    size_t first_range, range_count;
    struct directory *directory; // NULL unless it is cached
};

// Says that a block continues a wave from an earlier block.
struct continuation {
    uint64_t wave, first_step;
    size_t block;
};

struct workgroup_entry {
    uint64_t first_wave, run;
    uint32_t id[3], size;
};

enum { MAX_LISTED_REGISTERS = 32 };

struct instruction_entry {
    uint64_t run;
    gcnsim_trace_count count; // with its address
    const char *text;
    bool is_barrier;
    size_t first_register, read_count, write_count;
};

// What one wave did within a block.
struct piece {
    uint64_t wave, first_step, step_count;
    bool has_ended;
    struct span barriers;
};

struct piece_key {
    uint64_t wave;
    size_t piece;
};

struct directory {
    uint8_t *bytes;
    size_t size;
    LIST(struct workgroup_entry) workgroups;
    LIST(struct instruction_entry) instructions;
    LIST(gcnsim_register) registers;
    LIST(struct piece) pieces;
    LIST(struct piece_key) keys; // by wave
};

struct decoded_step {
    uint64_t pc, next_pc, exec;
    uint32_t piece, number_in_piece, instruction;
    uint32_t first_change, change_count, first_access, access_count;
    bool is_unfinished;
};

struct decoded_piece {
    uint64_t pc;
    uint32_t first_change, change_count; // its keyframe
    uint32_t start;                      // how many steps of the block come before that
    uint32_t first_step;                 // in `steps_by_piece`
};

struct lds_keyframe {
    uint64_t first_wave;
    struct span bytes;
};

struct decoded_block {
    size_t block;
    uint64_t last_use; // 0 while it holds nothing
    uint8_t *bytes;
    struct decoded_step *steps;
    struct decoded_piece *pieces;
    uint32_t *steps_by_piece;
    LIST(gcnsim_trace_change) changes;
    LIST(gcnsim_access) accesses;
    LIST(struct lds_keyframe) lds;
    uint32_t *values; // that changes point to
    size_t room;      // the size of chunk that the values, changes and accesses are allocated for
};

enum { DECODED_BLOCKS = 4 };

struct gcnsim_trace {
    char *path;
    int descriptor;
    ZSTD_DCtx *decompressor;
    gcnsim_trace_summary summary;
    struct arena arena;
    LIST(uint8_t *) kept_chunks; // kept because strings point into them
    LIST(struct trace_run) runs;
    LIST(struct trace_source) sources;
    LIST(struct listing_chunk) listing_chunks;
    LIST(struct trace_listing) listings;
    LIST(struct trace_section) sections;
    LIST(struct trace_debug_info) debug_infos;
    LIST(struct trace_block) blocks;
    LIST(struct touched_range) ranges;
    LIST(struct continuation) continuations; // by wave and block
    size_t directory_memory;
    struct decoded_block decoded[DECODED_BLOCKS];
    uint64_t clock;
};

// A position, found in the file. It is valid until the next directory or block is read.
struct trace_place {
    size_t block;
    const struct directory *directory;
    const struct decoded_block *decoded;
    size_t piece;
    uint32_t steps_done;  // of the piece
    uint32_t block_steps; // of the block that come before the position
};

// chunk_reader.c

struct chunk_header {
    uint32_t kind, packed_size, size;
};

// Returns false if there is no valid header at the offset, or if the file ends within its chunk.
bool read_chunk_header(const gcnsim_trace *trace, uint64_t offset, struct chunk_header *header);
// Reads and unpacks a chunk. The caller frees `*bytes`, which has a NUL after its last byte.
gcnsim_status read_chunk(gcnsim_trace *trace, uint64_t offset, enum chunk_kind kind, uint8_t **bytes,
                         size_t *size, gcnsim_error *error);
// Like read_chunk, but the content lasts as long as the trace.
gcnsim_status read_kept_chunk(gcnsim_trace *trace, uint64_t offset, enum chunk_kind kind,
                              struct span *content, gcnsim_error *error);
gcnsim_status fail_damaged(const gcnsim_trace *trace, uint64_t offset, gcnsim_error *error);

// catalog.c

// Reads records up to the first bad one, which sets `is_bad`. It fails only if memory runs out.
gcnsim_status read_catalog(gcnsim_trace *trace, struct decoder *in, gcnsim_error *error);
void complete_catalog(gcnsim_trace *trace);

// code_reader.c

// Reads the source's lines on first use. Returns false if memory runs out.
bool read_source_text(gcnsim_trace *trace, struct trace_source *source);

// Reads the run's listing on first use. The result is valid until another listing is read.
gcnsim_status find_listing(gcnsim_trace *trace, uint64_t run, struct trace_listing **listing,
                           gcnsim_error *error);

// directory.c

// Returns NULL if there is none.
struct trace_run *find_trace_run(gcnsim_trace *trace, uint64_t index, gcnsim_error *error);
// The directory is valid until the next one is read.
gcnsim_status read_block_directory(gcnsim_trace *trace, size_t index, const struct directory **found,
                                   gcnsim_error *error);
void forget_directories(gcnsim_trace *trace);
// Finds the block that has the step. For a step outside the trace, that is the wave's first or last block.
gcnsim_status find_piece(gcnsim_trace *trace, gcnsim_trace_position position, struct trace_place *place,
                         gcnsim_error *error);

// decoded_block.c

gcnsim_status read_decoded_block(gcnsim_trace *trace, size_t block, const struct directory **directory,
                                 const struct decoded_block **found, gcnsim_error *error);
void forget_block(struct decoded_block *decoded);

// steps.c

gcnsim_status find_trace_place(gcnsim_trace *trace, gcnsim_trace_position position, struct trace_place *place,
                               gcnsim_error *error);

#endif
