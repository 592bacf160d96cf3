/* photic compare */
#include "command.h"
#include "file_guard.h"

#include <inttypes.h>
#include <math.h>

static const double DEFAULT_TOLERANCE_LEVELS = 1;
static const double DEFAULT_OUTLIER_PERCENT = 0.1;
static const double WHITE_LEVEL = 255;

static double psnr(const photic_difference *difference) {
    return -20 * log10(difference->rmse);
}

static json_t *finite_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static photic_status print_json(const photic_difference *difference, bool mismatch,
                                photic_error *error) {
    // clang-format off
    json_t *report = json_pack("{s:b, s:i, s:i, s:I, s:o, s:o, s:o, s:o}",
        "match", !mismatch,
        "width", (int)difference->width,
        "height", (int)difference->height,
        "outliers", (json_int_t)difference->outliers,
        "max", finite_or_null(difference->max),
        "mean", finite_or_null(difference->mean),
        "rmse", finite_or_null(difference->rmse),
        "psnr", finite_or_null(psnr(difference)));
    // clang-format on
    return json_write(report, ROUNDED_DIGITS, "-", error);
}

photic_status run_compare(invocation *call, photic_error *error) {
    const options *given = &call->options;
    file_guard guard = {0};
    file_guard_read(&guard, given->operands[0]);
    file_guard_read(&guard, given->operands[1]);
    file_guard_write(&guard, given->diff);
    RETURN_IF_FAILED(file_guard_finish(&guard, error));

    double levels =
        option_given(given, &given->tolerance) ? given->tolerance : DEFAULT_TOLERANCE_LEVELS;
    double allowed =
        option_given(given, &given->outliers) ? given->outliers : DEFAULT_OUTLIER_PERCENT;
    photic_settings settings = photic_settings_defaults();
    options_override(given, &given->settings, sizeof settings, &settings);
    photic_difference difference;
    RETURN_IF_FAILED(photic_compare(given->operands[0], given->operands[1], &settings,
                                    levels / WHITE_LEVEL, given->diff, &difference, error));

    double percent = 100 * (double)difference.outliers / difference.width / difference.height;
    call->mismatch = percent > allowed;
    if (given->json)
        return print_json(&difference, call->mismatch, error);
    if (!given->quiet)
        printf("max error   %.6g\nmean error  %.6g\nRMSE        %.6g\nPSNR        %.2f dB\n"
               "outliers    %" PRIu64 " pixels (%.3g%%) off by more than %g/255; %g%% allowed\n"
               "The pictures %s.\n",
               difference.max, difference.mean, difference.rmse, psnr(&difference),
               difference.outliers, percent, levels, allowed, call->mismatch ? "differ" : "match");
    return PHOTIC_OK;
}
