#include "film/denoise.h"

#include "base/library.h"

void denoiser_load_runtime(void) {
#ifdef PHOTIC_OIDN_RUNTIME
    library_load(PHOTIC_OIDN_RUNTIME, NULL, 0, NULL);
#endif
}

#ifdef PHOTIC_OIDN_LIBRARY

#include <OpenImageDenoise/oidn.h>
#include <float.h>

/* The filter leaves a ripple of about this share on flat areas, which must not pass for shadow. */
#define RIPPLE 0.01
/* It also darkens the picture's border. Shadow needs some sample this many pixels near to show it.
 */
#define SHADOW_REACH 4

struct denoiser {
    LIBRARY_FUNCTION(oidnNewDevice);
    LIBRARY_FUNCTION(oidnSetDeviceBool);
    LIBRARY_FUNCTION(oidnCommitDevice);
    LIBRARY_FUNCTION(oidnGetDeviceError);
    LIBRARY_FUNCTION(oidnReleaseDevice);
    LIBRARY_FUNCTION(oidnNewFilter);
    LIBRARY_FUNCTION(oidnSetSharedFilterImage);
    LIBRARY_FUNCTION(oidnSetFilterBool);
    LIBRARY_FUNCTION(oidnCommitFilter);
    LIBRARY_FUNCTION(oidnExecuteFilter);
    LIBRARY_FUNCTION(oidnReleaseFilter);
    OIDNDevice device;
};

static photic_status check(const denoiser *denoiser, photic_error *error) {
    const char *message = NULL;
    if (denoiser->oidnGetDeviceError(denoiser->device, &message) == OIDN_ERROR_NONE)
        return PHOTIC_OK;
    return FAIL(error, PHOTIC_ERROR_SYSTEM, "Open Image Denoise failed: %s",
                message ? message : "it gave no reason");
}

static photic_status start(denoiser *denoiser, photic_error *error) {
    const library_symbol symbols[] = {LIBRARY_SYMBOL(denoiser, oidnNewDevice),
                                      LIBRARY_SYMBOL(denoiser, oidnSetDeviceBool),
                                      LIBRARY_SYMBOL(denoiser, oidnCommitDevice),
                                      LIBRARY_SYMBOL(denoiser, oidnGetDeviceError),
                                      LIBRARY_SYMBOL(denoiser, oidnReleaseDevice),
                                      LIBRARY_SYMBOL(denoiser, oidnNewFilter),
                                      LIBRARY_SYMBOL(denoiser, oidnSetSharedFilterImage),
                                      LIBRARY_SYMBOL(denoiser, oidnSetFilterBool),
                                      LIBRARY_SYMBOL(denoiser, oidnCommitFilter),
                                      LIBRARY_SYMBOL(denoiser, oidnExecuteFilter),
                                      LIBRARY_SYMBOL(denoiser, oidnReleaseFilter)};
    TRY(library_load(PHOTIC_OIDN_LIBRARY, symbols, COUNT_OF(symbols), error));
    /* Only the CPU device is sure to work in the caller's memory. */
    denoiser->device = denoiser->oidnNewDevice(OIDN_DEVICE_TYPE_CPU);
    TRY(check(denoiser, error));
    denoiser->oidnSetDeviceBool(denoiser->device, "setAffinity", false);
    denoiser->oidnCommitDevice(denoiser->device);
    return check(denoiser, error);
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
    if (denoiser && denoiser->device)
        denoiser->oidnReleaseDevice(denoiser->device);
    free(denoiser);
}

static void attach(const denoiser *denoiser, OIDNFilter filter, const char *name,
                   const band *picture, int plane, size_t first_channel) {
    size_t channels = plane == PLANE_COLOR ? COLOR_CHANNELS : GUIDE_CHANNELS;
    denoiser->oidnSetSharedFilterImage(filter, name, picture->planes[plane], OIDN_FORMAT_FLOAT3,
                                       picture->width, picture->row_count,
                                       first_channel * sizeof(float), channels * sizeof(float), 0);
}

static photic_status run_filter(const denoiser *denoiser, const band *picture,
                                photic_error *error) {
    OIDNFilter filter = denoiser->oidnNewFilter(denoiser->device, "RT");
    TRY(check(denoiser, error));
    attach(denoiser, filter, "color", picture, PLANE_COLOR, 0);
    attach(denoiser, filter, "output", picture, PLANE_COLOR, 0);
    if (picture->planes[PLANE_GUIDES]) {
        attach(denoiser, filter, "albedo", picture, PLANE_GUIDES, 0);
        attach(denoiser, filter, "normal", picture, PLANE_GUIDES, 3);
    }
    denoiser->oidnSetFilterBool(filter, "hdr", true);
    denoiser->oidnCommitFilter(filter);
    denoiser->oidnExecuteFilter(filter);
    denoiser->oidnReleaseFilter(filter);
    return check(denoiser, error);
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

static bool is_near_alpha(const band *picture, size_t x, size_t y) {
    float(*color)[COLOR_CHANNELS] = picture->planes[PLANE_COLOR];
    size_t right = MIN(x + SHADOW_REACH, picture->width - 1);
    size_t bottom = MIN(y + SHADOW_REACH, picture->row_count - 1);
    for (size_t row = y - MIN(y, SHADOW_REACH); row <= bottom; row++)
        for (size_t column = x - MIN(x, SHADOW_REACH); column <= right; column++)
            if (color[row * picture->width + column][3] != 0)
                return true;
    return false;
}

/* Leaves the shadow of each pixel without an object in its red, since neighbours read its alpha. */
static void find_shadows(const band *picture, float paper, bool has_floor) {
    float(*color)[COLOR_CHANNELS] = picture->planes[PLANE_COLOR];
    for (size_t i = 0; i < count_pixels(picture); i++) {
        if (!signbit(color[i][3]))
            continue;
        double shadow = 1 - luminance(vec3_from_floats(color[i])) / paper / (1 - RIPPLE);
        bool is_real = has_floor && shadow > 0 &&
                       is_near_alpha(picture, i % picture->width, i / picture->width);
        color[i][0] = is_real ? (float)fmin(shadow, 1) : 0;
    }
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
                      photic_error *error) {
    float paper = settings->transparent ? lay_on_paper(picture) : 0;
    photic_status status = run_filter(denoiser, picture, error);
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

#else

static photic_status refuse(photic_error *error) {
    return FAIL_INPUT(error,
                      "this build cannot denoise: install Open Image Denoise 2 (conda-forge's "
                      "openimagedenoise, or from openimagedenoise.org) and build photic "
                      "again with its folder in CMAKE_PREFIX_PATH");
}

photic_status denoiser_create(denoiser **created, photic_error *error) {
    *created = NULL;
    return refuse(error);
}

void denoiser_destroy(denoiser *denoiser) {
    (void)denoiser;
}

photic_status denoise(denoiser *denoiser, const band *picture, const photic_settings *settings,
                      photic_error *error) {
    (void)denoiser, (void)picture, (void)settings;
    return refuse(error);
}

#endif
