/* Compares a noisy picture region by region. Both sides render a small copy of it in independent
 * batches. A region is wrong when its mean difference is too large to be noise, and clear once
 * noise cannot be hiding a large one. The reference spends its rays on the regions that are
 * neither. */
#include "base/hash.h"
#include "base/threads.h"
#include "verify/verify.h"

#include <stdio.h>

/* Shares of a region's brightness, and the standard errors by which each must be passed. */
static const double WRONG_BIAS = 0.005, WRONG_ERRORS = 5;
static const double CLEAR_BIAS = 0.02, CLEAR_ERRORS = 2.5;
/* There are many more blocks than materials, and so more chances of a false alarm. */
static const double WRONG_BLOCK_ERRORS = 6;

typedef struct effort {
    double
        dark_share; /* a region darker than this share of a typical pixel counts as that bright */
    uint32_t batches;
    double rays; /* of the reference, in a small scene */
} effort;

/* Glass and mirrors are dark and noisy by direct light alone, and not worth waiting for. */
static const effort FULL_EFFORT = {0.1, 512, 24e6}, DIRECT_EFFORT = {0.25, 128, 12e6};

enum {
    MOST_PIXELS = 4096,
    LEAST_PIXELS = 16, /* of a region that is worth more batches */
    BATCH_SAMPLES = 16,
    LEAST_BATCHES = 10,
    SMALL_TREE_LEVELS = 6,
    COARSE_BLOCKS = 4, /* along each side */
    FINE_BLOCKS = 16
};

/* A pixel lies in one region of each kind. */
typedef enum region_kind {
    REGION_MATERIAL,
    REGION_OBJECT,
    REGION_PICTURE,
    REGION_COARSE,
    REGION_FINE,
    REGION_KINDS
} region_kind;

typedef struct region {
    region_kind kind;
    int32_t label;
    uint32_t pixels, batches;
    bool open; /* it asks for another batch */
    /* Sums over the pixels of this batch. */
    uint32_t traced;
    double batch_level[4], batch_difference[4];
    /* Sums over the batches that traced all of it. */
    double level[4], difference[4], squares[4];
} region;

typedef struct survey {
    const verifier *verifier;
    effort effort;
    photic_camera camera;
    photic_settings settings;
    stage stage;
    size_t pixel_count, region_count;
    double typical;
    uint64_t rays;
    region *regions_of[MOST_PIXELS][REGION_KINDS];
    bool wanted[MOST_PIXELS];
    double truth[MOST_PIXELS][4];
    region regions[2 * MOST_PIXELS + 1 + COARSE_BLOCKS * COARSE_BLOCKS + FINE_BLOCKS * FINE_BLOCKS];
} survey;

static photic_status shrink_view(survey *survey, bool direct, photic_error *error) {
    photic_camera *camera = &survey->camera;
    photic_settings *settings = &survey->settings;
    *camera = *survey->verifier->camera;
    *settings = *survey->verifier->settings;
    if (camera->intrinsics_size[0] == 0) {
        camera->intrinsics_size[0] = settings->width;
        camera->intrinsics_size[1] = settings->height;
    }
    double scale = fmin(1, sqrt(MOST_PIXELS / ((double)settings->width * settings->height)));
    settings->width = (uint32_t)fmin(fmax(settings->width * scale, 1), MOST_PIXELS);
    settings->height = (uint32_t)fmin(fmax(settings->height * scale, 1), MOST_PIXELS);
    settings->samples = BATCH_SAMPLES;
    if (direct)
        settings->max_depth = DIRECT_DEPTH;
    survey->pixel_count = (size_t)settings->width * settings->height;
    return stage_prepare(survey->verifier->stage.scene, camera, settings, &survey->stage, error);
}

static region *find_region(survey *survey, region_kind kind, int32_t label) {
    for (size_t i = 0; i < survey->region_count; i++)
        if (survey->regions[i].kind == kind && survey->regions[i].label == label)
            return &survey->regions[i];
    survey->regions[survey->region_count] = (region){.kind = kind, .label = label, .open = true};
    return &survey->regions[survey->region_count++];
}

static void label_pixels(survey *survey) {
    uint32_t width = survey->settings.width, height = survey->settings.height;
    for (uint32_t pixel = 0; pixel < survey->pixel_count; pixel++) {
        uint32_t x = pixel % width, y = pixel / width;
        reference_finding found =
            reference_look(survey->verifier->reference, &survey->stage, x, y, 0);
        int32_t labels[REGION_KINDS] = {
            found.material, (int32_t)found.passes[PHOTIC_PASS_OBJECT][0], 0,
            (int32_t)(y * COARSE_BLOCKS / height * COARSE_BLOCKS + x * COARSE_BLOCKS / width),
            (int32_t)(y * FINE_BLOCKS / height * FINE_BLOCKS + x * FINE_BLOCKS / width)};
        for (region_kind kind = 0; kind < REGION_KINDS; kind++) {
            survey->regions_of[pixel][kind] = find_region(survey, kind, labels[kind]);
            survey->regions_of[pixel][kind]->pixels++;
        }
    }
}

static void trace_reference(survey *survey) {
    uint32_t width = survey->settings.width;
    uint64_t rays = 0;
#pragma omp parallel for num_threads(threads_for_brief_work(true)) schedule(dynamic, 4) reduction(+ : rays)
    for (uint32_t pixel = 0; pixel < survey->pixel_count; pixel++) {
        survey->wanted[pixel] = false;
        for (region_kind kind = 0; kind < REGION_KINDS; kind++)
            survey->wanted[pixel] |= survey->regions_of[pixel][kind]->open;
        double color[4], sum[4] = {0};
        for (uint32_t sample = 0; survey->wanted[pixel] && sample < BATCH_SAMPLES; sample++) {
            rays += reference_sample(survey->verifier->reference, &survey->stage, pixel % width,
                                     pixel / width, sample, 0, color);
            for (int c = 0; c < 4; c++)
                sum[c] += color[c] / BATCH_SAMPLES;
        }
        memcpy(survey->truth[pixel], sum, sizeof sum);
    }
    survey->rays += rays;
}

static void add_pixel(region *region, const float device[4], const double truth[4]) {
    region->traced++;
    for (int c = 0; c < 4; c++) {
        region->batch_level[c] += truth[c] / region->pixels;
        region->batch_difference[c] += (device[c] - truth[c]) / region->pixels;
    }
}

static void end_batch(region *region) {
    bool whole = region->traced == region->pixels;
    region->batches += whole;
    region->traced = 0;
    for (int c = 0; c < 4; c++) {
        if (whole) {
            region->level[c] += region->batch_level[c];
            region->difference[c] += region->batch_difference[c];
            region->squares[c] += region->batch_difference[c] * region->batch_difference[c];
        }
        region->batch_level[c] = region->batch_difference[c] = 0;
    }
}

static photic_status run_batch(survey *survey, uint32_t batch, photic_error *error) {
    uint32_t seed = (uint32_t)hash_mix(survey->verifier->settings->seed) + 2 * batch;
    survey->settings.seed = seed;
    survey->stage.settings.seed = seed + 1;
    photic_picture picture;
    TRY(photic_render(survey->verifier->renderer, &survey->camera, &survey->settings, 0, &picture,
                      error));
    trace_reference(survey);
    if (batch == 0)
        survey->typical = typical_brightness(&picture);
    for (size_t pixel = 0; pixel < survey->pixel_count; pixel++)
        for (region_kind kind = 0; survey->wanted[pixel] && kind < REGION_KINDS; kind++)
            add_pixel(survey->regions_of[pixel][kind], picture.color + 4 * pixel,
                      survey->truth[pixel]);
    photic_picture_free(&picture);
    for (size_t i = 0; i < survey->region_count; i++)
        end_batch(&survey->regions[i]);
    return PHOTIC_OK;
}

/* The value of Student's t that is as rare as `normal` is for a normal variable (Wallace, 1959). */
static double student(double normal, double degrees) {
    return sqrt(degrees * expm1(normal * normal / (degrees - 0.5)));
}

static void name_region(const survey *survey, const region *region, char *text, size_t size) {
    int blocks = region->kind == REGION_COARSE ? COARSE_BLOCKS : FINE_BLOCKS;
    bool material = region->kind == REGION_MATERIAL;
    if (region->kind == REGION_PICTURE)
        snprintf(text, size, "the whole picture");
    else if (region->kind > REGION_PICTURE)
        snprintf(text, size, "block (%d, %d) of %dx%d", region->label % blocks,
                 region->label / blocks, blocks, blocks);
    else if (region->label < 0)
        snprintf(text, size, "the background");
    else {
        const char *name =
            photic_scene_name(survey->stage.scene,
                              material ? PHOTIC_NAME_MATERIAL : PHOTIC_NAME_OBJECT, region->label);
        snprintf(text, size, *name ? "%s %d \"%.60s\"" : "%s %d%s",
                 material ? "material" : "object", region->label, name);
    }
}

/* Whether the region is wrong. Sets `open` and, if it is wrong, `fault`. */
static bool judge_region(const survey *survey, region *region, photic_check *fault) {
    double n = region->batches;
    bool clear = true, is_block = region->kind > REGION_PICTURE;
    for (int c = 0; c < 4; c++) {
        double mean = region->difference[c] / n, truth = region->level[c] / n;
        double noise = sqrt(fmax(region->squares[c] / n - mean * mean, 0) / (n - 1));
        double level = fmax(truth, survey->effort.dark_share * (c < 3 ? survey->typical : 1));
        clear &= fabs(mean) + student(CLEAR_ERRORS, n - 1) * noise <= CLEAR_BIAS * level;
        if (fabs(mean) - student(is_block ? WRONG_BLOCK_ERRORS : WRONG_ERRORS, n - 1) * noise <=
            WRONG_BIAS * level)
            continue;
        char name[100];
        name_region(survey, region, name, sizeof name);
        snprintf(fault->fault, sizeof fault->fault, "%s has %s %.5g, not %.5g (%+.1f%% +- %.1f%%)",
                 name, channel_name(c), truth + mean, truth, 100 * mean / level,
                 100 * noise / level);
        return true;
    }
    region->open = !clear && !is_block && region->pixels >= LEAST_PIXELS;
    return false;
}

/* Reports the wrong region of the most telling kind. */
static photic_check judge_regions(survey *survey) {
    photic_check check = {.compared = survey->region_count}, fault;
    region_kind reported = REGION_KINDS;
    for (size_t i = 0; i < survey->region_count; i++) {
        region *region = &survey->regions[i];
        if (!judge_region(survey, region, &fault)) {
            check.excused += region->open;
            continue;
        }
        check.wrong = MIN(check.wrong + 1, PHOTIC_MOST_FAULTS);
        if (region->kind < reported) {
            reported = region->kind;
            memcpy(check.fault, fault.fault, sizeof check.fault);
        }
    }
    return check;
}

static photic_status run_survey(survey *survey, photic_check *check, photic_error *error) {
    for (uint32_t batch = 0;; batch++) {
        double done = fmax((double)batch / survey->effort.batches,
                           (double)survey->rays / survey->effort.rays);
        if (batch >= LEAST_BATCHES) {
            *check = judge_regions(survey);
            if (check->wrong || !check->excused || done >= 1)
                return PHOTIC_OK;
        }
        TRY(verifier_progress(survey->verifier, fmin(done, 1), error));
        TRY(run_batch(survey, batch, error));
    }
}

photic_status verify_regions(const verifier *verifier, bool direct, photic_check *check,
                             photic_error *error) {
    survey *survey = memory_allocate_zeroed(1, sizeof *survey);
    if (!survey)
        return FAIL_MEMORY(error);
    survey->verifier = verifier;
    survey->effort = direct ? DIRECT_EFFORT : FULL_EFFORT;
    /* A ray costs more in a deeper tree. */
    const uint64_t *placed = verifier->stage.scene->placed;
    double levels = log2(1.0 + (double)kinds_total(placed));
    survey->effort.rays /= fmax(1, levels / SMALL_TREE_LEVELS);
    photic_status status = shrink_view(survey, direct, error);
    if (status == PHOTIC_OK) {
        label_pixels(survey);
        status = run_survey(survey, check, error);
    }
    free(survey);
    return status;
}
