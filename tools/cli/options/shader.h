// The options of a shader. Each gives one of the settings that a test file gives by a key.
#ifndef CLI_OPTIONS_SHADER_H
#define CLI_OPTIONS_SHADER_H

#include "host/options/run_options.h"
#include "host/shader/settings.h"

// clang-format off
#define SHADER_OPTIONS \
    {"--given", "PLACE=VALUE", "user SGPRs, or an entry of a table, as in s4=buffer:zeros:f32:64"}, \
    {"--memory", "NAME=SPEC", "a buffer that --given can name"}, \
    {"--user-sgprs", "N", "how many come before the system SGPRs"}, \
    {"--attribute", "NAME=VALUES", "one for each vertex, as in attr0.x=0.0,1.0,0.0"}, \
    {"--flat", "LIST", "attributes that are not interpolated"}, \
    {"--input-ena", "LIST", "SPI_PS_INPUT_ENA, as a number or as names such as persp_center,pos_x"}, \
    {"--input-addr", "LIST", "SPI_PS_INPUT_ADDR"}, \
    {"--color-formats", "LIST", "of mrt0 and on, such as fp16 or unorm16"}, \
    {"--mode", "KEY=VALUE", "a shader's float setting, such as denormals=keep"}, \
    {"--scratch", "BYTES", "a shader's scratch for each lane"}, \
    {"--driver", "NAME", "whose way leads to scratch: pal, mesa or none"}, \
    {"--address-high", "N", "an unusual upper half of 32-bit pointers"}, \
    {"--vertices", "N|LIST", "how many a vertex shader gets, or their ids"}, \
    {"--instances", "N", "how often it gets them"}

#define DRAW_OPTIONS \
    {"--arg", "[NAME=]SPEC", "a buffer, image, constant or input of GLSL or SPIR-V, by the shader's own name"}, \
    ROBUST_OPTION, \
    {"--size", "W,H", "of the picture (default 256,256)"}, \
    {"--rectangle", "X,Y,W,H", "shade this part of it (default: all)"}, \
    {"--triangle", "VERTICES", "or these, as in '0,0 64,0 0,64'; each is x,y[,depth[,w]]"}, \
    {"--front", "WINDING", "clockwise (default) or counterclockwise"}, \
    {"--background", "R,G,B[,A]", "where nothing is drawn (default: transparent)"}, \
    {"--show", "TARGET", "mrt0 (default) to mrt7, mrtz, or the name of an output"}, \
    {"--function", "NAME", "the pixel shader, if the file has several"}, \
    {"--lds", "BYTES", "before the parameters"}, \
    {"--vertex-shader", "FILE", "gives the positions and attributes; it may be the same file"}, \
    {"--vertex-function", "NAME", "the vertex shader, if that file has several"}, \
    {"--vertex-given", "PLACE=VALUE", "as --given, for the vertex shader"}, \
    SHADER_OPTIONS

#define STAGE_OPTIONS \
    {"--stage", "STAGE", "run a pixel, vertex or compute shader; the options down to --instances are for it"}, \
    {"--barycentrics", "I,J", "for all lanes of a pixel shader's wave"}, \
    SHADER_OPTIONS
// clang-format on

// Whether the option is one of STAGE_OPTIONS, and so means nothing for a kernel.
bool is_stage_option(const char *name);

// Sets the option level of the settings, whose `is_for_picture` the caller has set. `memory` gets --memory.
gcnsim_status read_shader_options(const struct invocation *invocation, struct option_values *values,
                                  struct shader_settings *settings, struct setting *memory,
                                  gcnsim_error *error);

#endif
