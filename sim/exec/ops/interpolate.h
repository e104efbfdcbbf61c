#ifndef SIM_EXEC_OPS_INTERPOLATE_H
#define SIM_EXEC_OPS_INTERPOLATE_H

#include <stdint.h>

// An attribute's value at the first vertex, and its differences to the other two.
// The numbers are those of v_interp_mov_f32.
enum parameter { PARAMETER_P10, PARAMETER_P20, PARAMETER_P0 };

// Each attribute of each primitive has a record: P0 and P10 for each channel in turn, then the four P20.
enum { PARAMETER_RECORD_SIZE = 48, QUAD_LANES = 4 };

// Where in LDS a lane finds a parameter.
uint32_t parameter_address(uint32_t m0, uint32_t attribute, uint32_t channel, enum parameter parameter,
                           unsigned lane);

#endif
