// Reads what make_fixtures.py compiled. The suites run in its output folder.
#ifndef TESTS_LOADER_FIXTURE_H
#define TESTS_LOADER_FIXTURE_H

#include "sim/loader/code_object.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

struct fixture {
    uint8_t bytes[1 << 16];
    size_t size;
};

static inline void read_fixture(const char *name, struct fixture *fixture) {
    fixture->size = 0;
    FILE *stream = fopen(name, "rb");
    if (stream) {
        fixture->size = fread(fixture->bytes, 1, sizeof fixture->bytes, stream);
        fclose(stream);
    }
    assert_in_range(fixture->size, 1, sizeof fixture->bytes - 1);
}

static inline gcnsim_code_object *open_fixture(const char *name) {
    struct fixture fixture;
    read_fixture(name, &fixture);
    gcnsim_code_object *object;
    gcnsim_error error;
    if (gcnsim_code_object_open(fixture.bytes, fixture.size, NULL, &object, &error) != GCNSIM_OK)
        fail_msg("%s: %s", name, error.message);
    return object;
}

#endif
