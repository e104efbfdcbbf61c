// What the Picture panel shows: a draw's target beside what a test expected, or a texture.
#ifndef VIEW_PICTURE_STATE_H
#define VIEW_PICTURE_STATE_H

#include "debug/model/shader/texture.h"
#include "view/canvas.h"

enum { MOST_PICTURES = 3, MOST_READ_TEXELS = 64 };

enum shown_channels { SHOW_RGBA, SHOW_RGB, SHOW_RED, SHOW_GREEN, SHOW_BLUE, SHOW_ALPHA, SHOW_COUNT };

// The pictures that stand side by side share one.
struct viewport {
    double zoom;               // 1 fits the picture into its frame
    double center_x, center_y; // in pixels of the picture
    bool must_follow;          // the cursor's pixel has changed
    // As last drawn.
    uint32_t width, height;
    double scale; // pixels of the screen for one of the picture
    struct rect frames[MOST_PICTURES];
    int frame_count;
    int drag_x, drag_y; // where the mouse last was
};

// It starts as zeros.
struct picture_state {
    struct viewport viewport;
    enum shown_channels channels;
    char problem[sizeof(gcnsim_error)]; // why there is nothing to show, or empty

    unsigned target;
    bool is_target_loaded;
    struct picture drawn, difference;
    struct picture_comparison comparison;

    bool shows_texture, is_texture_loaded, has_own_level;
    struct used_descriptor image;
    gcnsim_trace_position loaded_at;
    struct texture_data data;
    struct picture texels;
    uint32_t level, slice;
    size_t unknown_count;
    struct texel read[MOST_READ_TEXELS]; // by the cursor's lane
    size_t read_count;
};

#endif
