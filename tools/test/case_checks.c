// Joins the checks that a case asks for with those of the command.
#include "host/base/failure.h"
#include "test/run.h"

static bool expects_findings(const struct node *owner) {
    const struct node *expect = lookup(owner, "expect"), *status = lookup(expect, "status");
    return expect && (lookup(expect, "finding") || is_word(status ? status : expect, "findings"));
}

static bool case_expects_findings(const struct test_case *test) {
    const struct node *launches = setting(test, "launches");
    for (size_t i = 0; i < item_count(launches); i++)
        if (expects_findings(item_at(launches, i)))
            return true;
    return expects_findings(test->node);
}

// Either side can turn checks off. But --no-check spares a case that turns them on to expect a finding.
static gcnsim_status choose_checks(struct test_run *run, gcnsim_error *error) {
    const struct check_options *command = run->options->checking->options;
    const struct node *own = setting(run->test, "check");
    bool is_on = true;
    bool is_switch = own && read_switch(own, &is_on, error) == GCNSIM_OK;
    gcnsim_error list;
    refuse(&list, "%s%s", command->list ? command->list : "",
           is_switch || (!own && !command->list) ? ",all" : "");
    for (size_t i = 0; !is_switch && i < item_count(own); i++) {
        TRY(need_text(item_at(own, i), "a check", error));
        refuse(&list, "%s,%s", list.message, item_at(own, i)->text);
    }
    TRY(blame(own ? own : run->test->node, gcnsim_set_checks(run->simulator, list.message, error), error));
    run->has_checks =
        is_on && list.message[0] && (!has_no_checks(command) || case_expects_findings(run->test));
    return run->has_checks ? GCNSIM_OK : gcnsim_set_checks(run->simulator, "", error);
}

gcnsim_status set_case_checks(struct test_run *run, gcnsim_error *error) {
    const struct checking *checking = run->options->checking;
    TRY(apply_checking(checking, run->simulator, error));
    TRY(choose_checks(run, error));
    run->is_strict = checking->options->is_strict;
    TRY(read_switch(setting(run->test, "strict"), &run->is_strict, error));
    gcnsim_set_strict(run->simulator, run->is_strict);
    struct suppressions *suppressions = &run->suppressions;
    TRY(add_suppressions(suppressions, lookup(run->test->node, "suppress"), error));
    TRY(add_suppressions(suppressions, lookup(run->test->defaults, "suppress"), error));
    if (!suppressions->count)
        return GCNSIM_OK;
    TRY(share_suppressions(suppressions, &checking->suppressions, error));
    return gcnsim_set_suppressions(run->simulator, suppressions->patterns, suppressions->count, error);
}

void count_case_run(const struct test_run *run, const gcnsim_code_object *object, gcnsim_status status,
                    const gcnsim_report *report, const bool *is_expected) {
    const struct suppressions *own = run->suppressions.count ? &run->suppressions : NULL;
    if (!run->is_rerun)
        count_run(run->options->checking, &(struct checked_run){object, status, report, own, is_expected});
}
