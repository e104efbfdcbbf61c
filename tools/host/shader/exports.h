// What a shader has exported: the names of the targets, and the picture.
#ifndef HOST_SHADER_EXPORTS_H
#define HOST_SHADER_EXPORTS_H

#include "host/arguments/argument.h"
#include "host/shader/request.h"

struct export_name {
    unsigned target;
    int channel; // -1 for all
};

// Reads a name such as "mrt0" or "param3.y".
bool parse_export_name(const char *text, struct export_name *name);
struct label name_export_target(unsigned target);

static inline gcnsim_export export_of(const struct shader_stage *stage, size_t item, unsigned target) {
    return gcnsim_read_export(stage->result.exports, item, target);
}

static inline bool is_valid_item(const struct shader_stage *stage, size_t item) {
    return gcnsim_is_valid(stage->result.exports, item);
}

// The type that the shader's source gives a channel, or GCNSIM_TYPE_UNKNOWN.
gcnsim_type type_of_channel(const struct shader_stage *stage, unsigned target, unsigned channel);

// Returns a bit for each channel that any item has written.
unsigned exported_channels(const struct shader_stage *stage, unsigned target);

// Paints the main stage's valid pixels in their order, and may add a warning to the request. The picture must
// be freed even if this fails.
gcnsim_status paint(struct shader_request *request, struct picture *picture, gcnsim_error *error);

#endif
