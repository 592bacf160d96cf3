#include "load/common/color_map.h"

#include "load/common/mesh.h"

/* Viridis (van der Walt and Smith, 2015; CC0) at even steps. Equal steps look equally large, also
 * in grey and with colour blindness. */
static const uint32_t VIRIDIS[] = {
    0x440154, 0x470d60, 0x48186a, 0x482374, 0x472d7b, 0x453681, 0x424086, 0x3f4989, 0x3b528b,
    0x375a8d, 0x33638d, 0x2f6a8e, 0x2c728e, 0x297a8e, 0x26818e, 0x23898e, 0x21908c, 0x1f988b,
    0x1f9f88, 0x21a685, 0x28ae80, 0x31b57b, 0x3ebc74, 0x4cc26c, 0x5dc963, 0x6ece58, 0x82d34c,
    0x96d83f, 0xabdc32, 0xc0df24, 0xd5e21a, 0xeae51a, 0xfde725};
static const uint32_t NO_VALUE = 0xa0a0a0;

void color_unpack(uint32_t packed, float srgb[3]) {
    for (int channel = 0; channel < 3; channel++)
        srgb[channel] = (uint8_t)(packed >> (16 - 8 * channel));
}

static void map_color(double share, float srgb[3]) {
    const size_t last = COUNT_OF(VIRIDIS) - 1;
    size_t step = MIN((size_t)(share * (double)last), last - 1);
    float next[3], between = (float)(share * (double)last - (double)step);
    color_unpack(VIRIDIS[step], srgb);
    color_unpack(VIRIDIS[step + 1], next);
    for (int channel = 0; channel < 3; channel++)
        srgb[channel] += (next[channel] - srgb[channel]) * between;
}

typedef struct value_survey {
    double low, high;
    size_t count, missing;
} value_survey;

static value_survey survey_values(const double *values, const bool *drawn, size_t count) {
    value_survey survey = {INFINITY, -INFINITY, 0, 0};
    for (size_t i = 0; i < count; i++) {
        if (drawn && !drawn[i])
            continue;
        survey.count++;
        if (isfinite(values[i]))
            survey.low = MIN(survey.low, values[i]), survey.high = MAX(survey.high, values[i]);
        else
            survey.missing++;
    }
    return survey;
}

static void report(const model_source *source, value_survey survey, double violet, double yellow) {
    /* Large values that lie close, such as times, need more digits to differ. */
    int digits = yellow != violet && fabs(yellow - violet) < fabs(yellow) * 2e-5 ? 15 : 7;
    char beyond[96] = "", grey[96] = "";
    if (survey.low < MIN(violet, yellow) || survey.high > MAX(violet, yellow))
        snprintf(beyond, sizeof beyond, ", which cuts its range of %.*g to %.*g", digits,
                 survey.low, digits, survey.high);
    if (survey.missing)
        snprintf(grey, sizeof grey, "; values that are no number are grey (%zu of %zu)",
                 survey.missing, survey.count);
    notify(source->notices, "%s: %s runs from %.*g (violet) to %.*g (yellow)%s%s", source->path,
           source->depiction.color_by, digits, violet, digits, yellow, beyond, grey);
}

photic_status color_map_apply(const double *values, const bool *drawn, size_t count,
                              model_source *source, uint16_t **colors, photic_error *error) {
    const double *given = source->depiction.color_range;
    bool is_given = given[0] != 0 || given[1] != 0;
    if (is_given && !(given[0] != given[1] && isfinite(given[0]) && isfinite(given[1])))
        return FAIL_INPUT(error,
                          "a colour range needs two finite numbers that differ, not %g and %g",
                          given[0], given[1]);
    value_survey survey = survey_values(values, drawn, count);
    if (survey.missing == survey.count)
        return FAIL_INPUT(error, "%s: there is no number under '%s' to colour by", source->path,
                          source->depiction.color_by);
    float *srgb = memory_allocate(count, 3 * sizeof *srgb);
    if (!srgb)
        return FAIL_MEMORY(error);
    double violet = is_given ? given[0] : survey.low, yellow = is_given ? given[1] : survey.high;
    /* In halves, which cannot overflow. */
    double range = yellow / 2 - violet / 2;
#pragma omp parallel for schedule(guided) num_threads(threads_for_bytes(count * sizeof *values))
    for (size_t i = 0; i < count; i++) {
        double share = range != 0 ? (values[i] / 2 - violet / 2) / range : 0.5;
        if (isfinite(values[i]))
            map_color(MIN(MAX(share, 0), 1), srgb + 3 * i);
        else
            color_unpack(NO_VALUE, srgb + 3 * i);
    }
    free(*colors);
    photic_status status = mesh_convert_colors(srgb, count, UINT8_MAX, colors, error);
    free(srgb);
    report(source, survey, violet, yellow);
    source->colored = true;
    return status;
}

/* Hues a golden angle apart in Oklab (Ottosson, 2020), at three levels of lightness. */
uint32_t color_of_category(size_t index) {
    static const double to_cones[3][2] = {{0.3963377774, 0.2158037573},
                                          {-0.1055613458, -0.0638541728},
                                          {-0.0894841775, -1.291485548}};
    static const double to_rgb[3][3] = {{4.0767416621, -3.3077115913, 0.2309699292},
                                        {-1.2684380046, 2.6097574011, -0.3413193965},
                                        {-0.0041960863, -0.7034186147, 1.707614701}};
    static const double lightnesses[] = {0.62, 0.7, 0.8}, chroma = 0.14;
    double hue = radians(255 + 137.508 * (double)index), cones[3];
    for (int i = 0; i < 3; i++)
        cones[i] = pow(lightnesses[index % 3] +
                           chroma * (to_cones[i][0] * cos(hue) + to_cones[i][1] * sin(hue)),
                       3);
    uint32_t packed = 0;
    for (int i = 0; i < 3; i++) {
        double linear = fmin(fmax(vec3_dot(vec3_from(to_rgb[i]), vec3_from(cones)), 0), 1);
        packed = packed << 8 | (uint32_t)lrint(UINT8_MAX * linear_to_srgb(linear));
    }
    return packed;
}
