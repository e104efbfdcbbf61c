// Maps the caller's arrays for one run. Arrays that overlap become one buffer, so that the race check and the
// kernel's own comparisons of pointers see that they do.
#include "python/native/simulator.h"

#include <gcnsim/runtime.h>

// A guest address has the low bits of the host's, so that an aligned atomic is aligned on the host too.
enum { KEPT_ALIGNMENT = 8 };

gcnsim_status add_array(struct run *run, const char *name, PyObject *object, struct mapping **mapping) {
    *mapping = allocate(1, sizeof **mapping);
    LIST_PUSH(run->mappings, *mapping);
    memcpy((*mapping)->name.text, name, strnlen(name, sizeof(*mapping)->name.text - 1));
    return borrow_array(object, &(*mapping)->array, &run->call.error);
}

static gcnsim_status add_named_array(struct run *run, PyObject *key, PyObject *object, const char *what) {
    gcnsim_error *error = &run->call.error;
    const char *name;
    struct mapping *mapping;
    if (!PyUnicode_Check(key))
        return refuse(error, "%s: each key must be a name, not a %s", what, class_name(key).text);
    TRY(text_of(key, &name, error));
    if (add_array(run, name, object, &mapping) != GCNSIM_OK)
        return refuse(error, "%s '%s': %s", what, name, error->message);
    return GCNSIM_OK;
}

gcnsim_status add_named_arrays(struct run *run, PyObject *arrays, const char *what) {
    if (!PyDict_Check(arrays))
        return refuse(&run->call.error, "%s: give a dictionary of names and arrays", what);
    PyObject *items = PyDict_Items(arrays);
    gcnsim_status status = python_status(items);
    for (Py_ssize_t i = 0; status == GCNSIM_OK && i < PyList_Size(items); i++) {
        PyObject *item = PyList_GetItem(items, i);
        status = add_named_array(run, PyTuple_GetItem(item, 0), PyTuple_GetItem(item, 1), what);
    }
    Py_XDECREF(items);
    return status;
}

static uintptr_t start_of(const struct mapping *mapping) {
    return (uintptr_t)mapping->array.data;
}

// Of arrays that start together the longest comes first, and names the buffer.
static int compare_mappings(const void *first, const void *second) {
    const struct mapping *a = **(struct mapping *const *const *)first,
                         *b = **(struct mapping *const *const *)second;
    int order = compare_numbers(start_of(a), start_of(b));
    order = order ? order : compare_numbers(b->array.size, a->array.size);
    return order ? order : compare_numbers(*(const uintptr_t *)first, *(const uintptr_t *)second);
}

// The address that the run's array of this index always gets.
static gcnsim_status find_address(struct simulator *simulator, size_t index, uint64_t *address,
                                  gcnsim_error *error) {
    while (simulator->addresses.count <= index) {
        gcnsim_buffer probe = {.data = simulator, .size = 1};
        TRY(gcnsim_map(simulator->simulator, &probe, "a buffer", error));
        TRY(gcnsim_unmap(simulator->simulator, probe.address, error));
        LIST_PUSH(simulator->addresses, probe.address);
    }
    *address = simulator->addresses.items[index];
    return GCNSIM_OK;
}

// `places` point into the run's list, at arrays that overlap and end at `end`.
static gcnsim_status map_buffer(struct run *run, struct mapping **const *places, size_t count, uintptr_t end,
                                bool at_host_address) {
    gcnsim_simulator *simulator = run->simulator->simulator;
    struct mapping *first = *places[0];
    gcnsim_buffer buffer = {start_of(first), first->array.data, end - start_of(first)};
    if (!at_host_address) {
        TRY(find_address(run->simulator, (size_t)(places[0] - run->mappings.items), &buffer.address,
                         &run->call.error));
        buffer.address += start_of(first) % KEPT_ALIGNMENT;
    }
    char label[sizeof first->name.text + sizeof "buffer ''"];
    stpcpy(stpcpy(stpcpy(label, "buffer '"), first->name.text), "'");
    TRY(gcnsim_map(simulator, &buffer, label, &run->call.error));
    first->starts_buffer = true;
    bool is_read_only = true;
    for (size_t i = 0; i < count; i++) {
        (*places[i])->address = buffer.address + (start_of(*places[i]) - start_of(first));
        is_read_only &= (*places[i])->array.is_read_only;
        TRY(mark_poison(simulator, (*places[i])->address, &(*places[i])->array, &run->call.error));
    }
    describe_buffer(simulator, &buffer, first->array.type, is_read_only);
    return GCNSIM_OK;
}

gcnsim_status map_arrays(struct run *run, bool at_host_addresses) {
    size_t count = run->mappings.count;
    struct mapping ***places = (struct mapping ***)allocate(count, sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[i] = &run->mappings.items[i];
    qsort((void *)places, count, sizeof *places, compare_mappings);
    gcnsim_status status = GCNSIM_OK;
    for (size_t first = 0, next = 0; status == GCNSIM_OK && first < count; first = next) {
        uintptr_t start = start_of(*places[first]), end = start;
        for (; next < count && (start_of(*places[next]) < end || start_of(*places[next]) == start); next++)
            end = max_u64(end, start_of(*places[next]) + (*places[next])->array.size);
        status = map_buffer(run, places + first, next - first, end, at_host_addresses);
    }
    free((void *)places);
    return status;
}

void release_arrays(struct run *run) {
    for (size_t i = 0; i < run->mappings.count; i++) {
        struct mapping *mapping = run->mappings.items[i];
        if (mapping->starts_buffer)
            gcnsim_unmap(run->simulator->simulator, mapping->address, NULL);
        release_array(&mapping->array);
        free(mapping);
    }
    free((void *)run->mappings.items);
}
