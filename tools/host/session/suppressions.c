#include "host/session/suppressions.h"

#include "host/base/failure.h"
#include "host/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void add_pattern(struct suppressions *suppressions, gcnsim_suppression pattern, json_t *entry) {
    if (!suppressions->entries)
        suppressions->entries = json_array();
    if (json_array_append(suppressions->entries, entry) != 0)
        exit_out_of_memory();
    LIST_PUSH(suppressions->patterns, pattern);
}

static gcnsim_status read_text(const struct node *entry, const char *key, const char **text,
                               gcnsim_error *error) {
    const struct node *node = lookup(entry, key);
    char what[16];
    snprintf(what, sizeof what, "'%s'", key);
    *text = node ? node->text : NULL;
    return node ? need_text(node, what, error) : GCNSIM_OK;
}

static gcnsim_status add_lines(struct suppressions *suppressions, gcnsim_suppression pattern,
                               const struct node *lines, json_t *entry, gcnsim_error *error) {
    if (lines)
        TRY(need_items(lines, "'line'", error));
    else
        add_pattern(suppressions, pattern, entry);
    for (size_t i = 0; i < item_count(lines); i++) {
        size_t first, count;
        TRY(read_span(item_at(lines, i), "line", UINT32_MAX, &first, &count, error));
        if (first == 0)
            return refuse_at(item_at(lines, i), error, "lines count from 1");
        pattern.first_line = (uint32_t)first;
        pattern.last_line = (uint32_t)(first + count - 1);
        add_pattern(suppressions, pattern, entry);
    }
    return GCNSIM_OK;
}

// `index` tells apart the entries of one line.
static json_t *describe_entry(const struct node *node, size_t index, const char *reason) {
    char path[PATH_MAX], id[PATH_MAX + 50];
    snprintf(id, sizeof id, "%s:%010u:%zu", realpath(node->path, path) ? path : node->path, node->line,
             index);
    return json_pack("{s:o, s:o, s:I, s:o}", "id", json_text(id), "file", json_text(node->path), "line",
                     (json_int_t)node->line, "reason", json_text(reason));
}

static gcnsim_status add_entry(struct suppressions *suppressions, const struct node *node, size_t index,
                               gcnsim_error *error) {
    static const char *const keys[] = {"check", "rule", "kernel", "file", "line", "reason", NULL};
    gcnsim_suppression pattern = {0};
    const char *reason;
    TRY(CHECK_KEYS(node, "a suppression", error, keys));
    TRY(read_text(node, "check", &pattern.check, error));
    TRY(read_text(node, "rule", &pattern.rule, error));
    TRY(read_text(node, "kernel", &pattern.kernel, error));
    TRY(read_text(node, "file", &pattern.file, error));
    TRY(read_text(node, "reason", &reason, error));
    if (!pattern.check && !pattern.rule && !pattern.kernel && !pattern.file)
        return refuse_at(node, error, "a suppression needs a 'check', 'rule', 'kernel' or 'file'");
    json_t *entry = describe_entry(node, index, reason);
    gcnsim_status status = add_lines(suppressions, pattern, lookup(node, "line"), entry, error);
    json_decref(entry);
    return status;
}

gcnsim_status add_suppression_file(struct suppressions *suppressions, const char *path, gcnsim_error *error) {
    struct document document = {0};
    gcnsim_status status = read_document(path, &document, error);
    LIST_PUSH(suppressions->files, document);
    TRY(status);
    const struct node *root = document.root;
    if (!root || (root->kind == NODE_SCALAR && !*root->text)) // only comments, and perhaps ---
        return GCNSIM_OK;
    if (root->kind != NODE_LIST)
        return refuse_at(root, error,
                         "a suppression file is a list: start each entry with '- ', as in '- check: race'");
    for (size_t i = 0; i < item_count(root); i++)
        TRY(add_entry(suppressions, item_at(root, i), i, error));
    return GCNSIM_OK;
}

static gcnsim_status add_named_file(struct suppressions *suppressions, const struct node *name,
                                    gcnsim_error *error) {
    TRY(need_text(name, "'suppress'", error));
    char *path = path_beside(name, name->text);
    gcnsim_status status = add_suppression_file(suppressions, path, error);
    free(path);
    return blame(name, status, error);
}

gcnsim_status add_suppressions(struct suppressions *suppressions, const struct node *node,
                               gcnsim_error *error) {
    for (size_t i = 0; i < item_count(node); i++) {
        const struct node *item = item_at(node, i);
        TRY(item->kind == NODE_SCALAR ? add_named_file(suppressions, item, error)
                                      : add_entry(suppressions, item, i, error));
    }
    return GCNSIM_OK;
}

void share_suppressions(struct suppressions *suppressions, const struct suppressions *others) {
    for (size_t i = 0; i < others->patterns.count; i++)
        add_pattern(suppressions, others->patterns.items[i], json_array_get(others->entries, i));
}

void free_suppressions(struct suppressions *suppressions) {
    for (size_t i = 0; i < suppressions->files.count; i++)
        free_document(&suppressions->files.items[i]);
    free(suppressions->files.items);
    free(suppressions->patterns.items);
    json_decref(suppressions->entries);
    *suppressions = (struct suppressions){0};
}
