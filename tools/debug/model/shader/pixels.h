// Which pixel or vertex a lane stands for, and the pictures of a draw. An item is one lane of a whole run,
// and a fragment is an item that covers a pixel.
#ifndef DEBUG_MODEL_SHADER_PIXELS_H
#define DEBUG_MODEL_SHADER_PIXELS_H

#include "debug/model/debugger.h"
#include "host/image/picture.h"

#define NO_ITEM SIZE_MAX

enum { QUAD_LANES = 4, LANE_TEXT_SIZE = 96 };

struct pixel {
    uint32_t x, y;
};

// It is empty for a kernel, and where the trace lacks the description or has a damaged one.
const gcnsim_trace_stage *stage_of(gcnsim_trace *trace, uint64_t run);

static inline size_t item_of(const gcnsim_trace_wave *wave, uint32_t lane) {
    return (size_t)wave->workgroup[0] * GCNSIM_LANES + lane;
}

// Returns false for a lane without a quad. A helper lane's pixel may lie outside the picture.
bool find_pixel_of(const gcnsim_trace_stage *stage, size_t item, struct pixel *pixel);

// These take an item that has a pixel.
bool is_helper(const gcnsim_trace_stage *stage, size_t item);
bool is_discarded(const gcnsim_trace_stage *stage, size_t item);

// The first fragment of the pixel from item `first` on, or NO_ITEM.
size_t next_fragment(const gcnsim_trace_stage *stage, struct pixel pixel, size_t first);

// The pixel's last fragment that was not discarded, or else its last, or else NO_ITEM.
size_t visible_fragment(const gcnsim_trace_stage *stage, struct pixel pixel);

// Such as "pixel 3,4", "helper pixel 3,5" or "vertex 7". It is empty if the trace does not say.
const char *name_item(const gcnsim_trace_stage *stage, size_t item, char text[LANE_TEXT_SIZE]);

// Such as "quad 2, top left, primitive 0, discarded". It is empty for an item without a pixel.
const char *describe_fragment(const gcnsim_trace_stage *stage, size_t item, char text[LANE_TEXT_SIZE]);

// The target that the draw's picture shows, or else the first that it exported to.
unsigned main_target(const gcnsim_trace_stage *stage);

// Reads X,Y.
gcnsim_status parse_pixel(const char *text, struct pixel *pixel, gcnsim_error *error);

// Paints what a draw exported to one target, on its background. The caller frees the picture.
gcnsim_status paint_target(gcnsim_trace *trace, uint64_t run, unsigned target, struct picture *picture,
                           gcnsim_error *error);

// What a test expected the draw to show. The pixels belong to the trace, and are NULL if there is none.
struct expected_picture {
    struct picture picture;
    unsigned within; // how far a channel may be off, in steps of 1/255
};

// For the cursor's run. It is valid until the cursor leaves that.
const struct expected_picture *debugger_expected_picture(struct debugger *debugger);

#endif
