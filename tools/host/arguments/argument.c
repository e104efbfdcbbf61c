#include "host/arguments/argument.h"

#include "host/arguments/image_argument.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/array_file.h"
#include "host/data/generate.h"
#include "host/data/values.h"

#include <ctype.h>
#include <gcnsim/marks.h>
#include <stdlib.h>
#include <string.h>

static const char *parameter_name(const struct argument *argument) {
    const gcnsim_parameter *parameter = argument->parameter;
    return parameter && parameter->name && *parameter->name ? parameter->name : argument->placed_name;
}

static gcnsim_type parameter_type(const struct argument *argument) {
    return argument->parameter ? argument->parameter->type : GCNSIM_TYPE_UNKNOWN;
}

static const char *target_of(const struct argument *argument) {
    return argument->target ? argument->target : argument->data_target;
}

struct label argument_name(const struct argument *argument) {
    struct label name;
    if (parameter_name(argument))
        snprintf(name.text, sizeof name.text, "%s", parameter_name(argument));
    else
        snprintf(name.text, sizeof name.text, "arg%zu", argument->index);
    return name;
}

struct label argument_title(const struct argument *argument) {
    const char *name = parameter_name(argument);
    const char *type = argument->parameter ? argument->parameter->type_name : NULL;
    struct label title;
    if (name || type)
        snprintf(title.text, sizeof title.text, "argument %zu (%.60s%s%.60s)", argument->index,
                 type ? type : "", name && type ? " " : "", name ? name : "");
    else
        snprintf(title.text, sizeof title.text, "argument %zu", argument->index);
    return title;
}

void free_argument(struct argument *argument) {
    free(argument->bytes);
    free(argument->placed_name);
    argument->bytes = argument->placed_name = NULL;
}

gcnsim_argument launch_value(const struct argument *argument) {
    if (argument->kind == ARGUMENT_BUFFER)
        return (gcnsim_argument){&argument->buffer.address, sizeof argument->buffer.address};
    return (gcnsim_argument){argument->bytes, argument->size};
}

void free_argument_memory(gcnsim_simulator *simulator, const struct argument *argument) {
    const gcnsim_buffer *buffers[] = {&argument->buffer, &argument->texture.buffer, &argument->descriptor};
    gcnsim_error ignored;
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        if (buffers[i]->data)
            gcnsim_free(simulator, buffers[i]->address, &ignored);
}

// Refuses a SPEC of the wrong kind, and says what the parameter takes.
static gcnsim_status refuse_kind(const struct argument *argument, const char *given, gcnsim_error *error) {
    const gcnsim_parameter *parameter = argument->parameter;
    const char *type = type_name(parameter->type ? parameter->type : GCNSIM_TYPE_U32);
    switch (parameter->kind) {
    case GCNSIM_PARAMETER_BUFFER:
        return refuse(error, "%s, but the kernel takes a buffer, such as zeros:%s:64, @data.npy or null",
                      given, type);
    case GCNSIM_PARAMETER_LOCAL:
        return refuse(error, "%s, but the kernel takes a local pointer; give its size, such as local:1024",
                      given);
    case GCNSIM_PARAMETER_IMAGE:
        return refuse(
            error, "%s, but the kernel takes an image, such as image:@wall.png or image:rgba32f:4,4", given);
    case GCNSIM_PARAMETER_SAMPLER:
        return refuse(error, "%s, but the kernel takes a sampler, such as sampler:linear,clamp,normalized",
                      given);
    default:
        if (parameter->type && parameter->size == type_size(parameter->type))
            return refuse(error, "%s, but the kernel takes a %u-byte value, such as %s:1", given,
                          parameter->size, type);
        return refuse(error, "%s, but the kernel takes a %u-byte value; give bytes: and %llu hex digits",
                      given, parameter->size, 2ULL * parameter->size);
    }
}

void warn_if_reinterpreted(struct argument *argument, gcnsim_type given) {
    gcnsim_type wanted = parameter_type(argument);
    if (is_misread_as(given, wanted))
        snprintf(argument->warning, sizeof argument->warning,
                 "given %s, whose bits the kernel will read as %s", type_name(given), type_name(wanted));
}

// A pointer may be given as a plain value too, which lets a user pass an invalid one on purpose.
static gcnsim_status allocate_value(struct argument *argument, size_t size, gcnsim_error *error) {
    const gcnsim_parameter *parameter = argument->parameter;
    if (parameter && (parameter->kind == GCNSIM_PARAMETER_LOCAL || parameter->size != size)) {
        char given[64];
        snprintf(given, sizeof given, "this is a value of %zu byte%s", size, plural(size));
        return refuse_kind(argument, given, error);
    }
    argument->kind = ARGUMENT_VALUE;
    argument->size = size;
    argument->bytes = allocate(size, 1);
    return GCNSIM_OK;
}

static gcnsim_status make_scalar(struct argument *argument, gcnsim_type type, const char *text,
                                 gcnsim_error *error) {
    TRY(allocate_value(argument, type_size(type), error));
    if (argument->parameter && argument->parameter->kind == GCNSIM_PARAMETER_VALUE)
        warn_if_reinterpreted(argument, type);
    return parse_value(type, text, argument->bytes, error);
}

static gcnsim_status make_bare_scalar(struct argument *argument, const char *text, gcnsim_error *error) {
    const gcnsim_parameter *parameter = argument->parameter;
    if (!parameter)
        return refuse(error, "%s, so a number needs its type, such as u32:7 or f32:2.5",
                      argument->placed_name ? "it is placed by offset" : "the kernel has no metadata");
    gcnsim_type type = parameter->type;
    if (!type) {
        bool is_real = !strcasestr(text, "0x") && strpbrk(text, ".eEnN");
        type = find_type(is_real ? 'f' : *text == '-' ? 'i' : 'u', parameter->size);
    }
    if (parameter->kind != GCNSIM_PARAMETER_VALUE || type_size(type) != parameter->size || !type)
        return refuse_kind(argument, "this is one number", error);
    return make_scalar(argument, type, text, error);
}

static gcnsim_status make_bytes(struct argument *argument, const char *digits, gcnsim_error *error) {
    size_t length = strlen(digits);
    if (!length || length % 2 || strspn(digits, "0123456789abcdefABCDEF") != length)
        return refuse(error, "bytes: takes pairs of hex digits in memory order, such as bytes:0a0b0c0d");
    TRY(allocate_value(argument, length / 2, error));
    unsigned char *bytes = argument->bytes;
    for (size_t i = 0; i < length / 2; i++)
        bytes[i] = (unsigned char)strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    return GCNSIM_OK;
}

static gcnsim_status make_local(struct argument *argument, const char *text, gcnsim_error *error) {
    if (argument->parameter && argument->parameter->kind != GCNSIM_PARAMETER_LOCAL)
        return refuse_kind(argument, "this is a local pointer", error);
    uint64_t size;
    TRY(parse_count(text, 0, UINT32_MAX, &size, error));
    argument->kind = ARGUMENT_LOCAL;
    argument->size = size;
    return GCNSIM_OK;
}

// Metadata written by hand may call a pointer an 8-byte value of no type.
gcnsim_status check_takes_pointer(const struct argument *argument, const char *given, gcnsim_error *error) {
    const gcnsim_parameter *parameter = argument->parameter;
    if (!parameter || parameter->kind == GCNSIM_PARAMETER_BUFFER ||
        (parameter->kind == GCNSIM_PARAMETER_VALUE && !parameter->type &&
         parameter->size == sizeof(uint64_t)))
        return GCNSIM_OK;
    return refuse_kind(argument, given, error);
}

static gcnsim_status allocate_buffer(gcnsim_simulator *simulator, struct argument *argument, size_t size,
                                     gcnsim_error *error) {
    char label[sizeof(struct label) + 16];
    snprintf(label, sizeof label, "buffer '%s'", argument_name(argument).text);
    TRY(gcnsim_allocate(simulator, size, label, &argument->buffer, error));
    gcnsim_set_element_type(simulator, &argument->buffer, argument->form.type);
    argument->kind = ARGUMENT_BUFFER;
    warn_if_reinterpreted(argument, argument->form.type);
    return GCNSIM_OK;
}

static gcnsim_status read_array(gcnsim_simulator *simulator, struct argument *argument, struct file *file,
                                struct array_file *array, gcnsim_error *error) {
    TRY(examine_array_file(file, array, error));
    // Raw bytes stay bits for whatever is no kernel's argument.
    if (array->kind != ARRAY_RAW || array->stated_type || argument->parameter)
        argument->form = array->form;
    if (*array->text.warning)
        snprintf(argument->warning, sizeof argument->warning, "'%.60s': %s", file_name(array->path),
                 array->text.warning);
    TRY(allocate_buffer(simulator, argument, array->size, error));
    return read_array_file(file, array, argument->buffer.data, error);
}

// Cuts `spec` into pieces.
static gcnsim_status make_file_buffer(gcnsim_simulator *simulator, struct argument *argument, char *spec,
                                      gcnsim_error *error) {
    TRY(check_takes_pointer(argument, "this is a buffer", error));
    struct array_file array = {.path = file_of_spec(spec),
                               .wanted_type =
                                   argument->parameter ? argument->parameter->type : argument->data_type};
    if (*spec != '@')
        TRY(parse_type(strsep(&spec, ":"), target_of(argument), &array.stated_type, error));
    struct file file;
    TRY(open_file(array.path, &file, error));
    gcnsim_status status = read_array(simulator, argument, &file, &array, error);
    free_array_file(&array);
    close_file(&file);
    return status;
}

static gcnsim_status make_generated_buffer(gcnsim_simulator *simulator, struct argument *argument,
                                           const struct generator *generator, char *fields,
                                           gcnsim_error *error) {
    TRY(check_takes_pointer(argument, "this is a buffer", error));
    struct recipe recipe;
    TRY(parse_recipe(generator, fields, target_of(argument), &recipe, error));
    argument->form = (struct array_form){.type = recipe.type, .rank = 1, .shape = {recipe.count}};
    argument->is_bits = gives_bits(&recipe);
    TRY(allocate_buffer(simulator, argument, recipe.count * type_size(recipe.type), error));
    if (gives_undefined(&recipe)) {
        argument->tracker = simulator;
        return gcnsim_mark_undefined(simulator, argument->buffer.address, argument->buffer.size, 0, error);
    }
    return generate(&recipe, argument->index, argument->buffer.data, error);
}

static bool looks_like_number(const char *text) {
    text += *text == '-' || *text == '+';
    return isdigit((unsigned char)*text) || *text == '.' || !strncasecmp(text, "inf", 3) ||
           !strcasecmp(text, "nan");
}

static gcnsim_status refuse_unknown_spec(struct argument *argument, const char *word, gcnsim_error *error) {
    static const char *const words[] = {"zeros", "undefined", "iota", "random", "fill",   "list",
                                        "bytes", "local",     "null", "image",  "sampler"};
    argument->has_unknown_spec = true;
    struct gcnsim_suggestion suggestion = {.word = word};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        gcnsim_offer_suggestion(&suggestion, words[i]);
    if (suggestion.best)
        return refuse(error, "unknown SPEC '%s'; did you mean '%s'?", word, suggestion.best);
    if (strpbrk(word, "./"))
        return refuse(error, "a file needs an @ before its name: @%s", word);
    return refuse(error, "unknown SPEC '%s'; 'gcnsim run --help' lists the forms", word);
}

// Cuts `spec` into pieces.
static gcnsim_status make_from_words(gcnsim_simulator *simulator, struct argument *argument, char *spec,
                                     gcnsim_error *error) {
    char *rest = spec;
    const char *word = strsep(&rest, ":");
    const struct generator *generator = find_generator(word);
    if (generator)
        return make_generated_buffer(simulator, argument, generator, rest, error);
    if (!rest && !strcasecmp(word, "null")) {
        TRY(check_takes_pointer(argument, "this is a null pointer", error));
        return allocate_value(argument, sizeof(uint64_t), error);
    }
    if (!strcasecmp(word, "bytes"))
        return make_bytes(argument, rest ? rest : "", error);
    if (!strcasecmp(word, "local"))
        return make_local(argument, rest ? rest : "", error);
    if (!rest)
        return looks_like_number(word) && !has_ending(word, ".npy") && !has_ending(word, ".bin") &&
                       !text_separator(word)
                   ? make_bare_scalar(argument, word, error)
                   : refuse_unknown_spec(argument, word, error);
    if (strchr(rest, ':'))
        return refuse_unknown_spec(argument, word, error);
    if (text_separator(rest) || has_ending(rest, ".npy") || has_ending(rest, ".bin"))
        return refuse(error, "a file needs an @ before its name: %s:@%s", word, rest);
    gcnsim_type type;
    TRY(parse_type(word, target_of(argument), &type, error));
    return make_scalar(argument, type, rest, error);
}

static gcnsim_status check_element_type(const struct argument *argument, gcnsim_error *error) {
    gcnsim_type given = argument->form.type, wanted = parameter_type(argument);
    if (argument->kind != ARGUMENT_BUFFER || argument->is_bits || !is_misread_as(given, wanted))
        return GCNSIM_OK;
    return refuse(error,
                  "it holds %s, but the kernel reads %s; give %s values, or the bits in hex or a raw file",
                  type_name(given), type_name(wanted), type_name(wanted));
}

gcnsim_status make_argument(gcnsim_simulator *simulator, const char *spec, struct argument *argument,
                            gcnsim_error *error) {
    char *copy = copy_text(spec);
    gcnsim_status status = is_image_spec(argument, spec)
                               ? make_image_argument(simulator, spec, argument, error)
                           : is_sampler_spec(spec) ? make_sampler_argument(simulator, spec, argument, error)
                           : file_of_spec(spec)    ? make_file_buffer(simulator, argument, copy, error)
                                                   : make_from_words(simulator, argument, copy, error);
    free(copy);
    if (status == GCNSIM_OK)
        status = check_element_type(argument, error);
    if (status != GCNSIM_OK)
        refuse(error, "'%.100s%s': %s", spec, strlen(spec) > 100 ? "..." : "", error->message);
    if (status != GCNSIM_OK && argument->target)
        refuse(error, "%s: %s", argument_title(argument).text, error->message);
    return status;
}
