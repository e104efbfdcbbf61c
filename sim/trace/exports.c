// A wave's exports, worked out from its steps.
#include "sim/exec/exports.h"
#include "decoder/decoder.h"
#include "sim/exec/stage.h"
#include "sim/target/target_id.h"
#include "sim/trace/reader.h"

struct export_site {
    uint64_t address;
    struct instruction instruction;
    const char *name;
};

struct export_reader {
    gcnsim_trace *trace;
    const struct trace_listing *listing;
    const gcnsim_exports *formats; // has no waves
    gcnsim_trace_state *state;     // allocated at the first export
};

static gcnsim_status find_sites(const char *target_name, struct trace_listing *listing, gcnsim_error *error) {
    const struct isa_target *target;
    TRY(processor_from_user(target_name, &target, error));
    listing->export_sites.count = 0;
    for (size_t i = 0; i < listing->lines.count; i++) {
        const gcnsim_listing_line *line = &listing->lines.items[i].listing;
        struct export_site site = {.address = line->address, .name = line->remark};
        if (line->kind == GCNSIM_LISTING_INSTRUCTION &&
            !decode_instruction(target, line->bytes, line->size, &site.instruction) &&
            site.instruction.opcode == OP_EXP && !LIST_ADD(listing->export_sites, site))
            return fail_no_memory(error);
    }
    listing->has_export_sites = true;
    return GCNSIM_OK;
}

static void apply_export(const struct export_reader *reader, const struct export_site *site,
                         const gcnsim_trace_step *step, gcnsim_trace_exports *exports) {
    const struct instruction *instruction = &site->instruction;
    unsigned target = (unsigned)instruction->modifiers[MOD_EXPORT_TARGET];
    unsigned channels = channels_written_by(reader->formats, instruction);
    bool is_compressed = instruction->modifiers[MOD_COMPRESSED];
    if (sets_valid_mask(instruction)) {
        exports->valid = exports->covered & step->exec;
        exports->valid_step = step->position.step;
    }
    if (!channels)
        return;
    if (!(exports->targets >> target & 1))
        memset(exports->outputs[target], 0, sizeof exports->outputs[target]);
    exports->targets |= UINT64_C(1) << target;
    exports->names[target] = site->name;
    FOR_EACH_LANE (channel, channels) {
        gcnsim_register source = {GCNSIM_FILE_VECTOR, (uint16_t)export_source(instruction, channel)->index,
                                  1};
        FOR_EACH_LANE (lane, step->exec) {
            gcnsim_trace_output *output = &exports->outputs[target][lane];
            gcnsim_export *value = &output->value;
            uint32_t bits = export_bits(is_compressed, channel,
                                        reader->state->vgprs[source.first % GCNSIM_TRACE_VECTORS][lane]);
            value->channels |= 1U << channel;
            value->compressed = (value->compressed & ~(1U << channel)) | (unsigned)is_compressed << channel;
            value->bits[channel] = bits;
            value->values[channel] =
                export_value(is_compressed, format_of_target(reader->formats, target), bits);
            value->step = output->steps[channel] = step->position.step;
            output->sources[channel] = source;
        }
    }
}

static const struct export_site *site_at(const struct trace_listing *listing, uint64_t address) {
    size_t index = LIST_COUNT_BELOW(listing->export_sites, address);
    const struct export_site *sites = listing->export_sites.items;
    return index < listing->export_sites.count && sites[index].address == address ? &sites[index] : NULL;
}

static gcnsim_status replay(struct export_reader *reader, gcnsim_trace_position at, uint64_t end_step,
                            gcnsim_trace_exports *exports, gcnsim_error *error) {
    exports->covered = exports->valid = UINT64_MAX;
    for (; at.step < end_step; at.step++) {
        gcnsim_trace_step step;
        TRY(gcnsim_trace_read_step(reader->trace, at, &step, error));
        if (at.step == 1)
            exports->covered = exports->valid = step.exec;
        const struct export_site *site = site_at(reader->listing, step.pc);
        if (!site || step.is_unfinished)
            continue;
        if (!reader->state)
            reader->state = malloc(sizeof *reader->state);
        if (!reader->state)
            return fail_no_memory(error);
        TRY(gcnsim_trace_read_state(reader->trace, at, reader->state, error));
        apply_export(reader, site, &step, exports);
    }
    return GCNSIM_OK;
}

gcnsim_status gcnsim_trace_read_exports(gcnsim_trace *trace, uint64_t wave, gcnsim_trace_exports *exports,
                                        gcnsim_error *error) {
    gcnsim_trace_wave info;
    struct trace_listing *listing;
    const gcnsim_trace_stage *stage;
    memset(exports, 0, offsetof(gcnsim_trace_exports, outputs));
    TRY(gcnsim_trace_read_wave(trace, wave, &info, error));
    TRY(gcnsim_trace_read_stage(trace, info.run, &stage, error));
    TRY(find_listing(trace, info.run, &listing, error));
    if (!listing->has_export_sites)
        TRY(find_sites(trace->runs.items[info.run].info.target, listing, error));
    if (!listing->export_sites.count)
        return GCNSIM_OK;
    gcnsim_exports formats = {.vgpr_count = trace->runs.items[info.run].info.allocated_vgprs};
    memcpy(formats.color_formats, stage->color_formats, sizeof formats.color_formats);
    struct export_reader reader = {trace, listing, &formats, NULL};
    gcnsim_status status =
        replay(&reader, (gcnsim_trace_position){wave, info.first_step}, info.end_step, exports, error);
    free(reader.state);
    return status;
}
