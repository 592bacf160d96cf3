#include "film/denoise.h"

#include "helper/denoise.h"
#include "helper/helper.h"

#include <float.h>

/* The filter leaves a ripple of about this share on flat areas, which must not pass for shadow. */
#define RIPPLE 0.01
/* It also darkens the picture's border. Shadow is no deeper than some pixel this near has it. */
#define SHADOW_REACH 4
/* Alpha is filtered within this many pixels of glass, if it has this share of the picture. Less is
 * likelier to be chinks between opaque things, and is not worth a second run. */
#define GLASS_REACH 2
#define LEAST_GLASS 0.001

enum {
    FIRST_WAIT_MILLISECONDS = 400,
    WAIT_MILLISECONDS = 100
};

struct denoiser {
    helper helper;
};

/* Again after a failure, and in a forked child. */
static photic_status start(denoiser *denoiser, photic_error *error) {
    if (helper_is_running(&denoiser->helper))
        return PHOTIC_OK;
    TRY(helper_start(&denoiser->helper, SERVICE_DENOISE, error));
    return helper_receive(&denoiser->helper, NULL, 0, error);
}

photic_status denoiser_create(denoiser **created, photic_error *error) {
    denoiser *denoiser = memory_allocate_zeroed(1, sizeof *denoiser);
    if (!denoiser)
        return FAIL_MEMORY(error);
    photic_status status = start(denoiser, error);
    if (status == PHOTIC_OK)
        *created = denoiser;
    else
        denoiser_destroy(denoiser);
    return status;
}

void denoiser_destroy(denoiser *denoiser) {
    if (denoiser)
        helper_stop(&denoiser->helper);
    free(denoiser);
}

/* The first wait is longer, so that a small picture is denoised even when its render was cancelled.
 */
static photic_status await_filter(helper *helper, const photic_progress *progress,
                                  photic_error *error) {
    for (int wait = FIRST_WAIT_MILLISECONDS; progress && !helper_await(helper, wait);
         wait = WAIT_MILLISECONDS)
        if (!progress->function(progress->user, 0)) {
            helper_stop(helper);
            return FAIL(error, PHOTIC_CANCELLED, "the render was cancelled");
        }
    return PHOTIC_OK;
}

static photic_status run_filter(denoiser *denoiser, const band *picture,
                                const photic_progress *progress, photic_error *error) {
    helper *helper = &denoiser->helper;
    denoise_request request = {picture->width, picture->row_count, COLOR_CHANNELS,
                               picture->planes[PLANE_GUIDES] ? GUIDE_CHANNELS : 0};
    TRY(start(denoiser, error));
    TRY(helper_send(helper, &request, sizeof request, error));
    for (int plane = PLANE_COLOR; plane <= (request.guide_channels ? PLANE_GUIDES : PLANE_COLOR);
         plane++)
        TRY(helper_send(helper, picture->planes[plane], band_plane_bytes(picture, plane), error));
    TRY(await_filter(helper, progress, error));
    return helper_receive(helper, picture->planes[PLANE_COLOR],
                          band_plane_bytes(picture, PLANE_COLOR), error);
}

static size_t count_pixels(const band *picture) {
    return (size_t)picture->width * picture->row_count;
}

static bool is_zero(const float values[3]) {
    return values[0] == 0 && values[1] == 0 && values[2] == 0;
}

static bool shows_object(const band *picture, size_t pixel) {
    const float *color = (float *)picture->planes[PLANE_COLOR] + COLOR_CHANNELS * pixel;
    const float *guides = picture->planes[PLANE_GUIDES];
    return !is_zero(color) ||
           (guides ? !is_zero(guides + GUIDE_CHANNELS * pixel + 3) : color[3] == 1);
}

/* A transparent picture is filtered as it looks on grey paper. That keeps edges free of fringes,
 * and smooths the floor's shadow, which lies in alpha. Gives the grey: the objects' own mean.
 * Pixels that show no object are marked by the sign of their alpha. */
static float lay_on_paper(const band *picture) {
    float(*color)[COLOR_CHANNELS] = picture->planes[PLANE_COLOR];
    double light = 0;
    double coverage = 0;
    for (size_t i = 0; i < count_pixels(picture); i++) {
        light += luminance(vec3_from_floats(color[i]));
        coverage += shows_object(picture, i) ? color[i][3] : 0;
    }
    float paper = light > 0 && coverage > 0 ? (float)fmin(light / coverage, FLT_MAX) : 1;
    for (size_t i = 0; i < count_pixels(picture); i++) {
        bool is_bare = !shows_object(picture, i);
        for (int channel = 0; channel < 3; channel++)
            color[i][channel] += (1 - color[i][3]) * paper;
        if (is_bare)
            color[i][3] = -fabsf(color[i][3]);
    }
    return paper;
}

typedef struct window {
    size_t left, top, right, bottom; /* all of which are in it */
} window;

static window window_round(const band *picture, size_t pixel, size_t reach) {
    size_t x = pixel % picture->width, y = pixel / picture->width;
    return (window){x - MIN(x, reach), y - MIN(y, reach), MIN(x + reach, picture->width - 1),
                    MIN(y + reach, picture->row_count - 1)};
}

#define FOR_EACH_NEAR(near, picture, window)                                                       \
    for (size_t row = (window).top; row <= (window).bottom; row++)                                 \
        for (size_t near = row * (picture)->width + (window).left;                                 \
             (near) <= row * (picture)->width + (window).right; (near)++)

static float sampled_shadow(const band *picture, size_t pixel, float filtered) {
    float(*color)[COLOR_CHANNELS] = picture->planes[PLANE_COLOR];
    /* Toward the frame, where the shadow fades, it may borrow from less far. */
    size_t x = pixel % picture->width, y = pixel / picture->width;
    size_t margin = MIN(MIN(x, picture->width - 1 - x), MIN(y, picture->row_count - 1 - y));
    window round = window_round(picture, pixel, MIN(margin, SHADOW_REACH));
    float deepest = 0;
    FOR_EACH_NEAR (near, picture, round) {
        deepest = MAX(deepest, fabsf(color[near][3]));
        if (deepest >= filtered)
            return filtered;
    }
    return deepest;
}

/* Leaves the shadow of each pixel without an object in its red, since neighbours read its alpha. */
static void find_shadows(const band *picture, float paper, bool has_floor) {
    float(*color)[COLOR_CHANNELS] = picture->planes[PLANE_COLOR];
    for (size_t i = 0; i < count_pixels(picture); i++) {
        if (!signbit(color[i][3]))
            continue;
        double shadow = 1 - luminance(vec3_from_floats(color[i])) / paper / (1 - RIPPLE);
        color[i][0] = has_floor && shadow > 0 ? sampled_shadow(picture, i, (float)shadow) : 0;
    }
}

static bool is_inside_outline(const band *picture, size_t pixel) {
    float(*color)[COLOR_CHANNELS] = picture->planes[PLANE_COLOR];
    window round = window_round(picture, pixel, 1);
    FOR_EACH_NEAR (near, picture, round)
        if (signbit(color[near][3]))
            return false;
    return true;
}

static bool is_glass(const band *picture, size_t pixel) {
    float(*color)[COLOR_CHANNELS] = picture->planes[PLANE_COLOR];
    return color[pixel][3] < 1 - RIPPLE && is_inside_outline(picture, pixel);
}

static bool is_near_glass(const band *picture, size_t pixel) {
    window round = window_round(picture, pixel, GLASS_REACH);
    FOR_EACH_NEAR (near, picture, round)
        if (is_glass(picture, near))
            return true;
    return false;
}

/* The alpha of glass is as noisy as its colour, and is filtered as a picture of its own. */
static photic_status filter_glass(denoiser *denoiser, const band *picture,
                                  const photic_progress *progress, photic_error *error) {
    size_t count = count_pixels(picture), glass = 0;
    for (size_t i = 0; i < count; i++)
        glass += is_glass(picture, i);
    if ((double)glass <= LEAST_GLASS * (double)count)
        return PHOTIC_OK;
    float(*color)[COLOR_CHANNELS] = picture->planes[PLANE_COLOR];
    float(*clear)[COLOR_CHANNELS] = memory_allocate(count, sizeof *clear);
    if (!clear)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        clear[i][0] = clear[i][1] = clear[i][2] = MAX(1 - fabsf(color[i][3]), 0);
        clear[i][3] = is_inside_outline(picture, i) && is_near_glass(picture, i);
    }
    band grey = *picture;
    grey.planes[PLANE_COLOR] = clear;
    photic_status status = run_filter(denoiser, &grey, progress, error);
    for (size_t i = 0; status == PHOTIC_OK && i < count; i++)
        if (clear[i][3] > 0)
            color[i][3] = (float)fmax(1 - luminance(vec3_from_floats(clear[i])), 0);
    free(clear);
    return status;
}

static void lift_from_paper(float pixel[COLOR_CHANNELS], float paper) {
    bool is_bare = signbit(pixel[3]);
    if (is_bare)
        pixel[3] = pixel[0];
    for (int channel = 0; channel < 3; channel++) {
        float value = pixel[channel] - (1 - pixel[3]) * paper;
        pixel[channel] = !is_bare && value > 0 ? MIN(value, FLT_MAX) : 0;
    }
}

photic_status denoise(denoiser *denoiser, const band *picture, const photic_settings *settings,
                      const photic_progress *progress, photic_error *error) {
    float paper = settings->transparent ? lay_on_paper(picture) : 0;
    photic_status status = run_filter(denoiser, picture, progress, error);
    if (settings->transparent && status == PHOTIC_OK)
        status = filter_glass(denoiser, picture, progress, error);
    if (settings->transparent && status == PHOTIC_OK)
        find_shadows(picture, paper, settings->floor);
    float(*color)[COLOR_CHANNELS] = picture->planes[PLANE_COLOR];
    for (size_t i = 0; i < count_pixels(picture); i++) {
        if (status != PHOTIC_OK && signbit(color[i][3]))
            color[i][0] = -color[i][3]; /* the shadow as it was sampled */
        lift_from_paper(color[i], paper);
    }
    return status;
}
