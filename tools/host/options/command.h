// The description of a command and its options, and the parser of its words.
#ifndef HOST_OPTIONS_COMMAND_H
#define HOST_OPTIONS_COMMAND_H

#include <gcnsim/code_object.h>
#include <jansson.h>

struct command_option {
    const char *name;       // "--grid"; a name of one letter, such as "-D", may have its value attached
    const char *value_name; // NULL for a switch; in brackets if the value can only be attached
    const char *help;
};

struct given_option {
    const char *name;
    const char *value; // "" for a switch
};

struct invocation {
    const struct command *command;
    char **words;     // all that follow the command's name, and then NULL
    const char *file; // NULL only if the command's file is optional
    char **files;     // all words that are no options, from `file` on; NULL follows the last
    size_t file_count;
    struct given_option *options;
    size_t option_count;
    // NULL without --json. With it, the command adds its keys here and prints nothing on standard output;
    // main adds "status" and, after a failure, "message".
    json_t *json;
};

struct command {
    const char *name;
    const char *summary;
    const char *usage;                    // what follows the command's name
    const struct command_option *options; // ends with a NULL name; --help needs no row
    const char *details;                  // the end of --help, with examples
    bool file_is_optional, takes_many_files;
    bool parses_own_words; // it gets only `words`, --help among them
    // The status decides the exit code. After GCNSIM_ERROR or GCNSIM_UNSUPPORTED main prints the message,
    // unless it is empty because the command has already said what went wrong.
    gcnsim_status (*execute)(const struct invocation *invocation, gcnsim_error *error);
};

// clang-format off
#define INPUT_OPTIONS \
    {"--target", "gfxNNN", "picks from a bundle, or sets the target for source (default gfx900)"}, \
    {"--clang", "PROGRAM", "the compiler for source (default: the newest clang on PATH)"}, \
    {"-D", "NAME[=VALUE]", "define a macro, or in a .s file an assembler symbol"}, \
    {"-I", "FOLDER", "look for included files here too"}, \
    {"-O", "[LEVEL]", "optimisation level for source (default -O2)"}, \
    {"-cl-std", "VERSION", "OpenCL C version (default CL1.2)"}

#define JSON_OPTION {"--json", NULL, "print one JSON object on standard output, and nothing else there"}
// clang-format on

// The invocation's options and files need room for all the words. `words` ends with NULL, as argv does.
gcnsim_status parse_invocation(const struct command *command, char **words, struct invocation *invocation,
                               gcnsim_error *error);

// The row for a word, or NULL; and the value that is attached to the word, or NULL.
const struct command_option *find_option(const struct command *command, const char *word,
                                         const char **attached);
bool takes_only_attached_value(const struct command_option *option);

// The last value given for an option, "" for a switch, or NULL if it was not given.
const char *option_value(const struct invocation *invocation, const char *name);

// Leaves `number` alone if the option was not given.
gcnsim_status read_number_option(const struct invocation *invocation, const char *name, uint64_t least,
                                 uint64_t most, uint64_t *number, gcnsim_error *error);

#endif
