// Which values an instruction turns into which, lane by lane. A debugger follows a value back with it.
#ifndef GCNSIM_DATAFLOW_H
#define GCNSIM_DATAFLOW_H

#include <gcnsim/observer.h>
#include <gcnsim/resource.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GCNSIM_MAX_REGISTER_USES 12
#define GCNSIM_MAX_INPUTS 96

// What the bytes of an instruction alone say.
typedef struct gcnsim_instruction_info {
    gcnsim_register reads[GCNSIM_MAX_REGISTER_USES], writes[GCNSIM_MAX_REGISTER_USES]; // named or implied
    size_t read_count, write_count;
    gcnsim_register result;  // the destination operand; its count is 0 if there is none
    gcnsim_type result_type; // of each element of the result; unknown for data from memory
    bool is_vector;          // it works on lanes
    bool is_barrier;
    bool is_branch; // relative, to `branch_target`
    uint64_t branch_target;
    bool is_memory;          // a load, store, atomic or image instruction
    gcnsim_type source_type; // of each element of the first source
    bool is_call;
    bool is_jump; // to an address in registers, as a return is
    bool is_export;
    bool is_interpolation; // it reads a channel of an attribute
    bool is_partial;       // it gives a difference or a partial sum, and not the attribute's value
    bool has_half_attribute, is_high_half; // the channel holds two f16, and it takes the upper one
    bool writes_high_half;                 // it puts its f16 there in the register
    unsigned attribute, channel;
    gcnsim_register descriptors[GCNSIM_DESCRIPTOR_KINDS]; // those that it takes; the others have a count of 0
} gcnsim_instruction_info;

gcnsim_status gcnsim_describe_instruction(const char *target, const void *bytes, size_t size,
                                          uint64_t address, gcnsim_instruction_info *info,
                                          gcnsim_error *error);

// One register in one lane, or some bytes of memory.
typedef struct gcnsim_place {
    bool is_memory;
    gcnsim_register reg;
    uint32_t lane; // of a scalar register: the lane whose bit matters, should it hold a lane mask
    gcnsim_space space;
    uint64_t address;
    uint32_t size;
} gcnsim_place;

typedef enum gcnsim_input_role {
    GCNSIM_INPUT_DATA,
    GCNSIM_INPUT_KEPT,      // the instruction wrote only a part of the register, and kept the rest of this
    GCNSIM_INPUT_SPREAD,    // data, of which other lanes count too, as in a matrix product
    GCNSIM_INPUT_CONDITION, // it chose between values, or turned a lane off
    GCNSIM_INPUT_ADDRESS,   // it chose the memory or the lane that the data came from or went to
} gcnsim_input_role;

typedef struct gcnsim_input {
    gcnsim_place place; // as the instruction found it
    gcnsim_input_role role;
} gcnsim_input;

// Data comes first. Constants are no inputs.
typedef struct gcnsim_inputs {
    bool is_written; // false if the instruction left the place alone, as it does a lane that is off
    size_t count;
    gcnsim_input items[GCNSIM_MAX_INPUTS];
} gcnsim_inputs;

// Gives one register as the instruction found it.
typedef uint32_t gcnsim_register_callback(gcnsim_register reg, uint32_t lane, void *context);

// One instruction as one wave ran it.
typedef struct gcnsim_execution {
    const char *target;
    const void *bytes;
    size_t size;
    const gcnsim_access *accesses;
    size_t access_count;
    gcnsim_register_callback *read;
    void *context;
    uint32_t accum_offset; // see gcnsim_canonical_register, whose names the inputs have
    // The wave's allocation, which bounds an index. With an `accum_offset`, `vgpr_count` includes the AGPRs.
    // A `vgpr_count` of 0 stands for all registers.
    uint32_t vgpr_count, agpr_count;
} gcnsim_execution;

// What the instruction made `output` from. Of a selection such as v_cndmask, only the side taken counts.
gcnsim_status gcnsim_find_inputs(const gcnsim_execution *execution, gcnsim_place output,
                                 gcnsim_inputs *inputs, gcnsim_error *error);

#ifdef __cplusplus
}
#endif

#endif
