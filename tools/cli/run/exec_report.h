// What the processes of `gcnsim exec` found, for people and as JUnit XML. `processes` is from read_journal.
#ifndef CLI_RUN_EXEC_REPORT_H
#define CLI_RUN_EXEC_REPORT_H

#include <jansson.h>
#include <stdio.h>

// A line for each finding, under the command of its process.
void print_exec_findings(FILE *stream, const json_t *processes);

// Each process is a test. `problem`, unless NULL, is a failure that no process accounts for, and becomes a
// test named after `program`.
void print_exec_junit(FILE *stream, const json_t *processes, const char *program, const char *problem);

#endif
