#include "host/shader/exports.h"

#include "host/base/failure.h"
#include "host/data/values.h"

#include <ctype.h>
#include <string.h>

static const char channel_names[] = "xyzw";

// A count of 0 stands for one target that has no number.
static const struct {
    const char *prefix;
    unsigned first, count;
} kinds[] = {{"mrtz", GCNSIM_TARGET_MRTZ, 0},
             {"mrt", GCNSIM_TARGET_MRT0, GCNSIM_TARGET_MRTZ},
             {"pos", GCNSIM_TARGET_POS0, 4},
             {"param", GCNSIM_TARGET_PARAM0, GCNSIM_MAX_ATTRIBUTES}};

struct label name_export_target(unsigned target) {
    struct label name = {"mrtz"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (target - kinds[i].first < kinds[i].count)
            snprintf(name.text, sizeof name.text, "%s%u", kinds[i].prefix, target - kinds[i].first);
    return name;
}

unsigned exported_channels(const struct shader_stage *stage, unsigned target) {
    unsigned channels = 0;
    for (size_t item = 0; item < stage->item_count && channels != 0xf; item++)
        channels |= export_of(stage, item, target).channels;
    return channels;
}

gcnsim_type type_of_channel(const struct shader_stage *stage, unsigned target, unsigned channel) {
    for (size_t i = 0; stage->module && i < stage->module->outputs.count; i++) {
        const struct shader_output *output = &stage->module->outputs.items[i];
        if (output->target == target && channel - output->first_channel < output->channel_count)
            return output->type;
    }
    return GCNSIM_TYPE_UNKNOWN;
}

bool parse_export_name(const char *text, struct export_name *name) {
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strncasecmp(text, kinds[i].prefix, strlen(kinds[i].prefix)) != 0)
            continue;
        char *rest = (char *)text + strlen(kinds[i].prefix);
        bool has_number = kinds[i].count && isdigit((unsigned char)*rest);
        unsigned long number = has_number ? strtoul(rest, &rest, 10) : 0;
        if (kinds[i].count && (!has_number || number >= kinds[i].count))
            return false;
        const char *channel =
            *rest == '.' && rest[1] ? strchr(channel_names, tolower((unsigned char)rest[1])) : NULL;
        *name = (struct export_name){kinds[i].first + (unsigned)number,
                                     channel ? (int)(channel - channel_names) : -1};
        return !rest[channel ? 2 : 0];
    }
    return false;
}

// An integer output's value N is painted as N/255.
static void paint_item(const struct shader_stage *stage, size_t item, unsigned target, uint8_t *pixel) {
    gcnsim_type type = type_of_channel(stage, target, 0);
    if (!gcnsim_paint_export(stage->result.exports, item, target, pixel) || !type || type_is_float(type))
        return;
    gcnsim_export export = export_of(stage, item, target);
    for (unsigned channel = 0; channel < CHANNELS; channel++)
        if (export.channels >> channel & 1 && !(type == GCNSIM_TYPE_I32 && (int32_t)export.bits[channel] < 0))
            pixel[channel] = (uint8_t)min_u64(export.bits[channel], UINT8_MAX);
}

static size_t pixel_index(const gcnsim_draw *draw, size_t item) {
    const gcnsim_quad *quad = &draw->quads[item / QUAD_PIXELS];
    return (quad->y + item % QUAD_PIXELS / 2) * draw->width + quad->x + item % 2;
}

// Without this warning, a picture of only the background would look as if the shader had drawn it.
static void warn_if_blank(struct shader_request *request) {
    if (exported_channels(&request->main, request->shown_target))
        return;
    unsigned target = GCNSIM_TARGET_MRT0;
    while (target <= GCNSIM_TARGET_MRTZ && !exported_channels(&request->main, target))
        target++;
    if (target <= GCNSIM_TARGET_MRTZ)
        add_word(&request->warnings,
                 "gcnsim: warning: the picture shows %s, to which nothing was exported; 'show' can choose %s",
                 name_export_target(request->shown_target).text, name_export_target(target).text);
}

gcnsim_status paint(struct shader_request *request, struct picture *picture, gcnsim_error *error) {
    const struct shader_stage *stage = &request->main;
    TRY(create_picture(stage->draw.width, stage->draw.height, false, picture, error));
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
        memcpy(&picture->pixels[i * CHANNELS], request->background, CHANNELS);
    warn_if_blank(request);
    for (size_t item = 0; item < stage->item_count; item++)
        if (is_valid_item(stage, item))
            paint_item(stage, item, request->shown_target,
                       &picture->pixels[pixel_index(&stage->draw, item) * CHANNELS]);
    return GCNSIM_OK;
}
