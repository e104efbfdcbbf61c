// Compares a run's status and findings with those that the case expects.
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/report/findings.h"
#include "test/expect/compare.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *const status_words[] = {"ok", "fault", "trap", "limit", "unsupported", "findings", NULL};
static const gcnsim_status statuses[] = {GCNSIM_OK,    GCNSIM_FAULT,       GCNSIM_TRAP,
                                         GCNSIM_LIMIT, GCNSIM_UNSUPPORTED, GCNSIM_FINDINGS};

struct ending {
    struct test_run *run;
    gcnsim_status status;
    const gcnsim_report *report;
    const gcnsim_code_object *object;
    bool *is_expected;                                  // for each finding
    const struct node *wanted_status, *wanted_findings; // either may be NULL
};

struct wanted_finding {
    const struct node *check, *rule, *message;
    unsigned severity;    // or ANY_SEVERITY
    uint64_t line, lanes; // 0 for any
};

enum { ANY_SEVERITY = 2 };

// A kernel may have an argument called 'status' too. Its values do not start with a word.
static bool starts_with_word(const struct node *node) {
    static const char *const value_words[] = {"nan", "inf", "all", "value", "type", "step", NULL};
    if (node->kind == NODE_LIST && node->count)
        node = node->items[0];
    if (node->kind == NODE_MAPPING && node->count)
        node = node->keys[0];
    return isalpha((unsigned char)*node->text) && !strchr(node->text, ':') && !is_among(node, value_words) &&
           !is_among(node, tolerance_keys);
}

static gcnsim_status find_wanted(struct ending *ending, const struct node *expect, gcnsim_error *error) {
    if (!expect)
        return GCNSIM_OK;
    if (*expect->text) {
        if (!is_among(expect, status_words))
            return refuse_at(expect, error,
                             "'expect' takes keys with values, as in {v0: 1}, or one of ok, fault, trap, "
                             "limit, unsupported and findings");
        ending->wanted_status = expect;
        return GCNSIM_OK;
    }
    TRY(need_mapping(expect, "'expect'", error));
    for (size_t i = 0; i < expect->count; i++) {
        const struct node *key = expect->keys[i];
        if ((!is_word(key, "status") && !is_word(key, "finding")) || !starts_with_word(expect->items[i]))
            continue;
        const struct node **wanted =
            is_word(key, "status") ? &ending->wanted_status : &ending->wanted_findings;
        if (*wanted)
            return refuse_at(key, error, "the key '%s' is already on line %u", key->text, (*wanted)->line);
        *wanted = expect->items[i];
    }
    return GCNSIM_OK;
}

static gcnsim_status read_lanes(const struct node *node, uint64_t *lanes, gcnsim_error *error) {
    if (node)
        TRY(need_items(node, "'lanes'", error));
    for (size_t i = 0; i < item_count(node); i++) {
        size_t first, count;
        TRY(read_span(item_at(node, i), "lane", GCNSIM_LANES, &first, &count, error));
        *lanes |= UINT64_MAX >> (GCNSIM_LANES - count) << first;
    }
    return GCNSIM_OK;
}

static gcnsim_status read_wanted_finding(const struct node *node, struct wanted_finding *wanted,
                                         gcnsim_error *error) {
    static const char *const keys[] = {"check", "rule", "message", "severity", "line", "lanes", NULL};
    static const char *const severities[] = {"warning", "error", NULL};
    *wanted = (struct wanted_finding){.check = node, .severity = ANY_SEVERITY};
    if (node->kind == NODE_MAPPING) {
        TRY(CHECK_KEYS(node, "a finding", error, keys));
        wanted->check = lookup(node, "check");
        wanted->rule = lookup(node, "rule");
        if (wanted->rule)
            TRY(need_text(wanted->rule, "'rule'", error));
        wanted->message = lookup(node, "message");
        if (wanted->message)
            TRY(need_text(wanted->message, "'message'", error));
        TRY(read_choice(lookup(node, "severity"), severities, &wanted->severity, error));
        TRY(read_count(lookup(node, "line"), 1, UINT32_MAX, &wanted->line, error));
        TRY(read_lanes(lookup(node, "lanes"), &wanted->lanes, error));
    }
    return wanted->check ? need_text(wanted->check, "a finding's check", error)
                         : refuse_at(node, error, "a finding needs its 'check', such as bounds");
}

static bool is_on_line(const gcnsim_code_object *object, const gcnsim_finding *finding, uint64_t line) {
    for (size_t i = 0; i < finding->place_count; i++)
        if (gcnsim_locate(object, finding->places[i]).line == line)
            return true;
    return false;
}

// Names what keeps a finding from being the one that is wanted, or gives NULL.
static const char *difference(const struct ending *ending, const struct wanted_finding *wanted,
                              const gcnsim_finding *finding) {
    if (wanted->rule && !is_word(wanted->rule, finding->rule))
        return "rule";
    if (wanted->message && !strcasestr(finding->message, wanted->message->text))
        return "message";
    if (wanted->severity != ANY_SEVERITY && wanted->severity != finding->severity)
        return "severity";
    if (wanted->line && !is_on_line(ending->object, finding, wanted->line))
        return "line";
    return wanted->lanes && wanted->lanes != finding->lanes ? "lanes" : NULL;
}

static gcnsim_status match_finding(struct ending *ending, const struct node *node, gcnsim_error *error) {
    struct wanted_finding wanted;
    TRY(read_wanted_finding(node, &wanted, error));
    bool is_found = false;
    const char *nearest = NULL;
    for (size_t i = 0; i < ending->report->finding_count; i++) {
        const gcnsim_finding *finding = &ending->report->findings[i];
        if (!is_word(wanted.check, finding->check))
            continue;
        const char *differs = difference(ending, &wanted, finding);
        nearest = differs ? differs : nearest;
        ending->is_expected[i] |= !differs;
        is_found |= !differs;
    }
    struct test_result *result = &ending->run->result;
    if (!is_found && nearest)
        add_failure(result, node, "there is a '%s' finding, but not with the expected %s", wanted.check->text,
                    nearest);
    else if (!is_found)
        add_failure(result, node, "expected a '%s' finding, but there is none%s", wanted.check->text,
                    ending->run->checks.are_on ? ""
                                               : "; the checks are off, and 'check: true' turns them on");
    return GCNSIM_OK;
}

static gcnsim_status match_status(struct ending *ending, gcnsim_error *error) {
    unsigned index = 0;
    TRY(read_choice(ending->wanted_status, status_words, &index, error));
    size_t count = ending->report->finding_count;
    if (statuses[index] != ending->status)
        add_failure(&ending->run->result, ending->wanted_status, "expected the status '%s', but it is '%s'",
                    status_words[index], gcnsim_status_name(ending->status));
    else if (!has_ended(ending->status))
        ending->is_expected[count - 1] = true;
    else if (ending->status == GCNSIM_FINDINGS && !ending->wanted_findings)
        memset(ending->is_expected, true, count);
    return GCNSIM_OK;
}

static void report_finding(struct ending *ending, const gcnsim_finding *finding) {
    struct test_run *run = ending->run;
    const struct node *node = run->launch_node ? run->launch_node : run->test->node;
    char **destination = &run->result.warnings;
    if (finding->severity == GCNSIM_SEVERITY_ERROR || run->checks.is_strict) {
        bool is_stop = !has_ended(ending->status) &&
                       finding == &ending->report->findings[ending->report->finding_count - 1];
        struct failure *failure =
            is_stop ? add_failure(&run->result, node, "the run stopped with the status '%s'",
                                  gcnsim_status_name(ending->status))
                    : add_failure(&run->result, node, "the check '%s' %s", finding->check,
                                  finding->severity == GCNSIM_SEVERITY_ERROR
                                      ? "found an error"
                                      : "gave a warning, and the test is strict");
        if (is_stop)
            run->result.status = ending->status;
        if (finding->has_wave) {
            const uint32_t *group = finding->workgroup;
            failure->position = (struct position){run->launch,
                                                  {group[0], group[1], group[2]},
                                                  finding->wave,
                                                  finding->step,
                                                  finding->lanes ? __builtin_ctzll(finding->lanes) : 0};
        }
        destination = &failure->detail;
    }
    FILE *text = open_text_stream(destination, NULL);
    print_finding(text, ending->object, run->test->node->path, finding);
    fclose(text);
}

static gcnsim_status judge_ending(struct ending *ending, gcnsim_error *error) {
    for (size_t i = 0; i < item_count(ending->wanted_findings); i++)
        TRY(match_finding(ending, item_at(ending->wanted_findings, i), error));
    if (ending->wanted_status)
        TRY(match_status(ending, error));
    for (size_t i = 0; i < ending->report->finding_count; i++)
        if (!ending->is_expected[i])
            report_finding(ending, &ending->report->findings[i]);
    return GCNSIM_OK;
}

static void note_printed_text(struct test_result *result, const gcnsim_report *report) {
    enum { MOST_PRINTED = 4096 };
    FILE *text = open_text_stream(&result->notes, NULL);
    if (report->printed_size) {
        size_t size = report->printed_size < MOST_PRINTED ? report->printed_size : MOST_PRINTED;
        fputs("the kernel printed:\n", text);
        print_lines_safely(text, report->printed, size);
        fputs(size < report->printed_size ? "...\n" : report->printed[size - 1] == '\n' ? "" : "\n", text);
    }
    if (report->printed_errors_size)
        print_safely(
            text, "on standard error: %.*s\n",
            (int)(report->printed_errors_size < MOST_PRINTED ? report->printed_errors_size : MOST_PRINTED),
            report->printed_errors);
    fclose(text);
}

static gcnsim_status compare_entries(const struct ending *ending, const struct node *expect,
                                     entry_visitor *compare, void *context, gcnsim_error *error) {
    for (size_t i = 0; expect && i < expect->count; i++) {
        const struct node *key = expect->keys[i], *value = expect->items[i];
        if ((is_word(key, "status") && value == ending->wanted_status) ||
            (is_word(key, "finding") && value == ending->wanted_findings))
            continue;
        const struct memory_block *block = find_block(&ending->run->memory, key->text);
        if (block) {
            struct shape shape = shape_of_block(block);
            TRY(expect_values(ending->run, value, &shape, block->buffer.data, error));
            continue;
        }
        gcnsim_status status = compare(context, key, value, error);
        if (status == GCNSIM_ERROR && (is_among(key, status_words) || is_word(key, "error")) &&
            (starts_with_word(value) || !value->count))
            return refuse_at(key, error, "to expect that, write 'status: fault', say, or 'finding: bounds'");
        TRY(status);
    }
    return GCNSIM_OK;
}

static bool has_error(const gcnsim_report *report) {
    for (size_t i = 0; i < report->finding_count; i++)
        if (report->findings[i].severity == GCNSIM_SEVERITY_ERROR)
            return true;
    return false;
}

static gcnsim_status judge_launch(struct test_run *run, const struct node *expect,
                                  const struct run_result *outcome, entry_visitor *compare, void *context,
                                  gcnsim_error *error) {
    const gcnsim_report *report = outcome->report;
    gcnsim_status status = outcome->status;
    note_written_blocks(&run->memory);
    if (status == GCNSIM_ERROR || (!has_ended(status) && !report->finding_count))
        return blame(run->test->node, status, error);
    // A strict case fails on warnings that it does not expect, but warnings alone leave its status at 'ok'.
    if (status == GCNSIM_FINDINGS && !has_error(report))
        status = GCNSIM_OK;
    struct ending ending = {.run = run, .status = status, .report = report, .object = outcome->object};
    if (status != GCNSIM_INTERRUPTED)
        TRY(find_wanted(&ending, expect, error));
    add_to_totals(&run->result.totals, outcome);
    note_printed_text(&run->result, report);
    ending.is_expected = allocate(report->finding_count, sizeof *ending.is_expected);
    gcnsim_status judged = judge_ending(&ending, error);
    bool is_cut_short = !has_ended(status) && !ending.is_expected[report->finding_count - 1];
    struct checking *checking = &run->options->session->checking;
    if (!run->is_rerun)
        add_to_tally(checking, tally_of_run(checking, outcome, ending.is_expected));
    free(ending.is_expected);
    run->launch++;
    return judged != GCNSIM_OK || is_cut_short ? judged
                                               : compare_entries(&ending, expect, compare, context, error);
}

gcnsim_status judge(struct test_run *run, const struct node *expect, const struct run_result *outcome,
                    entry_visitor *compare, void *context, gcnsim_error *error) {
    const gcnsim_recorder *recorder = run->options->session->recorder;
    size_t earlier = run->result.failures.count;
    unsigned launch = run->launch;
    if (recorder && !run->is_rerun)
        LIST_PUSH(run->trace_launches, gcnsim_recorder_run_number(recorder));
    gcnsim_status status = judge_launch(run, expect, outcome, compare, context, error);
    for (size_t i = earlier; i < run->result.failures.count; i++)
        run->result.failures.items[i].launch = launch;
    return status;
}
