// What goes into a lane of a shader and what comes out: attributes, descriptors and exports. It is worked out
// from all of the wave's recorded steps, whether they come before the cursor or after it.
#ifndef DEBUG_MODEL_SHADER_LANE_IO_H
#define DEBUG_MODEL_SHADER_LANE_IO_H

#include "debug/model/format.h"
#include "debug/model/shader/pixels.h"
#include "debug/model/why.h"

enum { VECTOR_SIZE = 4, IO_NAME_SIZE = 64, IO_TEXT_SIZE = 128 };

// One channel. At `step`, `reg` holds it.
struct io_value {
    char name[IO_NAME_SIZE]; // such as "uv.x" or "mrt0.x"
    char slot[16];           // the hardware's name, such as "attr0.x"
    uint64_t step;           // 0 for a channel that the lane does not have
    gcnsim_register reg;
    double value;
    gcnsim_type type; // f16, f32 or i32
};

// An attribute or an export target.
struct io_vector {
    char name[IO_NAME_SIZE], slot[16];
    bool is_output;
    unsigned target; // of an output
    size_t count;
    struct io_value channels[VECTOR_SIZE];
    bool has_color; // it is a colour or a depth, which a picture shows as `color`
    uint8_t color[PIXEL_SIZE];
};

static inline const struct io_value *first_channel(const struct io_vector *vector) {
    const struct io_value *value = vector->channels;
    while (!value->step)
        value++;
    return value;
}

struct used_descriptor {
    gcnsim_descriptor_kind kind;
    uint32_t dwords[GCNSIM_IMAGE_DESCRIPTOR_DWORDS];
    gcnsim_register reg; // at its first use
    uint64_t step;
    gcnsim_descriptor_info info;
    char name[IO_NAME_SIZE]; // of the memory that it describes, or empty
};

struct lane_io {
    LIST(struct io_vector) vectors; // the inputs, and then the outputs
    LIST(struct used_descriptor) descriptors;
    bool is_discarded;
    uint64_t valid_step; // of the export that decided that, or 0
};

// For the cursor's lane. It is valid until the cursor moves. A damaged trace gives what could be read.
const struct lane_io *debugger_lane_io(struct debugger *debugger);

// The output of this target, or NULL.
const struct io_vector *find_output(const struct lane_io *io, unsigned target);

// Finds a vector by its name or slot, such as "uv" or "mrt0", or one channel, such as "uv.x" or "mrt0.r".
// `*channel` is NULL for a whole vector. Returns NULL if there is none, or if a register has that name.
const struct io_vector *find_io_at_cursor(struct debugger *debugger, const char *name,
                                          const struct io_value **channel);

// "0.25", or "-" for a missing channel. Vectors are "(0.25, 1, -, -)". `digits` limits the precision, unless
// 0.
const char *format_io_value(const struct io_value *value, int digits, char text[FORMATTED_SIZE]);
const char *format_io_vector(const struct io_vector *vector, int digits, char text[IO_TEXT_SIZE]);

// The output that the next instruction exports in the cursor's lane, or NULL.
const struct io_vector *output_at_cursor(struct debugger *debugger);

// Whether the next instruction is the export that discards the lane's pixel.
bool is_discarded_at_cursor(struct debugger *debugger);

// The descriptor that these registers hold at the cursor, if the wave uses it; or NULL.
const struct used_descriptor *descriptor_in(struct debugger *debugger, gcnsim_register reg);

// "buffer", "image" or "sampler".
const char *descriptor_kind_name(gcnsim_descriptor_kind kind);

// The first attribute or texel that the next instruction reads in the cursor's lane, with its name.
bool find_named_read(struct debugger *debugger, struct why_node *node);

// As ask_why, for a register as it is at another step of the cursor's wave.
gcnsim_status ask_why_at(struct debugger *debugger, uint64_t step, gcnsim_register reg, size_t limit,
                         struct why *why, gcnsim_error *error);

#endif
