#include "host/settings/pattern.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/values.h"
#include "host/settings/named_memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { DWORD = 4 };

const char *const tolerance_keys[] = {"abs", "rel", "ulp", NULL};

struct builder {
    const struct named_memory *memory;
    struct pattern *pattern;
    const struct shape *shape;
    gcnsim_error *error;
    size_t key; // which entry of a mapping is being read
    bool is_expected;
};

bool holds_floats(const struct piece *piece) {
    return type_is_float(piece->type) && !piece->is_bits;
}

const char *unit_of(const struct shape *shape) {
    static const char *const units[] = {"value", "lane", "element", "offset"};
    return shape->unit ? shape->unit : units[shape->layout];
}

static gcnsim_status add_piece(struct builder *builder, struct piece piece) {
    struct pattern *pattern = builder->pattern;
    const struct shape *shape = builder->shape;
    if (!piece.count)
        return refuse_at(piece.node, builder->error, "this gives %s no values", shape->name);
    assert(shape->width);
    size_t end = piece.offset + (piece.count - 1) * piece.stride + type_size(piece.type);
    if (end > shape->count * shape->width)
        return refuse_at(piece.node, builder->error, "%s has %zu %s%s, but this needs %zu", shape->name,
                         shape->count, shape->layout == LAYOUT_BYTES ? "byte" : unit_of(shape),
                         plural(shape->count), (end + shape->width - 1) / shape->width);
    piece.key = builder->key;
    LIST_PUSH(*pattern, piece);
    return GCNSIM_OK;
}

static gcnsim_status add_value(struct builder *builder, const struct node *node, struct value value,
                               size_t offset, size_t count) {
    size_t stride = builder->shape->layout == LAYOUT_BYTES ? type_size(value.type) : builder->shape->width;
    return add_piece(
        builder, (struct piece){offset, stride, count, value.type, value.is_bits, NULL, value.bits, node, 0});
}

static gcnsim_status refuse_size(const struct builder *builder, const struct node *node, size_t size) {
    const struct shape *shape = builder->shape;
    return refuse_at(node, builder->error, "each %s of %s has %zu bits, but this has %zu%s", unit_of(shape),
                     shape->name, 8 * shape->width, 8 * size,
                     shape->layout == LAYOUT_ELEMENTS ? "; give 'type' to read the buffer in another way"
                                                      : "");
}

static gcnsim_status add_parts(struct builder *builder, const struct node *list, size_t first, size_t count) {
    const struct shape *shape = builder->shape;
    size_t size = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct value value;
        TRY(read_value(builder->memory, list->items[i], shape->type, DWORD, &value, builder->error));
        if (size + type_size(value.type) <= shape->width)
            TRY(add_value(builder, list->items[i], value, first * shape->width + size, count));
        size += type_size(value.type);
    }
    return size == shape->width ? GCNSIM_OK : refuse_size(builder, list, size);
}

// A pair of registers is one 64-bit value. In a longer range one value stands for each register, or each
// pair. In a single register, a narrow value is its low bits.
static gcnsim_status add_cells(struct builder *builder, const struct node *node, size_t first, size_t count) {
    const struct shape *shape = builder->shape;
    if (node->kind == NODE_LIST)
        return add_parts(builder, node, first, count);
    struct value value;
    size_t width = shape->width;
    TRY(read_value(builder->memory, node, shape->type, width > 8 ? DWORD : width, &value, builder->error));
    size_t size = type_size(value.type);
    bool is_repeated = width > 8 && size >= DWORD && width % size == 0;
    bool is_narrow = shape->layout != LAYOUT_ELEMENTS && width == DWORD && size < DWORD;
    if (size != width && !is_repeated && !is_narrow)
        return refuse_size(builder, node, size);
    for (size_t part = 0; part < (is_repeated ? width : 1); part += size)
        TRY(add_value(builder, node, value, first * width + part, count));
    return GCNSIM_OK;
}

// A reference from NumPy is often of a wider type than the buffer that it stands for.
static gcnsim_status convert(const struct builder *builder, struct piece *piece, gcnsim_type type) {
    void *converted;
    TRY(allocate_data(builder->memory, piece->count * type_size(type), &converted, builder->error));
    for (size_t i = 0; i < piece->count; i++) {
        uint64_t bits = piece_value(piece, i);
        char *value = (char *)converted + i * type_size(type), text[VALUE_TEXT_SIZE];
        if (type_is_float(piece->type) && type_is_float(type)) {
            store_real(type, load_real(piece->type, &bits), value);
            continue;
        }
        format_value(piece->type, &bits, text);
        if (parse_value(type, text, value, builder->error) != GCNSIM_OK)
            return refuse_at(piece->node, builder->error, "%s holds %s, and for value %zu %s",
                             builder->shape->name, type_name(type), i, builder->error->message);
    }
    piece->data = converted;
    piece->type = type;
    return GCNSIM_OK;
}

static bool differ_in_sign_at_most(gcnsim_type one, gcnsim_type other) {
    return one == other ||
           (type_size(one) == type_size(other) && !type_is_float(one) && !type_is_float(other));
}

static gcnsim_status add_spec(struct builder *builder, const struct node *node, size_t offset) {
    const struct shape *shape = builder->shape;
    struct memory_block data;
    struct data_use use = {shape->seed, shape->type, builder->is_expected};
    TRY(load_spec(builder->memory, node, use, &data, builder->error));
    if (data.is_undefined && !builder->is_expected)
        return refuse_at(node, builder->error, "only a whole buffer can be undefined");
    size_t size = data.buffer.size;
    struct piece piece = {offset, .type = data.type, .data = data.buffer.data, .node = node};
    if (!piece.type && !shape->type && *node->text == '@' && shape->layout <= LAYOUT_LANES && size % DWORD)
        return refuse_at(
            node, builder->error,
            "the file's %zu bytes are no whole number of dwords; state a narrower type, as in u8:%s", size,
            node->text);
    if (!piece.type) {
        piece.is_bits = !shape->type || size % type_size(shape->type);
        piece.type = !piece.is_bits ? shape->type : size % DWORD ? GCNSIM_TYPE_U8 : GCNSIM_TYPE_U32;
    }
    piece.count = size / type_size(piece.type);
    if (carries_bits_of(data.type, shape->type))
        piece.type = shape->type;
    else if (data.type && shape->type && !differ_in_sign_at_most(data.type, shape->type) &&
             !carries_bits_of(shape->type, data.type))
        TRY(convert(builder, &piece, shape->type));
    piece.stride = type_size(piece.type);

    if (shape->layout == LAYOUT_ELEMENTS && !shape->type && piece.stride != shape->width) {
        // The buffer is counted in the SPEC's type instead.
        struct shape *own = &builder->pattern->shape;
        if (builder->pattern->count || offset)
            return refuse_size(builder, node, piece.stride);
        own->count = own->count * own->width / piece.stride;
        own->width = piece.stride;
    } else if (shape->layout <= LAYOUT_LANES && data.type &&
               piece.count * piece.stride != shape->count * shape->width) {
        // Unless it fills the registers whole, it has one value for each lane.
        if (piece.stride != shape->width && (shape->width != DWORD || piece.stride > DWORD))
            return refuse_size(builder, node, piece.stride);
        piece.stride = shape->width;
    }
    return add_piece(builder, piece);
}

// Lists in lists, such as the rows of a matrix, follow each other. Moves `offset` past what it adds.
static gcnsim_status add_run(struct builder *builder, const struct node *node, size_t *offset,
                             unsigned depth) {
    enum { MOST_DEPTH = 8 };
    const struct shape *shape = builder->shape;
    if (node->kind == NODE_LIST && depth < MOST_DEPTH) {
        TRY(need_items(node, "this list", builder->error));
        for (size_t i = 0; i < node->count; i++)
            TRY(add_run(builder, node->items[i], offset, depth + 1));
        return GCNSIM_OK;
    }
    struct value value;
    bool is_packed = shape->layout == LAYOUT_BYTES;
    TRY(read_value(builder->memory, node, shape->type, is_packed ? DWORD : shape->width, &value,
                   builder->error));
    if (!is_packed && type_size(value.type) != shape->width)
        return refuse_size(builder, node, type_size(value.type));
    TRY(add_value(builder, node, value, *offset, 1));
    *offset += type_size(value.type);
    return GCNSIM_OK;
}

static gcnsim_status add_from(struct builder *builder, const struct node *node, size_t first) {
    size_t offset = first * builder->shape->width;
    return is_data_spec(node) ? add_spec(builder, node, offset) : add_run(builder, node, &offset, 0);
}

static gcnsim_status add_entry(struct builder *builder, const struct node *key, const struct node *value) {
    const struct shape *shape = builder->shape;
    size_t first, count;
    TRY(read_span(key, unit_of(shape), shape->count, &first, &count, builder->error));
    bool is_many = value->kind == NODE_LIST || is_data_spec(value);
    if (shape->layout == LAYOUT_LANES || (shape->layout == LAYOUT_ELEMENTS && !is_many))
        return add_cells(builder, value, first, count);
    if (count == 1)
        return add_from(builder, value, first);
    if (shape->layout == LAYOUT_BYTES)
        return refuse_at(key, builder->error, "give the offset of the first byte, not a range");
    TRY(add_from(builder, value, first));
    const struct piece *last = &builder->pattern->items[builder->pattern->count - 1];
    size_t given = (last->offset + last->count * last->stride) / shape->width - first;
    if (given != count)
        return refuse_at(value, builder->error, "%s is %zu %ss, but this gives %zu", key->text, count,
                         unit_of(shape), given);
    return GCNSIM_OK;
}

static int by_offset(const void *one, const void *other) {
    return compare_numbers(((const struct piece *)one)->offset, ((const struct piece *)other)->offset);
}

static size_t end_cell(const struct piece *piece, size_t width) {
    return (piece->offset + (piece->count - 1) * piece->stride + type_size(piece->type) - 1) / width + 1;
}

// Gives a value to the cells that no piece has yet. The pieces are in order, before and after.
static gcnsim_status add_rest(struct builder *builder, const struct node *value) {
    const struct shape *shape = builder->shape;
    struct pattern *pattern = builder->pattern;
    if (shape->layout == LAYOUT_BYTES)
        return refuse_at(value, builder->error, "%s goes by offsets, and has no 'all'", shape->name);
    size_t next = 0;
    for (size_t i = 0, count = pattern->count; i <= count; i++) {
        size_t first = i < count ? pattern->items[i].offset / shape->width : shape->count;
        if (first > next)
            TRY(add_cells(builder, value, next, first - next));
        if (i < count && end_cell(&pattern->items[i], shape->width) > next)
            next = end_cell(&pattern->items[i], shape->width);
    }
    LIST_SORT(*pattern, by_offset);
    return pattern->count ? GCNSIM_OK : refuse_at(value, builder->error, "%s is empty", shape->name);
}

// The pieces of one key may share a cell. Two keys may not, since it would be unclear which value is meant.
static gcnsim_status check_overlaps(const struct builder *builder) {
    const struct pattern *pattern = builder->pattern;
    size_t width = builder->shape->width, end = 0, key = 0;
    for (const struct piece *piece = pattern->items; piece < pattern->items + pattern->count; piece++) {
        if (piece->offset / width < end && piece->key != key)
            return refuse_at(piece->node, builder->error, "%s %zu of %s has two values",
                             unit_of(builder->shape), piece->offset / width, builder->shape->name);
        if (end_cell(piece, width) > end) {
            end = end_cell(piece, width);
            key = piece->key;
        }
    }
    return GCNSIM_OK;
}

static gcnsim_status add_entries(struct builder *builder, const struct node *mapping) {
    const struct node *rest = NULL;
    for (builder->key = 0; builder->key < mapping->count; builder->key++) {
        const struct node *key = mapping->keys[builder->key], *value = mapping->items[builder->key];
        if (is_word(key, "all") && !rest)
            rest = value;
        else
            TRY(add_entry(builder, key, value));
    }
    LIST_SORT(*builder->pattern, by_offset);
    TRY(check_overlaps(builder));
    return rest ? add_rest(builder, rest) : GCNSIM_OK;
}

static gcnsim_status add_node(struct builder *builder, const struct node *node) {
    const struct shape *shape = builder->shape;
    if (!node->count && !*node->text)
        return refuse_at(node, builder->error, "this gives %s no values", shape->name);
    if (node->kind == NODE_MAPPING && shape->layout != LAYOUT_SCALAR)
        return add_entries(builder, node);
    if (node->kind == NODE_LIST && shape->layout == LAYOUT_LANES) {
        for (size_t i = 0; i < node->count; i++)
            TRY(add_cells(builder, node->items[i], i, 1));
        return GCNSIM_OK;
    }
    if (is_data_spec(node) || shape->layout == LAYOUT_BYTES ||
        (shape->layout == LAYOUT_ELEMENTS && node->kind == NODE_LIST))
        return add_from(builder, node, 0);
    return add_cells(builder, node, 0, shape->count);
}

// Turns one value for every cell into a series that starts with it.
static gcnsim_status add_steps(struct builder *builder, const struct node *node) {
    struct piece *piece = builder->pattern->items;
    if (builder->pattern->count != 1 || piece->data || piece->count < 2)
        return refuse_at(node, builder->error,
                         "'step' needs one 'value' that stands for many lanes or elements");
    size_t size = type_size(piece->type);
    bool is_float = holds_floats(piece);
    struct value step;
    TRY(read_value(builder->memory, node, is_float ? GCNSIM_TYPE_F64 : GCNSIM_TYPE_I64, 8, &step,
                   builder->error));
    if (type_size(step.type) != 8 || type_is_float(step.type) != is_float || step.is_bits)
        return refuse_at(node, builder->error, "'step' takes a plain number");
    void *data;
    TRY(allocate_data(builder->memory, piece->count * size, &data, builder->error));
    for (size_t i = 0; i < piece->count; i++) {
        char *value = (char *)data + i * size;
        if (is_float)
            store_real(piece->type,
                       load_real(piece->type, &piece->bits) + (double)i * load_real(step.type, &step.bits),
                       value);
        else
            memcpy(value, &(uint64_t){piece->bits + i * step.bits}, size);
    }
    piece->data = data;
    return GCNSIM_OK;
}

static const char *const detail_keys[] = {"value", "type", "step", NULL};

// Other mappings have lanes, indices or offsets for keys.
static bool has_details(const struct node *node) {
    if (node->kind != NODE_MAPPING || !node->count)
        return false;
    const struct node *key = node->keys[0];
    return lookup(node, "value") || (!strchr("-0123456789", *key->text) && !is_word(key, "all"));
}

static gcnsim_status build_pattern(const struct named_memory *memory, const struct node *node,
                                   const struct shape *shape, bool is_expected, struct pattern *pattern,
                                   gcnsim_error *error) {
    *pattern = (struct pattern){.shape = *shape};
    struct builder builder = {memory, pattern, &pattern->shape, error, .is_expected = is_expected};
    if (!has_details(node))
        return add_node(&builder, node);
    pattern->details = node;
    TRY(CHECK_KEYS(node, shape->name, error, detail_keys, tolerance_keys));
    if (!lookup(node, "value"))
        return refuse_at(node, error, "%s needs a 'value'", shape->name);
    TRY(read_type(memory, lookup(node, "type"), &pattern->shape.type, error));
    if (shape->layout == LAYOUT_ELEMENTS && pattern->shape.type) {
        pattern->shape.width = type_size(pattern->shape.type);
        pattern->shape.count = shape->count * shape->width / pattern->shape.width;
    }
    TRY(add_node(&builder, lookup(node, "value")));
    return lookup(node, "step") ? add_steps(&builder, lookup(node, "step")) : GCNSIM_OK;
}

gcnsim_status read_pattern(const struct named_memory *memory, const struct node *node,
                           const struct shape *shape, struct pattern *pattern, gcnsim_error *error) {
    return build_pattern(memory, node, shape, true, pattern, error);
}

void free_pattern(struct pattern *pattern) {
    free(pattern->items);
    *pattern = (struct pattern){0};
}

uint64_t piece_value(const struct piece *piece, size_t index) {
    uint64_t bits = piece->bits;
    if (piece->data)
        memcpy(&bits, (const char *)piece->data + index * type_size(piece->type), type_size(piece->type));
    return bits;
}

void apply_pattern(const struct pattern *pattern, void *bytes) {
    for (const struct piece *piece = pattern->items; piece < pattern->items + pattern->count; piece++)
        for (size_t i = 0; i < piece->count; i++)
            memcpy((char *)bytes + piece->offset + i * piece->stride, &(uint64_t){piece_value(piece, i)},
                   type_size(piece->type));
}

gcnsim_status read_given_pattern(const struct named_memory *memory, const struct node *node,
                                 const struct shape *shape, struct pattern *pattern, gcnsim_error *error) {
    TRY(build_pattern(memory, node, shape, false, pattern, error));
    for (const char *const *key = tolerance_keys; *key; key++)
        if (lookup(pattern->details, *key))
            return refuse_at(node, error, "a tolerance belongs under 'expect'");
    return GCNSIM_OK;
}

gcnsim_status write_given_values(const struct named_memory *memory, const struct node *node,
                                 const struct shape *shape, void *bytes, gcnsim_error *error) {
    struct pattern pattern;
    gcnsim_status status = read_given_pattern(memory, node, shape, &pattern, error);
    if (status == GCNSIM_OK)
        apply_pattern(&pattern, bytes);
    free_pattern(&pattern);
    return status;
}

size_t pattern_size(const struct pattern *pattern) {
    size_t size = 0;
    for (const struct piece *piece = pattern->items; piece < pattern->items + pattern->count; piece++)
        if (piece->offset + piece->count * piece->stride > size)
            size = piece->offset + piece->count * piece->stride;
    return size;
}

struct shape shape_of_block(const struct memory_block *block) {
    size_t size = block->buffer.size, width = block->type ? type_size(block->type) : size % DWORD ? 1 : DWORD;
    return (struct shape){.name = block->name,
                          .layout = LAYOUT_ELEMENTS,
                          .count = size / width,
                          .width = width,
                          .type = block->type,
                          .seed = block->seed,
                          .site = {.kind = SITE_MEMORY, .address = block->buffer.address},
                          .written_size = block->written_size};
}
