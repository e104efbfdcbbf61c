// What gcnsim and the program gcnsim-radv say to each other. That program holds SPIRV-Cross and Mesa's
// driver, so that gcnsim needs neither, and survives a shader that crashes them. It reads one request from
// standard input and writes one reply. Both are structures as they lie in memory, each followed by its
// arrays.
#ifndef HOST_SPIRV_PROTOCOL_H
#define HOST_SPIRV_PROTOCOL_H

#include "host/spirv/reflection.h"

#include <gcnsim/driver.h>

enum { MAX_PUSH_CONSTANT_SIZE = 256, MAX_DESCRIPTOR_SETS = 32, MAX_COLOR_OUTPUTS = 8 };

// Part of a buffer of the simulator.
struct memory_range {
    uint64_t address, size;
    uint64_t whole_address, whole_size;
};

// One descriptor. Those of a binding follow each other, and bindings are sorted by set and number.
struct radv_descriptor {
    enum variable_kind kind;
    uint32_t set, binding, element;
    struct memory_range memory; // for an image, only the address counts
    gcnsim_image image;         // without its format
    char format[16];
    bool is_cube_array;
    gcnsim_sampler sampler;
};

struct radv_constant {
    uint32_t id, size;
    uint64_t bits;
};

// What one location of a vertex buffer holds.
struct radv_attribute {
    gcnsim_type type; // unknown if the location is not used
    uint32_t components;
};

// Followed by the SPIR-V, that of the partner, the descriptors and the constants, each padded to 8 bytes.
struct radv_request {
    size_t own_size; // differs between versions of gcnsim
    enum { REQUEST_REFLECTION, REQUEST_LAUNCH } kind;
    char entry[SPIRV_NAME_SIZE];
    gcnsim_stage stage;
    uint32_t word_count, partner_word_count, descriptor_count, constant_count;

    char target[16];
    bool is_robust;
    uint8_t push_constants[MAX_PUSH_CONSTANT_SIZE];
    uint32_t groups[3];
    struct memory_range vertices;
    uint32_t vertex_stride;
    struct radv_attribute attributes[MAX_LOCATIONS];
    gcnsim_type color_types[MAX_COLOR_OUTPUTS]; // unknown where there is no output
    bool is_front_counterclockwise;
};

// After a failure nothing follows. A reflection is followed by its variables and its types. A launch is
// followed by the layout of each descriptor's image, and then by each buffer of the driver with its bytes.
struct radv_reply {
    size_t own_size;
    gcnsim_status status;
    gcnsim_error error;
    struct spirv_entry entry;
    gcnsim_driver_registers registers; // when the dispatch or the draw starts
};

struct radv_buffer {
    uint64_t address, size;
};

#endif
