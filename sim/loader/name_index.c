#include "sim/loader/name_index.h"

#include "sim/loader/object.h"

// What follows the first namespace of a plain name, or NULL if it has none before its template arguments.
static const char *after_namespace(const char *plain) {
    for (; *plain && *plain != '<'; plain++)
        if (plain[0] == ':' && plain[1] == ':')
            return plain + 2;
    return NULL;
}

static bool starts_with_name(const char *text, const char *name) {
    size_t length = strlen(name);
    return strncmp(text, name, length) == 0 && (text[length] == '\0' || text[length] == '<');
}

enum match match_symbol(const char *symbol, const char *plain, const char *name) {
    if (!name || strcmp(symbol, name) == 0)
        return MATCH_SYMBOL;
    if (strcmp(plain, name) == 0)
        return MATCH_PLAIN;
    for (const char *start = plain; start; start = after_namespace(start))
        if (starts_with_name(start, name))
            return MATCH_SHORTENED;
    return MATCH_NONE;
}

static bool add_key(struct name_index *index, const char *text, struct named_item named) {
    return LIST_ADD(index->keys, ((struct name_key){text, named, index->keys.count}));
}

static bool add_name(struct name_index *index, struct named_item named) {
    bool is_added = strcmp(named.symbol, named.plain) == 0 || add_key(index, named.symbol, named);
    for (const char *start = named.plain; start && is_added; start = after_namespace(start))
        is_added = add_key(index, start, named);
    return is_added;
}

// '<' sorts first, so that a template's instances follow its name directly.
static int rank(char letter) {
    return letter == '\0' ? 0 : letter == '<' ? 1 : (unsigned char)letter + 1;
}

static int compare_text(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return rank(*a) - rank(*b);
}

static int compare_keys(const void *first, const void *second) {
    const struct name_key *a = first, *b = second;
    int by_text = compare_text(a->text, b->text);
    return by_text ? by_text : compare_numbers(a->order, b->order);
}

static bool build(const gcnsim_code_object *object, struct name_index *index, name_lister *list) {
    pthread_mutex_lock(&object->lazy->lock);
    if (!index->is_built) {
        index->keys.count = 0;
        index->is_built = true;
        for (size_t i = 0; index->is_built && list(object, i).item; i++)
            index->is_built = add_name(index, list(object, i));
        LIST_SORT(index->keys, compare_keys);
    }
    bool is_built = index->is_built;
    pthread_mutex_unlock(&object->lazy->lock);
    return is_built;
}

gcnsim_status find_by_name(const gcnsim_code_object *object, struct name_index *index, name_lister *list,
                           const char *name, struct best_match *best, gcnsim_error *error) {
    *best = (struct best_match){.match = MATCH_NONE};
    if (!build(object, index, list))
        return fail_no_memory(error);
    for (size_t i = LIST_LOWER_BOUND(index->keys, &(struct name_key){.text = name}, compare_keys);
         i < index->keys.count && starts_with_name(index->keys.items[i].text, name); i++) {
        const struct named_item *named = &index->keys.items[i].named;
        enum match match = match_symbol(named->symbol, named->plain, name);
        if (match > best->match)
            *best = (struct best_match){match, 0, named->item};
        best->count += match == best->match;
    }
    return GCNSIM_OK;
}

// Overloads share a plain name, so they are listed by their symbols.
gcnsim_status list_matches(const gcnsim_code_object *object, name_lister *list, const char *name,
                           enum match match, gcnsim_error *error) {
    struct named_item named;
    for (size_t i = 0, listed = 0; (named = list(object, i)).item; i++)
        if (match_symbol(named.symbol, named.plain, name) == match &&
            !append_to_list(error, match == MATCH_PLAIN ? named.symbol : named.plain, !listed++))
            break;
    return GCNSIM_ERROR;
}
