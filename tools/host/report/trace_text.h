// A trace's steps, as text for people and for grep.
#ifndef HOST_REPORT_TRACE_TEXT_H
#define HOST_REPORT_TRACE_TEXT_H

#include <gcnsim/trace.h>
#include <stdio.h>

// The instruction or the data that starts at the address, or NULL.
const gcnsim_trace_line *line_starting_at(const gcnsim_trace_line *lines, size_t count, uint64_t address);

// For bsearch: a uint64_t against a gcnsim_trace_line.
int compare_address_to_line(const void *address, const void *entry);

// "global", "lds", "gds" or "scratch".
const char *space_name(gcnsim_space space);

// A scalar instruction's access concerns every lane.
bool concerns_lane(const gcnsim_trace_step *step, const gcnsim_access *access, uint32_t lane);

// Appends " | " and each register that the step wrote, and then its accesses: for one lane, or for
// GCNSIM_EVERY_LANE. Values are in hex.
void print_effects(FILE *stream, const char *target, const gcnsim_trace_step *step, uint32_t lane);

// Such as "launch 2: saxpy [gfx900], grid 1024,1,1, block 256,1,1", without a newline.
void print_run_title(FILE *stream, const gcnsim_trace_run *run);

// Such as "error: ... [bounds] at workgroup (3,0,0), wave 3, lane 40, step 19", and a newline.
void print_finding_briefly(FILE *stream, const gcnsim_finding *finding);

#endif
