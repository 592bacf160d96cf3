#include "helper/denoise.h"

#include "helper/program/program.h"

#ifdef PHOTIC_OIDN_LIBRARY

#include <OpenImageDenoise/oidn.h>

typedef struct denoiser {
    LIBRARY_FUNCTION(oidnNewDevice);
    LIBRARY_FUNCTION(oidnSetDeviceBool);
    LIBRARY_FUNCTION(oidnCommitDevice);
    LIBRARY_FUNCTION(oidnGetDeviceError);
    LIBRARY_FUNCTION(oidnNewFilter);
    LIBRARY_FUNCTION(oidnSetSharedFilterImage);
    LIBRARY_FUNCTION(oidnSetFilterBool);
    LIBRARY_FUNCTION(oidnCommitFilter);
    LIBRARY_FUNCTION(oidnExecuteFilter);
    LIBRARY_FUNCTION(oidnReleaseFilter);
    OIDNDevice device;
} denoiser;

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

static photic_status run_filter(const denoiser *denoiser, const denoise_request *request,
                                float *colors, float *guides, photic_error *error) {
    const struct {
        const char *name;
        float *pixels;
        size_t first, channels;
    } images[] = {{"color", colors, 0, request->color_channels},
                  {"output", colors, 0, request->color_channels},
                  {"albedo", guides, 0, request->guide_channels},
                  {"normal", guides, 3, request->guide_channels}};
    OIDNFilter filter = denoiser->oidnNewFilter(denoiser->device, "RT");
    TRY(check(denoiser, error));
    for (size_t i = 0; i < COUNT_OF(images) && images[i].channels; i++)
        denoiser->oidnSetSharedFilterImage(filter, images[i].name, images[i].pixels,
                                           OIDN_FORMAT_FLOAT3, request->width, request->height,
                                           images[i].first * sizeof(float),
                                           images[i].channels * sizeof(float), 0);
    denoiser->oidnSetFilterBool(filter, "hdr", true);
    denoiser->oidnCommitFilter(filter);
    denoiser->oidnExecuteFilter(filter);
    denoiser->oidnReleaseFilter(filter);
    return check(denoiser, error);
}

static photic_status serve_one(const denoiser *denoiser, photic_error *error) {
    denoise_request request;
    receive(&request, sizeof request);
    size_t pixels = (size_t)request.width * request.height;
    size_t color_count = pixels * request.color_channels;
    size_t guide_count = pixels * request.guide_channels;
    float *colors = memory_allocate(color_count + guide_count, sizeof *colors);
    if (!colors)
        return FAIL_MEMORY(error);
    receive(colors, color_count * sizeof *colors);
    if (guide_count)
        receive(colors + color_count, guide_count * sizeof *colors);
    photic_status status = run_filter(denoiser, &request, colors, colors + color_count, error);
    if (status == PHOTIC_OK)
        answer(colors, color_count * sizeof *colors);
    free(colors);
    return status;
}

photic_status serve_denoise(photic_error *error) {
    denoiser denoiser;
    TRY(start(&denoiser, error));
    answer(NULL, 0);
    for (;;)
        TRY(serve_one(&denoiser, error));
}

#else

photic_status serve_denoise(photic_error *error) {
    return FAIL_INPUT(error,
                      "this build cannot denoise: install Open Image Denoise 2 (conda-forge's "
                      "openimagedenoise, or from openimagedenoise.org) and build photic "
                      "again with its folder in CMAKE_PREFIX_PATH");
}

#endif
