// Converts between the public form of the float settings and the bits of the MODE register.
#ifndef SIM_TARGET_FLOAT_MODE_H
#define SIM_TARGET_FLOAT_MODE_H

#include <gcnsim/wave.h>

gcnsim_status mode_bits(const gcnsim_float_mode *mode, uint32_t *bits, gcnsim_error *error);
gcnsim_float_mode mode_from_bits(uint32_t bits);

#endif
