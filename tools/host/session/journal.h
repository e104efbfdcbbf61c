// The file through which processes tell `gcnsim exec` what they found. Each line is a JSON object with the
// sender's "pid", its "time" in seconds, and one of these keys:
//
//     "command"    the words of the process's command; it comes first
//     "tally"      what to add to the command's tally, as checking.h describes
//     "finding"    as finding_as_json gives it, with any "kernel" and "launch", and the "status" that it
//     causes "end"        the number of "launches", when the process exits
#ifndef HOST_SESSION_JOURNAL_H
#define HOST_SESSION_JOURNAL_H

#include "host/base/file.h"
#include "host/session/checking.h"

// Takes ownership of `value`.
gcnsim_status write_to_journal(const char *path, const char *key, json_t *value, gcnsim_error *error);

// Adds the tallies to `checking`. Returns a list with an object for each process, in the order of their
// start:
// {"command", "status", "findings", "seconds"}, and "launches" if it exited normally.
json_t *read_journal(const struct file *journal, struct checking *checking);

// Of two outcomes of a process or a command, the one that decides its exit status.
gcnsim_status worse_status(gcnsim_status a, gcnsim_status b);

#endif
