// A setting as the user wrote it, in a test file or in an option. Its value is a tree of text whose nodes
// know where they came from, so that a message about a bad value can name the line or the option.
#ifndef HOST_SETTINGS_SETTING_H
#define HOST_SETTINGS_SETTING_H

#include "host/base/allocate.h"
#include "host/base/yaml.h"

#include <gcnsim/launch.h>

// Any level may be NULL. Each overrides those before it.
struct setting {
    const struct node *inherited; // from the top of a test file
    const struct node *own;       // from the case
    const struct node *option;    // from the command line, or from an item of the case's 'launches'
};

// The value from an option or the case, or NULL.
static inline const struct node *own_value(struct setting setting) {
    return setting.option ? setting.option : setting.own;
}

static inline const struct node *value_of(struct setting setting) {
    return own_value(setting) ? own_value(setting) : setting.inherited;
}

// For a setting of named entries, whose levels are merged. `name` is the setting's, for messages.
typedef gcnsim_status entry_visitor(void *context, const struct node *key, const struct node *value,
                                    gcnsim_error *error);
gcnsim_status visit_entries(struct setting setting, const char *name, entry_visitor *visit, void *context,
                            gcnsim_error *error);

// Of the two settings, the nearest level that has either decides. `*grid` is NULL if none has.
gcnsim_status choose_grid(struct setting items, struct setting groups, const struct node **grid,
                          bool *counts_groups, gcnsim_error *error);

// Sets the grid, block and offset of a launch. Any node may be NULL; without a grid, `dimensions` is 0.
gcnsim_status read_launch_sizes(const struct node *grid, const struct node *block, const struct node *offset,
                                gcnsim_launch_options *options, gcnsim_error *error);

enum option_syntax {
    SYNTAX_TEXT,
    SYNTAX_LIST,     // commas separate the items
    SYNTAX_ENTRY,    // NAME=VALUE, where blanks and commas make lists; a repeated option adds an entry
    SYNTAX_ARGUMENT, // the same, but the name may be left out
    SYNTAX_ROWS,     // blanks separate lists; a repeated option adds more of them
};

// Owns the values that were parsed from options. It starts as zeros.
struct option_values {
    LIST(struct node *);
};

// Sets the `option` level of the setting. `option` is the name for messages, and may be empty.
gcnsim_status parse_option_value(struct option_values *values, const char *option, enum option_syntax syntax,
                                 const char *text, struct setting *setting, gcnsim_error *error);
void free_option_values(struct option_values *values);

// These build a value for a front end that has it in parts. `option` must outlive the node. `key` is NULL for
// an item of a list.
struct node *make_option_node(struct option_values *values, const char *option, enum node_kind kind,
                              const char *text);
void add_node_item(struct node *node, const struct node *key, const struct node *value);

#endif
