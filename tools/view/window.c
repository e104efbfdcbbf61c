// The window and its events. Frames are drawn in memory and only copied here.
#include "view/window.h"

#include "host/base/text.h"

#include <SDL.h>
#include <math.h>

// Deferred loading gets FRAME_BUDGET_MS before a frame is shown without its results.
enum { FRAME_BUDGET_MS = 30, LONG_SEARCH_MS = 250, PEEKED_EVENTS = 64, DEFAULT_DPI = 96 };

struct window {
    SDL_Window *handle;
    struct view *view;
    double scale;      // that the user gave, or 0
    uint64_t deadline; // of the work under way, or 0
    uint64_t action_start;
    bool has_announced_search;
};

static gcnsim_status connect_to_display(gcnsim_error *error) {
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    // Ctrl-C in the terminal ends the program at once, whatever it is busy with.
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    // Without this hint, SDL falls back on drivers that show nothing.
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, getenv("DISPLAY") ? "x11,wayland" : "wayland",
                            SDL_HINT_DEFAULT);
    bool may_have_display = getenv("DISPLAY") || getenv("WAYLAND_DISPLAY") || getenv("SDL_VIDEODRIVER");
    if (!may_have_display || SDL_Init(SDL_INIT_VIDEO) != 0)
        return refuse(error,
                      "there is no display to open a window on (%s); --screenshot OUT.png needs none, and "
                      "'gcnsim debug' works in a terminal",
                      may_have_display ? SDL_GetError() : "DISPLAY is not set");
    // X11 takes pixels as they are, without OpenGL.
    if (!strcmp(SDL_GetCurrentVideoDriver(), "x11"))
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    return GCNSIM_OK;
}

// X11 measures windows in pixels however small those are, so there the density has to be asked for.
static double x11_scale(int display) {
    float dpi;
    if (strcmp(SDL_GetCurrentVideoDriver(), "x11") != 0 || SDL_GetDisplayDPI(display, NULL, &dpi, NULL) != 0)
        return 1;
    return fmin(fmax(floor(4.0 * dpi / DEFAULT_DPI) / 4, 1), 4);
}

static double pixels_per_point(const struct window *window) {
    int width, pixel_width;
    SDL_GetWindowSize(window->handle, &width, NULL);
    SDL_GetWindowSizeInPixels(window->handle, &pixel_width, NULL);
    return width > 0 ? (double)pixel_width / width : 1;
}

static gcnsim_status fit_to_window(const struct window *window, gcnsim_error *error) {
    int width, height;
    SDL_GetWindowSizeInPixels(window->handle, &width, &height);
    double scale = window->scale ? window->scale : x11_scale(SDL_GetWindowDisplayIndex(window->handle));
    return fit_canvas(window->view, max_int(width, 1), max_int(height, 1), scale * pixels_per_point(window),
                      error);
}

static gcnsim_status present(const struct window *window, gcnsim_error *error) {
    const struct canvas *canvas = &window->view->canvas;
    SDL_Surface *surface = SDL_GetWindowSurface(window->handle);
    if (!surface)
        return refuse(error, "cannot draw in the window: %s", SDL_GetError());
    SDL_ConvertPixels(min_int(canvas->width, surface->w), min_int(canvas->height, surface->h),
                      SDL_PIXELFORMAT_RGB888, canvas->pixels, canvas->width * (int)sizeof *canvas->pixels,
                      surface->format->format, surface->pixels, surface->pitch);
    SDL_UpdateWindowSurface(window->handle);
    return GCNSIM_OK;
}

static void set_title(const struct window *window) {
    char position[POSITION_TEXT_SIZE], *title = NULL;
    describe_position(window->view, position);
    FILE *stream = open_text_stream(&title, NULL);
    print_safely(stream, "%s - gcnsim", position);
    fclose(stream);
    SDL_SetWindowTitle(window->handle, title);
    free(title);
}

static bool has_input(void) {
    SDL_PumpEvents();
    return SDL_HasEvent(SDL_KEYDOWN) || SDL_HasEvent(SDL_TEXTINPUT) || SDL_HasEvent(SDL_MOUSEBUTTONDOWN) ||
           SDL_HasEvent(SDL_MOUSEWHEEL) || SDL_HasEvent(SDL_WINDOWEVENT) || SDL_HasEvent(SDL_QUIT) ||
           (SDL_HasEvent(SDL_MOUSEMOTION) && SDL_GetMouseState(NULL, NULL));
}

static bool should_pause(void *context) {
    const struct window *window = context;
    return has_input() || (window->deadline && SDL_GetTicks64() > window->deadline);
}

// Only the status line is drawn, since the rest would read from the trace in the middle of the search.
static bool should_cancel(void *context) {
    struct window *window = context;
    SDL_Event events[PEEKED_EVENTS];
    gcnsim_error error;
    if (SDL_GetTicks64() - window->action_start < LONG_SEARCH_MS)
        return false;
    if (!window->has_announced_search) {
        window->has_announced_search = true;
        show_message(window->view, COLOR_CURSOR, "Searching… Esc stops.");
        draw_status(window->view, window->view->status_area);
        present(window, &error);
        log_frame(window->view);
        window->view->message[0] = '\0';
    }
    SDL_PumpEvents();
    int count = SDL_PeepEvents(events, PEEKED_EVENTS, SDL_PEEKEVENT, SDL_KEYDOWN, SDL_KEYDOWN);
    for (int i = 0; i < count; i++) {
        if (events[i].key.keysym.sym == SDLK_ESCAPE) {
            SDL_FlushEvents(SDL_KEYDOWN, SDL_TEXTINPUT);
            return true;
        }
    }
    return SDL_HasEvent(SDL_QUIT);
}

// Letters come from here, so that they work with Caps Lock. Other characters depend on the layout, and come
// as text.
static int key_of(const struct view *view, SDL_Keysym key) {
    if (key.mod & KMOD_CTRL)
        return key.sym == SDLK_PLUS || key.sym == SDLK_EQUALS || key.sym == SDLK_KP_PLUS ? KEY_TEXT_LARGER
               : key.sym == SDLK_MINUS || key.sym == SDLK_KP_MINUS                       ? KEY_TEXT_SMALLER
               : key.sym == SDLK_q && !view->shows_prompt                                ? 'q'
                                                                                         : 0;
    switch (key.sym) {
    case SDLK_LEFT: return KEY_LEFT;
    case SDLK_RIGHT: return KEY_RIGHT;
    case SDLK_UP: return KEY_UP;
    case SDLK_DOWN: return KEY_DOWN;
    case SDLK_PAGEUP: return KEY_PAGE_UP;
    case SDLK_PAGEDOWN: return KEY_PAGE_DOWN;
    case SDLK_HOME: return KEY_HOME;
    case SDLK_END: return KEY_END;
    case SDLK_ESCAPE: return KEY_ESCAPE;
    case SDLK_RETURN:
    case SDLK_KP_ENTER: return '\n';
    case SDLK_TAB: return key.mod & KMOD_ALT ? 0 : '\t';
    case SDLK_BACKSPACE: return '\b';
    case SDLK_F1: return view->shows_prompt ? 0 : '?';
    default:
        return key.sym >= SDLK_a && key.sym <= SDLK_z && !view->shows_prompt &&
                       !(key.mod & (KMOD_ALT | KMOD_GUI))
                   ? key.sym
                   : 0;
    }
}

static void move_mouse(const struct window *window, int x, int y) {
    window->view->mouse_x = (int)(x * pixels_per_point(window));
    window->view->mouse_y = (int)(y * pixels_per_point(window));
}

static void handle_wheel(struct view *view, const SDL_MouseWheelEvent *wheel) {
    SDL_Keymod modifiers = SDL_GetModState();
    if (modifiers & KMOD_CTRL)
        press_key(view, wheel->y > 0 ? KEY_TEXT_LARGER : wheel->y < 0 ? KEY_TEXT_SMALLER : 0, false);
    else if (modifiers & KMOD_SHIFT)
        scroll_wheel(view, 0, -wheel->y);
    else
        scroll_wheel(view, -wheel->y, wheel->x);
}

static void handle_button(struct window *window, const SDL_MouseButtonEvent *button) {
    move_mouse(window, button->x, button->y);
    // Keys may have come since the last frame, and the click is meant for what they led to.
    draw_frame(window->view);
    if (button->button == SDL_BUTTON_LEFT)
        press_button(window->view, SDL_GetModState() & KMOD_SHIFT, button->clicks == 2);
    else if (button->button == SDL_BUTTON_X1 || button->button == SDL_BUTTON_X2)
        perform_action(window->view, action_of_key('u', button->button == SDL_BUTTON_X2));
}

static void handle_event(struct window *window, const SDL_Event *event) {
    struct view *view = window->view;
    window->action_start = SDL_GetTicks64();
    window->has_announced_search = false;
    switch (event->type) {
    case SDL_QUIT: view->wants_to_quit = true; break;
    case SDL_KEYDOWN:
        if (key_of(view, event->key.keysym))
            press_key(view, key_of(view, event->key.keysym),
                      event->key.keysym.mod & KMOD_SHIFT && !(event->key.keysym.mod & KMOD_CTRL));
        break;
    case SDL_TEXTINPUT:
        if (view->shows_prompt || (!SDL_isalpha(event->text.text[0]) && !(SDL_GetModState() & KMOD_CTRL)))
            type_text(view, event->text.text);
        break;
    case SDL_MOUSEBUTTONDOWN: handle_button(window, &event->button); break;
    case SDL_MOUSEMOTION:
        move_mouse(window, event->motion.x, event->motion.y);
        if (event->motion.state & SDL_BUTTON_LMASK && !SDL_HasEvent(SDL_MOUSEMOTION))
            drag_mouse(view);
        break;
    case SDL_MOUSEWHEEL: handle_wheel(view, &event->wheel); break;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_LEAVE)
            view->mouse_x = view->mouse_y = -1;
        break;
    default: break;
    }
}

// Shows a frame quickly, and redraws it as deferred data is loaded, until there is new input.
static gcnsim_status show_frames(struct window *window, gcnsim_error *error) {
    struct view *view = window->view;
    TRY(fit_to_window(window, error));
    set_title(window);
    draw_frame(view);
    window->deadline = SDL_GetTicks64() + FRAME_BUDGET_MS;
    bool has_read = load_deferred(view);
    window->deadline = 0;
    do {
        if (has_read)
            draw_frame(view);
        TRY(present(window, error));
        if (has_input())
            return GCNSIM_OK;
        has_read = load_deferred(view);
    } while (has_read);
    log_frame(view);
    return GCNSIM_OK;
}

static gcnsim_status run_event_loop(struct window *window, const char *keys, gcnsim_error *error) {
    struct view *view = window->view;
    TRY(fit_to_window(window, error));
    press_keys(view, keys);
    view->should_pause = should_pause;
    view->should_cancel = should_cancel;
    view->interrupt_context = window;
    while (!view->wants_to_quit) {
        SDL_Event event;
        TRY(show_frames(window, error));
        if (!SDL_WaitEvent(&event))
            return refuse(error, "cannot read the window's events: %s", SDL_GetError());
        do
            handle_event(window, &event);
        while (!view->wants_to_quit && SDL_PollEvent(&event));
    }
    return GCNSIM_OK;
}

gcnsim_status show_window(struct view *view, const struct screen_options *options, gcnsim_error *error) {
    enum { FIRST_WIDTH = 1440, FIRST_HEIGHT = 860 };
    TRY(connect_to_display(error));
    double scale = options->scale ? options->scale : x11_scale(0);
    SDL_Rect screen = {0, 0, FIRST_WIDTH, FIRST_HEIGHT};
    SDL_GetDisplayUsableBounds(0, &screen);
    int width = options->width ? options->width : min_int((int)(FIRST_WIDTH * scale), screen.w);
    int height = options->height ? options->height : min_int((int)(FIRST_HEIGHT * scale), screen.h);
    struct window window = {.view = view, .scale = options->scale};
    window.handle = SDL_CreateWindow("gcnsim", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                                     SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (!window.handle)
        return refuse(error, "cannot open a window: %s", SDL_GetError());
    SDL_SetWindowMinimumSize(window.handle, MIN_WIDTH, MIN_HEIGHT);
    gcnsim_status status = run_event_loop(&window, options->keys, error);
    view->interrupt_context = NULL;
    // The window goes with the process. Destroying it races with the events that SDL sends it on a second
    // connection to X, and Xlib then exits with an error.
    return status;
}
