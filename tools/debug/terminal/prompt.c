// The prompt, with line editing, history and the completion of commands.
#include "debug/terminal/terminal.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <string.h>

enum { HISTORY_SIZE = 1000 };

static char *prompt(EditLine *editor) {
    static char text[] = "(gcnsim) ";
    (void)editor;
    return text;
}

// Inserts the longest common prefix of the commands that start with the typed text.
static unsigned char complete(EditLine *editor, int key) {
    const LineInfo *line = el_line(editor);
    size_t typed = (size_t)(line->cursor - line->buffer), count = 0;
    char common[32] = "";
    const char *name;
    (void)key;
    for (size_t i = 0; (name = command_name_at(i)); i++) {
        if (strncmp(name, line->buffer, typed) != 0)
            continue;
        if (!count++)
            snprintf(common, sizeof common, "%s ", name + typed);
        size_t same = 0;
        while (count > 1 && common[same] && common[same] == name[typed + same])
            same++;
        if (count > 1)
            common[same] = '\0';
    }
    return *common && el_insertstr(editor, common) == 0 ? CC_REFRESH : CC_ERROR;
}

static void run_prompt(struct terminal *terminal, EditLine *editor, History *command_history) {
    char repeated[MAX_LINE_SIZE] = "";
    HistEvent event;
    while (!terminal->has_quit) {
        int size;
        fflush(stdout);
        is_interrupted = false;
        const char *line = el_gets(editor, &size);
        if (!line) {
            putchar('\n');
            terminal->has_quit = !is_interrupted && (size == 0 || errno != EINTR);
        } else if (!line[strspn(line, " \t\r\n")]) {
            run_line(terminal, repeated);
        } else {
            history(command_history, &event, H_ENTER, line);
            snprintf(repeated, sizeof repeated, "%s", line);
            if (!run_line(terminal, line))
                *repeated = '\0';
        }
    }
}

void read_from_user(struct terminal *terminal) {
    HistEvent event;
    setlocale(LC_CTYPE, "");
    EditLine *editor = must_exist(el_init("gcnsim", stdin, stdout, stderr));
    History *command_history = must_exist(history_init());
    history(command_history, &event, H_SETSIZE, HISTORY_SIZE);
    history(command_history, &event, H_SETUNIQUE, 1);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_HIST, history, command_history);
    el_set(editor, EL_ADDFN, "complete", "Complete a command", complete);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_source(editor, NULL);
    run_prompt(terminal, editor, command_history);
    el_end(editor);
    history_end(command_history);
}
