// A YAML file as a tree whose nodes know their file and line, so that every error can name them.
#ifndef HOST_BASE_YAML_H
#define HOST_BASE_YAML_H

#include <gcnsim/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum node_kind { NODE_SCALAR, NODE_LIST, NODE_MAPPING };

struct node {
    enum node_kind kind;
    unsigned line;      // from 1; for a scalar written with | or >, that of its first line of text
    const char *path;   // of the file
    const char *text;   // "" unless it is a scalar
    bool ends_at_comma; // a scalar without quotes inside [] or {}
    bool is_folded;     // a scalar of several lines without |, so YAML may have joined them
    size_t count;
    const struct node **keys;  // of a mapping; all are scalars, and no two are the same
    const struct node **items; // of a list, or the values of a mapping

    size_t weight;         // how many nodes it has with aliases expanded; 0 while it is being read
    struct node *previous; // links all nodes of the document, so that they can be freed
};

struct document {
    char *path;
    const struct node *root; // NULL if the file has nothing but comments
    struct node *last_node;
};

// Aliases and << are resolved. The document must be freed even if this fails.
gcnsim_status read_document(const char *path, struct document *document, gcnsim_error *error);
// The same for text in memory. `path` names it in messages.
gcnsim_status parse_document(const char *path, const char *text, size_t size, struct document *document,
                             gcnsim_error *error);
void free_document(struct document *document);

// As refuse(), after "FILE:LINE: ". A node with no line comes from an option, which its path names.
__attribute__((format(printf, 3, 4))) gcnsim_status refuse_at(const struct node *node, gcnsim_error *error,
                                                              const char *format, ...);

// If `status` is a failure, puts the node's file and line before the message. Returns `status`.
gcnsim_status blame(const struct node *node, gcnsim_status status, gcnsim_error *error);

// The format's own words match in any letter case. Lists of them end with NULL.
bool is_word(const struct node *node, const char *word);
bool is_among(const struct node *node, const char *const *words);

// The value of a key, or NULL. `mapping` may be NULL.
const struct node *lookup(const struct node *mapping, const char *key);

// Where a list is allowed, one item may stand alone. NULL has no items.
size_t item_count(const struct node *node);
const struct node *item_at(const struct node *node, size_t index);

// `what` names the node in a message, as "'given'" or "a case" does. Nothing empty passes.
gcnsim_status need_mapping(const struct node *node, const char *what, gcnsim_error *error);
gcnsim_status need_text(const struct node *node, const char *what, gcnsim_error *error);
gcnsim_status need_items(const struct node *node, const char *what, gcnsim_error *error);

// Refuses anything but a mapping of known keys, and suggests the nearest. `key_lists` ends with NULL.
gcnsim_status check_keys(const struct node *node, const char *what, const char *const *const *key_lists,
                         gcnsim_error *error);
#define CHECK_KEYS(node, what, error, ...) \
    check_keys(node, what, (const char *const *const[]){__VA_ARGS__, NULL}, error)

// These leave the result as it is if `node` is NULL.
gcnsim_status read_count(const struct node *node, uint64_t least, uint64_t most, uint64_t *count,
                         gcnsim_error *error);
gcnsim_status read_switch(const struct node *node, bool *is_on, gcnsim_error *error);
gcnsim_status read_choice(const struct node *node, const char *const *words, unsigned *index,
                          gcnsim_error *error);

// Takes 64, [8, 8] or "8,8". Axes that are left out get `least`.
gcnsim_status read_sizes(const struct node *node, uint64_t least, uint64_t most, uint64_t sizes[3],
                         unsigned *count, gcnsim_error *error);

// "3" or "8-15", with both ends below `limit`. `unit` is what is counted, such as "lane".
gcnsim_status read_span(const struct node *node, const char *unit, size_t limit, size_t *first, size_t *count,
                        gcnsim_error *error);

// Resolves a path against the folder of the node's file. The caller frees the result.
char *path_beside(const struct node *node, const char *path);

#endif
