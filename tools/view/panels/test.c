// How a test case failed: each expectation that was not met, with its wrong values.
#include "host/base/text.h"
#include "view/widgets.h"

#include <string.h>

enum { WIDEST_COLUMN = 24 };

// A failure has a row of its own, and then one for each wrong value.
struct test_row {
    size_t failure;
    const struct wrong_value *value; // NULL for the failure's own row
    size_t value_index;
};

int count_test_rows(const struct view *view) {
    const struct verdict *verdict = debugger_verdict(view->debugger);
    return (int)(verdict->failures.count + verdict->values.count);
}

static struct test_row row_at(const struct verdict *verdict, size_t index) {
    struct test_row row = {0};
    for (; index > verdict->failures.items[row.failure].value_count; row.failure++)
        index -= verdict->failures.items[row.failure].value_count + 1;
    if (index) {
        row.value_index = index - 1;
        row.value =
            &verdict->values.items[verdict->failures.items[row.failure].first_value + row.value_index];
    }
    return row;
}

void show_test_row(struct view *view, size_t index) {
    const struct verdict *verdict = debugger_verdict(view->debugger);
    if (index >= (size_t)count_test_rows(view)) {
        show_message(view, COLOR_ERROR, "The test failed: %s", verdict->message);
        return;
    }
    struct test_row row = row_at(verdict, index);
    const struct test_failure *failure = &verdict->failures.items[row.failure];
    const struct wrong_value *value =
        failure->value_count ? &verdict->values.items[failure->first_value + row.value_index] : NULL;
    if (value)
        show_message(view, COLOR_ERROR, "The test failed: %s; %s: expected %s, actual %s", failure->message,
                     value->at, value->expected, value->actual);
    else
        show_message(view, COLOR_ERROR, "The test failed: %s", failure->message);
}

gcnsim_status go_to_test_row(struct view *view, size_t index, gcnsim_error *error) {
    if (index >= (size_t)count_test_rows(view))
        return refuse(error, "There is no failed expectation here");
    struct test_row row = row_at(debugger_verdict(view->debugger), index);
    struct subject subject;
    show_test_row(view, index);
    view->picked_test_row = (int)index;
    view->scrolls[PANEL_TEST].must_reveal = true;
    TRY(go_to_failure(view->session, row.failure, row.value_index, &subject, error));
    select_subject(view, subject);
    return GCNSIM_OK;
}

// A failure's own row is passed over if it has values, since it leads to the same place as the first.
size_t next_test_row(struct view *view, int direction) {
    const struct verdict *verdict = debugger_verdict(view->debugger);
    int count = count_test_rows(view),
        index = view->picked_test_row < 0 && direction < 0 ? 0 : view->picked_test_row;
    while (count) {
        index = (index + direction + count) % count;
        struct test_row row = row_at(verdict, (size_t)index);
        if (row.value || !verdict->failures.items[row.failure].value_count)
            break;
    }
    return (size_t)index;
}

struct columns {
    int at, expected;
};

static struct columns measure(const struct verdict *verdict) {
    struct columns columns = {0};
    for (size_t i = 0; i < verdict->values.count; i++) {
        columns.at = max_int(columns.at, (int)strnlen(verdict->values.items[i].at, WIDEST_COLUMN));
        columns.expected =
            max_int(columns.expected, (int)strnlen(verdict->values.items[i].expected, WIDEST_COLUMN));
    }
    return columns;
}

static void draw_row(struct view *view, struct rect area, size_t index, struct columns columns) {
    const struct verdict *verdict = debugger_verdict(view->debugger);
    struct test_row row = row_at(verdict, index);
    const struct test_failure *failure = &verdict->failures.items[row.failure];
    struct pen pen = pen_in(&view->canvas, area);
    bool is_hovered = add_hit_area(view, area, (struct action){.kind = ACTION_TEST_ROW, .number = index});
    if (is_hovered || (int)index == view->picked_test_row)
        highlight_row(view, area, is_hovered ? COLOR_DIM : COLOR_ERROR, 0.14);
    if (is_hovered)
        set_tooltip(view, "%s. Click to go there.", failure->message);
    if (!row.value) {
        print_right(&pen, COLOR_FAINT, " line %u", failure->line);
        print_left(&pen, COLOR_ERROR, "✗ ");
        print_left(&pen, COLOR_TEXT, "%s", failure->message);
        return;
    }
    print_left(&pen, COLOR_DIM, "  %-*s  ", columns.at, row.value->at);
    print_left(&pen, COLOR_FAINT, "expected ");
    print_left(&pen, COLOR_SOURCE, "%-*s  ", columns.expected, row.value->expected);
    print_left(&pen, COLOR_FAINT, "actual ");
    print_left(&pen, COLOR_ERROR, "%s", row.value->actual);
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    const struct verdict *verdict = debugger_verdict(view->debugger);
    if (verdict->failures.count)
        print_left(title, COLOR_ERROR, "%zu failure%s  ", verdict->failures.count,
                   plural(verdict->failures.count));
    else
        draw_notice(view, body, verdict->message);
    print_left(title, COLOR_DIM, "%s", file_name(verdict->file));
    const struct scroll *scroll =
        scroll_rows(view, PANEL_TEST, body, count_test_rows(view), view->picked_test_row);
    for (int i = 0; i < scroll->visible; i++)
        draw_row(view, row_area(view, body, i), (size_t)(scroll->top + i), measure(verdict));
}

static void move(struct view *view, int rows) {
    view->picked_test_row = clamp_int(view->picked_test_row + rows, 0, count_test_rows(view) - 1);
    view->scrolls[PANEL_TEST].must_reveal = true;
}

static void enter(struct view *view) {
    move_cursor(view, (struct action){.kind = ACTION_TEST_ROW,
                                      .number = (uint64_t)max_int(view->picked_test_row, 0)});
}

const struct panel test_panel = {"Test", draw, move, enter, NULL};
