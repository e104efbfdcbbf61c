#ifndef SIM_EXEC_INTERPOLATE_H
#define SIM_EXEC_INTERPOLATE_H

// An attribute's value at the first vertex, and its differences to the other two.
// The numbers are those of v_interp_mov_f32.
enum parameter { PARAMETER_P10, PARAMETER_P20, PARAMETER_P0 };

#endif
