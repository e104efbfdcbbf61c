// From libyaml's events to a tree of nodes.
#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/yaml.h"
#include "sim/support/hash_map.h"

#include <gcnsim/code_object.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { MOST_MIB = 16, MOST_NODES = 2000000, MOST_DEPTH = 32 };

struct reader {
    struct document *document;
    const char *text;
    size_t size;
    yaml_parser_t parser;
    yaml_event_t event;
    json_t *anchors; // each name's index in `anchored`
    LIST(const struct node *) anchored;
    size_t weight;
    unsigned depth, flow_depth;
    gcnsim_error *error;
};

// `index` counts lines from 0, as libyaml does.
#define REFUSE_LINE(reader, index, ...)                                                        \
    refuse_at(&(struct node){.path = (reader)->document->path, .line = (unsigned)(index) + 1}, \
              (reader)->error, __VA_ARGS__)
#define REFUSE_HERE(reader, ...) REFUSE_LINE(reader, (reader)->event.start_mark.line, __VA_ARGS__)

// Returns a hint for a syntax error that is common in test files, or "".
static const char *syntax_advice(const yaml_parser_t *parser) {
    char next = parser->buffer.pointer ? (char)*parser->buffer.pointer : '\0';
    if (next == '\t' || strstr(parser->problem, "tab"))
        return "; indent with spaces, not tabs";
    if (next == '@')
        return "; put a SPEC that starts with @ in quotes";
    if (parser->context && strstr(parser->context, "flow mapping"))
        return "; inside { }, a range such as \"s[0:1]\" needs quotes";
    return "";
}

static gcnsim_status refuse_syntax(const struct reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    if (!parser->problem)
        exit_out_of_memory();
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 0;
        for (size_t i = 0; i < parser->problem_offset && i < reader->size; i++)
            line += reader->text[i] == '\n';
        return REFUSE_LINE(reader, line, "%s; save the file as UTF-8", parser->problem);
    }
    if (parser->context)
        return REFUSE_LINE(reader, parser->problem_mark.line, "bad YAML: %s %s from line %zu%s",
                           parser->problem, parser->context, parser->context_mark.line + 1,
                           syntax_advice(parser));
    return REFUSE_LINE(
        reader, parser->problem_mark.line, "bad YAML: %s%s", parser->problem,
        strstr(parser->problem, "mapping values") ? "; check the indentation, and quote text with ': '" : "");
}

static gcnsim_status advance(struct reader *reader) {
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) ? GCNSIM_OK : refuse_syntax(reader);
}

// The keys and values of a mapping, or the items of a list, while they are read.
struct children {
    LIST(const struct node *) keys, items;
    struct hash_map keys_by_text;
};

static gcnsim_status count_expanded_nodes(struct reader *reader, size_t weight) {
    reader->weight += weight;
    if (reader->weight <= MOST_NODES)
        return GCNSIM_OK;
    return REFUSE_HERE(reader,
                       "the file has more than %d values, aliases counted in full; keep data in .npy files",
                       MOST_NODES);
}

static struct node *make_node(struct reader *reader, enum node_kind kind, const char *text) {
    size_t size = strlen(text) + 1;
    struct node *node = allocate(1, sizeof *node + size);
    *node = (struct node){.kind = kind,
                          .line = (unsigned)reader->event.start_mark.line + 1,
                          .path = reader->document->path,
                          .text = memcpy(node + 1, text, size),
                          .previous = reader->document->last_node};
    reader->document->last_node = node;
    return node;
}

static gcnsim_status read_node(struct reader *reader, const struct node **result);

static gcnsim_status read_list(struct reader *reader, struct children *list) {
    for (;;) {
        const struct node *item;
        TRY(advance(reader));
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return GCNSIM_OK;
        TRY(read_node(reader, &item));
        LIST_PUSH(list->items, item);
    }
}

static bool has_text(const void *node, const void *text) {
    return !strcmp(((const struct node *)node)->text, text);
}

static const struct node *find_key(const struct children *mapping, const char *text) {
    return hash_map_find(&mapping->keys_by_text, hash_bytes(text, strlen(text)), has_text, text);
}

static void add_entry(struct children *mapping, const struct node *key, const struct node *value) {
    if (!hash_map_put(&mapping->keys_by_text, hash_bytes(key->text, strlen(key->text)), has_text, key->text,
                      (void *)key))
        exit_out_of_memory();
    LIST_PUSH(mapping->keys, key);
    LIST_PUSH(mapping->items, value);
}

static gcnsim_status merge(struct children *mapping, const struct node *sources, gcnsim_error *error) {
    for (size_t i = 0; i < item_count(sources); i++) {
        const struct node *source = item_at(sources, i);
        TRY(need_mapping(source, "what << merges", error));
        for (size_t entry = 0; entry < source->count; entry++)
            if (!find_key(mapping, source->keys[entry]->text))
                add_entry(mapping, source->keys[entry], source->items[entry]);
    }
    return GCNSIM_OK;
}

static gcnsim_status read_entries(struct reader *reader, struct children *mapping) {
    for (const struct node *merged = NULL;;) {
        const struct node *key, *value;
        TRY(advance(reader));
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return merge(mapping, merged, reader->error);
        TRY(read_node(reader, &key));
        TRY(need_text(key, "a key", reader->error));
        const struct node *earlier = find_key(mapping, key->text);
        if (earlier)
            return refuse_at(key, reader->error, "the key '%s' is already on line %u", key->text,
                             earlier->line);
        TRY(advance(reader));
        TRY(read_node(reader, &value));
        if (!is_word(key, "<<"))
            add_entry(mapping, key, value);
        else if (merged)
            return refuse_at(key, reader->error, "<< is here twice; give it a list");
        else
            merged = value;
    }
}

static gcnsim_status read_collection(struct reader *reader, struct node *node, bool is_flow) {
    if (++reader->depth > MOST_DEPTH)
        return REFUSE_HERE(reader, "lists and mappings are nested more than %d deep", MOST_DEPTH);
    reader->flow_depth += is_flow;
    struct children children = {0};
    gcnsim_status status =
        node->kind == NODE_LIST ? read_list(reader, &children) : read_entries(reader, &children);
    node->keys = children.keys.items;
    node->items = children.items.items;
    node->count = children.items.count;
    free(children.keys_by_text.entries);
    reader->flow_depth -= is_flow;
    reader->depth--;
    return status;
}

static gcnsim_status read_scalar(struct reader *reader, struct node *node) {
    yaml_scalar_style_t style = reader->event.data.scalar.style;
    if (strlen(node->text) != reader->event.data.scalar.length)
        return REFUSE_HERE(reader, "text cannot hold a NUL character");
    node->line += style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
    node->is_folded =
        style != YAML_LITERAL_SCALAR_STYLE && reader->event.end_mark.line > reader->event.start_mark.line;
    node->ends_at_comma = style == YAML_PLAIN_SCALAR_STYLE && reader->flow_depth;
    return count_expanded_nodes(reader,
                                reader->event.data.scalar.length / 64); // an alias may repeat long text too
}

static gcnsim_status read_alias(struct reader *reader, const struct node **result) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    const json_t *index = json_object_get(reader->anchors, name);
    *result = index ? reader->anchored.items[json_integer_value(index)] : NULL;
    if (*result && (*result)->weight)
        return count_expanded_nodes(reader, (*result)->weight);
    return REFUSE_HERE(
        reader, *result ? "the alias *%s is inside its own anchor" : "no anchor &%s comes before this", name);
}

static gcnsim_status read_anchor_and_tag(struct reader *reader, const struct node *node,
                                         const yaml_char_t *anchor, const yaml_char_t *tag) {
    static const char standard[] = "tag:yaml.org,2002:";
    if (tag && strncmp((const char *)tag, standard, strlen(standard)) != 0)
        return REFUSE_HERE(reader, "YAML's tags have no meaning here; put text that starts with ! in quotes");
    if (!anchor)
        return GCNSIM_OK;
    if (json_object_set_new(reader->anchors, (const char *)anchor,
                            json_integer((json_int_t)reader->anchored.count)))
        exit_out_of_memory();
    LIST_PUSH(reader->anchored, node);
    return GCNSIM_OK;
}

static gcnsim_status fill_node(struct reader *reader, struct node *node) {
    const yaml_event_t *event = &reader->event;
    if (node->kind == NODE_SCALAR) {
        TRY(read_anchor_and_tag(reader, node, event->data.scalar.anchor, event->data.scalar.tag));
        return read_scalar(reader, node);
    }
    if (node->kind == NODE_LIST) {
        TRY(read_anchor_and_tag(reader, node, event->data.sequence_start.anchor,
                                event->data.sequence_start.tag));
        return read_collection(reader, node, event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
    }
    TRY(read_anchor_and_tag(reader, node, event->data.mapping_start.anchor, event->data.mapping_start.tag));
    return read_collection(reader, node, event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
}

// Reads the node that the current event starts.
static gcnsim_status read_node(struct reader *reader, const struct node **result) {
    yaml_event_type_t type = reader->event.type;
    if (type == YAML_ALIAS_EVENT)
        return read_alias(reader, result);
    struct node *node =
        type == YAML_SCALAR_EVENT
            ? make_node(reader, NODE_SCALAR, (const char *)reader->event.data.scalar.value)
            : make_node(reader, type == YAML_SEQUENCE_START_EVENT ? NODE_LIST : NODE_MAPPING, "");
    *result = node;
    size_t weight_before = reader->weight;
    TRY(count_expanded_nodes(reader, 1));
    TRY(fill_node(reader, node));
    node->weight = reader->weight - weight_before;
    return GCNSIM_OK;
}

static gcnsim_status read_stream(struct reader *reader) {
    TRY(advance(reader));
    TRY(advance(reader));
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return GCNSIM_OK;
    TRY(advance(reader));
    TRY(read_node(reader, &reader->document->root));
    TRY(advance(reader));
    TRY(advance(reader));
    if (reader->event.type != YAML_STREAM_END_EVENT)
        return REFUSE_HERE(reader, "the file must be one YAML document, but a second starts here");
    return GCNSIM_OK;
}

gcnsim_status parse_document(const char *path, const char *text, size_t size, struct document *document,
                             gcnsim_error *error) {
    *document = (struct document){.path = copy_text(path)};
    struct reader reader = {.document = document, .text = text, .size = size, .error = error};
    if (!yaml_parser_initialize(&reader.parser))
        exit_out_of_memory();
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, size);
    reader.anchors = must_exist(json_object());
    gcnsim_status status = read_stream(&reader);
    json_decref(reader.anchors);
    free((void *)reader.anchored.items);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return status;
}

static gcnsim_status parse_file(const char *path, struct file *file, struct document *document,
                                gcnsim_error *error) {
    if (file->size > (size_t)MOST_MIB << 20)
        return refuse(error, "%s: a YAML file may have %d MiB; keep data in .npy files", path, MOST_MIB);
    TRY(map_file(file, error));
    if (language_of(path) != NOT_SOURCE || gcnsim_is_binary(file->bytes, file->size))
        return refuse(
            error,
            "%s: this is code, not YAML; to test it, name it under 'file' in a *.test.yaml file, or "
            "launch it with 'gcnsim run'",
            path);
    return parse_document(path, file->bytes, file->size, document, error);
}

gcnsim_status read_document(const char *path, struct document *document, gcnsim_error *error) {
    *document = (struct document){0};
    struct file file;
    TRY(open_file(path, &file, error));
    gcnsim_status status = parse_file(path, &file, document, error);
    close_file(&file);
    return status;
}

void free_document(struct document *document) {
    for (struct node *node = document->last_node, *previous; node; node = previous) {
        previous = node->previous;
        free((void *)node->keys);
        free((void *)node->items);
        free(node);
    }
    free(document->path);
    *document = (struct document){0};
}
