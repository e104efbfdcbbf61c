// Memory that `gcnsim exec` shares with every process below it. The options go down through it, and what
// happened comes up at once, so that nothing is lost if a process crashes or ignores an error.
#ifndef HOST_SESSION_SHARED_RESULTS_H
#define HOST_SESSION_SHARED_RESULTS_H

#include <stdatomic.h>
#include <stdbool.h>

// Holds the path through which a process opens the ledger.
#define LEDGER_VARIABLE "GCNSIM_EXEC"
// Holds the folder of the stand-in for libamdhip64, with a slash at the end.
#define FOLDER_VARIABLE "GCNSIM_EXEC_FOLDER"

enum { LEDGER_OPTION_COUNT = 256 };

struct ledger_option {
    char name[32], value[4096];
    bool names_file; // that is written; its path is absolute
};

struct ledger {
    atomic_uint processes;           // that loaded the runtime
    atomic_uint launching_processes; // that launched a kernel
    atomic_uint tracing_processes;   // that launched a kernel which --trace-kernel lets through
    atomic_uint saving_processes;    // that saved a test, or tried to
    atomic_ullong launches;
    atomic_ullong failed_launches; // that faulted, or in which a check found an error
    atomic_bool met_unsupported_code;
    atomic_bool met_error; // of gcnsim's own, such as a file that could not be written
    char tally_path[64];   // of a file to which each process appends the tallies of its launches, one a line
    int start_failure;     // errno, if the program could not be started
    char view_command[8192]; // for print_view_command, or empty
    unsigned option_count;
    struct ledger_option options[LEDGER_OPTION_COUNT];
};

#endif
