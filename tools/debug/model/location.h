// Locations: the registers and memory that a user can print, watch or trace back. The help calls one a PLACE.
#ifndef DEBUG_MODEL_LOCATION_H
#define DEBUG_MODEL_LOCATION_H

#include "debug/model/debugger.h"

enum { MAX_LOCATION_SIZE = 4096, LOCATION_TEXT_SIZE = 96 };

struct location {
    bool is_memory;
    gcnsim_register reg;
    uint32_t lane; // or GCNSIM_EVERY_LANE; of a scalar register, the lane whose bit is meant
    gcnsim_trace_span span;
};

static inline gcnsim_register exec_register(void) {
    enum { EXEC_OPERAND = 126 };
    return (gcnsim_register){GCNSIM_FILE_SCALAR, EXEC_OPERAND, 2};
}

static inline bool registers_overlap(gcnsim_register a, gcnsim_register b) {
    return a.file == b.file && a.first < b.first + b.count && b.first < a.first + a.count;
}

// Bit N is set if the step changed lane N. A scalar register counts as lane 0.
static inline uint64_t changed_lanes(const gcnsim_trace_change *change) {
    uint64_t lanes = 0;
    for (unsigned lane = 0; lane < (gcnsim_has_lanes(change->reg) ? GCNSIM_LANES : 1); lane++)
        lanes |= (uint64_t)(change->before[lane] != change->after[lane]) << lane;
    return lanes;
}

static inline bool touches(const gcnsim_access *access, gcnsim_trace_span span) {
    return !access->is_dropped && access->space == span.space &&
           (access->address - span.address < span.size || span.address - access->address < access->size);
}

// Reads, in any letter case and with or without gdb's $:
//   v3  v3[37]  v[2:3][37]  s[4:5]  vcc  vcc[37]      registers, and lanes of them
//   lds[0x40]  lds[0x40,16]  lds:0x40                 4 bytes, or as many as given; also gds, scratch and mem
//   *0x1000000000  0x1000000000  *v[2:3]  lds[v1+8]   an address is a sum of numbers, registers and buffers
//   y[5]  y+20                                        element 5 of the buffer named y; its byte 20
// A register in an address is read in the cursor's lane, unless it names one.
gcnsim_status parse_location(const struct debugger *debugger, const char *text, struct location *location,
                             gcnsim_error *error);

// Writes a name that parse_location reads back: "v3[37]", "lds[0x40]", or "y[5]" within a named buffer.
void name_location(const gcnsim_trace_run *run, const struct location *location,
                   char text[LOCATION_TEXT_SIZE]);

// The buffer that holds the address, or NULL.
const gcnsim_trace_buffer *buffer_at(const gcnsim_trace_run *run, uint64_t address);

// A label such as "buffer 'y'" has the name in quotes. Returns its length, or 0 if there is none.
size_t buffer_name(const gcnsim_trace_buffer *buffer, const char **name);

// The buffer whose name is the first `length` characters of `wanted`, or NULL.
const gcnsim_trace_buffer *buffer_named(const gcnsim_trace_run *run, const char *wanted, size_t length);

// Whether name_location names the span as an element of a buffer.
bool has_buffer_name(const gcnsim_trace_run *run, gcnsim_trace_span span);

// The element type of the buffer in which the span starts, or GCNSIM_TYPE_UNKNOWN.
gcnsim_type element_type_at(const gcnsim_trace_run *run, gcnsim_trace_span span);

// Memory of no type is counted in dwords.
size_t element_size(gcnsim_type type);

// The size in bytes, for one lane. A lane of a mask reads as a dword that is 0 or 1.
size_t location_size(const struct location *location);

// Reads the location's bytes at the cursor, at most MAX_LOCATION_SIZE. GCNSIM_EVERY_LANE stands for the
// cursor's lane. `is_known` is false if no recorded step touched one of the bytes.
gcnsim_status read_location(struct debugger *debugger, const struct location *location, void *bytes,
                            bool *is_known, gcnsim_error *error);
// The same at another position of the cursor's wave.
gcnsim_status read_location_at(struct debugger *debugger, gcnsim_trace_position position,
                               const struct location *location, void *bytes, bool *is_known,
                               gcnsim_error *error);

#endif
