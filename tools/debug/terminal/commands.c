// The table of commands, which drives reading a line, help and completion.
#include "debug/terminal/terminal.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"

enum { REPEATS = 1, BACKWARD = 2, TAKES_FORMAT = 4 };

struct terminal_command {
    const char *name;
    const char *aliases; // with a space before and after each
    const char *usage;   // empty if nothing may follow the name
    command_handler *run;
    unsigned flags;
    const char *summary, *details;
};

static command_handler help_command, echo_command, quit_command;

#define PLACES                                                                                  \
    "A PLACE is one of:\n"                                                                      \
    "  v3  s[4:5]  a0  vcc  exec  m0  scc   registers; gdb's $ may come first\n"                \
    "  v3[37]  v[2:3][37]  vcc[37]          one lane of them\n"                                 \
    "  y[5]  y+20                           element 5 of the buffer named y, and its byte 20\n" \
    "  *0x10000000014  *v[2:3]+4            global memory, by a sum of numbers and registers\n" \
    "  lds[0x40]  lds[v1+8]  lds[0x40,16]   4 bytes of LDS, or so many; also gds, scratch, mem\n"

#define EXPRESSIONS                                                                                        \
    "An EXPR is an expression in C, over the variables of the selected frame in the cursor's lane:\n"      \
    "  total  tile[i + 1]  p->x  *p@8  (uint)x >> 4  as_float(v2) > 1.5  isnan(sum)  n@entry\n"            \
    "It may use lane, wave, workgroup, threadIdx.x or get_global_id(0), and any PLACE. A variable hides\n" \
    "a register or a buffer of its name; $v1 is always the register.\n" PLACES

#define LOCATIONS "A LOCATION is 0x1a04, a label or a function with or without +OFFSET, LINE, or FILE:LINE.\n"

#define FORMATS                                                                                         \
    "A FORMAT is x, u, d, f or t, as in gdb, or hex, u32, i32, f32, f16, bf16, fp8, bf8, bin, hex64,\n" \
    "u64, i64 or f64. The narrow floats show all the values of a dword, the lowest first.\n"

#define GOALS                                                      \
    "A GOAL is a LOCATION, or one of:\n"                           \
    "  exec         a change of EXEC\n"                            \
    "  barrier      an s_barrier\n"                                \
    "  nan          a float instruction that gives a lane a NaN\n" \
    "  finding      a fault, or what a check found\n"              \
    "  write PLACE  a write to it, even of the value that it had; or a change of an EXPR\n" LOCATIONS

static const struct terminal_command commands[] = {
    {"step", " s si stepi ni nexti ", "[N]", step_command, REPEATS, "run one instruction of this wave, or N",
     "After one step it shows what that wrote in the chosen lane.\n"},
    {"reverse-step", " rs rsi reverse-stepi rni reverse-nexti ", "[N]", step_command, REPEATS | BACKWARD,
     "take back one instruction, or N", ""},
    {"next", " n ", "[N]", next_command, REPEATS, "run to another source line, over any calls", ""},
    {"reverse-next", " rn ", "[N]", next_command, REPEATS | BACKWARD, "go back to another source line", ""},
    {"into", "", "[N]", into_command, REPEATS, "run to another source line, into any calls",
     "This is gdb's 'step'. It passes over the functions of libraries.\n"},
    {"reverse-into", " ri ", "[N]", into_command, REPEATS | BACKWARD, "the same, backwards", ""},
    {"finish", " fin ", "", finish_command, REPEATS,
     "run until the selected frame returns, and show its result", ""},
    {"reverse-finish", " rf ", "", finish_command, REPEATS | BACKWARD, "go back to its call", ""},
    {"continue", " c co con cont ", "[N]", continue_command, REPEATS,
     "run to a breakpoint, a watchpoint or a finding, N times",
     "When this wave has none left, the search goes on in the later waves. If those have none either,\n"
     "the cursor goes to this wave's end.\n"},
    {"reverse-continue", " rc ", "[N]", continue_command, REPEATS | BACKWARD, "the same, backwards", ""},
    {"until", " u advance ", "GOAL", until_command, REPEATS,
     "run to a location, or to exec, barrier, nan, finding or write PLACE", GOALS},
    {"reverse-until", " ru ", "GOAL", until_command, REPEATS | BACKWARD, "the same, backwards", GOALS},
    {"run", " r ", "", restart_command, 0, "go to the trace's first step, and continue", ""},
    {"goto", " g ", "STEP|start|end|#N", goto_command, 0,
     "go to a step of this wave, or to where #N of the last 'why' was written", ""},
    {"lane", " lan ", "[N]", lane_command, 0, "choose a lane", ""},
    {"wave", " thread ", "[N]", wave_command, 0, "go to another wave of this workgroup, at the same step",
     ""},
    {"workgroup", " wg ", "[X[,Y[,Z]]]", workgroup_command, 0, "go to another workgroup",
     "If the trace lacks it, and the launch is at hand, it is recorded now.\n"},
    {"launch", "", "[N]", launch_command, 0, "go to another launch, counting from 1", ""},
    {"finding", " fi ", "[N]", finding_command, 0,
     "go to a fault or another finding; 'info findings' lists them", ""},
    {"failure", "", "[N]", failure_command, 0,
     "go to a failed test's wrong value; 'info test' lists the failures", ""},
    {"pixel", "", "[X,Y [#N]]", pixel_command, 0,
     "go to the lane that shaded a pixel, or describe this lane's",
     "The cursor stops at the lane's export. Where several fragments cover the pixel, it takes the visible\n"
     "one, or the Nth. 'print' and 'why' take attributes and exports by name, such as attr0.x or mrt0.y.\n"},
    {"break", " b ", "[LOCATION] [if EXPR]", break_command, 0,
     "stop before an address, a function or a source line",
     "With a condition it stops only where that holds in an active lane, and chooses the lane.\n" LOCATIONS
         EXPRESSIONS},
    {"condition", "", "N [EXPR]", condition_command, 0, "give breakpoint N a condition, or take it away",
     EXPRESSIONS},
    {"watch", " wa ", "EXPR", watch_command, 0, "stop when a variable, a register or memory changes",
     EXPRESSIONS},
    {"delete", " d ", "[N...]", delete_command, 0, "delete these breakpoints and watchpoints, or all", ""},
    {"disable", " dis ", "[N...]", disable_command, 0, "turn them off", ""},
    {"enable", "", "[N...]", enable_command, 0, "turn them on again", ""},
    {"print", " p output ", "[/FORMAT] EXPR", print_command, TAKES_FORMAT,
     "show a variable, an expression, a register or memory", EXPRESSIONS FORMATS},
    {"lanes", "", "[/FORMAT] EXPR", lanes_command, TAKES_FORMAT, "the same in every lane",
     EXPRESSIONS FORMATS},
    {"whatis", " ptype ", "EXPR", whatis_command, 0, "show its type, and where it is kept", EXPRESSIONS},
    {"x", "", "[/COUNT FORMAT] ADDRESS", examine_command, TAKES_FORMAT, "show memory or LDS, as in x/8f y",
     "The format may have a size, as in gdb: b, h, w or g. x/8i shows instructions. A register stands for\n"
     "the address that it holds. ? marks memory that no recorded step of this launch touched.\n" PLACES},
    {"why", " w ", "EXPR|#N [LIMIT]", why_command, 0, "follow a value back to where it came from",
     "Each row is a value and the instruction that wrote it, with its inputs below. 'why #N' follows a\n"
     "row that ends in ..., and 'goto #N' goes to its instruction. LIMIT counts instructions (default "
     "12).\n" EXPRESSIONS},
    {"display", "", "[/FORMAT] [EXPR]", display_command, TAKES_FORMAT, "print this after every move", ""},
    {"undisplay", "", "[N...]", undisplay_command, 0, "stop that", ""},
    {"list", " l ", "[LOCATION]", list_command, REPEATS, "show the code with its source and how often it ran",
     "Without a location it starts around the cursor, and then goes on.\n" LOCATIONS},
    {"disassemble", "", "[LOCATION]", disassemble_command, 0, "the same for a whole function", LOCATIONS},
    {"where", " whe ", "", where_command, 0, "show where the cursor is", ""},
    {"backtrace", " bt ba ", "[full] [N]", backtrace_command, 0,
     "show the call stack, or its N innermost frames", "'full' adds the local variables of each frame.\n"},
    {"frame", " f ", "[N]", frame_command, 0, "select the frame in which names are looked up", ""},
    {"up", "", "[N]", up_command, REPEATS, "select the caller's frame", ""},
    {"down", "", "[N]", down_command, REPEATS, "select the frame that it called", ""},
    {"picture", "", "[WHICH] [FILE.png]", picture_command, 0, "show or save what was drawn",
     "WHICH is drawn, expected, difference, mrt0 to mrt7, or mrtz.\n"},
    {"texture", "", "[IMAGE [LEVEL [SLICE]]] [FILE.png]", texture_command, 0,
     "show or save an image that this wave uses",
     "IMAGE is its name, or its number in 'info descriptors'.\n"},
    {"history", "", "[N]", history_command, 0,
     "show this wave's last steps, and what they wrote in this lane", ""},
    {"info", " i in ", "TOPIC", info_command_group, 0,
     "locals, args, registers, all-registers, breakpoints, waves, findings, buffers or launches",
     "For shaders there are pixel, vertex, lanes and descriptors, and for a test case there is test.\n"},
    {"echo", "", "[TEXT]", echo_command, 0, "print a line", ""},
    {"help", " h ? ", "[COMMAND]", help_command, 0, "list the commands, or explain one", ""},
    {"quit", " q exit ", "", quit_command, 0, "leave", ""},
};

enum { COMMAND_COUNT = COUNT_OF(commands) };

const char *command_name_at(size_t index) {
    return index < COMMAND_COUNT ? commands[index].name : NULL;
}

char *cut_word(char **text) {
    char *word = *text, *end = word + strcspn(word, BLANKS);
    *text = end + strspn(end, BLANKS);
    *end = '\0';
    return word;
}

gcnsim_status choose_name(const char *word, const char *(*name_at)(size_t index), const char *kind,
                          size_t *index, gcnsim_error *error) {
    struct gcnsim_suggestion suggestion = {.word = word};
    char fitting[sizeof error->message / 2] = "";
    size_t count = 0;
    const char *name;
    for (size_t i = 0; (name = name_at(i)); i++) {
        gcnsim_offer_suggestion(&suggestion, name);
        if (strncasecmp(name, word, strlen(word)) != 0)
            continue;
        *index = i;
        if (!name[strlen(word)])
            return GCNSIM_OK;
        snprintf(fitting + strlen(fitting), sizeof fitting - strlen(fitting), "%s%s", count++ ? ", " : "",
                 name);
    }
    if (count > 1)
        return refuse(error, "'%s' could be %s", word, fitting);
    if (!count && suggestion.best)
        return refuse(error, "'%s' is no %s; did you mean '%s'?", word, kind, suggestion.best);
    return count ? GCNSIM_OK : refuse(error, "'%s' is no %s; 'help' lists them", word, kind);
}

static gcnsim_status find_command(const char *word, size_t *index, gcnsim_error *error) {
    char alias[MAX_LINE_SIZE + 2];
    snprintf(alias, sizeof alias, " %s ", word);
    for (*index = 0; *index < COMMAND_COUNT; ++*index)
        if (strcasestr(commands[*index].aliases, alias))
            return GCNSIM_OK;
    *index = 0;
    return choose_name(word, command_name_at, "command", index, error);
}

static void print_usage(const struct terminal_command *command, int width) {
    int length = printf("%s%s%s", command->name, *command->usage && command->usage[1] != '/' ? " " : "",
                        command->usage);
    printf("%*s%s\n", length + 2 < width ? width - length : 2, "", command->summary);
}

static gcnsim_status help_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    enum { USAGE_WIDTH = 28 };
    size_t index;
    (void)terminal;
    if (!*request.text) {
        for (index = 0; index < COMMAND_COUNT; index++)
            print_usage(&commands[index], USAGE_WIDTH);
        puts("A name can be cut short, and an empty line repeats a move. 'help print' explains EXPR and "
             "PLACE.");
        return GCNSIM_OK;
    }
    TRY(find_command(cut_word(&request.text), &index, error));
    print_usage(&commands[index], 0);
    if (*commands[index].aliases)
        printf("Also:%.*s\n", (int)strlen(commands[index].aliases) - 1, commands[index].aliases);
    fputs(commands[index].details, stdout);
    return GCNSIM_OK;
}

static gcnsim_status echo_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    size_t length = strlen(request.text);
    (void)terminal, (void)error;
    // gdb's scripts end the text with \n.
    if (length >= 2 && !strcmp(request.text + length - 2, "\\n"))
        request.text[length - 2] = '\0';
    print_safely(stdout, "%s\n", request.text);
    return GCNSIM_OK;
}

static gcnsim_status quit_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    (void)request, (void)error;
    terminal->has_quit = true;
    return GCNSIM_OK;
}

static gcnsim_status run_text(struct terminal *terminal, char *text, bool *repeats, gcnsim_error *error) {
    char name[MAX_LINE_SIZE];
    size_t length = strcspn(text + 1, BLANKS "/*$#") + 1, index;
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    TRY(find_command(name, &index, error));
    const struct terminal_command *command = &commands[index];
    struct request request = {"", text + length + strspn(text + length, BLANKS),
                              command->flags & BACKWARD ? GCNSIM_TRACE_BACKWARD : GCNSIM_TRACE_FORWARD};
    if (command->flags & TAKES_FORMAT && *request.text == '/')
        request.format = cut_word(&request.text) + 1;
    bool needs_text = *command->usage && command->usage[strlen(command->usage) - 1] != ']';
    needs_text |= *command->usage && *command->usage != '[';
    if (*request.text ? !*command->usage : needs_text)
        return refuse(error, "usage: %s %s", command->name, command->usage);
    *repeats = command->flags & REPEATS && (command->run != list_command || !*request.text);
    return command->run(terminal, request, error);
}

bool run_line(struct terminal *terminal, const char *line) {
    char text[MAX_LINE_SIZE];
    gcnsim_error error;
    bool repeats = false;
    size_t length = (size_t)snprintf(text, sizeof text, "%s", line + strspn(line, BLANKS));
    while (length && length < sizeof text && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    if (!length || *text == '#')
        return false;
    is_interrupted = false;
    gcnsim_status status = length < sizeof text ? run_text(terminal, text, &repeats, &error)
                                                : refuse(&error, "the line is too long for a command");
    fflush(stdout);
    if (status)
        print_safely(stderr, "error: %s\n", error.message);
    terminal->has_failed |= status != GCNSIM_OK;
    return repeats && !status;
}
