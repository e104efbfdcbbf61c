// Code objects in a simulator's memory, with their global variables.
#include "sim/device/simulator.h"
#include "sim/exec/observe/proofs.h"
#include "sim/loader/code_object.h"
#include "sim/support/error.h"
#include "sim/support/pages.h"

#include <gcnsim/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Compilers may widen a load of a variable to its alignment, so each data section is padded to a multiple of
// this.
enum { PART_PADDING = 16 };

struct loaded_code {
    struct loaded_code *next;
    const gcnsim_code_object *object; // retained
    uint8_t *host;
    uint64_t base, size;
    bool is_constructed;
    struct proofs proofs;
};

static bool map_image(struct address_space *memory, const struct loaded_code *code) {
    const struct image_layout *layout = code_object_image_layout(code->object);
    for (size_t i = 0; i < layout->part_count; i++) {
        const struct image_part *part = &layout->parts[i];
        uint64_t limit = i + 1 < layout->part_count ? part[1].address : code->size;
        uint64_t end = part->address + part->size;
        if (!part->executable)
            end = round_up(end, PART_PADDING);
        struct region region = {.base = code->base + part->address,
                                .size = min_u64(end, limit) - part->address,
                                .host = code->host + part->address,
                                .writable = part->writable,
                                .executable = part->executable};
        if (region.size && !address_space_map(memory, region, part->name))
            return false;
    }
    return true;
}

static void remove_code(struct address_space *memory, struct loaded_code **link) {
    struct loaded_code *code = *link;
    *link = code->next;
    for (const struct region *region;
         code->base && (region = address_space_overlap(memory, code->base, code->size));)
        address_space_unmap(memory, region->base);
    memory->version++;
    proofs_release(&code->proofs);
    pages_free(code->host, code->size);
    code_object_release(code->object);
    free(code);
}

// Closing a code object cannot tell its simulators, which other threads may be using. So each simulator looks
// for closed objects when it loads another.
static void remove_closed_code(gcnsim_simulator *simulator) {
    for (struct loaded_code **link = &simulator->code; *link;) {
        if (code_object_is_closed((*link)->object))
            remove_code(&simulator->memory, link);
        else
            link = &(*link)->next;
    }
}

static struct loaded_code **link_to(gcnsim_simulator *simulator, const gcnsim_code_object *object) {
    struct loaded_code **link = &simulator->code;
    while (*link && (*link)->object != object)
        link = &(*link)->next;
    return link;
}

// HIP's __managed__ variable NAME is a pointer that the runtime sets. Its initial value is in NAME.managed,
// which also serves as its memory when there is no host program.
static void point_at_managed_value(const char *name, void *context) {
    const struct loaded_code *code = context;
    const char *ending = strrchr(name, '.');
    char *pointer_name = ending && !strcmp(ending, ".managed") ? strndup(name, ending - name) : NULL;
    uint64_t value, pointer, size;
    if (pointer_name && !code_object_find_variable(code->object, name, &value, &size, NULL) &&
        !code_object_find_variable(code->object, pointer_name, &pointer, &size, NULL) &&
        size == sizeof pointer)
        memcpy(code->host + pointer, &(uint64_t){code->base + value}, size);
    free(pointer_name);
}

static gcnsim_status fill_code(struct address_space *memory, struct loaded_code *code, gcnsim_error *error) {
    code->size = code_object_image_layout(code->object)->size + PART_PADDING;
    code->host = pages_allocate(code->size, PAGES_DENSE);
    code->base = code->host ? address_space_reserve(memory, code->size) : 0;
    if (!code->base)
        return fail(error, GCNSIM_ERROR, "out of memory for the code object's %zu bytes", (size_t)code->size);
    TRY(code_object_place_in_pages(code->object, code->base, code->host, error));
    gcnsim_list_variables(code->object, point_at_managed_value, code);
    return map_image(memory, code) ? GCNSIM_OK : fail_no_memory(error);
}

static gcnsim_status load(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                          const struct loaded_code **code, gcnsim_error *error) {
    struct loaded_code **link = link_to(simulator, object);
    gcnsim_status status = GCNSIM_OK;
    if (!*link) {
        remove_closed_code(simulator);
        link = link_to(simulator, object);
        *link = calloc(1, sizeof **link);
        if (!*link) {
            fail_no_memory(error);
            return GCNSIM_ERROR; // the analyser cannot see what that returns
        }
        (*link)->object = object;
        code_object_retain(object);
        status = fill_code(&simulator->memory, *link, error);
    }
    *code = *link;
    if (status)
        remove_code(&simulator->memory, link);
    return status;
}

gcnsim_status gcnsim_code_address(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                  uint64_t *address, gcnsim_error *error) {
    const struct loaded_code *code;
    TRY(load(simulator, object, &code, error));
    *address = code->base;
    return GCNSIM_OK;
}

struct proofs *simulator_proofs(gcnsim_simulator *simulator, const gcnsim_code_object *object) {
    return &(*link_to(simulator, object))->proofs;
}

gcnsim_status simulator_begin_construction(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                           bool *is_first, gcnsim_error *error) {
    const struct loaded_code *code;
    TRY(load(simulator, object, &code, error));
    *is_first = !code->is_constructed;
    (*link_to(simulator, object))->is_constructed = true;
    return GCNSIM_OK;
}

// A runtime sets such a pointer before the constructors, which may use it.
static bool is_managed_pointer(const gcnsim_code_object *object, const char *name) {
    char *value_name;
    uint64_t address, size;
    if (asprintf(&value_name, "%s.managed", name) < 0)
        return false;
    bool has_value = !code_object_find_variable(object, value_name, &address, &size, NULL);
    free(value_name);
    return has_value;
}

gcnsim_status gcnsim_find_variable(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                   const char *name, gcnsim_buffer *variable, gcnsim_error *error) {
    uint64_t address, size;
    const struct loaded_code *code;
    TRY(code_object_find_variable(object, name, &address, &size, error));
    TRY(load(simulator, object, &code, error));
    *variable = (gcnsim_buffer){code->base + address, code->host + address, size};
    if (code->is_constructed || is_managed_pointer(object, name))
        return GCNSIM_OK;
    gcnsim_status status = gcnsim_run_constructors(simulator, object, error);
    return status == GCNSIM_FINDINGS ? GCNSIM_OK : status;
}

void gcnsim_unload(gcnsim_simulator *simulator, const gcnsim_code_object *object) {
    simulator_destroy_waves(simulator, object);
    simulator->report.constructed = NULL;
    struct loaded_code **link = link_to(simulator, object);
    if (*link)
        remove_code(&simulator->memory, link);
}

void simulator_unload_all(gcnsim_simulator *simulator) {
    while (simulator->code)
        remove_code(&simulator->memory, &simulator->code);
}
