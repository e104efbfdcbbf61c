// cmocka, and an assertion for calls that write a message into the test's `error`.
#ifndef TESTS_ASSERTIONS_H
#define TESTS_ASSERTIONS_H

#include <gcnsim/status.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
// cmocka.h needs the headers above.
#include <cmocka.h>

#define assert_ok(call)                    \
    do {                                   \
        if ((call) != GCNSIM_OK)           \
            fail_msg("%s", error.message); \
    } while (0)

#endif
