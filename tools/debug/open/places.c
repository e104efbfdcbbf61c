#include "debug/open/places.h"

#include "debug/open/recording.h"

#include <inttypes.h>
#include <string.h>

static gcnsim_status go_to_step(struct debugger *debugger, uint64_t step, gcnsim_error *error) {
    return debugger_go_to(debugger, (gcnsim_trace_position){debugger_cursor(debugger)->position.wave, step},
                          error);
}

// Prefers `channel`, and takes another if the lane lacks that.
static gcnsim_status go_to_export(struct debugger *debugger, unsigned target, unsigned channel,
                                  struct subject *subject, gcnsim_error *error) {
    const struct lane_io *io = debugger_lane_io(debugger);
    const struct io_vector *output = find_output(io, target);
    uint32_t lane = debugger_cursor(debugger)->lane;
    *subject = (struct subject){0};
    if (io->is_discarded) {
        *subject = (struct subject){true, {.reg = exec_register(), .lane = lane}};
        return go_to_step(debugger, io->valid_step, error);
    }
    if (!output)
        return go_to_step(debugger, LAST_STEP, error);
    const struct io_value *value =
        output->channels[channel].step ? &output->channels[channel] : first_channel(output);
    *subject = (struct subject){true, {.reg = value->reg, .lane = lane}};
    return go_to_step(debugger, value->step, error);
}

// A wave that the size limit cut off is recorded again, since its exports come last.
static gcnsim_status go_to_lane_of(struct debug_session *session, uint64_t launch, size_t item,
                                   gcnsim_error *error) {
    struct user_position where = {launch, true, {(uint32_t)(item / GCNSIM_LANES)}, 0, 0};
    TRY(go_to_position(session, where, error));
    const struct cursor *cursor = debugger_cursor(session->debugger);
    where.step = cursor->wave.end_step + 1;
    gcnsim_error ignored;
    if (!cursor->wave.has_ended && gcnsim_trace_describe(session->trace)->extent != GCNSIM_TRACE_WHOLE)
        go_to_position(session, where, &ignored);
    return debugger_set_lane(session->debugger, item % GCNSIM_LANES, error);
}

// The channel of the cursor's pixel that is furthest from what a test expected, or else the first.
static unsigned worst_channel(struct debugger *debugger, unsigned target) {
    const struct cursor *cursor = debugger_cursor(debugger);
    const gcnsim_trace_stage *stage = stage_of(debugger_trace(debugger), cursor->wave.run);
    const struct picture *expected = &debugger_expected_picture(debugger)->picture;
    const struct io_vector *output = find_output(debugger_lane_io(debugger), target);
    struct pixel pixel;
    unsigned worst = 0;
    if (!output || target != main_target(stage) ||
        !find_pixel_of(stage, item_of(&cursor->wave, cursor->lane), &pixel) || pixel.x >= expected->width ||
        pixel.y >= expected->height)
        return 0;
    const uint8_t *wanted = color_at(expected, pixel.x, pixel.y);
    for (unsigned channel = 1; channel < PIXEL_SIZE; channel++)
        if (abs(wanted[channel] - output->color[channel]) > abs(wanted[worst] - output->color[worst]))
            worst = channel;
    return worst;
}

gcnsim_status go_to_item(struct debug_session *session, uint64_t launch, size_t item, unsigned target,
                         struct subject *subject, gcnsim_error *error) {
    TRY(go_to_lane_of(session, launch, item, error));
    return go_to_export(session->debugger, target, worst_channel(session->debugger, target), subject, error);
}

// Among the draws, one that covers the pixel is best, and then one whose test failed.
static bool choose_draw(gcnsim_trace *trace, uint64_t launch, struct pixel pixel, uint64_t *chosen) {
    const gcnsim_trace_run *run;
    struct verdict verdict = {0};
    int best = -1;
    for (uint64_t i = 0; (run = gcnsim_trace_run_at(trace, i)); i++) {
        if ((launch && run->number != launch) || !stage_of(trace, i)->quad_count)
            continue;
        read_verdict(trace, i, &verdict);
        int fit = 2 * (next_fragment(stage_of(trace, i), pixel, 0) != NO_ITEM) + has_failed(&verdict);
        if (fit > best) {
            best = fit;
            *chosen = i;
        }
    }
    free_verdict(&verdict);
    return best >= 0;
}

// A vertex shader's steps may have filled the recording before the pixel shader started.
static gcnsim_status find_draw(struct debug_session *session, uint64_t launch, struct pixel pixel,
                               uint64_t *run, gcnsim_error *error) {
    if (choose_draw(session->trace, launch, pixel, run))
        return GCNSIM_OK;
    uint64_t last = gcnsim_trace_describe(session->trace)->run_count - 1;
    if (!launch && stage_of(session->trace, last)->stage == GCNSIM_STAGE_VERTEX)
        launch = gcnsim_trace_run_at(session->trace, last)->number + 1;
    if (launch && can_record_again(session)) {
        TRY(go_to_position(session, (struct user_position){.launch = launch}, error));
        if (choose_draw(session->trace, launch, pixel, run))
            return GCNSIM_OK;
    }
    return refuse(error, "the trace has no pixels%s: it is not of a draw, or was recorded by gcnsim 0.1",
                  launch ? " in that launch" : "");
}

gcnsim_status go_to_pixel(struct debug_session *session, uint64_t launch, struct pixel pixel,
                          struct subject *subject, gcnsim_error *error) {
    uint64_t run = 0;
    TRY(find_draw(session, launch, pixel, &run, error));
    const gcnsim_trace_stage *stage = stage_of(session->trace, run);
    if (pixel.x >= stage->width || pixel.y >= stage->height)
        return refuse(error, "there is no pixel %u,%u; the last is %u,%u", pixel.x, pixel.y, stage->width - 1,
                      stage->height - 1);
    size_t item = visible_fragment(stage, pixel);
    if (item == NO_ITEM)
        return refuse(error, "no primitive covers pixel %u,%u, so no lane shaded it", pixel.x, pixel.y);
    return go_to_item(session, gcnsim_trace_run_at(session->trace, run)->number, item, main_target(stage),
                      subject, error);
}

// Goes to just after the last store to the location, up to the end of the launch that was judged.
static gcnsim_status go_to_last_store(struct debug_session *session, uint64_t launch, gcnsim_trace_span span,
                                      gcnsim_error *error) {
    TRY(go_to_position(session, (struct user_position){.launch = launch}, error));
    struct debugger *debugger = session->debugger;
    const struct cursor *cursor = debugger_cursor(debugger);
    gcnsim_trace_position last = {cursor->run->first_wave + cursor->run->wave_count - 1, LAST_STEP}, writer;
    TRY(debugger_go_to(debugger, last, error));
    // Other waves may have run after the last one ended.
    for (bool found = true; found;) {
        TRY(gcnsim_trace_find_write(session->trace, cursor->position, GCNSIM_TRACE_FORWARD, span, &found,
                                    &writer, error));
        found = found && writer.wave <= last.wave;
        if (found)
            TRY(debugger_go_to(debugger, (gcnsim_trace_position){writer.wave, writer.step + 1}, error));
    }
    bool found;
    TRY(gcnsim_trace_find_write(session->trace, cursor->position, GCNSIM_TRACE_BACKWARD, span, &found,
                                &writer, error));
    if (!found)
        return GCNSIM_OK;
    TRY(debugger_go_to(debugger, (gcnsim_trace_position){writer.wave, writer.step + 1}, error));
    for (size_t i = 0; cursor->previous && i < cursor->previous->access_count; i++)
        if (cursor->previous->accesses[i].is_write && touches(&cursor->previous->accesses[i], span))
            TRY(debugger_set_lane(debugger, cursor->previous->accesses[i].lane, error));
    return GCNSIM_OK;
}

static gcnsim_status go_to_failed_step(struct debug_session *session, const struct test_failure *failure,
                                       uint64_t steps_after, gcnsim_error *error) {
    struct user_position where = {failure->position.launch, true, .wave = failure->position.wave,
                                  .step = failure->position.step + steps_after};
    memcpy(where.workgroup, failure->position.workgroup, sizeof where.workgroup);
    TRY(go_to_position(session, where, error));
    return debugger_set_lane(session->debugger, failure->position.lane, error);
}

static gcnsim_status go_to_wrong_location(struct debug_session *session, const struct test_failure *failure,
                                          bool is_first, struct location location, gcnsim_error *error) {
    if (is_first && failure->position.step)
        return go_to_failed_step(session, failure, 1, error);
    if (location.is_memory)
        return go_to_last_store(session, failure->launch, location.span, error);
    TRY(go_to_position(session, (struct user_position){.launch = failure->launch, .step = LAST_STEP}, error));
    return location.lane == GCNSIM_EVERY_LANE ? GCNSIM_OK
                                              : debugger_set_lane(session->debugger, location.lane, error);
}

gcnsim_status go_to_failure(struct debug_session *session, size_t index, size_t value_index,
                            struct subject *subject, gcnsim_error *error) {
    const struct verdict *verdict = debugger_verdict(session->debugger);
    // These are copies, since moving may replace the trace.
    struct test_failure failure = verdict->failures.items[index];
    struct wrong_value value = {0};
    if (value_index < failure.value_count)
        value = verdict->values.items[failure.first_value + value_index];
    *subject = (struct subject){0};
    switch (value.kind) {
    case WRONG_PIXEL:
        return go_to_pixel(session, failure.launch, (struct pixel){value.x, value.y}, subject, error);
    case WRONG_EXPORT:
        TRY(go_to_lane_of(session, failure.launch, value.item, error));
        return go_to_export(session->debugger, value.target, value.channel, subject, error);
    case WRONG_LOCATION:
        *subject = (struct subject){true, value.location};
        return go_to_wrong_location(session, &failure, !value_index, value.location, error);
    case WRONG_ELSEWHERE: break;
    }
    return failure.position.step
               ? go_to_failed_step(session, &failure, 0, error)
               : go_to_position(session, (struct user_position){failure.launch, .step = LAST_STEP}, error);
}
