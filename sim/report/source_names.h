// Puts a finding in the user's terms: the line of their own code, and the variable that it is about.
#ifndef SIM_REPORT_SOURCE_NAMES_H
#define SIM_REPORT_SOURCE_NAMES_H

#include "sim/exec/observe/finding_list.h"

// Returns the first of an instruction and its callers that comes from the user's own files, or else `pc`.
uint64_t own_address(const gcnsim_code_object *object, uint64_t pc, const uint64_t *callers, size_t count);

// Names the variable that holds the record's memory. The name stays empty unless exactly one does.
void name_variable(const struct dispatch *dispatch, const struct finding_record *record,
                   char name[GCNSIM_PART_NAME_SIZE]);

#endif
