// The results of tests: for people, as JSON, and as JUnit XML.
#ifndef TEST_REPORT_REPORT_H
#define TEST_REPORT_REPORT_H

#include "test/suite.h"

enum verdict { VERDICT_PASSED, VERDICT_FAILED, VERDICT_ERROR, VERDICT_UNSUPPORTED, VERDICT_COUNT };

enum verdict verdict_of(const struct test_result *result);

struct tally {
    size_t counts[VERDICT_COUNT];
    double seconds;
};

struct tally count_verdicts(const struct suite_entry *entries, size_t count);

// The status of the whole suite: an error outweighs a failure, and that what is unsupported.
gcnsim_status suite_status(const struct suite *suite);

// One line with the verdict, the file, the case and the target.
void print_heading(FILE *stream, const struct suite_entry *entry);

// All that is known of why it did not pass, and its warnings, assumptions and approximate opcodes. `options`
// are words for the commands that it shows, ending with NULL.
void print_explanation(FILE *stream, const struct suite_entry *entry, const char *const *options);

// The tests of a suite that has not run, and whose files all loaded.
void print_test_list(FILE *stream, const struct suite *suite);
void add_test_list_to_json(json_t *json, const struct suite *suite);

void print_summary(FILE *stream, const struct suite *suite);
void add_suite_to_json(json_t *json, const struct suite *suite, const char *const *options);
void print_junit(FILE *stream, const struct suite *suite, const char *const *options);

#endif
