// Chooses and loads what the Picture panel shows, and performs its actions.
#include "view/viewport.h"
#include "view/widgets.h"

#include <string.h>

const gcnsim_trace_stage *shown_stage(const struct view *view) {
    return stage_of(debugger_trace(view->debugger), view->cursor->wave.run);
}

bool find_cursor_pixel(const struct view *view, struct pixel *pixel) {
    return find_pixel_of(shown_stage(view), item_of(&view->cursor->wave, view->cursor->lane), pixel);
}

static void drop_target(struct picture_state *state) {
    free_picture(&state->drawn);
    free_picture(&state->difference);
    state->is_target_loaded = false;
}

void free_pictures(struct picture_state *state) {
    drop_target(state);
    free_picture(&state->texels);
    free_texture_data(&state->data);
    state->is_texture_loaded = false;
}

// Another recording of the same launch keeps the choice and the zoom.
void reset_pictures(struct view *view, bool is_same_launch) {
    struct picture_state *state = &view->picture;
    free_pictures(state);
    if (is_same_launch)
        return;
    state->target = main_target(shown_stage(view));
    state->shows_texture = !shown_stage(view)->quad_count;
    state->has_own_level = false;
    state->image = (struct used_descriptor){0};
}

static const struct used_descriptor *image_numbered(struct view *view, size_t first) {
    const struct lane_io *io = debugger_lane_io(view->debugger);
    for (size_t i = first; i < io->descriptors.count; i++)
        if (io->descriptors.items[i].kind == GCNSIM_DESCRIBES_IMAGE)
            return &io->descriptors.items[i];
    return NULL;
}

bool is_shown_image(const struct view *view, const struct used_descriptor *descriptor) {
    return view->picture.shows_texture && descriptor->kind == GCNSIM_DESCRIBES_IMAGE &&
           !memcmp(descriptor->dwords, view->picture.image.dwords, sizeof descriptor->dwords);
}

static void show_texture(struct view *view, const struct used_descriptor *image) {
    struct picture_state *state = &view->picture;
    if (!image)
        return;
    free_texture_data(&state->data);
    state->image = *image;
    state->shows_texture = true;
    state->is_texture_loaded = state->has_own_level = false;
    state->level = state->slice = 0;
}

static void show_target(struct view *view, unsigned target) {
    drop_target(&view->picture);
    view->picture.target = target;
    view->picture.shows_texture = false;
}

uint32_t shown_targets(const struct view *view) {
    const gcnsim_trace_stage *stage = shown_stage(view);
    return stage->quad_count ? stage->exported_targets | 1U << main_target(stage) : 0;
}

// Goes through the targets, and then through the images.
static void show_next(struct view *view) {
    const struct lane_io *io = debugger_lane_io(view->debugger);
    uint32_t targets = shown_targets(view),
             later = view->picture.shows_texture ? 0 : targets & ~1U << view->picture.target;
    size_t next = 0;
    for (size_t i = 0; i < io->descriptors.count; i++)
        next = is_shown_image(view, &io->descriptors.items[i]) ? i + 1 : next;
    if (!later && image_numbered(view, next))
        show_texture(view, image_numbered(view, next));
    else if (targets)
        show_target(view, (unsigned)__builtin_ctz(later ? later : targets));
    else
        show_texture(view, image_numbered(view, 0));
}

static gcnsim_status load_target(struct view *view, gcnsim_error *error) {
    struct picture_state *state = &view->picture;
    const struct expected_picture *expected = debugger_expected_picture(view->debugger);
    TRY(paint_target(debugger_trace(view->debugger), view->cursor->wave.run, state->target, &state->drawn,
                     error));
    if (!expected->picture.pixels || state->target != main_target(shown_stage(view)))
        return GCNSIM_OK;
    TRY(create_picture(state->drawn.width, state->drawn.height, false, &state->difference, error));
    state->comparison =
        compare_pictures(&expected->picture, &state->drawn, expected->within, &state->difference);
    return GCNSIM_OK;
}

// Returns whether the step touches the image in any lane.
static bool note_texels(struct view *view, const gcnsim_trace_step *step) {
    struct picture_state *state = &view->picture;
    bool is_touched = false;
    for (size_t i = 0; step && i < step->access_count; i++) {
        struct texel texel;
        if (step->accesses[i].space != GCNSIM_SPACE_GLOBAL ||
            !find_texel(&state->image.info, step->accesses[i].address, &texel))
            continue;
        is_touched = true;
        if (step->accesses[i].lane == view->cursor->lane && !texel.offset &&
            state->read_count < MOST_READ_TEXELS)
            state->read[state->read_count++] = texel;
    }
    return is_touched;
}

// Takes the texels of the instruction beside the cursor, or else of the wave's first that uses the image.
static void find_read_texels(struct view *view) {
    const struct lane_io *io = debugger_lane_io(view->debugger);
    gcnsim_trace_step step;
    gcnsim_error ignored;
    view->picture.read_count = 0;
    if (note_texels(view, view->cursor->next) || note_texels(view, view->cursor->previous))
        return;
    for (size_t i = 0; i < io->descriptors.count; i++) {
        gcnsim_trace_position first = {view->cursor->position.wave, io->descriptors.items[i].step};
        if (is_shown_image(view, &io->descriptors.items[i]) &&
            !gcnsim_trace_read_step(debugger_trace(view->debugger), first, &step, &ignored))
            note_texels(view, &step);
    }
}

// Whether a store to the image lies between where it was loaded and the cursor.
static bool has_changed(const struct view *view) {
    const struct picture_state *state = &view->picture;
    gcnsim_trace_span span = {GCNSIM_SPACE_GLOBAL, state->image.info.address, state->image.info.size};
    gcnsim_trace_position ends[] = {state->loaded_at, view->cursor->position}, writers[2] = {0};
    gcnsim_error ignored;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        bool found;
        gcnsim_trace_find_write(debugger_trace(view->debugger), ends[i], GCNSIM_TRACE_BACKWARD, span, &found,
                                &writers[i], &ignored);
    }
    return !is_same_position(writers[0], writers[1]);
}

static gcnsim_status load_texels(struct view *view, gcnsim_error *error) {
    struct picture_state *state = &view->picture;
    if (!state->image.reg.count)
        show_texture(view, image_numbered(view, 0));
    free_picture(&state->texels);
    if (!state->image.reg.count)
        return refuse(error, "this wave uses no image");
    find_read_texels(view);
    if (state->read_count && !state->has_own_level) {
        state->level = state->read->level;
        state->slice = state->read->slice;
    }
    if (!state->data.bytes || has_changed(view))
        TRY(load_texture(view->debugger, &state->image.info, &state->data, error));
    state->loaded_at = view->cursor->position;
    return paint_texture(&state->data, state->level, state->slice, &state->texels, &state->unknown_count,
                         error);
}

bool load_pictures(struct view *view) {
    struct picture_state *state = &view->picture;
    gcnsim_error error;
    if (state->shows_texture ? state->is_texture_loaded : state->is_target_loaded)
        return false;
    gcnsim_status status = state->shows_texture ? load_texels(view, &error) : load_target(view, &error);
    snprintf(state->problem, sizeof state->problem, "%s", status == GCNSIM_OK ? "" : error.message);
    *(state->shows_texture ? &state->is_texture_loaded : &state->is_target_loaded) = true;
    return true;
}

static void choose_level(struct picture_state *state, int direction, bool is_slice) {
    const gcnsim_image_layout *layout = &state->image.info.layout;
    if (!layout->level_count)
        return;
    if (!is_slice)
        state->level = (state->level + layout->level_count + (uint32_t)direction) % layout->level_count;
    uint32_t slices = layout->levels[state->level].slices;
    state->slice = (state->slice + (is_slice ? slices + (uint32_t)direction : 0)) % slices;
    state->has_own_level = true;
    state->is_texture_loaded = false;
}

gcnsim_status go_to_shown_pixel(struct view *view, struct pixel pixel, gcnsim_error *error) {
    struct subject subject;
    uint64_t launch = shown_stage(view)->quad_count ? view->cursor->run->number : 0;
    TRY(go_to_pixel(view->session, launch, pixel, &subject, error));
    size_t item = item_of(&view->cursor->wave, view->cursor->lane);
    if (launch && view->picture.target != main_target(shown_stage(view)))
        TRY(go_to_item(view->session, launch, item, view->picture.target, &subject, error));
    select_subject(view, subject);
    return GCNSIM_OK;
}

static void move_to_pixel(struct view *view, struct pixel pixel) {
    struct bookmark before = bookmark_here(view);
    gcnsim_error error;
    view->message[0] = '\0';
    check_status(view, go_to_shown_pixel(view, pixel, &error), &error);
    keep_bookmark(view, before);
    follow_cursor(view);
}

void move_in_picture(struct view *view, int across, int down) {
    const gcnsim_trace_stage *stage = shown_stage(view);
    struct pixel pixel;
    if (view->picture.shows_texture)
        choose_level(&view->picture, down ? down > 0 ? 1 : -1 : across, !down);
    else if (find_cursor_pixel(view, &pixel))
        move_to_pixel(view,
                      (struct pixel){(uint32_t)clamp_int((int)pixel.x + across, 0, (int)stage->width - 1),
                                     (uint32_t)clamp_int((int)pixel.y + down, 0, (int)stage->height - 1)});
}

static void click_picture(struct view *view) {
    struct picture_state *state = &view->picture;
    struct pixel pixel;
    state->viewport.drag_x = view->mouse_x;
    state->viewport.drag_y = view->mouse_y;
    if (!pixel_at_point(&state->viewport, view->mouse_x, view->mouse_y, &pixel))
        return;
    if (!state->shows_texture) {
        move_to_pixel(view, pixel);
        return;
    }
    struct texel texel = {pixel.x, pixel.y, state->slice, state->level, 0};
    gcnsim_trace_span span = {GCNSIM_SPACE_GLOBAL, address_of_texel(&state->image.info, texel),
                              state->image.info.texel_size};
    select_location(view, (struct location){.is_memory = true, .lane = GCNSIM_EVERY_LANE, .span = span});
}

void perform_picture_action(struct view *view, struct action action) {
    struct picture_state *state = &view->picture;
    int direction = action.is_reversed ? -1 : 1;
    if (!panel_applies(view, PANEL_PICTURE)) {
        show_message(view, COLOR_WARNING, "This launch has no picture and no texture");
        return;
    }
    switch (action.kind) {
    case ACTION_PIXEL:
        if (action.is_drag)
            drag_viewport(&state->viewport, view->mouse_x, view->mouse_y);
        else
            click_picture(view);
        break;
    case ACTION_SHOW_TARGET: show_target(view, (unsigned)action.number); break;
    case ACTION_SHOW_TEXTURE: show_texture(view, image_numbered(view, action.number)); break;
    case ACTION_NEXT_PICTURE: show_next(view); break;
    case ACTION_LEVEL: choose_level(state, direction, action.number); break;
    default:
        state->channels = (enum shown_channels)(((int)state->channels + SHOW_COUNT + direction) % SHOW_COUNT);
        break;
    }
}
