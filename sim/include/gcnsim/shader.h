// Pixel, vertex and compute shaders of graphics drivers: finding one, running it, and reading its exports.
#ifndef GCNSIM_SHADER_H
#define GCNSIM_SHADER_H

#include <gcnsim/wave.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gcnsim_stage {
    GCNSIM_STAGE_UNKNOWN,
    GCNSIM_STAGE_PIXEL,
    GCNSIM_STAGE_VERTEX,
    GCNSIM_STAGE_COMPUTE,
    GCNSIM_STAGE_OTHER, // geometry or tessellation, which cannot be run
} gcnsim_stage;

// "pixel", "vertex" and so on.
const char *gcnsim_stage_name(gcnsim_stage stage);

// How a shader finds its scratch: through PAL's table behind s0, or Mesa's behind s[0:1].
typedef enum gcnsim_driver { GCNSIM_DRIVER_NONE, GCNSIM_DRIVER_PAL, GCNSIM_DRIVER_MESA } gcnsim_driver;

// The bits of SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR, in the order of their VGPRs.
enum {
    GCNSIM_INPUT_PERSP_SAMPLE = 1 << 0,
    GCNSIM_INPUT_PERSP_CENTER = 1 << 1,
    GCNSIM_INPUT_PERSP_CENTROID = 1 << 2,
    GCNSIM_INPUT_PERSP_PULL_MODEL = 1 << 3,
    GCNSIM_INPUT_LINEAR_SAMPLE = 1 << 4,
    GCNSIM_INPUT_LINEAR_CENTER = 1 << 5,
    GCNSIM_INPUT_LINEAR_CENTROID = 1 << 6,
    GCNSIM_INPUT_LINE_STIPPLE = 1 << 7,
    GCNSIM_INPUT_POS_X = 1 << 8,
    GCNSIM_INPUT_POS_Y = 1 << 9,
    GCNSIM_INPUT_POS_Z = 1 << 10,
    GCNSIM_INPUT_POS_W = 1 << 11,
    GCNSIM_INPUT_FRONT_FACE = 1 << 12,
    GCNSIM_INPUT_ANCILLARY = 1 << 13,
    GCNSIM_INPUT_SAMPLE_COVERAGE = 1 << 14,
    GCNSIM_INPUT_POS_FIXED = 1 << 15,
    GCNSIM_INPUT_COUNT = 16,
};

// "persp_sample" for bit 0, and so on; NULL after the last.
const char *gcnsim_pixel_input_name(unsigned bit);

// The fields of SPI_PS_INPUT_CNTL.
enum {
    GCNSIM_ATTRIBUTE_PARAMETER = 0x3f, // the parameter that feeds it; from 32 on, a constant in bits 9:8
    GCNSIM_ATTRIBUTE_FLAT = 1 << 10,   // the first vertex gives the value
    GCNSIM_ATTRIBUTE_F16 = 1 << 19,    // each channel holds two f16
};

// A field of SPI_SHADER_COL_FORMAT.
typedef enum gcnsim_color_format {
    GCNSIM_COLOR_AS_EXPORTED, // f32, or f16 if compressed
    GCNSIM_COLOR_32_R,
    GCNSIM_COLOR_32_GR,
    GCNSIM_COLOR_32_AR,
    GCNSIM_COLOR_FP16,
    GCNSIM_COLOR_UNORM16,
    GCNSIM_COLOR_SNORM16,
    GCNSIM_COLOR_UINT16,
    GCNSIM_COLOR_SINT16,
    GCNSIM_COLOR_32_ABGR,
} gcnsim_color_format;

// The values of the input `front_face` for a front and a back face. SPI_BARYC_CNTL chooses between the last
// two.
typedef enum gcnsim_face_encoding {
    GCNSIM_FACE_ONE_OR_ZERO, // 1.0 and 0, which suit code that tests for "not zero" or for "above zero"
    GCNSIM_FACE_SIGN,        // 1.0 and -1.0
    GCNSIM_FACE_INTEGER,     // 1 and 0
} gcnsim_face_encoding;

enum { GCNSIM_MAX_ATTRIBUTES = 32, GCNSIM_MAX_USER_SGPRS = 64, GCNSIM_MAX_TABLE_SIZE = 1 << 20 };

typedef enum gcnsim_placement {
    GCNSIM_IN_SGPRS,
    GCNSIM_IN_TABLE_32, // the SGPR gets the low half of the table's address
    GCNSIM_IN_TABLE_64, // the SGPR and the next get all of it
} gcnsim_placement;

// Constants, an address, or a descriptor from <gcnsim/resource.h>. Bindings with one SGPR share its table.
typedef struct gcnsim_binding {
    gcnsim_placement placement;
    uint32_t sgpr;
    uint32_t offset; // in the table, in bytes
    const void *dwords;
    uint32_t dword_count;
} gcnsim_binding;

// A shader, and what a driver would set up for it. gcnsim_find_shader fills it in; change what you like.
typedef struct gcnsim_shader {
    const gcnsim_code_object *object;
    const char *name; // may be empty
    uint64_t entry;
    gcnsim_stage stage;
    gcnsim_driver driver;

    const gcnsim_binding *bindings;
    size_t binding_count;
    uint32_t user_sgpr_count; // a binding beyond them raises it; the system SGPRs follow
    // A table behind a 32-bit pointer is mapped with each of these upper halves: 0, 0xffff8000, the PC's, and
    // this.
    uint32_t address_high;

    gcnsim_float_mode mode;
    uint32_t vgpr_count;   // 0 for all
    uint32_t scratch_size; // for each lane
    uint32_t lds_size;     // a pixel shader's parameters follow it

    // Pixel shaders.
    uint32_t input_ena;
    uint32_t input_addr; // 0 for the same as input_ena
    uint32_t attribute_count;
    uint32_t attributes[GCNSIM_MAX_ATTRIBUTES];
    gcnsim_color_format color_formats[8];

    // Compute shaders.
    uint32_t block[3]; // zeros if the file does not say
    bool has_workgroup_id[3], has_workgroup_info;

    // A bit for each export target that goes into a picture. A NaN there is a finding of the stage check.
    uint32_t shown_targets;

    gcnsim_face_encoding face_encoding; // for a pixel shader
    bool has_primitive_id;              // a vertex shader gets the number of its triangle in v2
    uint32_t first_workgroup[3];        // is added to a compute shader's workgroup ids
    // The bounds check reports an access outside the range of a buffer resource. Vulkan forbids that, unless
    // robust buffer access is on.
    bool must_stay_in_range;
} gcnsim_shader;

// Makes a code object of bare machine code, as drivers dump it.
gcnsim_status gcnsim_code_object_from_code(const void *code, size_t size, const char *target,
                                           gcnsim_code_object **object, gcnsim_error *error);

// Finds the shader of that name and stage; NULL and GCNSIM_STAGE_UNKNOWN match any. Each setting comes from
// the file's metadata, or else from what the code implies, or else is a driver's usual one. The shader points
// into `object`.
gcnsim_status gcnsim_find_shader(const gcnsim_code_object *object, const char *name, gcnsim_stage stage,
                                 gcnsim_shader *shader, gcnsim_error *error);

// Visits each function that the file's metadata or its own exports show to be a shader.
typedef void gcnsim_shader_callback(const gcnsim_shader *shader, void *context);
gcnsim_status gcnsim_list_shaders(const gcnsim_code_object *object, gcnsim_shader_callback *callback,
                                  void *context, gcnsim_error *error);

// Visits the registers that its waves start with, SGPRs first.
typedef void gcnsim_input_callback(gcnsim_register reg, const char *content, void *context);
void gcnsim_list_shader_inputs(const gcnsim_shader *shader, gcnsim_input_callback *callback, void *context);

// What was exported by each item of a run: a lane, a vertex, or corner N of quad Q as item 4 Q + N.
typedef struct gcnsim_exports gcnsim_exports;

enum {
    GCNSIM_TARGET_MRT0 = 0,
    GCNSIM_TARGET_MRTZ = 8,
    GCNSIM_TARGET_POS0 = 12,
    GCNSIM_TARGET_PARAM0 = 32,
};

typedef struct gcnsim_export {
    unsigned channels;   // a bit for each of x, y, z and w that was written
    unsigned compressed; // and for each that came as 16 bits
    uint32_t bits[4];
    float values[4]; // as the target's format reads the bits
    uint64_t step;   // of the wave's last export to the target, or 0
} gcnsim_export;

gcnsim_export gcnsim_read_export(const gcnsim_exports *exports, size_t item, unsigned target);

// False for a pixel that is not covered, or that the last valid mask left out.
bool gcnsim_is_valid(const gcnsim_exports *exports, size_t item);

// Converts a channel from 0..1 to 0..255. NaN gives 0.
static inline uint8_t gcnsim_channel_to_byte(double value) {
    return (uint8_t)(value > 0 ? value < 1 ? value * UINT8_MAX + 0.5 : UINT8_MAX : 0);
}

// The red, green, blue and alpha with which a picture shows an export. Depth is grey, and an integer N is
// N/255.
void gcnsim_color_of_export(const gcnsim_export *exported, unsigned target, gcnsim_color_format format,
                            uint8_t color[4]);

// The same for an item. Returns false, and leaves `color` alone, if it is not valid or exported nothing
// there.
bool gcnsim_paint_export(const gcnsim_exports *exports, size_t item, unsigned target, uint8_t color[4]);

void gcnsim_exports_destroy(gcnsim_exports *exports);

// The exports of a bare wave so far. The wave owns them.
const gcnsim_exports *gcnsim_wave_exports(const gcnsim_wave *wave);

// What v_interp reads from LDS: an attribute's value at the first vertex, or its difference to another
// vertex.
typedef enum gcnsim_interpolant { GCNSIM_P10, GCNSIM_P20, GCNSIM_P0 } gcnsim_interpolant;

// Which of them lies at the address, when M0 has this value.
gcnsim_interpolant gcnsim_interpolant_at(uint32_t m0, uint64_t address);

// 2 by 2 pixels. Its corners are top left, top right, bottom left and bottom right.
typedef struct gcnsim_quad {
    uint32_t primitive;
    uint16_t x, y;    // of its first corner
    uint8_t coverage; // a bit for each corner; the others are helper lanes
} gcnsim_quad;

// Primitives of three vertices each, on a picture.
typedef struct gcnsim_draw {
    uint32_t width, height;
    size_t primitive_count;
    bool are_rectangles; // the vertices are a corner and its two neighbours
    bool is_front_counterclockwise;
    const float *positions;  // x, y, z and w of each vertex in clip space; (-1, -1) is the top left
    const float *parameters; // for each vertex, four channels of each parameter
    uint32_t parameter_count;
    uint8_t missing_channels[GCNSIM_MAX_ATTRIBUTES]; // of each parameter; to use one is an error

    const gcnsim_quad *quads; // each wave takes the next 16
    size_t quad_count;
    const float *barycentrics; // NULL, or an I and a J for each item, in place of those of its position
} gcnsim_draw;

// Finds the quads that the primitives touch, in the order of the primitives. The caller frees `*quads` with
// free().
gcnsim_status gcnsim_rasterize(const gcnsim_draw *draw, gcnsim_quad **quads, size_t *count,
                               gcnsim_error *error);

// Vertex N of instance M is item M * count + N.
typedef struct gcnsim_vertices {
    uint32_t count;
    uint32_t instance_count; // 0 for 1
    const uint32_t *ids;     // NULL for 0, 1, 2...
} gcnsim_vertices;

// These run as gcnsim_launch does, with each wave as a workgroup of its own. `options` may be NULL, and only
// its threads, step limit, schedule, SIMD level and progress count. The caller destroys `*exports`, however
// it ended.
gcnsim_status gcnsim_run_pixels(gcnsim_simulator *simulator, const gcnsim_shader *shader,
                                const gcnsim_draw *draw, const gcnsim_launch_options *options,
                                gcnsim_exports **exports, const gcnsim_report **report, gcnsim_error *error);
gcnsim_status gcnsim_run_vertices(gcnsim_simulator *simulator, const gcnsim_shader *shader,
                                  const gcnsim_vertices *vertices, const gcnsim_launch_options *options,
                                  gcnsim_exports **exports, const gcnsim_report **report,
                                  gcnsim_error *error);

// For a compute shader, `options` must give the grid, and also the block unless the shader does.
gcnsim_status gcnsim_run_compute(gcnsim_simulator *simulator, const gcnsim_shader *shader,
                                 const gcnsim_launch_options *options, const gcnsim_report **report,
                                 gcnsim_error *error);

#ifdef __cplusplus
}
#endif

#endif
