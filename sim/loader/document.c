#include "sim/loader/document.h"

#include "sim/loader/object.h"

#include <arpa/inet.h>
#include <errno.h>
#include <yaml.h>

enum { MAX_DEPTH = 16 };

// What follows each MessagePack tag from 0xc4 to 0xdf: a count of `count_size` bytes, then `fixed_size`
// bytes, and then that count of items. An item is one byte, or `children` objects.
static const struct {
    uint8_t count_size, fixed_size, children;
} long_forms[] = {{1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {1, 1, 0}, {2, 1, 0}, {4, 1, 0}, {0, 4, 0},
                  {0, 8, 0}, {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0}, {0, 1, 0}, {0, 2, 0},
                  {0, 4, 0}, {0, 8, 0}, {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0},
                  {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {2, 0, 1}, {4, 0, 1}, {2, 0, 2}, {4, 0, 2}};

// msgpack-c allocates whatever an array claims to hold before it reads on, so claims are checked first.
static bool counts_fit(struct span packed) {
    uint64_t at = 0;
    for (uint64_t pending = 1; pending > 0; pending--) {
        if (!range_fits(at, pending, packed.size))
            return false;
        uint8_t tag = packed.bytes[at++];
        if (tag >= 0x80 && tag < 0xa0) {
            pending += (uint64_t)(tag & 15) * (tag < 0x90 ? 2 : 1);
        } else if (tag >= 0xa0 && tag < 0xc0) {
            at += tag & 31;
        } else if (tag >= 0xc4 && tag < 0xe0) {
            uint64_t count = 0, children = long_forms[tag - 0xc4].children;
            for (unsigned i = 0; i < long_forms[tag - 0xc4].count_size && at < packed.size; i++)
                count = count << 8 | packed.bytes[at++];
            at += long_forms[tag - 0xc4].fixed_size + (children ? 0 : count);
            pending += count * children;
        }
    }
    return at <= packed.size;
}

// Plain text that reads as an integer or a boolean is one, unless a tag such as !str says otherwise.
static bool pack_scalar(msgpack_packer *packer, const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value, *tag = (const char *)event->data.scalar.tag;
    size_t length = event->data.scalar.length;
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !(tag && strstr(tag, "str"))) {
        const char *digits = text + (*text == '-');
        char *end;
        uint64_t number = strtoull(text, &end, 0);
        if (*digits >= '0' && *digits <= '9' && !*end)
            return (digits > text ? msgpack_pack_int64(packer, (int64_t)number)
                                  : msgpack_pack_uint64(packer, number)) == 0;
        if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
            return (length == strlen("true") ? msgpack_pack_true : msgpack_pack_false)(packer) == 0;
    }
    return msgpack_pack_str_with_body(packer, text, length) == 0;
}

struct conversion {
    msgpack_sbuffer *output;
    msgpack_packer packer;
    struct {
        size_t header; // where its count is written when it ends
        uint32_t children;
    } open[MAX_DEPTH];
    unsigned depth;
};

static bool convert_event(struct conversion *conversion, const yaml_event_t *event) {
    bool is_map = event->type == YAML_MAPPING_START_EVENT || event->type == YAML_MAPPING_END_EVENT;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        conversion->open[conversion->depth].children++;
        return pack_scalar(&conversion->packer, event);
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        conversion->open[conversion->depth].children++;
        if (conversion->depth + 1 >= MAX_DEPTH)
            return false;
        conversion->depth++;
        conversion->open[conversion->depth].header = conversion->output->size;
        conversion->open[conversion->depth].children = 0;
        return (is_map ? msgpack_pack_map : msgpack_pack_array)(&conversion->packer, UINT32_MAX) == 0;
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT: {
        if (conversion->depth == 0)
            return false;
        uint32_t count = htonl(conversion->open[conversion->depth].children / (is_map ? 2 : 1));
        memcpy(conversion->output->data + conversion->open[conversion->depth--].header + 1, &count, 4);
        return true;
    }
    default: return event->type != YAML_ALIAS_EVENT;
    }
}

static bool convert_yaml(struct span note, msgpack_sbuffer *output, struct yaml_problem *problem) {
    struct conversion conversion = {.output = output};
    msgpack_packer_init(&conversion.packer, output, msgpack_sbuffer_write);
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return false;
    yaml_parser_set_input_string(&parser, note.bytes, strnlen((const char *)note.bytes, note.size));
    bool is_valid = true, is_done = false;
    for (yaml_event_t event; is_valid && !is_done && yaml_parser_parse(&parser, &event);) {
        is_valid = convert_event(&conversion, &event);
        if (!is_valid)
            *problem = (struct yaml_problem){"it has an alias, or is nested more than 15 deep",
                                             event.start_mark.line, event.start_mark.column};
        is_done = event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    if (parser.problem)
        *problem =
            (struct yaml_problem){parser.problem, parser.problem_mark.line, parser.problem_mark.column};
    yaml_parser_delete(&parser);
    return is_done;
}

static gcnsim_status parse(struct document *document, struct span note, bool is_yaml, gcnsim_error *error) {
    if (is_yaml) {
        if (!convert_yaml(note, &document->converted, &document->problem))
            return DAMAGED(error, "its metadata is not valid YAML");
        note = (struct span){(const uint8_t *)document->converted.data, document->converted.size};
    }
    if (!counts_fit(note) ||
        msgpack_unpack_next(&document->tree, (const char *)note.bytes, note.size, NULL) !=
            MSGPACK_UNPACK_SUCCESS ||
        document->tree.data.type != MSGPACK_OBJECT_MAP)
        return DAMAGED(error, "its metadata is not a valid %s map", is_yaml ? "YAML" : "MessagePack");
    return GCNSIM_OK;
}

gcnsim_status document_read(struct document *document, struct span note, bool is_yaml, gcnsim_error *error) {
    errno = 0;
    gcnsim_status status = parse(document, note, is_yaml, error);
    document->lacks_memory = status && errno == ENOMEM;
    return document->lacks_memory ? fail_no_memory(error) : status;
}

void document_free(struct document *document) {
    msgpack_unpacked_destroy(&document->tree);
    msgpack_sbuffer_destroy(&document->converted);
}

const msgpack_object *document_member(const msgpack_object *map, const char *key) {
    if (!map || map->type != MSGPACK_OBJECT_MAP)
        return NULL;
    for (uint32_t i = 0; i < map->via.map.size; i++)
        if (document_text_is(&map->via.map.ptr[i].key, key))
            return &map->via.map.ptr[i].val;
    return NULL;
}

msgpack_object_array document_array(const msgpack_object *array) {
    return array && array->type == MSGPACK_OBJECT_ARRAY ? array->via.array : (msgpack_object_array){0};
}

static bool is_text(const msgpack_object *text) {
    return text && text->type == MSGPACK_OBJECT_STR && text->via.str.size > 0;
}

bool document_text_is(const msgpack_object *text, const char *wanted) {
    return is_text(text) && text->via.str.size == strlen(wanted) &&
           memcmp(text->via.str.ptr, wanted, text->via.str.size) == 0;
}

char *document_text(const msgpack_object *text, struct arena *arena) {
    return is_text(text) ? arena_text(arena, text->via.str.ptr, text->via.str.size) : NULL;
}

uint32_t document_number(const msgpack_object *number, uint32_t missing) {
    if (number && number->type == MSGPACK_OBJECT_BOOLEAN)
        return number->via.boolean;
    if (!number || number->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return missing;
    return number->via.u64 < UINT32_MAX ? (uint32_t)number->via.u64 : UINT32_MAX;
}
