#include "host/report/trace_text.h"

#include "host/base/schedule.h"
#include "host/base/text.h"
#include "host/report/approximation.h"
#include "host/report/findings.h"

#include <inttypes.h>
#include <stdlib.h>

// Labels share their instruction's address but have no size, so the search passes over them.
int compare_address_to_line(const void *address, const void *entry) {
    const gcnsim_listing_line *line = &((const gcnsim_trace_line *)entry)->listing;
    uint64_t wanted = *(const uint64_t *)address;
    return wanted < line->address ? -1 : wanted > line->address || !line->size;
}

const gcnsim_trace_line *line_starting_at(const gcnsim_trace_line *lines, size_t count, uint64_t address) {
    return count ? bsearch(&address, lines, count, sizeof *lines, compare_address_to_line) : NULL;
}

const char *space_name(gcnsim_space space) {
    static const char *const names[] = {[GCNSIM_SPACE_GLOBAL] = "global",
                                        [GCNSIM_SPACE_LDS] = "lds",
                                        [GCNSIM_SPACE_GDS] = "gds",
                                        [GCNSIM_SPACE_SCRATCH] = "scratch"};
    return names[space];
}

// A trace has hundreds of millions of these, and fprintf would take most of the time.
static void print_hex(FILE *stream, const char *before, uint64_t value) {
    char digits[sizeof "0x" + 2 * sizeof value], *start = digits + sizeof digits - 1;
    *start = '\0';
    do
        *--start = "0123456789abcdef"[value % 16];
    while (value /= 16);
    *--start = 'x';
    *--start = '0';
    fputs_unlocked(before, stream);
    fputs_unlocked(start, stream);
}

static void print_lanes(FILE *stream, const gcnsim_trace_change *change, uint64_t exec) {
    uint64_t shown = exec;
    bool is_uniform = true;
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        shown |= (uint64_t)(change->after[lane] != change->before[lane]) << lane;
        is_uniform &= change->after[lane] == change->after[0];
    }
    if (is_uniform && shown == UINT64_MAX) {
        print_hex(stream, "=", change->after[0]);
        return;
    }
    fputs("=[", stream);
    for (unsigned lane = 0; lane < GCNSIM_LANES && shown >> lane; lane++) {
        if (shown >> lane & 1)
            print_hex(stream, lane ? " " : "", change->after[lane]);
        else
            fputs(lane ? " -" : "-", stream);
    }
    fputc(']', stream);
}

static void print_change(FILE *stream, const char *target, const gcnsim_trace_step *step,
                         const gcnsim_trace_change *change, uint32_t lane) {
    bool has_lanes = gcnsim_has_lanes(change->reg);
    bool is_one_lane = has_lanes && lane != GCNSIM_EVERY_LANE;
    if (is_one_lane && !(step->exec >> lane & 1) && change->after[lane] == change->before[lane])
        return;
    fprintf(stream, " | %s", gcnsim_name_register(target, change->reg).text);
    if (is_one_lane)
        fprintf(stream, "[%u]", lane);
    if (has_lanes && !is_one_lane)
        print_lanes(stream, change, step->exec);
    else
        print_hex(stream, "=", change->after[is_one_lane ? lane : 0]);
}

static bool is_same_kind(const gcnsim_access *a, const gcnsim_access *b) {
    return a && a->space == b->space && a->is_write == b->is_write && a->is_dropped == b->is_dropped &&
           a->size == b->size;
}

bool concerns_lane(const gcnsim_trace_step *step, const gcnsim_access *access, uint32_t lane) {
    bool is_scalar = !gcnsim_lists_exec(step->reads, step->read_count);
    return lane == GCNSIM_EVERY_LANE || access->lane == lane || is_scalar;
}

void print_effects(FILE *stream, const char *target, const gcnsim_trace_step *step, uint32_t lane) {
    const gcnsim_access *last = NULL;
    if (step->is_unfinished)
        fputs(" | stopped", stream);
    for (size_t i = 0; i < step->change_count; i++)
        print_change(stream, target, step, &step->changes[i], lane);
    for (size_t i = 0; i < step->access_count; i++) {
        const gcnsim_access *access = &step->accesses[i];
        if (!concerns_lane(step, access, lane))
            continue;
        if (!is_same_kind(last, access))
            fprintf(stream, " | %s%s%u %s", access->is_dropped ? "dropped " : "",
                    access->is_write ? "store" : "load", 8 * access->size, space_name(access->space));
        print_hex(stream, " ", access->address);
        if (!access->is_dropped)
            print_hex(stream, "=", access->value_after);
        last = access;
    }
}

void print_run_title(FILE *stream, const gcnsim_trace_run *run) {
    const uint32_t *grid = run->geometry.grid, *block = run->geometry.block;
    print_safely(stream, "launch %" PRIu64 ": %s%s%s%s[%s], grid %u,%u,%u, block %u,%u,%u", run->number,
                 run->title, *run->title ? (*run->name ? ": " : " ") : "", run->name, *run->name ? " " : "",
                 run->target, grid[0], grid[1], grid[2], block[0], block[1], block[2]);
    if (run->approximation != GCNSIM_APPROXIMATE_NEAREST)
        fprintf(stream, ", approximate %s", approximation_names[run->approximation]);
    if (run->schedule.kind != GCNSIM_SCHEDULE_IN_ORDER)
        fprintf(stream, ", schedule %s", name_schedule(run->schedule).text);
}

void print_finding_briefly(FILE *stream, const gcnsim_finding *finding) {
    print_safely(stream, "%s: %s [%s]", severity_name(finding->severity), finding_text(finding).text,
                 finding->check);
    if (finding->has_wave) {
        fputs(" at ", stream);
        print_finding_position(stream, finding);
    }
    fputc('\n', stream);
}
