// Joins the checks that a case asks for with those of the command.
#include "host/base/failure.h"
#include "test/cases/run.h"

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

// Both the case and the command can turn checks off, but --no-check does not apply to a case that turns them
// on and expects a finding.
static gcnsim_status choose_checks(const struct test_case *test, const struct check_options *command,
                                   gcnsim_simulator *simulator, bool *are_on, gcnsim_error *error) {
    const struct node *own = setting(test, "check");
    bool is_on = true;
    bool is_switch = own && read_switch(own, &is_on, error) == GCNSIM_OK;
    gcnsim_error list;
    refuse(&list, "%s%s", command->list ? command->list : "",
           is_switch || (!own && !command->list) ? ",all" : "");
    for (size_t i = 0; !is_switch && i < item_count(own); i++) {
        TRY(need_text(item_at(own, i), "a check", error));
        refuse(&list, "%s,%s", list.message, item_at(own, i)->text);
    }
    TRY(blame(own ? own : test->node, gcnsim_set_checks(simulator, list.message, error), error));
    *are_on = is_on && list.message[0] && (!has_no_checks(command) || case_expects_findings(test));
    return *are_on ? GCNSIM_OK : gcnsim_set_checks(simulator, "", error);
}

gcnsim_status apply_case_checks(const struct test_case *test, const struct session *session,
                                struct run_request *request, struct case_checks *checks,
                                gcnsim_error *error) {
    uint64_t steps = GCNSIM_DEFAULT_MAX_STEPS;
    TRY(read_count(setting(test, "max_steps"), 0, UINT64_MAX, &steps, error));
    if (!request->options.max_steps)
        request->options.max_steps = steps ? steps : UINT64_MAX;
    gcnsim_simulator *simulator = request->simulator;
    unsigned approximation = session->options.approximation;
    TRY(read_choice(setting(test, "approximate"), approximation_names, &approximation, error));
    TRY(gcnsim_set_approximation(simulator, (gcnsim_approximation)approximation, error));
    TRY(apply_checking(&session->checking, simulator, error));
    TRY(choose_checks(test, &session->options.checks, simulator, &checks->are_on, error));
    checks->is_strict = session->options.checks.is_strict;
    TRY(read_switch(setting(test, "strict"), &checks->is_strict, error));
    gcnsim_set_strict(simulator, checks->is_strict);
    struct suppressions *suppressions = &checks->suppressions;
    TRY(add_suppressions(suppressions, lookup(test->node, "suppress"), error));
    TRY(add_suppressions(suppressions, lookup(test->defaults, "suppress"), error));
    if (!suppressions->patterns.count)
        return GCNSIM_OK;
    share_suppressions(suppressions, &session->checking.suppressions);
    request->suppressions = suppressions;
    return gcnsim_set_suppressions(simulator, suppressions->patterns.items, suppressions->patterns.count,
                                   error);
}
