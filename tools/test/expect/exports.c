// Compares a shader's exports, valid pixels, buffers and images with what the case expects.
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/values.h"
#include "host/report/findings.h"
#include "test/expect/compare.h"
#include "test/expect/shader.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// All items of a run, or the one that a key such as "pixel 3,4" picks.
struct view {
    const struct shader_under_test *subject;
    const struct node *key; // NULL for all
    size_t first, count;    // `first` is SIZE_MAX for a pixel that nothing covers
};

void place_at_export(const struct shader_under_test *subject, size_t item, unsigned target,
                     struct failure *failure) {
    if (item != SIZE_MAX)
        failure->position = (struct position){.launch = subject->run->launch - 1,
                                              .workgroup = {(uint32_t)(item / GCNSIM_LANES)},
                                              .step = export_of(subject->stage, item, target).step,
                                              .lane = item % GCNSIM_LANES};
}

static bool is_covered(const struct shader_stage *stage, size_t item) {
    return item != SIZE_MAX &&
           (!stage->draw.quads || stage->draw.quads[item / QUAD_PIXELS].coverage >> item % QUAD_PIXELS & 1);
}

static struct label name_item(const struct shader_stage *stage, size_t item) {
    struct label name;
    if (stage->has_picture)
        snprintf(name.text, sizeof name.text, "pixel %zu,%zu",
                 stage->draw.quads[item / QUAD_PIXELS].x + item % 2,
                 stage->draw.quads[item / QUAD_PIXELS].y + item % QUAD_PIXELS / 2);
    else
        snprintf(name.text, sizeof name.text, "%s %zu",
                 stage->shader.stage == GCNSIM_STAGE_VERTEX ? "vertex" : "lane", item);
    return name;
}

// A comparison of all items skips helper lanes. If the case expects 'valid', it skips discarded pixels too.
static bool is_skipped(const struct view *view, size_t item) {
    const struct shader_under_test *subject = view->subject;
    if (view->key)
        return false;
    return lookup(subject->expect, "valid") ? !is_valid_item(subject->stage, item)
                                            : !is_covered(subject->stage, item);
}

// A compressed channel is compared with a float by its value, and with anything else by its bits.
static uint32_t bits_to_compare(const struct shader_under_test *subject, struct export_name name,
                                const gcnsim_export *export, const struct piece *piece) {
    float value = export->values[name.channel];
    uint32_t bits = export->bits[name.channel];
    if (!(export->compressed >> name.channel & 1))
        return bits;
    if (piece->type == GCNSIM_TYPE_F32 && !piece->is_bits)
        memcpy(&bits, &value, sizeof bits);
    else if (name.target < GCNSIM_TARGET_MRTZ &&
             subject->stage->shader.color_formats[name.target] == GCNSIM_COLOR_SINT16)
        bits = (uint32_t)(int32_t)value;
    return bits;
}

struct gathered {
    uint32_t *actual; // a skipped item holds its expected value
    size_t compared, missing, first_missing;
};

static size_t index_in(const struct piece *piece, size_t value) {
    return (piece->offset + value * piece->stride) / sizeof(uint32_t);
}

static void gather(const struct view *view, struct export_name name, const struct pattern *pattern,
                   struct gathered *gathered) {
    apply_pattern(pattern, gathered->actual);
    for (const struct piece *piece = pattern->items; piece < pattern->items + pattern->count; piece++) {
        for (size_t i = 0; i < piece->count; i++) {
            size_t index = index_in(piece, i), item = view->first + index;
            if (is_skipped(view, item))
                continue;
            gcnsim_export export = export_of(view->subject->stage, item, name.target);
            if (export.channels >> name.channel & 1 && is_valid_item(view->subject->stage, item)) {
                gathered->actual[index] = bits_to_compare(view->subject, name, &export, piece);
                gathered->compared++;
            } else if (!gathered->missing++) {
                gathered->first_missing = item;
            }
        }
    }
}

static bool is_all_skipped(const struct view *view, const struct piece *piece) {
    for (size_t i = 0; i < piece->count; i++)
        if (!is_skipped(view, view->first + index_in(piece, i)))
            return false;
    return true;
}

// A list must have values for the helper lanes in it, which are skipped. But a key such as `9` or `8-11` that
// names only skipped lanes would check nothing, so it fails.
static void report_skipped_keys(const struct view *view, const struct pattern *pattern,
                                const struct node *node) {
    const struct node *lanes = pattern->details ? lookup(pattern->details, "value") : node;
    for (size_t i = 0; lanes->kind == NODE_MAPPING && i < pattern->count; i++) {
        const struct piece *piece = &pattern->items[i];
        if (piece->key < lanes->count && is_all_skipped(view, piece)) {
            add_failure(&view->subject->run->result, piece->node,
                        "%s is expected in %s, which is no valid pixel", pattern->shape.name,
                        name_item(view->subject->stage, view->first + index_in(piece, 0)).text);
            return;
        }
    }
}

static void report_missing(const struct view *view, const char *title, const struct gathered *gathered,
                           const struct node *node) {
    const struct shader_under_test *subject = view->subject;
    struct test_result *result = &subject->run->result;
    size_t item = gathered->first_missing;
    const char *cause = is_valid_item(subject->stage, item) ? "the shader exported none"
                        : is_covered(subject->stage, item)  ? "it was discarded"
                                                            : "no primitive covers it";
    if (!gathered->missing)
        add_failure(result, node, "%s is expected only where there is no valid pixel", title);
    else if (view->key)
        add_failure(result, node, "%s has no value: %s", title, cause);
    else
        add_failure(result, node, "%s has no value in %zu place%s, first in %s: %s", title, gathered->missing,
                    plural(gathered->missing), name_item(subject->stage, item).text, cause);
}

static void place_wrong_values(const struct view *view, struct export_name name, json_t *values) {
    for (size_t i = 0; i < json_array_size(values); i++) {
        json_t *value = json_array_get(values, i);
        size_t item = view->first + (size_t)json_integer_value(json_object_get(value, "lane"));
        json_object_update_new(value, json_pack("{s:o, s:I, s:i, s:i}", "at",
                                                json_text(name_item(view->subject->stage, item).text), "item",
                                                (json_int_t)item, "target", (int)name.target, "channel",
                                                name.channel));
    }
}

static gcnsim_status compare_gathered(const struct view *view, struct export_name name,
                                      const struct shape *shape, const struct gathered *gathered,
                                      const struct node *node, gcnsim_error *error) {
    const struct shader_under_test *subject = view->subject;
    struct test_result *result = &subject->run->result;
    if (gathered->missing || !gathered->compared)
        report_missing(view, shape->name, gathered, node);
    size_t earlier = result->failures.count;
    TRY(expect_values(subject->run, node, shape, gathered->actual, error));
    if (result->failures.count == earlier)
        return GCNSIM_OK;
    struct failure *failure = &result->failures.items[earlier];
    size_t item = view->first + failure->site.lane;
    place_at_export(subject, item, name.target, failure);
    place_wrong_values(view, name, failure->wrong_values);
    if (subject->stage->has_picture && !view->key) {
        FILE *text = open_text_stream(&failure->detail, NULL);
        fprintf(text, "lane %zu of the draw is %s\n", item, name_item(subject->stage, item).text);
        fclose(text);
    }
    return GCNSIM_OK;
}

static gcnsim_status expect_channel(const struct view *view, const char *what, struct export_name name,
                                    const struct node *node, gcnsim_error *error) {
    const struct shader_under_test *subject = view->subject;
    struct label title;
    snprintf(title.text, sizeof title.text, "%.90s%s%.60s", what, view->key ? " of " : "",
             view->key ? view->key->text : "");
    if (!view->count) {
        add_failure(&subject->run->result, node, "%s has no value: the primitives cover no pixel",
                    title.text);
        return GCNSIM_OK;
    }
    size_t valid_end = view->key ? 0 : view->count;
    while (valid_end && !is_valid_item(subject->stage, valid_end - 1))
        valid_end--;
    const struct shape shape = {title.text,
                                view->key ? LAYOUT_SCALAR : LAYOUT_LANES,
                                .count = view->count,
                                .width = sizeof(uint32_t),
                                .type = type_of_channel(subject->stage, name.target, (unsigned)name.channel),
                                .written_size = valid_end * sizeof(uint32_t)};
    struct gathered gathered = {.actual = allocate(view->count, sizeof *gathered.actual)};
    struct pattern pattern;
    gcnsim_status status = read_pattern(&subject->run->memory, node, &shape, &pattern, error);
    if (status == GCNSIM_OK) {
        gather(view, name, &pattern, &gathered);
        if (gathered.compared)
            report_skipped_keys(view, &pattern, node);
        status = compare_gathered(view, name, &shape, &gathered, node, error);
    }
    free_pattern(&pattern);
    free(gathered.actual);
    return status;
}

static gcnsim_status expect_output(const struct view *view, const struct node *key,
                                   const struct shader_output *output, const struct node *node,
                                   gcnsim_error *error) {
    struct export_name name = {output->target, (int)output->first_channel};
    if (output->channel_count == 1)
        return expect_channel(view, key->text, name, node, error);
    if (node->kind != NODE_LIST || !node->count || node->count > output->channel_count)
        return refuse_at(node, error, "%s takes a list of its channels, from x; or expect %s.x", key->text,
                         key->text);
    for (size_t i = 0; i < node->count; i++, name.channel++) {
        struct label what;
        snprintf(what.text, sizeof what.text, "%.88s.%c", key->text, "xyzw"[i]);
        TRY(expect_channel(view, what.text, name, node->items[i], error));
    }
    return GCNSIM_OK;
}

// An output by the name that the source gives it, or an export target.
static bool find_export(const struct shader_stage *stage, const char *text, struct shader_output *output) {
    struct export_name name;
    if (find_named_output(stage->module, text, output))
        return true;
    if (!parse_export_name(text, &name))
        return false;
    *output = (struct shader_output){.target = name.target,
                                     .first_channel = name.channel < 0 ? 0 : (unsigned)name.channel,
                                     .channel_count = name.channel < 0 ? CHANNELS : 1};
    return true;
}

static gcnsim_status refuse_unknown_result(const struct module_stage *stage, const struct node *key,
                                           gcnsim_error *error) {
    refuse_at(key, error, "'%.80s' cannot be expected here; the shader has", key->text);
    size_t count = 0;
    for (size_t i = 0; i < stage->outputs.count; i++)
        refuse(error, "%s%s %s", error->message, count++ ? "," : "", stage->outputs.items[i].name.text);
    for (size_t i = 0; i < stage->arguments.count; i++) {
        const struct spirv_variable *variable = instance_of(stage, &stage->arguments.items[i])->variable;
        if (has_descriptor(variable->kind) && variable->kind != VARIABLE_SAMPLER && !variable->is_read_only)
            refuse(error, "%s%s %s", error->message, count++ ? "," : "", stage->arguments.items[i].name.text);
    }
    return refuse(error, "%s%s", error->message, count ? "" : " no results");
}

static gcnsim_status expect_valid_mask(const struct view *view, const struct node *node,
                                       gcnsim_error *error) {
    uint64_t expected = 0, actual = 0;
    if (view->key || view->subject->stage->has_picture || view->count > GCNSIM_LANES)
        return refuse_at(node, error, "a mask is for one wave; here 'valid' is true or false");
    TRY(read_count(node, 0, UINT64_MAX, &expected, error));
    for (size_t lane = 0; lane < view->count; lane++)
        actual |= (uint64_t)is_valid_item(view->subject->stage, lane) << lane;
    if (actual != expected)
        add_failure(&view->subject->run->result, node,
                    "the valid mask is 0x%" PRIx64 ", not 0x%" PRIx64 ": lanes %s differ", actual, expected,
                    lane_ranges(actual ^ expected).text);
    return GCNSIM_OK;
}

static gcnsim_status expect_valid(const struct view *view, const struct node *node, gcnsim_error *error) {
    const struct shader_under_test *subject = view->subject;
    if (isdigit((unsigned char)*node->text))
        return expect_valid_mask(view, node, error);
    bool expected = true, has_items = false;
    TRY(read_switch(node, &expected, error));
    for (size_t i = 0; i < view->count; i++) {
        size_t item = view->first + i;
        if (!view->key && !is_covered(subject->stage, item))
            continue;
        has_items = true;
        if (is_valid_item(subject->stage, item) == expected)
            continue;
        add_failure(&subject->run->result, node, "%s %s",
                    view->key ? view->key->text : name_item(subject->stage, item).text,
                    !expected                          ? "is valid"
                    : is_covered(subject->stage, item) ? "was discarded"
                                                       : "is not covered");
        return GCNSIM_OK;
    }
    if (!has_items && expected)
        add_failure(&subject->run->result, node, "the primitives cover no pixel");
    return GCNSIM_OK;
}

static gcnsim_status expect_in_view(const struct view *view, const struct node *key, const struct node *value,
                                    gcnsim_error *error) {
    struct shader_output output;
    bool has_exports = view->subject->stage->result.exports;
    if (has_exports && find_export(view->subject->stage, key->text, &output))
        return expect_output(view, key, &output, value, error);
    if (has_exports && is_word(key, "valid"))
        return expect_valid(view, value, error);
    if (view->subject->stage->module)
        return refuse_unknown_result(view->subject->stage->module, key, error);
    return refuse_at(
        key, error, "'%.80s' cannot be expected here; expect %s", key->text,
        view->key     ? "an export such as mrt0 or mrt0.x, or 'valid'"
        : has_exports ? "an export such as mrt0.x or pos0, 'valid', 'picture', \"pixel X,Y\", \"vertex N\", "
                        "memory, or a buffer or an image by its key in 'given'"
                      : "memory, or a buffer or an image by its key in 'given'");
}

// "pixel X,Y", "vertex N" or "lane N". Leaves the view as it is for any other key.
static gcnsim_status narrow_view(struct view *view, const struct node *key, gcnsim_error *error) {
    const struct shader_under_test *subject = view->subject;
    bool is_pixel = subject->stage->shader.stage == GCNSIM_STAGE_PIXEL &&
                    !strncasecmp(key->text, "pixel ", strlen("pixel "));
    if (!is_pixel && strncasecmp(key->text, "vertex ", strlen("vertex ")) != 0 &&
        strncasecmp(key->text, "lane ", strlen("lane ")) != 0)
        return GCNSIM_OK;
    struct node numbers = *key;
    numbers.text = strchr(key->text, ' ');
    uint64_t at[3];
    unsigned count;
    TRY(read_sizes(&numbers, 0, UINT32_MAX, at, &count, error));
    if (count != (is_pixel ? 2 : 1))
        return refuse_at(key, error,
                         "write \"pixel X,Y\", in quotes inside { }, or \"vertex N\" or \"lane N\"");
    if (is_pixel ? at[0] >= subject->stage->draw.width || at[1] >= subject->stage->draw.height
                 : at[0] >= subject->stage->item_count)
        return refuse_at(key, error, "there is no %s", key->text);
    *view = (struct view){subject, key, is_pixel ? item_at_pixel(subject->stage, at[0], at[1]) : at[0], 1};
    return GCNSIM_OK;
}

// An image is compared as its first level, without gaps.
static gcnsim_status expect_resource(const struct shader_under_test *subject, const struct resource *resource,
                                     const struct node *node, gcnsim_error *error) {
    struct memory_block block = resource->block;
    if (block.name)
        find_block_from(&subject->run->memory, resource->block.buffer.address,
                        &block); // with what was written since
    else
        block.written_size = gcnsim_written_range(subject->run->request.simulator, &block.buffer).end;
    block.name = resource->key;
    if (resource->texture.buffer.data) {
        gcnsim_range written =
            gcnsim_written_range(subject->run->request.simulator, &resource->texture.buffer);
        block.written_size = packed_size_up_to(&resource->texture, written.end);
        block.type = texture_form(&resource->texture).type;
        block.buffer.size = packed_texture_size(&resource->texture);
        TRY(allocate_data(&subject->run->memory, block.buffer.size, &block.buffer.data, error));
        pack_texture(&resource->texture, block.buffer.data);
    }
    struct shape shape = shape_of_block(&block);
    if (!block.buffer.address)
        shape.site.kind = SITE_NONE;
    return expect_values(subject->run, node, &shape, block.buffer.data, error);
}

static uint64_t address_in_field(const struct field_values *values, size_t width, uint64_t offset) {
    return values->address + (values->block.type ? scalar_at(&values->field, offset / width).offset
                                                 : values->field.offset + offset);
}

static void correct_addresses(struct failure *failure, const struct field_values *values, size_t width) {
    failure->site.address = address_in_field(values, width, failure->site.address);
    for (size_t i = 0; i < json_array_size(failure->wrong_values); i++) {
        json_t *address = json_object_get(json_array_get(failure->wrong_values, i), "address");
        json_integer_set(address,
                         (json_int_t)address_in_field(values, width, (uint64_t)json_integer_value(address)));
    }
}

// A field is compared without the padding of its layout, so the address of a wrong value is corrected
// afterwards.
static gcnsim_status expect_field(const struct shader_under_test *subject, const struct field_values *values,
                                  const struct node *node, gcnsim_error *error) {
    struct test_result *result = &subject->run->result;
    struct field member = values->field;
    if (!values->block.type && !lookup(node, "type"))
        return refuse_at(node, error, "%s mixes types, so expect its members, such as %s.%s",
                         values->block.name, values->block.name, select_member(&member, 0));
    struct shape shape = shape_of_block(&values->block);
    size_t known = result->failures.count;
    TRY(expect_values(subject->run, node, &shape, values->block.buffer.data, error));
    for (size_t i = known; i < result->failures.count; i++)
        correct_addresses(&result->failures.items[i], values, shape.width);
    return GCNSIM_OK;
}

// The buffer or image that 'given' has under this key, or NULL.
static const struct resource *find_resource(const struct shader_stage *stage, const struct node *key) {
    for (size_t i = 0; i < stage->resources.count; i++) {
        const struct resource *resource = &stage->resources.items[i];
        bool has_name = stage->module ? !strcmp(key->text, resource->key) : is_word(key, resource->key);
        if (has_name && (resource->block.buffer.data || resource->texture.buffer.data))
            return resource;
    }
    return NULL;
}

gcnsim_status check_shader_names(const struct test_run *run, const struct node *expect,
                                 const struct shader_stage *stage, gcnsim_error *error) {
    for (size_t i = 0; expect && expect->kind == NODE_MAPPING && i < expect->count; i++) {
        const struct node *key = expect->keys[i];
        const struct memory_block *block = find_block(&run->memory, key->text);
        const struct resource *resource = find_resource(stage, key);
        struct export_name name;
        bool is_export = parse_export_name(key->text, &name) ||
                         (stage->result.exports && (is_word(key, "valid") || is_word(key, "picture")));
        struct field_values values;
        if (block && read_field_values(stage->module, key->text, &values) &&
            values.address != block->buffer.address)
            return refuse_at(key, error,
                             "'%s' names both memory and another buffer of the shader; pass the memory in "
                             "'args', or rename it",
                             key->text);
        if (block && (is_export || (resource && resource->block.name != block->name)))
            return refuse_at(key, error, "'%s' names both memory and %s; rename the memory", key->text,
                             is_export ? "what the code exports" : "another entry of 'given'");
    }
    return GCNSIM_OK;
}

gcnsim_status expect_shaded(void *context, const struct node *key, const struct node *value,
                            gcnsim_error *error) {
    const struct shader_under_test *subject = context;
    if (is_word(key, "picture") && subject->stage->has_picture)
        return expect_picture(subject, value, error);
    const struct resource *resource = find_resource(subject->stage, key);
    if (resource)
        return expect_resource(subject, resource, value, error);
    struct field_values values;
    if (read_field_values(subject->stage->module, key->text, &values))
        return expect_field(subject, &values, value, error);
    struct view view = {subject, NULL, 0, subject->stage->item_count};
    TRY(narrow_view(&view, key, error));
    if (!view.key)
        return expect_in_view(&view, key, value, error);
    TRY(need_mapping(value, "what is expected of one pixel or vertex", error));
    for (size_t i = 0; i < value->count; i++)
        TRY(expect_in_view(&view, value->keys[i], value->items[i], error));
    return GCNSIM_OK;
}

gcnsim_status expect_wave_exports(struct test_run *run, const gcnsim_wave *wave, const struct node *key,
                                  const struct node *value, gcnsim_error *error) {
    struct shader_stage stage = {.result.exports = (gcnsim_exports *)gcnsim_wave_exports(wave),
                                 .item_count = GCNSIM_LANES};
    struct shader_under_test subject = {run, NULL, &stage, lookup(run->test->node, "expect")};
    return expect_shaded(&subject, key, value, error);
}
