// The command that opens the viewer at a step, for a user to paste into a shell.
#ifndef HOST_REPORT_VIEW_COMMAND_H
#define HOST_REPORT_VIEW_COMMAND_H

#include <gcnsim/launch.h>
#include <stdio.h>

// Set for a command that records on a debugger's behalf, which then names no trace and no viewer.
#define DEBUGGER_VARIABLE "GCNSIM_RECORDING_FOR_DEBUGGER"

struct view_position {
    uint64_t launch;               // counting all runs of the command from 1; 0 leaves it to the viewer
    const gcnsim_finding *finding; // only its wave, step and lanes count; NULL for the first wave's end
};

// "gcnsim view" and the words, which end with NULL, as text for print_view_command. The caller frees it.
char *quote_view_command(const char *const *words);

// One indented line. It prints nothing if `command` is NULL, or for a finding that is about no wave.
void print_view_command(FILE *stream, const char *command, struct view_position position);

#endif
