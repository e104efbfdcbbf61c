// What a case expects of a shader: exports, valid pixels, the picture, and its buffers and images.
#ifndef TEST_EXPECT_SHADER_H
#define TEST_EXPECT_SHADER_H

#include "host/shader/exports.h"
#include "test/cases/run.h"

struct shader_under_test {
    struct test_run *run;
    struct shader_request *request;   // NULL for a bare wave
    const struct shader_stage *stage; // the one that has just run
    const struct node *expect;        // of that stage
};

// exports.c

// Refuses a key of 'expect' that names both memory and an export or another resource.
gcnsim_status check_shader_names(const struct test_run *run, const struct node *expect,
                                 const struct shader_stage *stage, gcnsim_error *error);

// Compares one entry of 'expect'. The context is a shader_under_test.
entry_visitor expect_shaded;

// The same for the exports of a bare wave.
gcnsim_status expect_wave_exports(struct test_run *run, const gcnsim_wave *wave, const struct node *key,
                                  const struct node *value, gcnsim_error *error);

// Points the failure at the instruction that exported the item.
void place_at_export(const struct shader_under_test *subject, size_t item, unsigned target,
                     struct failure *failure);

// picture.c

gcnsim_status read_expected_picture(const struct node *node, struct picture *picture, gcnsim_error *error);
gcnsim_status expect_picture(const struct shader_under_test *subject, const struct node *node,
                             gcnsim_error *error);

// The last valid item at a pixel, or else the last that covers it, or else SIZE_MAX.
size_t item_at_pixel(const struct shader_stage *stage, uint64_t x, uint64_t y);

#endif
