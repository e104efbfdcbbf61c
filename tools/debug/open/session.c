// Separates a front end's own options from those of the command that it records, and opens the trace.
#include "debug/open/places.h"
#include "debug/open/recording.h"
#include "host/base/file.h"
#include "host/base/text.h"
#include "host/data/values.h"
#include "host/options/front_end.h"
#include "host/options/output_options.h"
#include "host/session/tracing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct command_option recording_options[] = {RECORDING_OPTIONS, {0}};
static const struct command recording_command = {.options = recording_options};

// The front end keeps the --trace options for itself, since it passes different ones to each recording.
static bool is_own(const struct command_option *option) {
    const char *attached;
    return option && (!find_option(&recording_command, option->name, &attached) ||
                      starts_with(option->name, "--trace"));
}

static void split_arguments(const struct command *command, char **word, struct words *own,
                            struct words *others) {
    for (; *word && strcmp(*word, "--") != 0; word++) {
        const char *attached = NULL;
        const struct command_option *option = **word == '-' ? find_option(command, *word, &attached) : NULL;
        struct words *words = is_own(option) ? own : others;
        add_word(words, "%s", *word);
        if (option && option->value_name && !attached && !takes_only_attached_value(option) && word[1] &&
            strncmp(word[1], "--", 2) != 0)
            add_word(words, "%s", *++word);
    }
    for (; *word; word++)
        add_word(others, "%s", *word);
}

static gcnsim_status parse_words(const struct command *command, const struct words *words,
                                 struct invocation *invocation, gcnsim_error *error) {
    static char *none[] = {NULL};
    invocation->options = allocate(words->count + 1, sizeof *invocation->options);
    invocation->files = (char **)allocate(words->count + 1, sizeof *invocation->files);
    return parse_invocation(command, words->count ? words->items : none, invocation, error);
}

static void free_invocation(struct invocation *invocation) {
    free(invocation->options);
    free((void *)invocation->files);
}

// A pipe is not examined, since that would consume input that the recording command needs.
static bool is_trace_file(const char *path) {
    char start[16];
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    size_t size = stream ? fread(start, 1, sizeof start, stream) : 0;
    if (stream)
        fclose(stream);
    return gcnsim_is_trace(start, size) || (has_ending(path, ".trace") && !gcnsim_is_binary(start, size));
}

static bool is_command_name(const char *word) {
    return !strcmp(word, "run") || !strcmp(word, "test") || !strcmp(word, "draw") || !strcmp(word, "exec");
}

static const char *first_file_word(const struct words *words) {
    for (size_t i = 1; i + 1 < words->count; i++)
        if (!strcmp(words->items[i], "--"))
            return words->items[i + 1];
    return words->items[words->count > 1 && words->items[1][0] != '-'];
}

static gcnsim_status open_trace_file(struct debug_session *session, const struct invocation *given,
                                     gcnsim_error *error) {
    const char *option = given->option_count ? given->options[0].name : NULL;
    for (size_t i = 0; i < session->invocation.option_count; i++)
        if (starts_with(session->invocation.options[i].name, "--trace"))
            option = session->invocation.options[i].name;
    if (option)
        return refuse(error, "%s is for a launch, but '%s' is a trace", option, given->file);
    TRY(gcnsim_trace_open(given->file, &session->trace, error));
    warn_of_extent(given->file, gcnsim_trace_describe(session->trace));
    return GCNSIM_OK;
}

// Opens the trace if the user named one. Otherwise fills in the command that records.
static gcnsim_status choose_source(struct debug_session *session, const struct command *command,
                                   const struct words *words, gcnsim_error *error) {
    gcnsim_status status = GCNSIM_OK;
    if (words->count && is_command_name(words->items[0])) {
        session->title = first_file_word(words);
    } else {
        struct invocation given = {0};
        status = parse_words(command, words, &given, error);
        session->title = given.file;
        if (!status && given.file && is_trace_file(given.file))
            status = open_trace_file(session, &given, error);
        else if (!status)
            add_word(&session->command, "%s",
                     is_yaml_name(given.file) || option_value(&given, "--case") ? "test" : "run");
        free_invocation(&given);
    }
    for (size_t i = 0; !status && !session->trace && i < words->count; i++)
        add_word(&session->command, "%s", words->items[i]);
    return status;
}

// Refuses an output of the front end that would overwrite the input file or a SPEC's file. The recording
// command checks its own outputs.
static gcnsim_status check_own_outputs(const struct debug_session *session, gcnsim_error *error) {
    struct words inputs = {0};
    add_word(&inputs, "%s", session->title);
    for (size_t i = 0; i < session->command.count; i++)
        if (strchr(session->command.items[i], '@'))
            add_word(&inputs, "%s", session->command.items[i]);
    struct invocation invocation = session->invocation;
    invocation.files = inputs.items;
    invocation.file_count = inputs.count;
    gcnsim_status status = check_output_options(&invocation, error);
    free_words(&inputs);
    return status;
}

static gcnsim_status read_cursor_options(const struct invocation *invocation, struct user_position *where,
                                         uint64_t *lane, gcnsim_error *error) {
    const char *workgroup = option_value(invocation, "--workgroup"),
               *step = option_value(invocation, "--step");
    uint64_t wave = 0;
    TRY(read_number_option(invocation, "--launch", 1, UINT64_MAX, &where->launch, error));
    TRY(read_number_option(invocation, "--wave", 0, UINT32_MAX, &wave, error));
    TRY(read_number_option(invocation, "--lane", 0, GCNSIM_LANES - 1, lane, error));
    where->wave = (uint32_t)wave;
    if (workgroup && parse_workgroup(workgroup, where, error))
        return refuse(error, "--workgroup %s: %s", workgroup, error->message);
    if (step && parse_step(step, where, error))
        return refuse(error, "--step: %s", error->message);
    return GCNSIM_OK;
}

static gcnsim_status read_pixel_option(const struct invocation *invocation, struct pixel *pixel,
                                       gcnsim_error *error) {
    static const char *const others[] = {"--workgroup", "--wave", "--lane"};
    const char *text = option_value(invocation, "--pixel");
    for (size_t i = 0; text && i < COUNT_OF(others); i++)
        if (option_value(invocation, others[i]))
            return refuse(error, "--pixel chooses the workgroup, the wave and the lane, so leave out %s",
                          others[i]);
    return text && parse_pixel(text, pixel, error) ? refuse(error, "--pixel: %s", error->message) : GCNSIM_OK;
}

static gcnsim_status start_at_pixel(struct debug_session *session, struct user_position where,
                                    struct pixel pixel, gcnsim_error *error) {
    TRY(go_to_pixel(session, where.launch, pixel, &session->subject, error));
    if (!where.step)
        return GCNSIM_OK;
    struct user_position found = position_of_cursor(debugger_cursor(session->debugger));
    found.step = where.step;
    session->subject.is_set = false;
    return go_to_position(session, found, error);
}

static gcnsim_status open_words(struct debug_session *session, struct command command,
                                const struct words *own, const struct words *others, gcnsim_error *error) {
    struct user_position where = {0};
    uint64_t lane = 0;
    command.parses_own_words = false;
    struct command without_file = command;
    without_file.file_is_optional = true;
    TRY(parse_words(&without_file, own, &session->invocation, error));
    session->invocation.command = NULL;
    TRY(read_cursor_options(&session->invocation, &where, &lane, error));
    struct pixel pixel = {0};
    TRY(read_pixel_option(&session->invocation, &pixel, error));
    TRY(choose_source(session, &command, others, error));
    TRY(check_own_outputs(session, error));
    if (!session->trace)
        TRY(record_first(session, &session->trace, error));
    const gcnsim_trace_summary *summary = gcnsim_trace_describe(session->trace);
    if (!summary->wave_count && !can_record_again(session))
        return refuse(error, "%s: the trace has no steps", session->title);
    if (summary->extent != GCNSIM_TRACE_WHOLE && can_record_again(session))
        fprintf(stderr,
                "gcnsim: the first %" PRIu64 " steps are recorded; the rest will be when you go there\n",
                summary->step_count);
    if (option_value(&session->invocation, "--pixel"))
        return start_at_pixel(session, where, pixel, error);
    TRY(go_to_position(session, where, error));
    return debugger_set_lane(session->debugger, lane, error);
}

int run_front_end(const struct command *command, char **argv,
                  gcnsim_status (*use)(struct debug_session *session, gcnsim_error *error)) {
    struct debug_session session = {0};
    struct words own = {0}, others = {0};
    gcnsim_error error = {""};
    setvbuf(stderr, NULL, _IOLBF, 0);
    use_allocator_for_json();
    split_arguments(command, argv + (*argv != NULL), &own, &others);
    gcnsim_status status = open_words(&session, *command, &own, &others, &error);
    if (status == GCNSIM_OK)
        status = use(&session, &error);
    debugger_destroy(session.debugger);
    gcnsim_trace_close(session.trace);
    free_words(&session.command);
    free_invocation(&session.invocation);
    free_words(&own);
    free_words(&others);
    return conclude_program(status, &error);
}
