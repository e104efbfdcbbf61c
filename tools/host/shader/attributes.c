// A pixel shader's 'attributes': a value for each vertex.
#include "host/base/failure.h"
#include "host/data/values.h"
#include "host/settings/value.h"
#include "host/shader/setup.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum half { WHOLE, LOW_HALF, HIGH_HALF };

struct attribute_name {
    unsigned index;
    int channel; // -1 for all
    enum half half;
};

struct reader {
    const struct stage_setup *setup;
    size_t vertex_count;
    uint32_t *parameters;
    bool has_warned;
    uint8_t given_halves[GCNSIM_MAX_ATTRIBUTES]; // two bits for each channel
};

// attr3, attr3.y, attr3.y.lo or attr3.y.hi
static gcnsim_status read_name(const struct node *key, struct attribute_name *name, gcnsim_error *error) {
    static const char channels[] = "xyzw";
    *name = (struct attribute_name){.channel = -1};
    char *rest = NULL;
    unsigned long index = GCNSIM_MAX_ATTRIBUTES;
    if (!strncasecmp(key->text, "attr", 4) && isdigit((unsigned char)key->text[4]))
        index = strtoul(key->text + 4, &rest, 10);
    if (rest && *rest == '.' && rest[1] && strchr(channels, tolower((unsigned char)rest[1]))) {
        name->channel = (int)(strchr(channels, tolower((unsigned char)rest[1])) - channels);
        name->half = !strcasecmp(rest + 2, ".lo")   ? LOW_HALF
                     : !strcasecmp(rest + 2, ".hi") ? HIGH_HALF
                                                    : WHOLE;
        rest += name->half ? strlen(rest) : 2;
    }
    if (!rest || *rest || index >= GCNSIM_MAX_ATTRIBUTES)
        return refuse_at(key, error, "'%.80s' is no attribute; write attr0 to attr31, attr0.x, or attr0.x.hi",
                         key->text);
    name->index = (unsigned)index;
    return GCNSIM_OK;
}

gcnsim_status read_flat_attributes(const struct stage_setup *setup, gcnsim_error *error) {
    const struct node *flat = value_of(setup->settings->flat);
    for (size_t i = 0; i < item_count(flat); i++) {
        struct attribute_name name;
        TRY(read_name(item_at(flat, i), &name, error));
        if (name.channel >= 0)
            return refuse_at(item_at(flat, i), error, "an attribute is flat as a whole; write attr%u",
                             name.index);
        setup->stage->shader.attributes[name.index] |= GCNSIM_ATTRIBUTE_FLAT;
    }
    return GCNSIM_OK;
}

static gcnsim_status claim_channels(struct reader *reader, const struct node *key, struct attribute_name name,
                                    const struct node *value, gcnsim_error *error) {
    unsigned halves = name.half ? name.half : LOW_HALF | HIGH_HALF, claimed = 0;
    for (int channel = 0; channel < CHANNELS; channel++)
        if (name.channel < 0 ? (size_t)channel < value->items[0]->count : channel == name.channel)
            claimed |= halves << 2 * channel;
    unsigned repeated = claimed & reader->given_halves[name.index];
    if (repeated)
        return refuse_at(key, error, "attr%u.%c is given two values", name.index,
                         "xyzw"[__builtin_ctz(repeated) / 2]);
    reader->given_halves[name.index] |= (uint8_t)claimed;
    return GCNSIM_OK;
}

static gcnsim_status measure(void *context, const struct node *key, const struct node *value,
                             gcnsim_error *error) {
    struct reader *reader = context;
    const struct stage_setup *setup = reader->setup;
    struct attribute_name name;
    TRY(read_name(key, &name, error));
    TRY(need_items(value, key->text, error));
    if (name.half)
        setup->stage->shader.attributes[name.index] |= GCNSIM_ATTRIBUTE_F16;
    if (name.index >= setup->stage->draw.parameter_count)
        setup->stage->draw.parameter_count = name.index + 1;
    size_t count = item_count(value);
    if (name.channel < 0 && (value->kind != NODE_LIST || value->items[0]->kind != NODE_LIST))
        return refuse_at(key, error, "%s needs a list of channels for each vertex; or give %s.x", key->text,
                         key->text);
    TRY(claim_channels(reader, key, name, value, error));
    if (!reader->vertex_count && count % PRIMITIVE_VERTICES == 0)
        reader->vertex_count = count;
    if (count != 1 && count != reader->vertex_count)
        return refuse_at(value, error,
                         "%s has %zu values; it needs one for each of the %zu vertices, or one for all",
                         key->text, count, reader->vertex_count ? reader->vertex_count : PRIMITIVE_VERTICES);
    return GCNSIM_OK;
}

// Interpolating the integer 1 gives a denormal, which is hardly ever meant.
static gcnsim_status warn_of_integer(struct reader *reader, const struct node *node, gcnsim_error *error) {
    if (reader->has_warned || strpbrk(node->text, "xXbBoO"))
        return GCNSIM_OK;
    reader->has_warned = true;
    refuse_at(node, error, "warning: the integer %s is raw bits; for the float write %s.0", node->text,
              node->text);
    add_word(&reader->setup->request->warnings, "%s", error->message);
    return GCNSIM_OK;
}

static gcnsim_status set_channel(struct reader *reader, struct attribute_name name, size_t vertex,
                                 const struct node *node, gcnsim_error *error) {
    const struct stage_setup *setup = reader->setup;
    uint32_t control = setup->stage->shader.attributes[name.index];
    struct value value;
    TRY(read_value(setup->request->memory, node, GCNSIM_TYPE_UNKNOWN, name.half ? 2 : 4, &value, error));
    if (control & GCNSIM_ATTRIBUTE_F16 && value.type == GCNSIM_TYPE_F32 && !value.is_bits)
        TRY(read_value(setup->request->memory, node, GCNSIM_TYPE_F16, 2, &value, error));
    size_t size = type_size(value.type);
    if (size > (name.half ? 2 : 4))
        return refuse_at(node, error, "'%.80s' has too many bits for this channel", node->text);
    if (value.is_bits && value.bits && !(control & GCNSIM_ATTRIBUTE_FLAT))
        TRY(warn_of_integer(reader, node, error));
    uint32_t *dword =
        &reader->parameters[(vertex * setup->stage->draw.parameter_count + name.index) * CHANNELS +
                            name.channel];
    memcpy((char *)dword + (name.half == HIGH_HALF ? 2 : 0), &value.bits, size);
    setup->stage->draw.missing_channels[name.index] &= (uint8_t)~(1U << name.channel);
    return GCNSIM_OK;
}

static gcnsim_status fill(void *context, const struct node *key, const struct node *value,
                          gcnsim_error *error) {
    struct reader *reader = context;
    struct attribute_name name;
    TRY(read_name(key, &name, error));
    for (size_t vertex = 0; vertex < reader->vertex_count; vertex++) {
        const struct node *item = item_at(value, item_count(value) == 1 ? 0 : vertex);
        if (name.channel >= 0) {
            TRY(set_channel(reader, name, vertex, item, error));
            continue;
        }
        if (item->kind != NODE_LIST || !item->count || item->count > CHANNELS ||
            item->count != value->items[0]->count)
            return refuse_at(item, error, "each vertex of %s needs the same 1 to 4 channels", key->text);
        for (int channel = 0; channel < (int)item->count; channel++)
            TRY(set_channel(reader, (struct attribute_name){name.index, channel, WHOLE}, vertex,
                            item->items[channel], error));
    }
    return GCNSIM_OK;
}

// Default attributes let any shader draw something.
static gcnsim_status assume_attributes(struct reader *reader) {
    const struct stage_setup *setup = reader->setup;
    gcnsim_draw *draw = &setup->stage->draw;
    for (size_t i = 0; i < reader->vertex_count * draw->parameter_count; i++) {
        size_t corner = i / draw->parameter_count % PRIMITIVE_VERTICES;
        bool is_f16 = setup->stage->shader.attributes[i % draw->parameter_count] & GCNSIM_ATTRIBUTE_F16;
        const bool values[CHANNELS] = {corner == 1, corner == 2, false, true};
        for (unsigned channel = 0; channel < CHANNELS; channel++)
            store_real(is_f16 ? GCNSIM_TYPE_F16 : GCNSIM_TYPE_F32, values[channel],
                       &reader->parameters[i * CHANNELS + channel]);
    }
    memset(draw->missing_channels, 0, sizeof draw->missing_channels);
    add_word(&setup->request->warnings,
             "gcnsim: assuming that each attribute is (u, v, 0, 1), where u and v run from 0 to 1");
    return GCNSIM_OK;
}

gcnsim_status read_attributes(const struct stage_setup *setup, gcnsim_error *error) {
    if (setup->stage->module)
        return read_fragment_inputs(setup, error);
    gcnsim_draw *draw = &setup->stage->draw;
    struct reader reader = {setup, .vertex_count = draw->primitive_count * PRIMITIVE_VERTICES};
    TRY(visit_entries(setup->settings->attributes, "attributes", measure, &reader, error));
    if (!reader.vertex_count)
        reader.vertex_count = PRIMITIVE_VERTICES;
    draw->primitive_count = reader.vertex_count / PRIMITIVE_VERTICES;
    bool is_assumed = !draw->parameter_count && setup->is_for_picture;
    if (is_assumed)
        draw->parameter_count = setup->stage->shader.attribute_count;
    if (!draw->parameter_count)
        return GCNSIM_OK;
    float *parameters;
    TRY(allocate_floats(setup->request->memory, reader.vertex_count * draw->parameter_count * CHANNELS,
                        &parameters, error));
    draw->parameters = parameters;
    reader.parameters = (uint32_t *)parameters;
    // Without a vertex shader, attribute N comes from parameter N, whatever the code object's metadata says.
    for (uint32_t i = 0; i < GCNSIM_MAX_ATTRIBUTES; i++) {
        setup->stage->shader.attributes[i] =
            (setup->stage->shader.attributes[i] & ~(uint32_t)GCNSIM_ATTRIBUTE_PARAMETER) | i;
        draw->missing_channels[i] = 0xf;
    }
    return is_assumed ? assume_attributes(&reader)
                      : visit_entries(setup->settings->attributes, "attributes", fill, &reader, error);
}
