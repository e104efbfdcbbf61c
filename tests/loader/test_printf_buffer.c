// The printf buffer with formats and records that a compiled kernel would not produce.
#include "fixture.h"
#include "sim/services/printf_buffer.h"

enum { DWORDS = 64 };

struct printed {
    gcnsim_status status;
    char text[256]; // or the error's message
    bool overflowed;
};

static struct printed print_records(const uint32_t *records, size_t records_size, size_t room_left) {
    gcnsim_code_object *object = open_fixture("formats.o");
    uint32_t buffer[DWORDS] = {0};
    size_t size = 8 + records_size + room_left, text_size;
    printf_buffer_prepare((uint8_t *)buffer, size);
    assert_int_equal(buffer[1], size);
    buffer[0] = (uint32_t)records_size;
    memcpy(buffer + 2, records, records_size);
    struct printed printed;
    gcnsim_error error;
    char *text;
    printed.status =
        printf_buffer_format(object, (uint8_t *)buffer, size, &text, &text_size, &printed.overflowed, &error);
    snprintf(printed.text, sizeof printed.text, "%.255s", printed.status == GCNSIM_OK ? text : error.message);
    free(text);
    gcnsim_code_object_close(object);
    return printed;
}

#define PRINT(room_left, ...) \
    print_records((const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}), room_left)

static void a_string_ends_with_its_argument(void **state) {
    (void)state;
    assert_string_equal(PRINT(0, 1, -5, 0x64636261, 1, 6, 0x6665).text, "-5: abcd\n6: ef\n");
}

static void invalid_conversions_stay_text(void **state) {
    (void)state;
    assert_string_equal(PRINT(0, 2, 9).text, "%n %*d %1$d %99999d %v17d %v0d 9 %d %");
}

static void room_that_a_stopped_wave_claimed_is_skipped(void **state) {
    (void)state;
    uint32_t fresh[3];
    printf_buffer_prepare((uint8_t *)fresh, sizeof fresh);
    assert_string_equal(PRINT(0, fresh[2], fresh[2], 1, 2, 'x').text, "2: x\n");
}

static void a_full_buffer_is_reported(void **state) {
    (void)state;
    // The largest record, that of format 5, takes 45 bytes.
    assert_true(PRINT(44, 1, 2, 0).overflowed);
    assert_false(PRINT(45, 1, 2, 0).overflowed);
}

static void assert_refused(struct printed printed, const char *phrase) {
    assert_int_equal(printed.status, GCNSIM_ERROR);
    assert_non_null(strstr(printed.text, phrase));
}

static void bad_records_are_refused(void **state) {
    (void)state;
    assert_refused(PRINT(0, 77), "format 77");
    assert_refused(PRINT(0, 1, 2), "ends within");
    assert_refused(PRINT(0, 3, 1, 2), "malformed");
    assert_refused(PRINT(0, 4), "ambiguous");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_string_ends_with_its_argument),
        cmocka_unit_test(invalid_conversions_stay_text),
        cmocka_unit_test(room_that_a_stopped_wave_claimed_is_skipped),
        cmocka_unit_test(a_full_buffer_is_reported),
        cmocka_unit_test(bad_records_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
