// Reading typed values from nodes, with errors that name the file and the line.
#include "host/base/yaml.h"

#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/number.h"

#include <gcnsim/suggestion.h>
#include <string.h>

gcnsim_status refuse_at(const struct node *node, gcnsim_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    if (node->line)
        refuse(error, "%s:%u: %s", node->path, node->line, text);
    else
        refuse(error, "%s%s%s", node->path, *node->path ? ": " : "", text);
    free(text);
    return GCNSIM_ERROR;
}

gcnsim_status blame(const struct node *node, gcnsim_status status, gcnsim_error *error) {
    if (status != GCNSIM_OK)
        refuse_at(node, error, "%s", error->message);
    return status;
}

bool is_word(const struct node *node, const char *word) {
    return node && !strcasecmp(node->text, word);
}

bool is_among(const struct node *node, const char *const *words) {
    while (*words && !is_word(node, *words))
        words++;
    return *words != NULL;
}

const struct node *lookup(const struct node *mapping, const char *key) {
    for (size_t i = 0; mapping && mapping->kind == NODE_MAPPING && i < mapping->count; i++)
        if (is_word(mapping->keys[i], key))
            return mapping->items[i];
    return NULL;
}

size_t item_count(const struct node *node) {
    return node && node->kind == NODE_LIST ? node->count : node != NULL;
}

const struct node *item_at(const struct node *node, size_t index) {
    return node->kind == NODE_LIST ? node->items[index] : node;
}

gcnsim_status need_items(const struct node *node, const char *what, gcnsim_error *error) {
    return node->count || *node->text ? GCNSIM_OK : refuse_at(node, error, "%s is empty", what);
}

gcnsim_status need_mapping(const struct node *node, const char *what, gcnsim_error *error) {
    TRY(need_items(node, what, error));
    if (node->kind == NODE_MAPPING)
        return GCNSIM_OK;
    return refuse_at(node, error, "%s must be keys with values, as in 'key: value'%s", what,
                     node->kind == NODE_LIST ? ", not a list" : "");
}

gcnsim_status need_text(const struct node *node, const char *what, gcnsim_error *error) {
    if (node->kind == NODE_SCALAR)
        return need_items(node, what, error);
    return refuse_at(node, error, "%s must be one value, not a %s", what,
                     node->kind == NODE_LIST ? "list" : "mapping");
}

static bool is_in_lists(const char *word, const char *const *const *first, const char *const *const *end) {
    while (first < end && !is_among(&(struct node){.text = word}, *first))
        first++;
    return first < end;
}

// Ends the message with the nearest of the words, or else with all of them.
static gcnsim_status refuse_with_words(const struct node *node, const char *const *const *word_lists,
                                       gcnsim_error *error) {
    struct gcnsim_suggestion suggestion = {.word = node->text};
    char all[sizeof error->message] = "";
    for (const char *const *const *list = word_lists; *list; list++) {
        for (const char *const *word = *list; *word; word++) {
            gcnsim_offer_suggestion(&suggestion, *word);
            size_t length = strlen(all);
            if (!is_in_lists(*word, word_lists, list))
                snprintf(all + length, sizeof all - length, "%s%s", length ? ", " : "", *word);
        }
    }
    if (suggestion.best)
        return refuse_at(node, error, "%s; did you mean '%s'?", error->message, suggestion.best);
    return refuse_at(node, error, "%s; choose from %s", error->message, all);
}

gcnsim_status check_keys(const struct node *node, const char *what, const char *const *const *key_lists,
                         gcnsim_error *error) {
    TRY(need_mapping(node, what, error));
    for (size_t i = 0; i < node->count; i++) {
        const struct node *key = node->keys[i];
        const char *const *const *keys = key_lists;
        while (*keys && !is_among(key, *keys))
            keys++;
        if (!*keys && strchr(key->text, ':'))
            return refuse_at(key, error, "unknown key '%.80s'; a space must follow the colon", key->text);
        if (!*keys) {
            refuse(error, "unknown key '%.80s' in %s", key->text, what);
            return refuse_with_words(key, key_lists, error);
        }
        for (size_t earlier = 0; earlier < i; earlier++)
            if (is_word(node->keys[earlier], key->text))
                return refuse_at(key, error, "the key '%s' is already on line %u", key->text,
                                 node->keys[earlier]->line);
    }
    return GCNSIM_OK;
}

gcnsim_status read_count(const struct node *node, uint64_t least, uint64_t most, uint64_t *count,
                         gcnsim_error *error) {
    if (!node)
        return GCNSIM_OK;
    TRY(need_text(node, "this number", error));
    return blame(node, parse_count(node->text, least, most, count, error), error);
}

gcnsim_status read_choice(const struct node *node, const char *const *words, unsigned *index,
                          gcnsim_error *error) {
    if (!node)
        return GCNSIM_OK;
    TRY(need_text(node, "this setting", error));
    for (unsigned i = 0; words[i]; i++) {
        if (is_word(node, words[i])) {
            *index = i;
            return GCNSIM_OK;
        }
    }
    refuse(error, "'%.80s' is not known here", node->text);
    return refuse_with_words(node, (const char *const *const[]){words, NULL}, error);
}

gcnsim_status read_switch(const struct node *node, bool *is_on, gcnsim_error *error) {
    static const char *const words[] = {"false", "true", "off", "on", "no", "yes", "0", "1", NULL};
    unsigned index = *is_on;
    if (read_choice(node, words, &index, error) != GCNSIM_OK)
        return refuse_at(node, error, "this must be true or false");
    *is_on = index % 2;
    return GCNSIM_OK;
}

gcnsim_status read_span(const struct node *node, const char *unit, size_t limit, size_t *first, size_t *count,
                        gcnsim_error *error) {
    char from[32] = "", to[32] = "", rest;
    uint64_t begin, end;
    int fields = sscanf(node->text, "%31[^- ] - %31s %c", from, to, &rest);
    bool is_well_formed = fields == 2 || (fields == 1 && !strcmp(from, node->text));
    if (!is_well_formed || parse_count(from, 0, UINT64_MAX, &begin, error) != GCNSIM_OK ||
        parse_count(*to ? to : from, begin, UINT64_MAX, &end, error) != GCNSIM_OK)
        return refuse_at(node, error, "'%.80s' is no %s or range of them, such as 3 or 8-15", node->text,
                         unit);
    if (end >= limit)
        return refuse_at(node, error, "there is no %s %s; there are %zu, from 0", unit, *to ? to : from,
                         limit);
    *first = begin;
    *count = end - begin + 1;
    return GCNSIM_OK;
}

char *path_beside(const struct node *node, const char *path) {
    int folder_length = *path == '/' ? 0 : (int)(file_name(node->path) - node->path);
    return format_text("%.*s%s", folder_length, node->path, path);
}

gcnsim_status read_sizes(const struct node *node, uint64_t least, uint64_t most, uint64_t sizes[3],
                         unsigned *count, gcnsim_error *error) {
    sizes[0] = sizes[1] = sizes[2] = least;
    *count = 0;
    if (node)
        TRY(need_items(node, "this size", error));
    for (size_t i = 0; i < item_count(node); i++) {
        TRY(need_text(item_at(node, i), "a size", error));
        for (const char *rest = item_at(node, i)->text; rest; ++*count) {
            char text[64];
            struct node field = *item_at(node, i);
            rest += strspn(rest, " ");
            snprintf(text, sizeof text, "%.*s", (int)strcspn(rest, ","), rest);
            field.text = text;
            if (*count == 3)
                return refuse_at(node, error, "give one to three numbers, such as [8, 8]");
            TRY(read_count(&field, least, most, &sizes[*count], error));
            rest = strchr(rest, ',') ? strchr(rest, ',') + 1 : NULL;
        }
    }
    return GCNSIM_OK;
}
