#include "sim/loader/producer.h"

#include "sim/loader/dwarf/internal.h"

#include <string.h>

bool debug_is_from_triton(const gcnsim_code_object *object, uint64_t address) {
    struct debug_info *info = debug_info_at(object, address);
    Dwarf_Die unit;
    Dwarf_CU *first;
    return info && dwarf_get_units(info->dwarf, NULL, &first, NULL, NULL, &unit, NULL) == 0 &&
           !strcmp(text_attribute(&unit, DW_AT_producer), "triton");
}

struct question {
    uint64_t address;
    bool is_triton;
};

static bool find_producer(const gcnsim_code_object *object, void *context) {
    struct question *question = context;
    question->is_triton = debug_is_from_triton(object, question->address);
    return question->is_triton;
}

bool is_compiled_by_triton(const gcnsim_code_object *object, uint64_t address) {
    struct question question = {.address = address};
    use_debug_info(object, find_producer, &question);
    return question.is_triton;
}
