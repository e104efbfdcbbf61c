// Feeds the debugger its commands: from options, files, a pipe or the user.
#include "debug/terminal/terminal.h"
#include "host/options/front_end.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

volatile sig_atomic_t is_interrupted;

static void note_interrupt(int signal_number) {
    (void)signal_number;
    is_interrupted = true;
}

static bool was_interrupted(void *context) {
    (void)context;
    return is_interrupted;
}

// Reads up to MAX_LINE_SIZE characters, so that the caller can detect a longer line. Returns false at the
// end.
static bool read_line(FILE *stream, char line[MAX_LINE_SIZE + 1]) {
    size_t length = 0;
    int character;
    while ((character = getc(stream)) != EOF && character != '\n') {
        line[length++] = character ? (char)character : '?';
        if (length == MAX_LINE_SIZE)
            break;
    }
    line[length] = '\0';
    return length || character != EOF;
}

static gcnsim_status read_from_stream(struct terminal *terminal, FILE *stream, const char *name,
                                      gcnsim_error *error) {
    char line[MAX_LINE_SIZE + 1];
    while (!terminal->has_quit && read_line(stream, line)) {
        if (strlen(line) == MAX_LINE_SIZE)
            return refuse(error, "%s: a line has over %d characters, so these are no commands", name,
                          MAX_LINE_SIZE - 1);
        run_line(terminal, line + byte_order_mark_size(line, strlen(line)));
    }
    return ferror(stream) ? refuse(error, "%s: %s", name, strerror(errno)) : GCNSIM_OK;
}

static gcnsim_status read_from_file(struct terminal *terminal, const char *path, gcnsim_error *error) {
    FILE *stream = fopen(path, "re");
    if (!stream)
        return refuse(error, "%s: %s", path, strerror(errno));
    gcnsim_status status = read_from_stream(terminal, stream, path, error);
    fclose(stream);
    return status;
}

static gcnsim_status run_commands(struct terminal *terminal, gcnsim_error *error) {
    const struct invocation *invocation = &terminal->session->invocation;
    bool is_batch = option_value(invocation, "--batch") != NULL;
    bool has_user = !is_batch && isatty(STDIN_FILENO);
    if (has_user) {
        // Without SA_RESTART, so that Ctrl-C also drops a half-typed line.
        sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
        debugger_on_interrupt(terminal->debugger, was_interrupted, NULL);
        puts("'help' lists the commands.");
    }
    show_position(terminal);
    for (size_t i = 0; i < invocation->option_count && !terminal->has_quit; i++) {
        if (!strcmp(invocation->options[i].name, "-ex"))
            run_line(terminal, invocation->options[i].value);
        else if (!strcmp(invocation->options[i].name, "-x"))
            TRY(read_from_file(terminal, invocation->options[i].value, error));
    }
    if (has_user) {
        read_from_user(terminal);
        return GCNSIM_OK;
    }
    fflush(stdout);
    if (!is_batch)
        TRY(read_from_stream(terminal, stdin, "standard input", error));
    *error = (gcnsim_error){""}; // each failed command has printed its own error
    return terminal->has_failed ? GCNSIM_ERROR : GCNSIM_OK;
}

static gcnsim_status debug(struct debug_session *session, gcnsim_error *error) {
    struct terminal terminal = {
        .session = session, .debugger = session->debugger, .cursor = debugger_cursor(session->debugger)};
    signal(SIGPIPE, SIG_DFL);
    gcnsim_status status = run_commands(&terminal, error);
    free_words(&terminal.displays);
    free(terminal.why.items);
    free(terminal.why_rows.items);
    return status;
}

int main(int argc, char **argv) {
    (void)argc;
    return run_front_end(&debug_command, argv, debug);
}
