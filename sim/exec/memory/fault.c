// Words the finding for an invalid address, in terms of the memory that it was probably meant to reach.
#include "sim/exec/memory/access.h"
#include "sim/memory/address_map.h"
#include "sim/memory/scratch.h"

#include <inttypes.h>
#include <stdio.h>

enum { NULL_PAGE_SIZE = 1 << 16, SERVICE_SIZE = 1 << 30 };

struct message {
    char text[sizeof((gcnsim_finding *)0)->message];
};

#define SAY(message, ...) snprintf((message)->text, sizeof(message)->text, __VA_ARGS__)

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static const char *verb_for(const struct op *op) {
    return op->access->kind == ACCESS_LOAD ? "load" : op->access->kind == ACCESS_STORE ? "store" : "atomic";
}

static const char *runtime_service_at(uint64_t address) {
    static const struct {
        uint64_t address;
        const char *name;
    } services[] = {
        {ADDRESS_HOSTCALL_BUFFER, "a host call (HIP's printf, assert or malloc) that no metadata announces"},
        {ADDRESS_DEVICE_HEAP, "malloc on a device heap that no metadata announces"},
        {ADDRESS_DEVICE_QUEUE, "device-side enqueue"},
    };
    for (size_t i = 0; i < COUNT_OF(services); i++)
        if (address - services[i].address < SERVICE_SIZE)
            return services[i].name;
    return NULL;
}

static void describe_scratch_fault(const struct wave *wave, const char *verb, uint64_t address,
                                   struct message *message) {
    uint32_t size = dispatch_of(wave)->wave_scratch_size / WAVE_LANES;
    uint64_t offset = address - wave->scratch_address;
    uint64_t private_address = private_address_at(offset);
    if (offset >= ADDRESS_SPACING * 8)
        SAY(message,
            "%s misses the wave's scratch (address 0x%" PRIx64
            "): is FLAT_SCRATCH or the scratch wave offset "
            "not set up, or the private address negative?",
            verb, address);
    else if (dispatch_of(wave)->has_dynamic_stack)
        SAY(message, "%s at private address %" PRIu64 " overflows the dynamic stack (%u bytes per work-item)",
            verb, private_address, size);
    else
        SAY(message,
            "%s at private address %" PRIu64 " is past the scratch allocation (%u bytes per work-item)", verb,
            private_address, size);
}

static void describe_near(const struct region *region, const char *verb, uint64_t address, unsigned size,
                          struct message *message) {
    if (region_holds(region, address, size)) {
        SAY(message, "%s writes to %s, which is read-only", verb, region->label);
        return;
    }
    bool is_before = address < region->base;
    uint64_t distance = is_before ? region->base - address : address + size - region->base - region->size;
    SAY(message, "%s %s %" PRIu64 " byte%s %s %s (%" PRIu64 " byte%s)", verb, is_before ? "starts" : "ends",
        distance, plural(distance), is_before ? "before" : "past", region->label, region->size,
        plural(region->size));
}

static void describe_wild(const char *verb, uint64_t address, struct message *message) {
    uint64_t aperture = address & ~low_bits(32);
    const char *hint = "";
    if (address < NULL_PAGE_SIZE)
        hint = ": a null pointer, or one that lost its upper 32 bits";
    else if (address <= UINT32_MAX)
        hint = ": did a pointer lose its upper 32 bits?";
    else if (aperture == APERTURE_SHARED || aperture == APERTURE_PRIVATE)
        hint = ": only flat instructions can use a pointer to LDS or scratch";
    SAY(message, "%s at address 0x%" PRIx64 " is in no buffer%s", verb, address, hint);
}

void warn_of_rounded_address(const struct wave *wave, const struct op *op, unsigned lane) {
    note_finding(site_of_op(wave, op, WARNING_RULE("bounds", "misaligned"), lane_bit(lane)),
                 "%s has an address that is no multiple of %s%u, which %s rounds down", verb_for(op),
                 op->access->is_formatted ? "its element's size, up to " : "", op->access->ignored_bits + 1U,
                 dispatch_of(wave)->target->name);
}

// Before gfx9, clang 22 looks for the apertures among the hidden arguments, and outside a kernel it takes
// the pointer to those as null.
static bool is_lost_hidden_argument(const struct wave *wave, const struct op *op, uint64_t address) {
    enum { FIRST_APERTURE = 0xc0, QUEUE_POINTER = 0xc8 };
    return dispatch_of(wave)->target->generation < ISA_GFX9 && op->access->family == FAMILY_SMEM &&
           address >= FIRST_APERTURE && address <= QUEUE_POINTER;
}

struct op *stop_at_fault(struct wave *wave, struct op *op, const struct fault *fault) {
    enum isa_access_kind kind = op->access->kind;
    const char *verb = verb_for(op);
    uint64_t address = fault->place.address;
    const struct address_space *memory = dispatch_of(wave)->memory;
    if (runtime_service_at(address) && !address_space_find(memory, address & -ADDRESS_SPACING))
        return stop_unsupported(wave, op, runtime_service_at(address));
    const struct region *region = address_space_nearest(memory, address);
    const struct region *freed =
        address_space_find(memory, address) ? NULL : address_space_find_freed(memory, address);
    struct message message;
    bool is_misaligned = kind == ACCESS_ATOMIC && address % fault->size;
    const char *rule = is_misaligned                                ? "misaligned-atomic"
                       : fault->place.space != GCNSIM_SPACE_SCRATCH ? "global"
                       : dispatch_of(wave)->has_dynamic_stack       ? "stack"
                                                                    : "scratch";
    if (is_misaligned)
        SAY(&message, "atomic at address 0x%" PRIx64 " is not aligned to its %u bytes", address, fault->size);
    else if (fault->place.space == GCNSIM_SPACE_SCRATCH)
        describe_scratch_fault(wave, verb, address, &message);
    else if (freed)
        SAY(&message, "%s uses byte %" PRIu64 " of %s (%" PRIu64 " byte%s), which has been freed", verb,
            address - freed->base, freed->label, freed->size, plural(freed->size));
    else if (region)
        describe_near(region, verb, address, fault->size, &message);
    else
        describe_wild(verb, address, &message);
    const char *advice = ". clang emits this by mistake for a generic pointer in a function that is not "
                         "inlined; -mcode-object-version=4 avoids it";
    // A scalar access belongs to the whole wave, so the finding lists all active lanes.
    uint64_t lanes = op->access->family == FAMILY_SMEM ? read_pair(wave, REG_EXEC) : fault->lanes;
    struct op *next = stop_wave(wave, op, GCNSIM_FAULT, ERROR_RULE("bounds", rule), lanes, "%s%s",
                                message.text, is_lost_hidden_argument(wave, op, address) ? advice : "");
    if (!is_misaligned && fault->place.space != GCNSIM_SPACE_SCRATCH && (freed || region))
        wave->worker->stop_finding.buffer = (freed ? freed : region)->base;
    return next;
}
