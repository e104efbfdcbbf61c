// All of libgcnsim, but for the optional gcnsim/cmocka.h and gcnsim/hip_pool.h.
#ifndef GCNSIM_GCNSIM_H
#define GCNSIM_GCNSIM_H

#include <gcnsim/assembler.h>
#include <gcnsim/check.h>
#include <gcnsim/code_object.h>
#include <gcnsim/dataflow.h>
#include <gcnsim/debug_info.h>
#include <gcnsim/driver.h>
#include <gcnsim/launch.h>
#include <gcnsim/layout.h>
#include <gcnsim/listing.h>
#include <gcnsim/marks.h>
#include <gcnsim/observer.h>
#include <gcnsim/occupancy.h>
#include <gcnsim/profile.h>
#include <gcnsim/register.h>
#include <gcnsim/resource.h>
#include <gcnsim/runtime.h>
#include <gcnsim/shader.h>
#include <gcnsim/simulator.h>
#include <gcnsim/small_float.h>
#include <gcnsim/status.h>
#include <gcnsim/suggestion.h>
#include <gcnsim/trace.h>
#include <gcnsim/wave.h>

#endif
