#include "host/arguments/raw_kernarg.h"

#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/number.h"
#include "host/base/text.h"
#include "host/data/array_file.h"
#include "sim/support/span.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KERNARG_SIZE = 1 << 20 };

// The bytes must cover the arguments. Hidden ones may follow, or the padding at the end of a C struct.
static gcnsim_status check_size(const gcnsim_kernel_info *info, size_t size, gcnsim_error *error) {
    size_t end = info->parameter_count ? 0 : info->kernarg_size;
    for (size_t i = 0; i < info->parameter_count; i++)
        end = max_u64(end, info->parameters[i].offset + info->parameters[i].size);
    if (!end) // the kernel does not state a size
        return size <= MAX_KERNARG_SIZE ? GCNSIM_OK
                                        : refuse(error, "it has %zu bytes, and the limit is 1 MiB", size);
    if (size == end || size == round_up(end, 8) || size == info->kernarg_size)
        return GCNSIM_OK;
    refuse(error, "it has %zu byte%s, but the arguments of '%s' take %zu", size, plural(size),
           info->plain_name, end);
    return end == info->kernarg_size
               ? GCNSIM_ERROR
               : refuse(error, "%s, and its whole segment %u", error->message, info->kernarg_size);
}

static gcnsim_status start_segment(struct argument_list *list, size_t size, gcnsim_error *error) {
    TRY(check_size(gcnsim_kernel_describe(list->kernel), size, error));
    list->kernarg = allocate(size + 1, 1);
    list->kernarg_size = size;
    return GCNSIM_OK;
}

static gcnsim_status read_segment(struct argument_list *list, const char *path, gcnsim_error *error) {
    if (text_separator(path))
        return refuse(error,
                      "numbers as text do not say how wide each field is; give raw bytes or a .npy file");
    struct file file;
    TRY(open_file(path, &file, error));
    struct array_file array = {.path = path};
    gcnsim_status status = examine_array_file(&file, &array, error);
    if (status == GCNSIM_OK)
        status = start_segment(list, array.size, error);
    if (status == GCNSIM_OK)
        status = read_array_file(&file, &array, list->kernarg, error);
    free_array_file(&array);
    close_file(&file);
    return status;
}

static gcnsim_status make_segment(struct argument_list *list, const char *spec, gcnsim_error *error) {
    uint32_t stated_size = gcnsim_kernel_describe(list->kernel)->kernarg_size;
    if (!strcmp(spec, "zeros"))
        return stated_size ? start_segment(list, stated_size, error)
                           : refuse(error, "the kernel states no size for its arguments; give a file");
    if (*spec == '@')
        return read_segment(list, spec + 1, error);
    if (!starts_with(spec, "bytes:"))
        return refuse(error, "expected @FILE, bytes:HEX or zeros");
    struct argument value = {0};
    gcnsim_status status = make_argument(list->simulator, spec, &value, error);
    if (status == GCNSIM_OK)
        status = start_segment(list, value.size, error);
    if (status == GCNSIM_OK)
        memcpy(list->kernarg, value.bytes, value.size);
    free_argument(&value);
    return status;
}

gcnsim_status give_raw_kernarg(struct argument_list *list, const char *spec, gcnsim_error *error) {
    if (make_segment(list, spec, error) != GCNSIM_OK)
        return refuse(error, "the kernarg segment '%.100s': %s", spec, error->message);
    return GCNSIM_OK;
}

size_t placement_length(const char *text) {
    const char *at = text;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    if (at == text || isdigit((unsigned char)*text) || *at != '@')
        return 0;
    at += 1 + strcspn(at + 1, "=:@");
    return *at == '=' ? (size_t)(at - text) : 0;
}

gcnsim_status give_placed_argument(struct argument_list *list, const char *text, gcnsim_error *error) {
    int length = (int)placement_length(text), name_length = (int)strcspn(text, "@");
    if (!list->kernarg)
        return refuse(error, "'%.*s': an offset needs a raw kernarg segment, such as --kernarg zeros", length,
                      text);
    uint64_t offset;
    bool overflows;
    if (parse_digits(text + name_length + 1, &offset, &overflows) != text + length || overflows)
        return refuse(error, "'%.*s': expected an offset in bytes after the @", length, text);
    struct argument *argument;
    if (find_argument(list, text, (size_t)name_length, &argument, error) == GCNSIM_OK) {
        // A parameter may be given with its own offset.
        if (argument->kind != ARGUMENT_UNSET || argument->parameter->offset != offset)
            return refuse(error, "'%.*s': there is already an argument '%.*s'", length, text, name_length,
                          text);
    } else {
        LIST_PUSH(*list, ((struct argument){.index = list->count,
                                            .target = gcnsim_kernel_target(list->kernel),
                                            .placed_name = format_text("%.*s", name_length, text),
                                            .placed_offset = offset}));
        argument = &list->items[list->count - 1];
    }
    return make_argument(list->simulator, text + length + 1, argument, error);
}

static gcnsim_range range_of(const struct argument *argument) {
    const gcnsim_parameter *parameter = argument->parameter;
    uint64_t begin = parameter ? parameter->offset : argument->placed_offset;
    return (gcnsim_range){begin, begin + (parameter ? parameter->size : launch_value(argument).size)};
}

// Looks for another argument that was given and shares a byte with this one.
static const struct argument *find_overlap(const struct argument_list *list,
                                           const struct argument *argument) {
    gcnsim_range range = range_of(argument);
    for (const struct argument *other = list->items; other < list->items + list->count; other++)
        if (other != argument && other->kind != ARGUMENT_UNSET && range_of(other).begin < range.end &&
            range.begin < range_of(other).end)
            return other;
    return NULL;
}

static gcnsim_status place(struct argument_list *list, const struct argument *argument, gcnsim_error *error) {
    gcnsim_argument value = launch_value(argument);
    if (!value.bytes)
        return refuse(
            error,
            "%s: a local pointer cannot be placed; give its offset in LDS as a u32, and the size with --lds",
            argument_title(argument).text);
    if (!range_fits(argument->placed_offset, value.size, list->kernarg_size))
        return refuse(error, "%s: its %zu bytes at offset %" PRIu64 " end past the kernarg segment's %zu",
                      argument_title(argument).text, value.size, argument->placed_offset, list->kernarg_size);
    const struct argument *other = find_overlap(list, argument);
    if (other)
        return refuse(error, "%s and %s overlap in the kernarg segment", argument_title(argument).text,
                      argument_title(other).text);
    memcpy(list->kernarg + argument->placed_offset, value.bytes, value.size);
    return GCNSIM_OK;
}

// An address from another process means nothing here, so a pointer must be null or be replaced.
static gcnsim_status take_from_segment(struct argument_list *list, struct argument *argument,
                                       gcnsim_error *error) {
    const gcnsim_parameter *parameter = argument->parameter;
    const uint8_t *bytes = list->kernarg + parameter->offset;
    if (parameter->kind == GCNSIM_PARAMETER_BUFFER && !find_overlap(list, argument)) {
        if (load_bytes(bytes, 8))
            return refuse(error,
                          "%s: the kernarg segment holds the address 0x%" PRIx64
                          ", where no buffer is; give one, as in %s=@data.bin",
                          argument_title(argument).text, load_bytes(bytes, 8), argument_name(argument).text);
        snprintf(argument->assumed, sizeof argument->assumed, "null, as in the kernarg segment");
    }
    argument->bytes = memcpy(allocate(parameter->size + 1, 1), bytes, parameter->size);
    argument->size = parameter->size;
    argument->kind = ARGUMENT_VALUE;
    return GCNSIM_OK;
}

gcnsim_status merge_raw_kernarg(struct argument_list *list, gcnsim_error *error) {
    size_t parameter_count = gcnsim_kernel_describe(list->kernel)->parameter_count;
    for (size_t i = parameter_count; i < list->count; i++)
        TRY(place(list, &list->items[i], error));
    for (size_t i = 0; i < parameter_count; i++) {
        struct argument *argument = &list->items[i];
        gcnsim_parameter_kind kind = argument->parameter->kind;
        if (argument->kind == ARGUMENT_UNSET &&
            (kind == GCNSIM_PARAMETER_VALUE || kind == GCNSIM_PARAMETER_BUFFER))
            TRY(take_from_segment(list, argument, error));
    }
    return GCNSIM_OK;
}
