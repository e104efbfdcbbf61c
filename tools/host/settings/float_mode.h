// The setting 'mode', which chooses how floats are rounded and flushed.
#ifndef HOST_SETTINGS_FLOAT_MODE_H
#define HOST_SETTINGS_FLOAT_MODE_H

#include "host/settings/setting.h"

#include <gcnsim/wave.h>

// Changes only the fields that the setting names.
gcnsim_status read_mode(struct setting setting, gcnsim_float_mode *mode, gcnsim_error *error);

#endif
