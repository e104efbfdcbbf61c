// The numbers of the trace file, which docs/trace-format.md describes.
#ifndef SIM_TRACE_FORMAT_H
#define SIM_TRACE_FORMAT_H

#include "isa/registers.h"

#include <gcnsim/trace.h>

#define TRACE_MAGIC "\211GCNTRC\n"

enum {
    TRACE_VERSION = 1,
    TRACE_MAGIC_SIZE = sizeof TRACE_MAGIC - 1,
    TRACE_HEADER_SIZE = TRACE_MAGIC_SIZE + 4,
    CHUNK_HEADER_SIZE = 16,
    TAIL_SIZE = CHUNK_HEADER_SIZE + 8,
    MAX_CHUNK_SIZE = 64 << 20, // before and after compression
    MAX_ATTACHMENT_SIZE =
        60 << 20, // of an image or a run's section; it fits a chunk even if it does not pack
    MAX_TRACE_LDS = 1 << 20,
    MAX_TRACE_GROUP_WAVES = 64,
};

#define FOUR_LETTERS(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

enum chunk_kind {
    CHUNK_CATALOG = FOUR_LETTERS('C', 'A', 'T', 'A'),
    CHUNK_LISTING = FOUR_LETTERS('L', 'I', 'S', 'T'),
    CHUNK_SOURCE = FOUR_LETTERS('S', 'R', 'C', 'E'),
    CHUNK_DIRECTORY = FOUR_LETTERS('D', 'I', 'R', 'E'),
    CHUNK_STEPS = FOUR_LETTERS('S', 'T', 'E', 'P'),
    CHUNK_COUNTS = FOUR_LETTERS('C', 'N', 'T', 'S'),
    CHUNK_SECTION = FOUR_LETTERS('S', 'E', 'C', 'T'),
    CHUNK_IMAGE = FOUR_LETTERS('I', 'M', 'A', 'G'),
    CHUNK_INDEX = FOUR_LETTERS('I', 'N', 'D', 'X'),
    CHUNK_TAIL = FOUR_LETTERS('T', 'A', 'I', 'L'),
};

enum catalog_record {
    RECORD_RUN = 1,
    RECORD_BUFFER,
    RECORD_LISTING,
    RECORD_SOURCE,
    RECORD_BLOCK,
    RECORD_PROGRESS,
    RECORD_FINDING,
    RECORD_RUN_END,
    RECORD_TRACE_END,
    RECORD_SECTION,
    RECORD_ADDRESSES,
    RECORD_IMAGE,
    RECORD_VARIABLE,
};

enum section_owner { OWNER_CODE, OWNER_RUN };

#define DEBUG_SECTION "debug"

#define STAGE_SECTION "stage"
#define DISCARDS_SECTION "discards"
#define COLORS_SECTION "colors %u" // of one export target

enum debug_record {
    RECORD_FILE = 1,
    RECORD_TYPE,
    RECORD_SCOPE,
    RECORD_RANGE,
    RECORD_LAUNCH_SCOPE,
};

enum scope_flags { SCOPE_OWN = 1, SCOPE_KERNEL_BODY = 2, SCOPE_OPTIMISED = 4 };

enum directory_record {
    RECORD_WORKGROUP = 1,
    RECORD_INSTRUCTION,
    RECORD_PIECE,
};

// What a steps chunk holds.
enum entry_kind {
    ENTRY_LDS,
    ENTRY_KEYFRAME,
    ENTRY_TURN,
    ENTRY_FIRST_INSTRUCTION, // a step; the excess over this is its instruction's index in the directory
};

enum step_flags {
    STEP_UNFINISHED = 1,
    STEP_ACCESSES = 2,
    STEP_EFFECTS = 4, // records that this version skips
};

enum column_coding { COLUMN_SAME, COLUMN_AFFINE, COLUMN_DELTAS, COLUMN_SOME };

// The columns of a step's accesses.
enum { ACCESS_FORM, ACCESS_LANE, ACCESS_ADDRESS, ACCESS_BEFORE = 4, ACCESS_AFTER = 6, ACCESS_COLUMNS = 8 };
enum { FORM_SPACE_SHIFT = 8, FORM_WRITE = 1 << 16, FORM_DROPPED = 1 << 17 };

// Every register has one number.
enum {
    NUMBER_SCC = GCNSIM_TRACE_SCALARS,
    NUMBER_MODE,
    NUMBER_FIRST_VGPR,
    NUMBER_FIRST_AGPR = NUMBER_FIRST_VGPR + GCNSIM_TRACE_VECTORS,
    NUMBER_COUNT = NUMBER_FIRST_AGPR + GCNSIM_TRACE_VECTORS,
};

_Static_assert(GCNSIM_TRACE_SCALARS == SCALAR_REGISTER_COUNT && GCNSIM_TRACE_VECTORS == VGPR_COUNT,
               "a trace holds every register");

static inline unsigned number_of_register(gcnsim_register reg) {
    static const unsigned firsts[] = {[GCNSIM_FILE_VECTOR] = NUMBER_FIRST_VGPR,
                                      [GCNSIM_FILE_ACCUMULATOR] = NUMBER_FIRST_AGPR,
                                      [GCNSIM_FILE_SCC] = NUMBER_SCC,
                                      [GCNSIM_FILE_MODE] = NUMBER_MODE};
    return firsts[reg.file] + reg.first;
}

static inline gcnsim_register register_numbered(unsigned number) {
    gcnsim_register reg = {.file = number >= NUMBER_FIRST_AGPR   ? GCNSIM_FILE_ACCUMULATOR
                                   : number >= NUMBER_FIRST_VGPR ? GCNSIM_FILE_VECTOR
                                   : number == NUMBER_MODE       ? GCNSIM_FILE_MODE
                                   : number == NUMBER_SCC        ? GCNSIM_FILE_SCC
                                                                 : GCNSIM_FILE_SCALAR,
                           .count = 1};
    reg.first = (uint16_t)(number - number_of_register(reg));
    return reg;
}

// The number after the last of the same file.
static inline unsigned end_of_file(unsigned number) {
    gcnsim_register reg = register_numbered(number);
    unsigned size = number >= NUMBER_FIRST_VGPR ? GCNSIM_TRACE_VECTORS
                    : number >= NUMBER_SCC      ? 1
                                                : GCNSIM_TRACE_SCALARS;
    return number - reg.first + size;
}

static inline unsigned dwords_of_number(unsigned number) {
    return number >= NUMBER_FIRST_VGPR ? GCNSIM_LANES : 1;
}

// A range that covers addresses which a block's steps accessed, outside LDS. It may also cover many others.
struct touched_range {
    uint64_t first, last;
    bool is_written;
};

#endif
