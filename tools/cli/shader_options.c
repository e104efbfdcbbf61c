#include "cli/shader_options.h"

#include "host/base/failure.h"
#include "test/test_file.h"

#include <stdlib.h>
#include <string.h>

enum form {
    FORM_TEXT,
    FORM_VALUES, // commas make a list
    FORM_ENTRY,  // KEY=VALUES, added to a mapping
    FORM_ITEMS,  // blanks part values, which are added to a list
};

static const struct {
    const char *option, *key;
    enum form form;
    bool is_for_vertices; // in a draw, it belongs to the vertex shader
} meanings[] = {
    {"--stage", "stage", FORM_TEXT, false},
    {"--kernel", "function", FORM_TEXT, false},
    {"--grid", "grid", FORM_VALUES, false},
    {"--groups", "groups", FORM_VALUES, false},
    {"--block", "block", FORM_VALUES, false},
    {"--barycentrics", "barycentrics", FORM_VALUES, false},
    {"--size", "size", FORM_VALUES, false},
    {"--rectangle", "rectangle", FORM_VALUES, false},
    {"--triangle", "triangles", FORM_ITEMS, false},
    {"--attribute", "attributes", FORM_ENTRY, false},
    {"--flat", "flat", FORM_VALUES, false},
    {"--front", "front", FORM_TEXT, false},
    {"--background", "background", FORM_VALUES, false},
    {"--show", "show", FORM_TEXT, false},
    {"--function", "function", FORM_TEXT, false},
    {"--given", "given", FORM_ENTRY, false},
    {"--memory", "memory", FORM_ENTRY, false},
    {"--user-sgprs", "user_sgprs", FORM_TEXT, false},
    {"--input-ena", "input_ena", FORM_VALUES, false},
    {"--input-addr", "input_addr", FORM_VALUES, false},
    {"--color-formats", "color_formats", FORM_VALUES, false},
    {"--mode", "mode", FORM_ENTRY, false},
    {"--scratch", "scratch", FORM_TEXT, false},
    {"--lds", "lds", FORM_TEXT, false},
    {"--driver", "driver", FORM_TEXT, false},
    {"--address-high", "address_high", FORM_TEXT, false},
    {"--vertex-shader", "file", FORM_TEXT, true},
    {"--vertex-function", "function", FORM_TEXT, true},
    {"--vertex-given", "given", FORM_ENTRY, true},
    {"--vertices", "vertices", FORM_VALUES, true},
    {"--instances", "instances", FORM_TEXT, true},
};

bool is_stage_option(const char *name) {
    static const struct command_option options[] = {STAGE_OPTIONS};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (!strcmp(options[i].name, name))
            return true;
    return false;
}

// After a failure to allocate, every node is `spare`, and nothing is added to it.
struct builder {
    struct document *document;
    const char *option; // which stands for the path in complaints
    struct node spare;
    bool is_out_of_memory;
};

static struct node *new_node(struct builder *builder, enum node_kind kind, const char *text, size_t length) {
    struct node *node = calloc(1, sizeof *node + length + 1);
    builder->is_out_of_memory |= !node;
    if (!node)
        return &builder->spare;
    *node = (struct node){.kind = kind,
                          .path = builder->option,
                          .text = memcpy(node + 1, text, length),
                          .previous = builder->document->last_node};
    builder->document->last_node = node;
    return node;
}

static struct node *new_text(struct builder *builder, const char *text) {
    return new_node(builder, NODE_SCALAR, text, strlen(text));
}

static void grow(struct builder *builder, const struct node ***array, size_t count, const struct node *node) {
    void *larger =
        builder->is_out_of_memory ? NULL : reallocarray((void *)*array, count + 1, sizeof(struct node *));
    builder->is_out_of_memory |= !larger;
    if (larger) {
        *array = (const struct node **)larger;
        (*array)[count] = node;
    }
}

// `key` is NULL for a list. A mapping's later value replaces an earlier one.
static void add(struct builder *builder, struct node *to, const struct node *key, const struct node *value) {
    for (size_t i = 0; key && i < to->count; i++) {
        if (is_word(to->keys[i], key->text)) {
            to->items[i] = value;
            return;
        }
    }
    if (key)
        grow(builder, &to->keys, to->count, key);
    grow(builder, &to->items, to->count, value);
    to->count += !builder->is_out_of_memory;
}

// It stands where the original does, which may be NULL.
static struct node *copy_of_mapping(struct builder *builder, const struct node *original) {
    struct node *copy = new_node(builder, NODE_MAPPING, "", 0);
    if (!original)
        return copy;
    copy->path = original->path;
    copy->line = original->line;
    for (size_t i = 0; original->kind == NODE_MAPPING && i < original->count; i++)
        add(builder, copy, original->keys[i], original->items[i]);
    return copy;
}

static struct node *parse_values(struct builder *builder, const char *text, size_t length) {
    if (!memchr(text, ',', length))
        return new_node(builder, NODE_SCALAR, text, length);
    struct node *list = new_node(builder, NODE_LIST, "", 0);
    for (const char *end = text + length, *comma = text; comma; text = comma ? comma + 1 : end) {
        comma = memchr(text, ',', (size_t)(end - text));
        text += *text == ' ' && text < end;
        add(builder, list, NULL,
            new_node(builder, NODE_SCALAR, text, (size_t)((comma ? comma : end) - text)));
    }
    return list;
}

// Up to a blank that follows no comma.
static size_t item_length(const char *text) {
    size_t length = strcspn(text, " ");
    while (text[length] && length && text[length - 1] == ',')
        length += 1 + strcspn(text + length + 1, " ");
    return length;
}

static struct node *add_items(struct builder *builder, struct node *list, const char *text) {
    for (; *(text += strspn(text, " ")); text += item_length(text))
        add(builder, list, NULL, parse_values(builder, text, item_length(text)));
    return list;
}

static struct node *parse_entry_value(struct builder *builder, const char *text) {
    if (strpbrk(text, ":@"))
        return new_text(builder, text);
    if (text[item_length(text)])
        return add_items(builder, new_node(builder, NODE_LIST, "", 0), text);
    return parse_values(builder, text, strlen(text));
}

static gcnsim_status apply(struct builder *builder, struct node *level, const char *key, enum form form,
                           const char *text, gcnsim_error *error) {
    const struct node *earlier = lookup(level, key);
    bool is_from_option = earlier && !earlier->line;
    struct node *value;
    if (form == FORM_ENTRY) {
        size_t length = strcspn(text, "=");
        if (!length || !text[length])
            return refuse(error, "%s %s: give a name, then = and its value", builder->option, text);
        value = copy_of_mapping(builder, earlier);
        add(builder, value, new_node(builder, NODE_SCALAR, text, length),
            parse_entry_value(builder, text + length + 1));
    } else if (form == FORM_ITEMS) {
        value = add_items(
            builder, is_from_option ? (struct node *)earlier : new_node(builder, NODE_LIST, "", 0), text);
    } else {
        value = form == FORM_TEXT ? new_text(builder, text) : parse_values(builder, text, strlen(text));
    }
    add(builder, level, new_text(builder, key), value);
    return GCNSIM_OK;
}

// A vertex shader's file replaces any assembly that the case has for it.
static struct node *vertex_level(struct builder *builder, const struct invocation *invocation,
                                 const struct node *original) {
    struct node *level = copy_of_mapping(builder, original);
    for (size_t i = 0; option_value(invocation, "--vertex-shader") && i < level->count; i++)
        if (is_word(level->keys[i], "asm"))
            level->keys[i] = new_text(builder, "file");
    return level;
}

gcnsim_status make_shader_case(const struct invocation *invocation, const struct test_case *test,
                               struct document *document, gcnsim_error *error) {
    struct builder builder = {document, "", {.text = ""}, false};
    struct node *root = copy_of_mapping(&builder, test ? test->node : NULL);
    struct node *vertices = vertex_level(&builder, invocation, test ? setting(test, "vertex_shader") : NULL);
    document->root = root;
    if (!test)
        add(&builder, root, new_text(&builder, "file"), new_text(&builder, invocation->file));
    for (size_t i = 0; i < invocation->option_count; i++) {
        const struct given_option *option = &invocation->options[i];
        for (size_t j = 0; j < sizeof meanings / sizeof *meanings; j++) {
            if (strcmp(option->name, meanings[j].option) != 0)
                continue;
            builder.option = option->name;
            bool is_nested = meanings[j].is_for_vertices && !option_value(invocation, "--stage");
            if (is_nested)
                add(&builder, root, new_text(&builder, "vertex_shader"), vertices);
            TRY(apply(&builder, is_nested ? vertices : root, meanings[j].key, meanings[j].form, option->value,
                      error));
        }
    }
    return builder.is_out_of_memory ? refuse_no_memory(error) : GCNSIM_OK;
}
