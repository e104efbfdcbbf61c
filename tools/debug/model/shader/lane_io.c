#include "debug/model/shader/wave_io.h"
#include "host/data/values.h"
#include "host/shader/exports.h"

#include <string.h>
#include <strings.h>

static const char channel_names[] = "xyzw";

// A trace does not say which attributes and exports are integers. But the bits of a small integer would be a
// denormal or an odd NaN, which no shader means.
static void read_bits(struct io_value *value, uint32_t bits, bool is_half) {
    value->type = is_half                                    ? GCNSIM_TYPE_F16
                  : bits && guess_format(bits) == FORMAT_I32 ? GCNSIM_TYPE_I32
                                                             : GCNSIM_TYPE_F32;
    value->value = value->type == GCNSIM_TYPE_I32 ? (int32_t)bits : load_real(value->type, &bits);
}

static struct io_value input_value(const struct wave_attribute *attribute, uint32_t lane) {
    const gcnsim_instruction_info *info = &attribute->info;
    struct io_value value = {.step = attribute->steps[lane], .reg = attribute->regs[lane]};
    read_bits(&value, attribute->bits[lane], info->result_type == GCNSIM_TYPE_F16);
    snprintf(value.slot, sizeof value.slot, "attr%u.%c%s", info->attribute % 100,
             channel_names[info->channel % VECTOR_SIZE], info->is_high_half ? ".hi" : "");
    snprintf(value.name, sizeof value.name, "%s", attribute->name ? attribute->name : value.slot);
    return value;
}

// Splits "uv.y" into the length of "uv" and the channel. A name without a channel gives -1.
static int split_channel(const char *name, size_t *length) {
    *length = strlen(name);
    const char *found =
        *length > 2 && name[*length - 2] == '.' ? strchr(channel_names, name[*length - 1]) : NULL;
    *length -= found ? 2 : 0;
    return found ? (int)(found - channel_names) : -1;
}

// Channels are grouped by their names, since a compiler may pack several variables into one attribute.
static void add_input(struct lane_io *io, const struct io_value *value) {
    size_t length, index = 0;
    int channel = split_channel(value->name, &length);
    while (index < io->vectors.count && (strlen(io->vectors.items[index].name) != length ||
                                         strncmp(io->vectors.items[index].name, value->name, length) != 0))
        index++;
    if (index == io->vectors.count) {
        struct io_vector added = {0};
        snprintf(added.name, sizeof added.name, "%.*s", (int)length, value->name);
        snprintf(added.slot, sizeof added.slot, "%.*s", (int)strcspn(value->slot, "."), value->slot);
        LIST_PUSH(io->vectors, added);
    }
    struct io_vector *vector = &io->vectors.items[index];
    size_t at = channel < 0 ? 0 : (size_t)channel;
    vector->channels[at] = *value;
    vector->count = max_u64(vector->count, at + 1);
}

static void add_output(struct lane_io *io, const gcnsim_trace_exports *exports,
                       const gcnsim_trace_stage *stage, unsigned target, uint32_t lane) {
    const gcnsim_trace_output *output = &exports->outputs[target][lane];
    gcnsim_color_format format =
        target < GCNSIM_TARGET_MRTZ ? stage->color_formats[target] : GCNSIM_COLOR_AS_EXPORTED;
    struct io_vector vector = {
        .is_output = true, .target = target, .has_color = target <= GCNSIM_TARGET_MRTZ};
    snprintf(vector.slot, sizeof vector.slot, "%.8s", name_export_target(target).text);
    snprintf(vector.name, sizeof vector.name, "%s",
             exports->names[target] ? exports->names[target] : vector.slot);
    for (unsigned channel = 0; channel < VECTOR_SIZE; channel++) {
        struct io_value *value = &vector.channels[channel];
        if (!(output->value.channels >> channel & 1))
            continue;
        *value = (struct io_value){.step = output->steps[channel],
                                   .reg = output->sources[channel],
                                   .value = output->value.values[channel],
                                   .type = GCNSIM_TYPE_F32};
        bool is_compressed = output->value.compressed >> channel & 1;
        if (!is_compressed || format <= GCNSIM_COLOR_FP16)
            read_bits(value, output->value.bits[channel], is_compressed);
        snprintf(value->slot, sizeof value->slot, "%.8s.%c", vector.slot, channel_names[channel]);
        snprintf(value->name, sizeof value->name, "%.60s.%c", vector.name, channel_names[channel]);
        vector.count = channel + 1;
    }
    gcnsim_color_of_export(&output->value, target, format, vector.color);
    if (vector.count)
        LIST_PUSH(io->vectors, vector);
}

const struct lane_io *debugger_lane_io(struct debugger *debugger) {
    struct wave_io *wave = read_wave_io(debugger);
    struct lane_io *io = &wave->of_lane;
    uint32_t lane = debugger->cursor.lane;
    if (wave->lane == lane)
        return io;
    wave->lane = lane;
    io->vectors.count = 0;
    io->is_discarded = (wave->exports.covered & ~wave->exports.valid) >> lane & 1;
    io->valid_step = wave->exports.valid_step;
    for (size_t i = 0; i < wave->attributes.count; i++) {
        struct io_value value = input_value(&wave->attributes.items[i], lane);
        if (value.step)
            add_input(io, &value);
    }
    const gcnsim_trace_stage *stage = stage_of(debugger->trace, debugger->cursor.wave.run);
    for (uint64_t targets = wave->exports.targets; targets; targets &= targets - 1)
        add_output(io, &wave->exports, stage, (unsigned)__builtin_ctzll(targets), lane);
    return io;
}

const struct io_vector *find_output(const struct lane_io *io, unsigned target) {
    for (size_t i = 0; i < io->vectors.count; i++)
        if (io->vectors.items[i].is_output && io->vectors.items[i].target == target)
            return &io->vectors.items[i];
    return NULL;
}

static const struct io_value *find_channel(const struct io_vector *vector, const char *name) {
    for (const struct io_value *value = vector->channels; value < vector->channels + vector->count; value++)
        if (value->step && (!strcmp(name, value->name) || !strcasecmp(name, value->slot)))
            return value;
    return NULL;
}

const struct io_vector *find_io_at_cursor(struct debugger *debugger, const char *name,
                                          const struct io_value **channel) {
    static const char spellings[] = "rgbastpq";
    gcnsim_register reg;
    gcnsim_error ignored;
    if (debugger->cursor.run->input_count ||
        !gcnsim_find_register(debugger->cursor.run->target, name, &reg, &ignored))
        return NULL;
    const struct lane_io *io = debugger_lane_io(debugger);
    char usual[IO_NAME_SIZE];
    size_t length = (size_t)snprintf(usual, sizeof usual, "%s", name);
    const char *letter = length > 2 && length < sizeof usual && name[length - 2] == '.'
                             ? strchr(spellings, name[length - 1])
                             : NULL;
    if (letter)
        usual[length - 1] = channel_names[(letter - spellings) % VECTOR_SIZE];
    for (const struct io_vector *vector = io->vectors.items; vector < io->vectors.items + io->vectors.count;
         vector++) {
        *channel = find_channel(vector, name) ? find_channel(vector, name) : find_channel(vector, usual);
        if (*channel || !strcmp(name, vector->name) || !strcasecmp(name, vector->slot))
            return vector;
    }
    return NULL;
}

const char *format_io_value(const struct io_value *value, int digits, char text[FORMATTED_SIZE]) {
    if (!value->step) {
        snprintf(text, FORMATTED_SIZE, "-");
    } else if (value->type == GCNSIM_TYPE_I32) {
        snprintf(text, FORMATTED_SIZE, "%.0f", value->value);
    } else {
        uint32_t bits = 0;
        store_real(value->type, value->value, &bits);
        format_value(value->type, &bits, text);
        if (digits && strlen(text) > (size_t)digits + strlen("0."))
            snprintf(text, FORMATTED_SIZE, "%.*g", digits, value->value);
    }
    return text;
}

const char *format_io_vector(const struct io_vector *vector, int digits, char text[IO_TEXT_SIZE]) {
    char value[FORMATTED_SIZE];
    int length = 0;
    for (size_t i = 0; i < vector->count; i++)
        length += snprintf(text + length, IO_TEXT_SIZE - (size_t)length, "%s%.24s%s",
                           i                   ? ", "
                           : vector->count > 1 ? "("
                                               : "",
                           format_io_value(&vector->channels[i], digits, value),
                           i && i + 1 == vector->count ? ")" : "");
    return text;
}

static bool is_at_export(const struct debugger *debugger) {
    gcnsim_instruction_info info;
    return describe_row(&debugger->listing, find_row(&debugger->listing, debugger->cursor.state->pc),
                        &info) &&
           info.is_export;
}

bool is_discarded_at_cursor(struct debugger *debugger) {
    return is_at_export(debugger) && debugger_lane_io(debugger)->is_discarded &&
           debugger_lane_io(debugger)->valid_step == debugger->cursor.position.step;
}

const struct io_vector *output_at_cursor(struct debugger *debugger) {
    if (!is_at_export(debugger))
        return NULL;
    const struct lane_io *io = debugger_lane_io(debugger);
    for (const struct io_vector *vector = io->vectors.items; vector < io->vectors.items + io->vectors.count;
         vector++)
        for (size_t i = 0; vector->is_output && i < vector->count; i++)
            if (vector->channels[i].step == debugger->cursor.position.step)
                return vector;
    return NULL;
}

const struct used_descriptor *descriptor_in(struct debugger *debugger, gcnsim_register reg) {
    if (reg.file != GCNSIM_FILE_SCALAR || reg.count < GCNSIM_BUFFER_DESCRIPTOR_DWORDS ||
        reg.first + reg.count > GCNSIM_TRACE_SCALARS)
        return NULL;
    const struct lane_io *io = debugger_lane_io(debugger);
    const uint32_t *dwords = gcnsim_trace_register(debugger->cursor.state, reg);
    for (size_t i = 0; i < io->descriptors.count; i++) {
        const struct used_descriptor *descriptor = &io->descriptors.items[i];
        if (descriptor->reg.count == reg.count &&
            !memcmp(descriptor->dwords, dwords, reg.count * sizeof *dwords))
            return descriptor;
    }
    return NULL;
}

const char *descriptor_kind_name(gcnsim_descriptor_kind kind) {
    return kind == GCNSIM_DESCRIBES_BUFFER ? "buffer" : kind == GCNSIM_DESCRIBES_IMAGE ? "image" : "sampler";
}

gcnsim_status ask_why_at(struct debugger *debugger, uint64_t step, gcnsim_register reg, size_t limit,
                         struct why *why, gcnsim_error *error) {
    gcnsim_trace_position here = debugger->cursor.position;
    struct location location = {.reg = reg, .lane = debugger->cursor.lane};
    TRY(debugger_go_to(debugger, (gcnsim_trace_position){here.wave, step}, error));
    gcnsim_status status = ask_why(debugger, &location, limit, why, error);
    TRY(debugger_go_to(debugger, here, error));
    return status;
}
