// Chooses the command, and turns its status into output and an exit code.
#include "cli/commands.h"
#include "host/base/allocate.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/options/output_options.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { RESERVED_STACK = 512 << 10 };

static const struct command *const commands[] = {
    &run_command,   &test_command, &draw_command, &exec_command,   &debug_command, &viewer_command,
    &trace_command, &diff_command, &info_command, &disasm_command, &asm_command,   NULL,
};

static bool has_switch(char **words, const char *name) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (!strcmp(*words, name))
            return true;
    return false;
}

static const struct command *find_command(const char *name) {
    for (const struct command *const *command = commands; *command; command++)
        if (!strcmp((*command)->name, name))
            return *command;
    return NULL;
}

// Where standard output belongs to another program, --json names a file instead.
static bool wants_json_output(char **words) {
    const struct command *command = words[0] ? find_command(words[0]) : NULL;
    const char *attached;
    const struct command_option *option = command ? find_option(command, "--json", &attached) : NULL;
    return has_switch(words, "--json") && !(option && option->value_name);
}

// A first word that is not a command names a file. If it does not exist and does not look like a path, it is
// probably a misspelt command.
static gcnsim_status check_first_word(char **words, gcnsim_error *error) {
    if (strpbrk(words[0], "./-") || access(words[0], F_OK) == 0)
        return GCNSIM_OK;
    struct gcnsim_suggestion suggestion = {.word = words[0]};
    for (const struct command *const *command = commands; *command; command++)
        gcnsim_offer_suggestion(&suggestion, (*command)->name);
    if (suggestion.best)
        return refuse(error, "'%s' is no command or file; did you mean '%s'?", words[0], suggestion.best);
    return refuse(error, "'%s' is no command or file; 'gcnsim --help' lists the commands", words[0]);
}

static gcnsim_status dispatch(char **words, struct invocation *invocation, gcnsim_error *error) {
    FILE *text_output = invocation->json ? stderr : stdout;
    if (!words[0]) {
        print_program_help(stderr, commands);
        return GCNSIM_ERROR;
    }
    bool is_help_command = !strcmp(words[0], "help");
    const struct command *command = find_command(is_help_command && words[1] ? words[1] : words[0]);
    if (is_help_command || has_switch(words, "--help") || has_switch(words, "-h")) {
        if (command)
            print_command_help(text_output, command);
        else
            print_program_help(text_output, commands);
        return GCNSIM_OK;
    }
    if (has_switch(words, "--version")) {
        fprintf(text_output, "gcnsim %s\n", gcnsim_version());
        return GCNSIM_OK;
    }
    if (!strcmp(words[0], "--targets")) {
        for (size_t i = 0; gcnsim_target_at(i); i++)
            fprintf(text_output, "%s\n", gcnsim_target_at(i));
        return GCNSIM_OK;
    }
    if (!strcmp(words[0], "--manual")) {
        print_manual(text_output, commands);
        return GCNSIM_OK;
    }
    if (command) {
        words++;
    } else {
        TRY(check_first_word(words, error));
        command = &run_command;
    }
    TRY(parse_invocation(command, words, invocation, error));
    TRY(check_output_options(invocation, error));
    return command->execute(invocation, error);
}

static void print_json(json_t *keys, gcnsim_status status, const gcnsim_error *error) {
    json_t *object = json_pack("{s:s}", "status", gcnsim_status_name(status));
    if (status != GCNSIM_OK && error->message[0])
        json_object_set_new(object, "message", json_text(error->message));
    json_object_update_missing(object, keys);
    char *text = json_dumps(object, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    puts(must_exist(text));
    free(text);
    json_decref(object);
}

static void print_out_of_memory_json(void *stream) {
    fputs("{\"status\": \"error\", \"message\": \"out of memory\"}\n", stream);
}

// Grows the stack now, since failing to grow it later under a memory limit would crash the program. libdw has
// frames of over 100 KiB.
static __attribute__((noinline)) void reserve_stack(void) {
    volatile char room[RESERVED_STACK];
    room[0] = 0;
    (void)room;
}

static void prepare_process(void) {
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur / 2 > RESERVED_STACK)
        reserve_stack();
    // A closed pipe or a size limit then fails the write, which is reported.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    // If a standard stream is closed, the next file opened would get its descriptor, and so its output.
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    setvbuf(stderr, NULL, _IOLBF, 0);
    use_allocator_for_json();
}

int main(int argc, char **argv) {
    prepare_process();
    char **words = argv + (argc > 0);
    gcnsim_error error = {""};
    bool prints_json = wants_json_output(words);
    if (prints_json)
        add_cleanup(print_out_of_memory_json, stdout);
    struct invocation invocation = {
        .options = allocate((size_t)argc + 1, sizeof *invocation.options),
        .files = (char **)allocate((size_t)argc + 1, sizeof *invocation.files),
        .json = prints_json ? json_object() : NULL,
    };
    gcnsim_status status = dispatch(words, &invocation, &error);
    free(invocation.options);
    free((void *)invocation.files);

    if (prints_json)
        print_json(invocation.json, status, &error);
    remove_cleanup(stdout);
    json_decref(invocation.json);
    return conclude_program(status, &error);
}
