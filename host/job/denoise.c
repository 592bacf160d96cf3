#include "job/denoise.h"

#ifdef PHOTIC_OIDN_LIBRARY

#include "base/library.h"

#include <OpenImageDenoise/oidn.h>
#include <float.h>

/* The filter leaves a faint ripple on flat areas. Alpha this near to 0 or 1 is put back there. */
#define ALPHA_RIPPLE 0.01F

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

/* Some channels of a plane. */
typedef struct channels {
    int plane;
    size_t first;
    OIDNFormat format;
} channels;

static const channels rgb = {PLANE_COLOR, 0, OIDN_FORMAT_FLOAT3};
static const channels alpha = {PLANE_COLOR, 3, OIDN_FORMAT_FLOAT};
static const channels albedo = {PLANE_GUIDES, 0, OIDN_FORMAT_FLOAT3};
static const channels normal = {PLANE_GUIDES, 3, OIDN_FORMAT_FLOAT3};

static void attach(const denoiser *denoiser, OIDNFilter filter, const char *name,
                   const band *picture, const channels *channels) {
    size_t row = band_plane_bytes(picture, channels->plane) / picture->row_count;
    denoiser->oidnSetSharedFilterImage(filter, name, picture->planes[channels->plane],
                                       channels->format, picture->width, picture->row_count,
                                       channels->first * sizeof(float), row / picture->width, row);
}

static photic_status run_filter(const denoiser *denoiser, const band *picture,
                                const channels *noisy, photic_error *error) {
    OIDNFilter filter = denoiser->oidnNewFilter(denoiser->device, "RT");
    TRY(check(denoiser, error));
    attach(denoiser, filter, "color", picture, noisy);
    attach(denoiser, filter, "output", picture, noisy);
    if (picture->planes[PLANE_GUIDES]) {
        attach(denoiser, filter, "albedo", picture, &albedo);
        attach(denoiser, filter, "normal", picture, &normal);
    }
    denoiser->oidnSetFilterBool(filter, "hdr", noisy == &rgb);
    denoiser->oidnCommitFilter(filter);
    denoiser->oidnExecuteFilter(filter);
    denoiser->oidnReleaseFilter(filter);
    return check(denoiser, error);
}

static void tidy_pixel(float pixel[COLOR_CHANNELS]) {
    float coverage = pixel[3] < ALPHA_RIPPLE ? 0 : pixel[3] < 1 - ALPHA_RIPPLE ? pixel[3] : 1;
    for (int channel = 0; channel < 3; channel++)
        pixel[channel] = coverage > 0 && pixel[channel] > 0 ? MIN(pixel[channel], FLT_MAX) : 0;
    pixel[3] = coverage;
}

photic_status denoise(denoiser *denoiser, const band *picture, bool has_alpha,
                      photic_error *error) {
    TRY(run_filter(denoiser, picture, &rgb, error));
    /* The floor's shadow lies in alpha, and is as noisy as any colour. */
    if (has_alpha)
        TRY(run_filter(denoiser, picture, &alpha, error));
    float *color = picture->planes[PLANE_COLOR];
    for (size_t i = 0; i < (size_t)picture->width * picture->row_count; i++)
        tidy_pixel(color + COLOR_CHANNELS * i);
    return PHOTIC_OK;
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

photic_status denoise(denoiser *denoiser, const band *picture, bool has_alpha,
                      photic_error *error) {
    (void)denoiser, (void)picture, (void)has_alpha;
    return refuse(error);
}

#endif
