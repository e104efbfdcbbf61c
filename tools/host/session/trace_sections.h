// The sections that the front ends add to a trace, for the debugger. docs/trace-format.md describes them.
#ifndef HOST_SESSION_TRACE_SECTIONS_H
#define HOST_SESSION_TRACE_SECTIONS_H

#define BACKGROUND_SECTION "background" // of a picture: red, green, blue and alpha
#define EXPECTED_SECTION "expected" // the pixels that a test expects, and a byte for how far each may be off
#define TEST_SECTION "test"         // a test's verdict, as JSON

#endif
