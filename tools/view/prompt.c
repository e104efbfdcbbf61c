// What the user types after "Go to".
#include "host/data/values.h"
#include "view/view.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// Gives what follows the word and its blanks, or NULL if the text does not start with it.
static const char *after_word(const char *text, const char *word) {
    size_t length = strlen(word);
    if (strncasecmp(text, word, length) != 0 ||
        (text[length] != ' ' && !isdigit((unsigned char)text[length])))
        return NULL;
    return text + length + strspn(text + length, " ");
}

// The header writes steps with commas, so those may be typed too.
static gcnsim_status go_to_step(struct view *view, const char *text, gcnsim_error *error) {
    char digits[MAX_PROMPT], *end = digits;
    struct user_position where = position_of_cursor(view->cursor);
    for (; *text; text++)
        if (*text != ',')
            *end++ = *text;
    *end = '\0';
    TRY(parse_step(digits, &where, error));
    return go_to_position(view->session, where, error);
}

static gcnsim_status go_to_wave(struct view *view, const char *text, gcnsim_error *error) {
    const struct cursor *cursor = view->cursor;
    gcnsim_trace_position position = cursor->position;
    uint64_t index;
    TRY(parse_count(text, 0, cursor->wave.group_size - 1, &index, error));
    position.wave += index - cursor->wave.index;
    return debugger_go_to(view->debugger, position, error);
}

static gcnsim_status go_to_lane(struct view *view, const char *text, gcnsim_error *error) {
    uint64_t lane;
    TRY(parse_count(text, 0, UINT64_MAX, &lane, error));
    return debugger_set_lane(view->debugger, lane, error);
}

static gcnsim_status go_to_named_workgroup(struct view *view, const char *text, gcnsim_error *error) {
    struct user_position where;
    TRY(parse_workgroup(text, &where, error));
    return go_to_workgroup(view, where.workgroup, error);
}

static gcnsim_status go_to_named_pixel(struct view *view, const char *text, gcnsim_error *error) {
    struct pixel pixel;
    TRY(parse_pixel(text, &pixel, error));
    return go_to_shown_pixel(view, pixel, error);
}

static gcnsim_status go_to_code(struct view *view, const char *text, gcnsim_error *error) {
    struct goal goal = {.kind = GOAL_ADDRESS};
    struct stop stop;
    TRY(parse_code_location(view->debugger, text, &goal.addresses, error));
    debugger_on_interrupt(view->debugger, view->should_cancel, view->interrupt_context);
    TRY(debugger_run_to_nearest(view->debugger, &goal, &stop, error));
    if (stop.reason != STOP_NOT_FOUND)
        return GCNSIM_OK;
    const struct listing *listing = &view->listing;
    view->picked_row = (size_t)(find_row(listing, goal.addresses.items[0]) - listing->rows);
    view->scrolls[PANEL_LISTING].must_reveal = true;
    return refuse(error, "no other recorded step is there");
}

static gcnsim_status select_value(struct view *view, const char *text, gcnsim_error *error) {
    struct location location;
    if (!is_plain_place(view->debugger, text, &location))
        return select_expression(view, text, NULL, error);
    select_location(view, location);
    return GCNSIM_OK;
}

static gcnsim_status go_to_value_or_code(struct view *view, const char *text, gcnsim_error *error) {
    struct code_addresses addresses;
    if (text[strspn(text, "0123456789,")] == '\0')
        return go_to_step(view, text, error);
    const struct io_value *channel;
    const struct io_vector *vector = find_io_at_cursor(view->debugger, text, &channel);
    if (vector) {
        channel = channel ? channel : first_channel(vector);
        TRY(debugger_go_to(view->debugger,
                           (gcnsim_trace_position){view->cursor->position.wave, channel->step}, error));
        select_location(view, (struct location){.reg = channel->reg, .lane = GCNSIM_EVERY_LANE});
        return GCNSIM_OK;
    }
    if (!find_variable(&view->frame, text, NULL) &&
        parse_code_location(view->debugger, text, &addresses, error) == GCNSIM_OK)
        return go_to_code(view, text, error);
    gcnsim_error value_error;
    if (select_value(view, text, &value_error) == GCNSIM_OK)
        return GCNSIM_OK;
    // A plain word is more likely meant as a label, unless there are variables.
    if (view->has_debug_info || strchr(text, '[') || (strlen(text) > 1 && isdigit((unsigned char)text[1])))
        *error = value_error;
    return GCNSIM_ERROR;
}

// Without a location, the breakpoint is on what is picked.
static gcnsim_status set_breakpoint(struct view *view, const char *text, gcnsim_error *error) {
    char place[MAX_PROMPT], name[CODE_NAME_SIZE];
    struct code_addresses addresses = {
        1, {view->picked_row < view->listing.row_count ? view->listing.rows[view->picked_row].address : 0}};
    struct breakpoint *point;
    snprintf(place, sizeof place, "%s", text);
    const char *condition = cut_condition(place);
    if (*place)
        TRY(parse_code_location(view->debugger, place, &addresses, error));
    else if (view->focus == PANEL_SOURCE && !find_picked_line(view, &addresses, error))
        return GCNSIM_ERROR;
    TRY(add_breakpoint_if(view->debugger, &addresses, condition, &point, error));
    name_address(&view->listing, addresses.items[0], name);
    show_message(view, COLOR_TEXT, "Breakpoint %u at %s%s%s; c runs to it", point->number, name,
                 condition ? " if " : "", condition ? condition : "");
    return GCNSIM_OK;
}

static gcnsim_status set_watchpoint(struct view *view, const char *text, gcnsim_error *error) {
    TRY(select_value(view, text, error));
    perform_action(view, (struct action){.kind = ACTION_WATCH});
    return GCNSIM_OK;
}

static gcnsim_status run_prompt_text(struct view *view, const char *text, gcnsim_error *error) {
    static const struct {
        const char *word;
        gcnsim_status (*go)(struct view *view, const char *text, gcnsim_error *error);
    } words[] = {
        {"step", go_to_step},
        {"wave", go_to_wave},
        {"lane", go_to_lane},
        {"line", go_to_code},
        {"workgroup", go_to_named_workgroup},
        {"break", set_breakpoint},
        {"watch", set_watchpoint},
        {"print", select_value},
        {"pixel", go_to_named_pixel},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (after_word(text, words[i].word))
            return words[i].go(view, after_word(text, words[i].word), error);
    return go_to_value_or_code(view, text, error);
}

void run_prompt(struct view *view) {
    char *text = view->prompt + strspn(view->prompt, " ");
    gcnsim_error error;
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
    if (!*text)
        return;
    struct bookmark before = bookmark_here(view);
    if (!check_status(view, run_prompt_text(view, text, &error), &error) &&
        before.trace == debugger_trace(view->debugger))
        return;
    keep_bookmark(view, before);
    follow_cursor(view);
}
