#include "cli/options/shader.h"

#include "host/base/failure.h"

#include <string.h>

bool is_stage_option(const char *name) {
    static const struct command_option options[] = {STAGE_OPTIONS};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (!strcmp(options[i].name, name))
            return true;
    return false;
}

gcnsim_status read_shader_options(const struct invocation *invocation, struct option_values *values,
                                  struct shader_settings *settings, struct setting *memory,
                                  gcnsim_error *error) {
    // With --stage there is only one shader, so it gets --vertices and --instances.
    struct stage_settings *own = &settings->main,
                          *vertex = settings->is_for_picture ? &settings->vertex : own;
    const struct {
        const char *name;
        enum option_syntax syntax;
        struct setting *setting;
        bool is_for_vertices;
    } rows[] = {
        {"--stage", SYNTAX_TEXT, &own->stage, false},
        {"--kernel", SYNTAX_TEXT, &own->function, false},
        {"--arg", SYNTAX_ARGUMENT, &own->args, false},
        {"--robust", SYNTAX_TEXT, &own->robust, false},
        {"--grid", SYNTAX_LIST, &own->grid, false},
        {"--groups", SYNTAX_LIST, &own->groups, false},
        {"--block", SYNTAX_LIST, &own->block, false},
        {"--barycentrics", SYNTAX_LIST, &own->barycentrics, false},
        {"--size", SYNTAX_LIST, &own->size, false},
        {"--rectangle", SYNTAX_LIST, &own->rectangle, false},
        {"--triangle", SYNTAX_ROWS, &own->triangles, false},
        {"--attribute", SYNTAX_ENTRY, &own->attributes, false},
        {"--flat", SYNTAX_LIST, &own->flat, false},
        {"--front", SYNTAX_TEXT, &own->front, false},
        {"--background", SYNTAX_LIST, &own->background, false},
        {"--show", SYNTAX_TEXT, &own->show, false},
        {"--function", SYNTAX_TEXT, &own->function, false},
        {"--given", SYNTAX_ENTRY, &own->given, false},
        {"--memory", SYNTAX_ENTRY, memory, false},
        {"--user-sgprs", SYNTAX_TEXT, &own->user_sgprs, false},
        {"--input-ena", SYNTAX_LIST, &own->input_ena, false},
        {"--input-addr", SYNTAX_LIST, &own->input_addr, false},
        {"--color-formats", SYNTAX_LIST, &own->color_formats, false},
        {"--mode", SYNTAX_ENTRY, &own->mode, false},
        {"--scratch", SYNTAX_TEXT, &own->scratch, false},
        {"--lds", SYNTAX_TEXT, &own->lds, false},
        {"--driver", SYNTAX_TEXT, &own->driver, false},
        {"--address-high", SYNTAX_TEXT, &own->address_high, false},
        {"--vertex-shader", SYNTAX_TEXT, &vertex->code.file, true},
        {"--vertex-function", SYNTAX_TEXT, &vertex->function, true},
        {"--vertex-given", SYNTAX_ENTRY, &vertex->given, true},
        {"--vertices", SYNTAX_LIST, &vertex->vertices, true},
        {"--instances", SYNTAX_TEXT, &vertex->instances, true},
    };
    for (size_t i = 0; i < invocation->option_count; i++) {
        const struct given_option *option = &invocation->options[i];
        for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
            if (strcmp(option->name, rows[row].name) != 0)
                continue;
            TRY(parse_option_value(values, option->name, rows[row].syntax,
                                   rows[row].setting == &own->robust ? "true" : option->value,
                                   rows[row].setting, error));
            if (rows[row].is_for_vertices && settings->is_for_picture)
                own->vertex_shader.option = rows[row].setting->option;
        }
    }
    return GCNSIM_OK;
}
