#include "host/settings/setting.h"

#include "host/base/failure.h"

#include <string.h>

static bool has_key(const struct node *mapping, const char *key) {
    for (size_t i = 0; mapping && i < mapping->count; i++)
        if (!strcmp(mapping->keys[i]->text, key))
            return true;
    return false;
}

static gcnsim_status check_level(const struct node *level, const char *name, gcnsim_error *error) {
    enum { MOST_ENTRIES = 4096 };
    if (!level || (level->kind == NODE_MAPPING && !level->count))
        return GCNSIM_OK;
    char what[64];
    snprintf(what, sizeof what, "'%s'", name);
    TRY(need_mapping(level, what, error));
    return level->count > MOST_ENTRIES ? refuse_at(level, error, "%s may have %d entries", what, MOST_ENTRIES)
                                       : GCNSIM_OK;
}

// An option's value takes the place of the entry that it replaces, since later entries may refer to that.
gcnsim_status visit_entries(struct setting setting, const char *name, entry_visitor *visit, void *context,
                            gcnsim_error *error) {
    const struct node *levels[] = {setting.inherited, setting.own, setting.option};
    for (int level = 0; level < 3; level++)
        TRY(check_level(levels[level], name, error));
    for (int level = 0; level < 3; level++) {
        for (size_t i = 0; levels[level] && i < levels[level]->count; i++) {
            const struct node *key = levels[level]->keys[i], *option = lookup(setting.option, key->text);
            bool is_replaced = level == 0 && has_key(setting.own, key->text);
            bool is_visited =
                level == 2 && (lookup(setting.inherited, key->text) || lookup(setting.own, key->text));
            if (!is_replaced && !is_visited)
                TRY(visit(context, key, option ? option : levels[level]->items[i], error));
        }
    }
    return GCNSIM_OK;
}

gcnsim_status choose_grid(struct setting items, struct setting groups, const struct node **grid,
                          bool *counts_groups, gcnsim_error *error) {
    const struct node *levels[][2] = {
        {items.option, groups.option}, {items.own, groups.own}, {items.inherited, groups.inherited}};
    const struct node **level = levels[items.option || groups.option ? 0 : items.own || groups.own ? 1 : 2];
    *grid = level[0] ? level[0] : level[1];
    *counts_groups = level[1] != NULL;
    return level[0] && level[1]
               ? refuse_at(level[1], error, "give 'grid', in work-items, or 'groups', but not both")
               : GCNSIM_OK;
}

gcnsim_status read_launch_sizes(const struct node *grid, const struct node *block, const struct node *offset,
                                gcnsim_launch_options *options, gcnsim_error *error) {
    uint64_t grid_sizes[3], block_sizes[3];
    unsigned block_count, offset_count;
    TRY(read_sizes(grid, 1, UINT32_MAX, grid_sizes, &options->dimensions, error));
    TRY(read_sizes(block, 1, UINT32_MAX, block_sizes, &block_count, error));
    TRY(read_sizes(offset, 0, UINT64_MAX, options->offset, &offset_count, error));
    for (unsigned axis = 0; axis < 3; axis++) {
        options->grid[axis] = (uint32_t)grid_sizes[axis];
        options->block[axis] = block_count ? (uint32_t)block_sizes[axis] : 0;
        if (grid && axis >= options->dimensions && (block_sizes[axis] != 1 || options->offset[axis]))
            return refuse_at(grid, error, "'%s' has more dimensions than the grid",
                             block_sizes[axis] != 1 ? "block" : "offset");
    }
    return GCNSIM_OK;
}

struct parser {
    struct option_values *values;
    const char *option;
};

static struct node *new_node(struct parser parser, enum node_kind kind, const char *text, size_t length) {
    struct node *node = allocate(1, sizeof *node + length + 1);
    *node = (struct node){.kind = kind, .path = parser.option, .text = memcpy(node + 1, text, length)};
    LIST_PUSH(*parser.values, node);
    return node;
}

struct node *make_option_node(struct option_values *values, const char *option, enum node_kind kind,
                              const char *text) {
    return new_node((struct parser){values, option}, kind, text, strlen(text));
}

// In a mapping, the value replaces any with the same key, unless that is empty.
void add_node_item(struct node *node, const struct node *key, const struct node *value) {
    size_t at = key && *key->text ? 0 : node->count;
    while (at < node->count && !is_word(node->keys[at], key->text))
        at++;
    node->count += at == node->count;
    node->keys =
        (const struct node **)must_exist(reallocarray((void *)node->keys, node->count, sizeof(void *)));
    node->items =
        (const struct node **)must_exist(reallocarray((void *)node->items, node->count, sizeof(void *)));
    node->keys[at] = key;
    node->items[at] = value;
}

static struct node *parse_list(struct parser parser, const char *text, size_t length) {
    if (!memchr(text, ',', length))
        return new_node(parser, NODE_SCALAR, text, length);
    struct node *list = new_node(parser, NODE_LIST, "", 0);
    for (const char *end = text + length, *comma = text; comma; text = comma ? comma + 1 : end) {
        comma = memchr(text, ',', (size_t)(end - text));
        text += *text == ' ' && text < end;
        add_node_item(list, NULL,
                      new_node(parser, NODE_SCALAR, text, (size_t)((comma ? comma : end) - text)));
    }
    return list;
}

// A row ends at a blank that does not follow a comma.
static size_t row_length(const char *text) {
    size_t length = strcspn(text, " ");
    while (text[length] && length && text[length - 1] == ',')
        length += 1 + strcspn(text + length + 1, " ");
    return length;
}

// `rows` may be NULL.
static struct node *add_rows(struct parser parser, struct node *rows, const char *text) {
    rows = rows ? rows : new_node(parser, NODE_LIST, "", 0);
    for (; *(text += strspn(text, " ")); text += row_length(text))
        add_node_item(rows, NULL, parse_list(parser, text, row_length(text)));
    return rows;
}

// A SPEC has commas of its own, so it stays one text. `entries` may be NULL.
static struct node *add_entry(struct parser parser, struct node *entries, const char *text, bool has_name) {
    size_t length = strcspn(text, has_name ? "=" : "=:@");
    const char *value = text[length] == '=' ? text + length + 1 : text;
    const struct node *key = new_node(parser, NODE_SCALAR, text, value == text ? 0 : length);
    entries = entries ? entries : new_node(parser, NODE_MAPPING, "", 0);
    add_node_item(entries, key,
                  strpbrk(value, ":@")       ? new_node(parser, NODE_SCALAR, value, strlen(value))
                  : value[row_length(value)] ? add_rows(parser, NULL, value)
                                             : parse_list(parser, value, strlen(value)));
    return entries;
}

gcnsim_status parse_option_value(struct option_values *values, const char *option, enum option_syntax syntax,
                                 const char *text, struct setting *setting, gcnsim_error *error) {
    struct parser parser = {values, option};
    struct node *earlier = (struct node *)setting->option;
    if (syntax == SYNTAX_ENTRY && (*text == '=' || !strchr(text, '=')))
        return refuse(error, "%s %s: give a name, then = and its value", option, text);
    switch (syntax) {
    case SYNTAX_TEXT: setting->option = new_node(parser, NODE_SCALAR, text, strlen(text)); break;
    case SYNTAX_LIST: setting->option = parse_list(parser, text, strlen(text)); break;
    case SYNTAX_ENTRY:
    case SYNTAX_ARGUMENT: setting->option = add_entry(parser, earlier, text, syntax == SYNTAX_ENTRY); break;
    case SYNTAX_ROWS: setting->option = add_rows(parser, earlier, text); break;
    }
    return GCNSIM_OK;
}

void free_option_values(struct option_values *values) {
    for (size_t i = 0; i < values->count; i++) {
        free((void *)values->items[i]->keys);
        free((void *)values->items[i]->items);
        free(values->items[i]);
    }
    free((void *)values->items);
}
