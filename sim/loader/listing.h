#ifndef SIM_LOADER_LISTING_H
#define SIM_LOADER_LISTING_H

#include <gcnsim/listing.h>

// As gcnsim_list_code, for the function that holds an address. It lists nothing where there is no code.
gcnsim_status list_function_at(const gcnsim_code_object *object, uint64_t address,
                               gcnsim_listing_callback *callback, void *context, gcnsim_error *error);

#endif
