// Moves the cursor to a pixel or to a test's wrong value, and records that part of the run if need be. Each
// call also gives the location that is worth asking `why` about.
#ifndef DEBUG_OPEN_PLACES_H
#define DEBUG_OPEN_PLACES_H

#include "debug/model/shader/lane_io.h"
#include "debug/model/verdict.h"
#include "debug/open/session.h"

// The cursor stops at the export of the item's lane to `target`, or at the export that discarded it.
gcnsim_status go_to_item(struct debug_session *session, uint64_t launch, size_t item, unsigned target,
                         struct subject *subject, gcnsim_error *error);

// Goes to the fragment that the pixel shows. A `launch` of 0 picks a draw that covers it.
gcnsim_status go_to_pixel(struct debug_session *session, uint64_t launch, struct pixel pixel,
                          struct subject *subject, gcnsim_error *error);

// Takes a failure of the cursor's test case, and one of that failure's wrong values.
gcnsim_status go_to_failure(struct debug_session *session, size_t index, size_t value_index,
                            struct subject *subject, gcnsim_error *error);

#endif
