// What a new front end does: it fills a typed request, with no options or YAML, and a session runs it.
#include "host/shader/exports.h"

#include <gcnsim/cmocka.h>

static gcnsim_error error;

// Red comes from s0, and the other channels are constants.
static const char pixel_shader[] = "v_mov_b32 v0, s0\n v_mov_b32 v1, 0\n v_mov_b32 v2, 1.0\n"
                                   "exp mrt0 v0, v1, v2, v2 done vm\n s_endpgm\n";

static gcnsim_status count_stage(void *count, const struct shader_stage *stage, gcnsim_error *message) {
    (void)message;
    ++*(unsigned *)count;
    return stage->result.status;
}

static void a_typed_request_draws_a_picture(void **state) {
    static const float red = 0.2F, left_half[] = {-1, -1, 0, 1, 0, -1, 0, 1, -1, 1, 0, 1};
    const gcnsim_code_object *object = gcnsim_test_assemble(state, "gfx900", pixel_shader);
    struct session session = {0};
    struct shader_request request = {.background = {9, 9, 9, 9}, .main.has_picture = true};
    request.main.draw =
        (gcnsim_draw){4, 2, .primitive_count = 1, .are_rectangles = true, .positions = left_half};
    LIST_PUSH(request.main.bindings, ((gcnsim_binding){.dwords = &red, .dword_count = 1}));
    gcnsim_assert_ok(gcnsim_find_shader(object, NULL, GCNSIM_STAGE_PIXEL, &request.main.shader, &error),
                     &error);
    request.run.simulator = gcnsim_test_simulator(state);
    gcnsim_assert_ok(start_session(&session, &error), &error);
    gcnsim_assert_ok(attach_session(&session, request.run.simulator, NULL, &error), &error);

    unsigned stages = 0;
    struct picture picture;
    gcnsim_assert_ok(run_shader_request(&session, &request, count_stage, &stages, &error), &error);
    gcnsim_assert_ok(paint(&request, &picture, &error), &error);
    assert_int_equal(stages, 1);
    const uint8_t row[] = {51, 0, 255, 255, 51, 0, 255, 255, 9, 9, 9, 9, 9, 9, 9, 9};
    assert_memory_equal(picture.pixels, row, sizeof row);
    assert_memory_equal(picture.pixels + sizeof row, row, sizeof row);

    gcnsim_assert_ok(finish_session(&session, GCNSIM_OK, NULL, &error), &error);
    free_picture(&picture);
    free_shader_request(&request);
}

int main(void) {
    const struct CMUnitTest tests[] = {gcnsim_unit_test(a_typed_request_draws_a_picture)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
