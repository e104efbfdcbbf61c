// The terminal debugger. To add a command: write a handler, declare it here, and give it a row in commands.c.
#ifndef DEBUG_TERMINAL_TERMINAL_H
#define DEBUG_TERMINAL_TERMINAL_H

#include "debug/model/format.h"
#include "debug/model/stepping.h"
#include "debug/model/why_text.h"
#include "debug/open/places.h"
#include "host/base/text.h"

#include <inttypes.h>
#include <signal.h>

enum { MAX_LINE_SIZE = 1024 };

struct terminal {
    struct debug_session *session;
    struct debugger *debugger;
    const struct cursor *cursor;
    bool has_quit, has_failed;

    const gcnsim_trace_source *shown_source; // with `shown_line`, what was last printed before an instruction
    uint32_t shown_line;
    struct frame shown_frame; // the last that was shown; its name is NULL if it was the outermost
    uint64_t shown_launch, shown_simulator;
    size_t next_row;       // where a bare `list` goes on; 0 stands for the cursor
    struct words displays; // as "/FORMAT PLACE"; a deleted one is empty
    struct why why;
    struct why_rows why_rows;
};

// A command line, parsed as "NAME/FORMAT TEXT".
struct request {
    const char *format; // empty if there is none
    char *text;
    gcnsim_trace_direction direction;
};

typedef gcnsim_status command_handler(struct terminal *terminal, struct request request, gcnsim_error *error);

// Set by Ctrl-C, and cleared before each command.
extern volatile sig_atomic_t is_interrupted;

// commands.c
// Prints any error. Returns whether an empty line should repeat the command.
bool run_line(struct terminal *terminal, const char *line);
// The names of the commands, and then NULL.
const char *command_name_at(size_t index);
// Cuts the first word off the text; it is empty if there is none.
char *cut_word(char **text);
// Finds the one name that starts with `word`. `name_at` returns NULL past the last name. `kind`, such as
// "command", goes into the error message.
gcnsim_status choose_name(const char *word, const char *(*name_at)(size_t index), const char *kind,
                          size_t *index, gcnsim_error *error);

// prompt.c
void read_from_user(struct terminal *terminal);

// Prints the frame's source line, unless that was the last one printed.
void show_source(struct terminal *terminal, const struct frame *frame);
// Prints where the cursor is, the source line if that has changed, and the displays.
void show_position(struct terminal *terminal);
// Whether another recording could have more of the cursor's launch.
bool is_partly_recorded(const struct terminal *terminal);
command_handler where_command, history_command;

// moves.c
// Call it after a move that may have recorded again, with the `recording_count` from before.
void notice_recordings(struct terminal *terminal, uint64_t earlier_count);
command_handler step_command, next_command, into_command, finish_command, continue_command, until_command,
    restart_command, goto_command, wave_command, lane_command, workgroup_command, launch_command,
    finding_command;

// breakpoints.c
// Reads what is to be watched. A plain place gives only a location, and no expression.
gcnsim_status prepare_watch(struct terminal *terminal, char *text, struct breakpoint *watch,
                            gcnsim_error *error);
command_handler break_command, condition_command, watch_command, delete_command, enable_command,
    disable_command, info_breakpoints;

// values.c
// Prints the values of all lanes in columns.
void print_lane_texts(const char *const texts[GCNSIM_LANES], uint64_t exec);
bool names_pc(const char *text);
void show_displays(struct terminal *terminal);
command_handler print_command, display_command, undisplay_command, info_registers;

// variables.c
// Prints an expression that is no plain place. `format` is as the user wrote it.
gcnsim_status print_expression(struct terminal *terminal, const char *text, const char *format,
                               gcnsim_error *error);
// Prints "NAME = VALUE" for the frame's parameters or its locals, one on each line. Returns how many there
// are.
size_t print_variables(struct terminal *terminal, const struct frame *frame, bool wants_parameters,
                       const char *indent);
command_handler lanes_command, whatis_command, info_locals, info_arguments;

// stack.c
// Prints "#1  triple (value=2) at sum.cl:3".
void print_frame(struct terminal *terminal, const struct frame *frame, size_t number);
command_handler backtrace_command, frame_command, up_command, down_command;

// examine.c
command_handler examine_command;

// list.c
// The row of a location, or of the cursor for an empty text.
gcnsim_status find_listed_row(const struct terminal *terminal, const char *text, size_t *index,
                              gcnsim_error *error);
void print_rows(const struct terminal *terminal, size_t first, size_t end);
command_handler list_command, disassemble_command;

// why.c
// For "#N": the node of the last `why`.
gcnsim_status find_why_node(const struct terminal *terminal, const char *text, size_t *node,
                            gcnsim_error *error);
command_handler why_command;

// shader.c
const gcnsim_trace_stage *stage_at_cursor(const struct terminal *terminal);
// Prints an attribute or an export, or only `channel` if that is not NULL.
void print_io(struct terminal *terminal, const struct io_vector *vector, const struct io_value *channel);
void print_descriptor(const struct used_descriptor *descriptor);
command_handler pixel_command, info_pixel, info_lanes, info_descriptors;

// pictures.c
command_handler picture_command, texture_command;

// test.c
// Says so if the cursor's test case failed.
void show_verdict(struct terminal *terminal);
command_handler failure_command, info_test;

// info.c
// Findings are numbered from 1 over the whole trace. Returns NULL past the last.
const gcnsim_finding *finding_numbered(const gcnsim_trace *trace, uint64_t number,
                                       const gcnsim_trace_run **run);
command_handler info_command_group;

#endif
