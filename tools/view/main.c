// gcnsim-view, which `gcnsim view` starts.
#include "host/data/values.h"
#include "host/options/front_end.h"
#include "host/report/findings.h"
#include "view/window.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 8192 };

static gcnsim_status parse_size(const char *text, struct screen_options *options, gcnsim_error *error) {
    char *end;
    long width = strtol(text, &end, 10), height = *end && strchr("xX,", *end) ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < MIN_WIDTH || height < MIN_HEIGHT || width > MAX_SIDE || height > MAX_SIDE)
        return refuse(error, "--window %s: expected WIDTHxHEIGHT, from %dx%d to %dx%d", text, MIN_WIDTH,
                      MIN_HEIGHT, MAX_SIDE, MAX_SIDE);
    options->width = (int)width;
    options->height = (int)height;
    return GCNSIM_OK;
}

static gcnsim_status read_screen_options(const struct invocation *invocation, struct screen_options *options,
                                         gcnsim_error *error) {
    const char *size = option_value(invocation, "--window"), *scale = option_value(invocation, "--scale");
    options->keys = option_value(invocation, "--keys");
    if (scale && (parse_value(GCNSIM_TYPE_F64, scale, &options->scale, error) ||
                  !(options->scale >= 0.5 && options->scale <= 4)))
        return refuse(error, "--scale %s: expected a number from 0.5 to 4", scale);
    return size ? parse_size(size, options, error) : GCNSIM_OK;
}

// The first launch of a failed test, or else of the trace. A vertex shader gives way to the draw that it
// feeds.
static uint64_t most_telling_launch(gcnsim_trace *trace) {
    const gcnsim_trace_run *run;
    struct verdict verdict = {0};
    uint64_t index = 0;
    for (; (run = gcnsim_trace_run_at(trace, index)); index++) {
        read_verdict(trace, index, &verdict);
        if (has_failed(&verdict))
            break;
    }
    free_verdict(&verdict);
    index = run ? index : 0;
    const gcnsim_trace_run *next = gcnsim_trace_run_at(trace, index + 1);
    run = gcnsim_trace_run_at(trace, index);
    bool feeds_draw = next && next->simulator == run->simulator &&
                      stage_of(trace, index)->stage == GCNSIM_STAGE_VERTEX &&
                      stage_of(trace, index + 1)->quad_count;
    run = feeds_draw ? next : run;
    return index + feeds_draw && run->wave_count ? run->number : 0;
}

static gcnsim_status choose_start(struct debug_session *session, gcnsim_error *error) {
    static const struct command_option options[] = {CURSOR_OPTIONS};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (option_value(&session->invocation, options[i].name))
            return GCNSIM_OK;
    uint64_t launch = most_telling_launch(session->trace);
    return launch ? go_to_position(session, (struct user_position){.launch = launch}, error) : GCNSIM_OK;
}

static gcnsim_status start_view(struct view *view, struct debug_session *session, gcnsim_error *error) {
    const char *selection = option_value(&session->invocation, "--select");
    view->session = session;
    view->debugger = session->debugger;
    view->cursor = debugger_cursor(view->debugger);
    view->is_following = true;
    view->shown_vector = (gcnsim_register){GCNSIM_FILE_VECTOR, 0, 1};
    view->format = FORMAT_COUNT;
    view->lower_panel = view->machine_panel = PANEL_LANES;
    view->mouse_x = view->mouse_y = -1;
    start_frame_log(view);
    follow_cursor(view);
    if (shown_stage(view)->quad_count)
        view->lower_panel = PANEL_PICTURE;
    if (session->subject.is_set)
        select_subject(view, session->subject);
    if (panel_applies(view, PANEL_TEST))
        show_test_row(view, 0);
    const gcnsim_finding *finding = finding_at_cursor(view->cursor);
    if (finding)
        show_message(view, severity_color(finding), "%s [%s]", finding_text(finding).text, finding->check);
    struct location location;
    if (selection && parse_location(view->debugger, selection, &location, error) == GCNSIM_OK)
        select_location(view, location);
    else if (selection && select_expression(view, selection, NULL, error) != GCNSIM_OK)
        return refuse(error, "--select: %s", error->message);
    return GCNSIM_OK;
}

static gcnsim_status show(struct view *view, struct debug_session *session, gcnsim_error *error) {
    const char *path = option_value(&session->invocation, "--screenshot");
    struct screen_options options = {0};
    TRY(read_screen_options(&session->invocation, &options, error));
    TRY(choose_start(session, error));
    TRY(start_view(view, session, error));
    return path ? take_screenshot(view, &options, path, error) : show_window(view, &options, error);
}

static gcnsim_status use(struct debug_session *session, gcnsim_error *error) {
    struct view *view = allocate(1, sizeof *view);
    gcnsim_status status = show(view, session, error);
    json_decref(view->canvas.texts);
    free_pictures(&view->picture);
    free_canvas(&view->canvas);
    forget_variables(view);
    free(view->why.tree.items);
    free(view->why.flags.items);
    free(view->hit_areas.items);
    free((void *)view->listing.rows);
    free(view);
    return status;
}

int main(int argc, char **argv) {
    (void)argc;
    return run_front_end(&viewer_command, argv, use);
}
