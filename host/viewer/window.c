/* The viewer's window and input, through SDL2. The library is loaded only here, because linking it
 * would slow the start of every command. */
#include "viewer.h"

#ifdef PHOTIC_SDL2_LIBRARY

#define SDL_MAIN_HANDLED
#include <SDL2/SDL.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define SDL_FUNCTIONS(X)                                                                           \
    X(SDL_CreateRGBSurfaceWithFormatFrom) X(SDL_CreateWindow) X(SDL_DestroyWindow) X(SDL_FillRect) \
    X(SDL_FreeSurface) X(SDL_GetCurrentVideoDriver) X(SDL_GetError) X(SDL_GetModState)             \
    X(SDL_GetWindowSurface) X(SDL_Init) X(SDL_MapRGB) X(SDL_Quit) X(SDL_SetHint)                   \
    X(SDL_SetSurfaceBlendMode) X(SDL_SetWindowTitle) X(SDL_UpdateWindowSurface)                    \
    X(SDL_UpperBlitScaled) X(SDL_PollEvent)
// clang-format on

enum {
    ARROW_PIXELS = 24, /* the drag that one press of an arrow key stands for */
    BEHIND_ALPHA_GREY = 128
};

struct window {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    SDL_FUNCTIONS(DECLARE)
    SDL_Window *handle;
};

#define FAIL_WINDOW(error, ...)                                                                    \
    (set_error(error, PHOTIC_ERROR_SYSTEM, "cannot open a window: " __VA_ARGS__),                  \
     PHOTIC_ERROR_SYSTEM)

static photic_status load_sdl(window *window, photic_error *error) {
#define ROW(name) {#name, &window->name},
    const struct {
        const char *name;
        void *pointer;
    } rows[] = {SDL_FUNCTIONS(ROW)};
    void *library = dlopen(PHOTIC_SDL2_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        void *address = library ? dlsym(library, rows[i].name) : NULL;
        if (!address)
            return FAIL_WINDOW(error, "it needs the SDL2 library: %s", dlerror());
        memcpy(rows[i].pointer, &address, sizeof address);
    }
    return PHOTIC_OK;
}

static photic_status open_window(window *window, int width, int height, photic_error *error) {
    window->SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    window->SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    window->SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    window->SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    /* Without a display, SDL would fall back on a driver whose windows nobody can see. */
    if (!getenv("DISPLAY") && !getenv("WAYLAND_DISPLAY") && !getenv("SDL_VIDEODRIVER"))
        return FAIL_WINDOW(error, "there is no display; 'photic render' needs none");
    window->SDL_SetHint("SDL_VIDEODRIVER", getenv("DISPLAY") ? "x11" : "wayland");
    if (window->SDL_Init(SDL_INIT_VIDEO) != 0)
        return FAIL_WINDOW(error, "the display does not answer (%s)", window->SDL_GetError());
    /* X11 takes pixels as they are, which keeps an OpenGL driver out of the process. */
    if (strcmp(window->SDL_GetCurrentVideoDriver(), "x11") == 0)
        window->SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    window->handle =
        window->SDL_CreateWindow("photic", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, width,
                                 height, SDL_WINDOW_RESIZABLE);
    if (!window->handle || !window->SDL_GetWindowSurface(window->handle))
        return FAIL_WINDOW(error, "%s", window->SDL_GetError());
    return PHOTIC_OK;
}

photic_status window_create(uint32_t width, uint32_t height, window **window, photic_error *error) {
    *window = calloc(1, sizeof **window);
    if (!*window)
        return OUT_OF_MEMORY(error);
    RETURN_IF_FAILED(load_sdl(*window, error));
    return open_window(*window, (int)width, (int)height, error);
}

void window_destroy(window *window) {
    if (window && window->handle)
        window->SDL_DestroyWindow(window->handle);
    if (window && window->SDL_Quit)
        window->SDL_Quit();
    free(window);
}

static action key_action(const SDL_KeyboardEvent *event) {
    action_kind drag = event->keysym.mod & KMOD_SHIFT ? ACTION_PAN : ACTION_ORBIT;
    SDL_Keycode key = event->keysym.sym;
    /* On some layouts the digits need Shift, so they go by their place on the keyboard. */
    if (event->keysym.scancode >= SDL_SCANCODE_1 && event->keysym.scancode <= SDL_SCANCODE_3)
        key = SDLK_1 + (SDL_Keycode)(event->keysym.scancode - SDL_SCANCODE_1);
    switch (key) {
    case SDLK_LEFT:
    case SDLK_RIGHT:
        return (action){drag, .x = key == SDLK_LEFT ? -ARROW_PIXELS : ARROW_PIXELS};
    case SDLK_UP:
    case SDLK_DOWN:
        return (action){drag, .y = key == SDLK_UP ? -ARROW_PIXELS : ARROW_PIXELS};
    case SDLK_PLUS:
    case SDLK_EQUALS:
    case SDLK_KP_PLUS:
        return (action){ACTION_ZOOM, .y = 1};
    case SDLK_MINUS:
    case SDLK_KP_MINUS:
        return (action){ACTION_ZOOM, .y = -1};
    case SDLK_ESCAPE:
    case SDLK_q:
        return (action){.kind = ACTION_QUIT};
    default:
        return (action){event->repeat || key > SDLK_z ? ACTION_NONE : ACTION_KEY, .key = (char)key};
    }
}

static action drag_action(const window *window, const SDL_MouseMotionEvent *event) {
    bool orbits = event->state == SDL_BUTTON_LMASK && !(window->SDL_GetModState() & KMOD_SHIFT);
    if (!event->state || (!event->xrel && !event->yrel))
        return (action){.kind = ACTION_NONE};
    return (action){orbits ? ACTION_ORBIT : ACTION_PAN, .x = event->xrel, .y = event->yrel};
}

static action window_action(const SDL_WindowEvent *event) {
    if (event->event == SDL_WINDOWEVENT_SIZE_CHANGED)
        return (action){ACTION_RESIZE, .x = event->data1, .y = event->data2};
    return (action){.kind = event->event == SDL_WINDOWEVENT_EXPOSED ? ACTION_REDRAW : ACTION_NONE};
}

/* SDL's own waiting sends wake-up messages over a second X connection. One that arrives after the
 * window has closed ends the process, so the caller sleeps instead. */
bool window_next_action(window *window, action *next) {
    SDL_Event event;
    if (!window->SDL_PollEvent(&event))
        return false;
    if (event.type == SDL_KEYDOWN)
        *next = key_action(&event.key);
    else if (event.type == SDL_MOUSEMOTION)
        *next = drag_action(window, &event.motion);
    else if (event.type == SDL_MOUSEWHEEL)
        *next = (action){event.wheel.y ? ACTION_ZOOM : ACTION_NONE, .y = event.wheel.y};
    else if (event.type == SDL_WINDOWEVENT)
        *next = window_action(&event.window);
    else
        *next = (action){.kind = event.type == SDL_QUIT ? ACTION_QUIT : ACTION_NONE};
    return true;
}

void window_set_title(window *window, const char *title) {
    window->SDL_SetWindowTitle(window->handle, title);
}

/* A frame that cannot be drawn is skipped: the window may be changing size, and another follows. */
void window_draw(window *window, const frame *frame) {
    int width = (int)frame->picture.width, height = (int)frame->picture.height;
    SDL_Surface *screen = window->SDL_GetWindowSurface(window->handle);
    SDL_Surface *pixels = window->SDL_CreateRGBSurfaceWithFormatFrom(
        frame->rgba, width, height, 32, 4 * width, SDL_PIXELFORMAT_RGBA32);
    if (screen && pixels) {
        Uint8 grey = BEHIND_ALPHA_GREY;
        if (frame->shot.settings.transparent)
            window->SDL_FillRect(screen, NULL,
                                 window->SDL_MapRGB(screen->format, grey, grey, grey));
        else
            window->SDL_SetSurfaceBlendMode(pixels, SDL_BLENDMODE_NONE);
        window->SDL_UpperBlitScaled(pixels, NULL, screen, NULL);
        window->SDL_UpdateWindowSurface(window->handle);
    }
    window->SDL_FreeSurface(pixels);
}

#endif
