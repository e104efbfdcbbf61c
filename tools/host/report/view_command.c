#include "host/report/view_command.h"

#include "host/base/allocate.h"
#include "host/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Marks where the cursor's options go, if not at the end. No quoted word has it.
enum { BEFORE_PROGRAM = '\n' };

char *quote_view_command(const char *const *words) {
    char *text = NULL;
    FILE *stream = open_text_stream(&text, NULL);
    // As the user called it, since it may not be on PATH.
    print_shell_word(stream, program_invocation_name);
    fputs(" view", stream);
    for (bool is_marked = false; *words; words++) {
        bool is_mark = !is_marked && !strcmp(*words, "--");
        is_marked |= is_mark;
        fputc(is_mark ? BEFORE_PROGRAM : ' ', stream);
        print_shell_word(stream, *words);
    }
    fclose(stream);
    return text;
}

static void print_cursor(FILE *stream, struct view_position position) {
    const gcnsim_finding *finding = position.finding;
    if (position.launch)
        fprintf(stream, " --launch %" PRIu64, position.launch);
    if (finding) {
        fprintf(stream, " --workgroup %u", finding->workgroup[0]);
        if (finding->workgroup[1] || finding->workgroup[2])
            fprintf(stream, ",%u,%u", finding->workgroup[1], finding->workgroup[2]);
        fprintf(stream, " --wave %u --step %" PRIu64, finding->wave, finding->step);
        if (finding->lanes && !(finding->lanes & 1))
            fprintf(stream, " --lane %d", __builtin_ctzll(finding->lanes));
    } else {
        fputs(" --step end", stream);
    }
}

void print_view_command(FILE *stream, const char *command, struct view_position position) {
    if (!command || (position.finding && !position.finding->has_wave) || getenv(DEBUGGER_VARIABLE))
        return;
    const char *program = strchrnul(command, BEFORE_PROGRAM);
    fprintf(stream, "  %.*s", (int)(program - command), command);
    print_cursor(stream, position);
    if (*program)
        fprintf(stream, " %s", program + 1);
    fputc('\n', stream);
}
