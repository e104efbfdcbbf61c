// The options of gcnsim draw. Each stands for a key of a shader's test case, so both are read by one code.
#ifndef CLI_DRAW_OPTIONS_H
#define CLI_DRAW_OPTIONS_H

#include "cli/command.h"
#include "test/yaml.h"

// clang-format off
#define DRAW_OPTIONS \
    {"--size", "W,H", "of the picture (default 256,256)"}, \
    {"--rectangle", "X,Y,W,H", "shade this part of it (default: all)"}, \
    {"--triangle", "VERTICES", "or these, as in '0,0 64,0 0,64'; each is x,y[,depth[,w]]"}, \
    {"--attribute", "NAME=VALUES", "one for each vertex, as in attr0.x=0.0,1.0,0.0"}, \
    {"--flat", "LIST", "attributes that are not interpolated"}, \
    {"--front", "WINDING", "clockwise (default) or counterclockwise"}, \
    {"--background", "R,G,B[,A]", "where nothing is drawn (default: transparent)"}, \
    {"--show", "TARGET", "mrt0 (default) to mrt7, or mrtz"}, \
    {"--function", "NAME", "the pixel shader, if the file has several"}, \
    {"--given", "PLACE=VALUE", "user SGPRs, or an entry of a table; see below"}, \
    {"--memory", "NAME=SPEC", "a buffer that --given can name"}, \
    {"--user-sgprs", "N", "how many come before the primitive mask"}, \
    {"--input-ena", "LIST", "SPI_PS_INPUT_ENA, as a number or as names such as persp_center,pos_x"}, \
    {"--input-addr", "LIST", "SPI_PS_INPUT_ADDR"}, \
    {"--color-formats", "LIST", "of mrt0 and on, such as fp16 or unorm16"}, \
    {"--mode", "KEY=VALUE", "a float setting, such as denormals=keep"}, \
    {"--scratch", "BYTES", "for each lane"}, \
    {"--lds", "BYTES", "before the parameters"}, \
    {"--driver", "NAME", "whose way leads to scratch: pal, mesa or none"}, \
    {"--address-high", "N", "an unusual upper half of 32-bit pointers"}, \
    {"--vertex-shader", "FILE", "gives the positions and attributes; it may be the same file"}, \
    {"--vertex-function", "NAME", "the vertex shader, if that file has several"}, \
    {"--vertex-given", "PLACE=VALUE", "as --given, for the vertex shader"}, \
    {"--vertices", "N|LIST", "how many (default 3), or their ids"}, \
    {"--instances", "N", "how often they are drawn"}
// clang-format on

// Makes a case of the options, and of what they leave of `test`, the case of a test file. If that is NULL,
// the invocation's file is the code. The document, which owns the case, must be freed even if this fails.
struct test_case;
gcnsim_status make_draw_case(const struct invocation *invocation, const struct test_case *test,
                             struct document *document, gcnsim_error *error);

#endif
