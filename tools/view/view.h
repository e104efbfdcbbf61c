// The viewer's state. Input becomes an action, the action changes the state, and each frame is drawn from the
// state alone. Drawing also notes which areas answer to the mouse.
#ifndef VIEW_VIEW_H
#define VIEW_VIEW_H

#include "debug/model/format.h"
#include "debug/model/motion.h"
#include "debug/model/why.h"
#include "debug/open/session.h"
#include "host/base/failure.h"
#include "view/canvas.h"
#include "view/theme.h"

enum panel_id {
    PANEL_LISTING,
    PANEL_WHY,
    PANEL_VECTORS,
    PANEL_LANES,
    PANEL_SCALARS,
    PANEL_MEMORY,
    PANEL_FINDINGS,
    PANEL_TIMELINE,
    PANEL_COUNT,
    PANEL_HELP = PANEL_COUNT, // it scrolls as a panel does
};

enum action_kind {
    ACTION_NONE,
    // Moves of the cursor
    ACTION_STEP,
    ACTION_LINE,
    ACTION_CONTINUE,
    ACTION_RUN_TO, // a goal of the kind `number`, with the selection or the picked row
    ACTION_EDGE,   // of the wave
    ACTION_WAVE,
    ACTION_WORKGROUP,
    ACTION_LAUNCH,
    ACTION_HISTORY,
    ACTION_LANE,
    ACTION_SET_LANE, // `number`
    ACTION_FINDING,  // `number`
    ACTION_SCRUB,    // wave `number`, at `across`
    ACTION_WHY_NODE, // `number`
    // The rest
    ACTION_SELECT,   // `place`; if it is selected already, go to its writer
    ACTION_PICK_ROW, // `number`; twice runs to it
    ACTION_BREAKPOINT,
    ACTION_BREAKPOINT_AT, // row `number`
    ACTION_WATCH,
    ACTION_FOLD,        // why node `number`
    ACTION_SHOW_MEMORY, // `place`
    ACTION_FORMAT,
    ACTION_ZOOM_TIME,
    ACTION_ZOOM_TEXT,
    ACTION_FOCUS, // panel `number`
    ACTION_NEXT_PANEL,
    ACTION_ENLARGE,
    ACTION_MOVE, // `number` rows in the panel that has the focus
    ACTION_PAGE,
    ACTION_ENTER,
    ACTION_SCROLL, // panel `number`, to `down`
    ACTION_PROMPT,
    ACTION_HELP,
    ACTION_ESCAPE,
    ACTION_QUIT,
};

struct action {
    enum action_kind kind;
    uint64_t number;
    bool is_reversed;
    struct place place;
    double across, down; // where the mouse is in the target, from 0 to 1
    bool is_double_click, is_drag;
};

struct target {
    struct rect area;
    struct action action;
};

struct scroll {
    struct rect area;  // of the whole panel in the last frame; empty if it was not shown
    int64_t top;       // the first row shown
    int64_t row_count; // these two as last drawn
    int visible;
    bool must_reveal; // the panel's current row is to be brought into sight
};

enum { MAX_TARGETS = 16384, MAX_HISTORY = 128, MAX_PROMPT = 200, MAX_TIMELINE_ROWS = 64, MAX_BARS = 2048 };

struct bookmark {
    const gcnsim_trace *trace;
    gcnsim_trace_position position;
    uint32_t lane;
    struct place selection;
};

struct why_state {
    struct why chain;
    uint8_t *flags; // how each node is shown
    size_t flag_count;
    size_t current;
    bool is_stale; // it is asked again when there is time, but not while the user walks along it
};

struct memory_state {
    gcnsim_space space;
    uint64_t base, size; // of the buffer, or of the whole space
    uint64_t current;    // the address to keep in sight
    bool must_follow;    // the cursor has moved
    int dwords_per_row;
    gcnsim_trace_span wanted, loaded;
    bool is_stale;
    uint8_t bytes[MAX_PLACE_SIZE];
    bool known[MAX_PLACE_SIZE];
};

// One wave's bars: a stretch of steps in equal parts.
struct timeline_row {
    uint64_t wave;
    double first, span;
    int bar_count, filled; // bars from `filled` on have not been read yet
    uint64_t next_barrier;
    struct {
        uint8_t lanes;
        bool has_barrier;
        uint64_t pc;
    } bars[MAX_BARS];
};

struct timeline_state {
    double first, span; // in steps, as last drawn
    bool is_zoomed;
    struct rect track;
    uint64_t first_wave; // the waves in sight
    int row_count;
    struct timeline_row rows[MAX_TIMELINE_ROWS];
};

struct view {
    struct opening *opening;
    struct debugger *debugger;
    const struct cursor *cursor;
    const gcnsim_trace *followed_trace; // these two as the panels last saw them
    const gcnsim_trace_run *followed_run;
    struct listing listing; // the model's, without the source rows that only repeat their instruction
    struct canvas canvas;
    struct rect status_area;
    int text_zoom; // steps of size that the user has added
    bool wants_to_quit;

    // A register is selected in all lanes, and the cursor says which is meant. Until the user selects
    // something, the selection follows what the instructions write.
    struct place selection;
    bool is_following;
    gcnsim_register shown_vector; // the last that was selected
    enum value_format format;     // FORMAT_COUNT for a guess from the values
    size_t picked_row, picked_finding;

    enum panel_id focus, lower_panel; // the latter is below the listing in a small window
    bool is_enlarged, shows_help, shows_prompt;
    struct scroll scrolls[PANEL_COUNT + 1];
    struct why_state why;
    struct memory_state memory;
    struct timeline_state timeline;
    struct bookmark history[MAX_HISTORY];
    size_t history_count, history_at;

    char prompt[MAX_PROMPT], message[sizeof(gcnsim_error)], hint[sizeof(gcnsim_error)];
    uint32_t message_color;
    int mouse_x, mouse_y;
    struct target targets[MAX_TARGETS], dragged;
    size_t target_count;

    // Asked during work that can wait, and during a search that the user ordered.
    interrupt_callback *should_pause, *should_cancel;
    void *interrupt_context;
};

struct panel {
    const char *name;
    // The pen stands after the panel's name.
    void (*draw)(struct view *view, struct pen *title, struct rect body);
    void (*move)(struct view *view, int rows);
    void (*enter)(struct view *view); // or NULL
    // Or NULL. Does the reading that the last frame left for later, and returns whether there was any.
    bool (*catch_up)(struct view *view);
};

extern const struct panel listing_panel, why_panel, vectors_panel, lanes_panel, scalars_panel, memory_panel,
    findings_panel, timeline_panel;
extern const struct panel *const panels[PANEL_COUNT];

static inline uint32_t severity_color(const gcnsim_finding *finding) {
    return finding->severity == GCNSIM_SEVERITY_ERROR ? COLOR_ERROR : COLOR_WARNING;
}

// actions.c

void perform(struct view *view, struct action action);
void select_place(struct view *view, struct place place);
// The selection as the model is asked about it: in the cursor's lane, and as wide as the format.
struct place selected_value(const struct view *view);
__attribute__((format(printf, 3, 4))) void say(struct view *view, uint32_t color, const char *format, ...);
// Shows the message of a call that failed. Returns whether it succeeded.
bool succeeds(struct view *view, gcnsim_status status, const gcnsim_error *error);

// moves.c

void move_cursor(struct view *view, struct action action);
// Brings the panels to a cursor that has moved.
void follow_cursor(struct view *view);
// Where an undo will lead. It is taken before a jump, and kept afterwards if the cursor has moved.
struct bookmark bookmark_here(const struct view *view);
void keep_bookmark(struct view *view, struct bookmark bookmark);
gcnsim_status go_to_workgroup(struct view *view, const uint32_t workgroup[3], gcnsim_error *error);
// The gravest, or NULL.
const gcnsim_finding *finding_at_cursor(const struct cursor *cursor);

// input.c

enum key {
    KEY_LEFT = 0x100,
    KEY_RIGHT,
    KEY_UP,
    KEY_DOWN,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_HOME,
    KEY_END,
    KEY_TEXT_LARGER,
    KEY_TEXT_SMALLER,
    KEY_ESCAPE = '\x1b',
};

// A key is a small letter, another byte or an `enum key`.
void press_key(struct view *view, int key, bool has_shift);
// A capital letter has Shift.
void type_text(struct view *view, const char *text);
void press_button(struct view *view, bool has_shift, bool is_double_click);
void drag_mouse(struct view *view);
void turn_wheel(struct view *view, int down, int across);

// prompt.c

void obey_prompt(struct view *view);

// frame.c

void draw_frame(struct view *view);
// Returns whether anything was read, so that the frame must be drawn again.
bool catch_up(struct view *view);

// bars.c

void draw_header(struct view *view, struct rect area);
// Returns the part of the message that did not fit.
const char *draw_status(struct view *view, struct rect area);
enum { POSITION_TEXT_SIZE = 320 };
void describe_position(const struct view *view, char text[POSITION_TEXT_SIZE]);

// keys.c

// ACTION_NONE for a key that means nothing.
struct action action_of_key(int key, bool has_shift);
void draw_key_bar(struct view *view, struct rect area);
void draw_help(struct view *view, struct rect area);

// panels/

// Makes `listing` that of the cursor's run; without memory, an empty one.
void copy_listing(struct view *view);
void draw_effect(struct view *view, struct rect area, const struct listing_row *current);
void fold_why_node(struct view *view, size_t node);
void go_to_why_node(struct view *view, size_t index);
void show_memory_at(struct view *view, gcnsim_trace_span span);
// By a factor, about a point that is `across` the track.
void zoom_timeline(struct view *view, double factor, double across);

#endif
