#include "host/base/failure.h"
#include "host/base/number.h"
#include "host/options/command.h"

#include <gcnsim/suggestion.h>
#include <string.h>
#include <unistd.h>

const struct command_option *find_option(const struct command *command, const char *word,
                                         const char **attached) {
    for (const struct command_option *option = command->options; option->name; option++) {
        size_t length = strlen(option->name);
        if (strncmp(word, option->name, length) != 0)
            continue;
        const char *rest = word + length;
        if (!*rest)
            *attached = NULL;
        else if (length == 2)
            *attached = rest;
        else if (*rest == '=')
            *attached = rest + 1;
        else
            continue;
        return option;
    }
    return NULL;
}

static gcnsim_status refuse_option(const struct invocation *invocation, const char *word,
                                   gcnsim_error *error) {
    const struct command *command = invocation->command;
    char name[100];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    struct gcnsim_suggestion suggestion = {.word = name};
    for (const struct command_option *option = command->options; option->name; option++)
        gcnsim_offer_suggestion(&suggestion, option->name);
    gcnsim_offer_suggestion(&suggestion, "--help");
    if (suggestion.best)
        return refuse(error, "unknown option '%s'; did you mean '%s'?", name, suggestion.best);
    if (invocation->file && strstr(command->usage, " -- "))
        return refuse(error, "unknown option '%s'; if it is for %s, put -- before that", name,
                      invocation->file);
    return refuse(error, "unknown option '%s'; 'gcnsim %s --help' lists the options", name, command->name);
}

bool takes_only_attached_value(const struct command_option *option) {
    const char *name = option->value_name;
    return name && name[0] == '[' && name[strlen(name) - 1] == ']';
}

// Takes the next word too, if that is the option's value.
static gcnsim_status add_option(const struct command_option *option, const char *value, char ***word,
                                struct invocation *invocation, gcnsim_error *error) {
    if (!option->value_name) {
        if (value)
            return refuse(error, "%s takes no value", option->name);
    } else if (!takes_only_attached_value(option)) {
        const char *next = (*word)[1];
        if (!value && next && strncmp(next, "--", 2) != 0)
            value = *++*word;
        if (!value || !*value)
            return refuse(error, "%s needs a value: %s %s", option->name, option->name, option->value_name);
    }
    invocation->options[invocation->option_count++] = (struct given_option){option->name, value ? value : ""};
    return GCNSIM_OK;
}

gcnsim_status parse_invocation(const struct command *command, char **words, struct invocation *invocation,
                               gcnsim_error *error) {
    bool options_ended = false;
    invocation->command = command;
    invocation->words = words;
    if (command->parses_own_words)
        return GCNSIM_OK;
    for (char **word = words; *word; word++) {
        bool may_be_option = !options_ended && (*word)[0] == '-';
        const char *attached = NULL;
        const struct command_option *option = may_be_option ? find_option(command, *word, &attached) : NULL;
        if (option)
            TRY(add_option(option, attached, &word, invocation, error));
        else if (may_be_option && !strcmp(*word, "--"))
            options_ended = true;
        else if (may_be_option && access(*word, F_OK) != 0)
            return refuse_option(invocation, *word, error);
        else if (invocation->file && !command->takes_many_files)
            return refuse(error, "'%s' takes one file, but was given '%s' and '%s'", command->name,
                          invocation->file, *word);
        else
            invocation->files[invocation->file_count++] = *word;
        invocation->file = invocation->files[0];
    }
    if (!invocation->file && !command->file_is_optional)
        return refuse(error, "no file given; usage: gcnsim %s %s", command->name, command->usage);
    return GCNSIM_OK;
}

const char *option_value(const struct invocation *invocation, const char *name) {
    for (size_t i = invocation->option_count; i--;)
        if (!strcmp(invocation->options[i].name, name))
            return invocation->options[i].value;
    return NULL;
}

gcnsim_status read_number_option(const struct invocation *invocation, const char *name, uint64_t least,
                                 uint64_t most, uint64_t *number, gcnsim_error *error) {
    const char *text = option_value(invocation, name);
    if (text && parse_count(text, least, most, number, error) != GCNSIM_OK)
        return refuse(error, "%s: %s", name, error->message);
    return GCNSIM_OK;
}
