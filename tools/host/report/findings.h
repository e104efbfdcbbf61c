// Findings, for people and for programs.
#ifndef HOST_REPORT_FINDINGS_H
#define HOST_REPORT_FINDINGS_H

#include "sim/support/lane_ranges.h"

#include <gcnsim/launch.h>
#include <jansson.h>
#include <stdio.h>

// `input_path` stands in for the source position when the code object has none.
void print_finding(FILE *stream, const gcnsim_code_object *object, const char *input_path,
                   const gcnsim_finding *finding);

// Such as "workgroup (3,0,0), wave 3, lane 40, step 19".
void print_finding_position(FILE *stream, const gcnsim_finding *finding);

struct finding_text {
    char text[sizeof((gcnsim_finding *)0)->message + GCNSIM_PART_NAME_SIZE + 2];
};

// The message, after the variable that it is about, for where a finding has only one line.
struct finding_text finding_text(const gcnsim_finding *finding);

// A line that names the opcodes whose results are approximate, if there are any.
void print_approximations(FILE *stream, const char *prefix, const gcnsim_report *report);

const char *severity_name(gcnsim_severity severity);

// Without an object it has no source position.
json_t *finding_as_json(const gcnsim_code_object *object, const gcnsim_finding *finding);

// Debug information has absolute paths. This makes one relative again if it lies in the current folder.
const char *as_user_named(const char *path);

#endif
