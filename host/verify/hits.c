/* Compares what single rays hit: the passes, and ray queries. */
#include "base/hash.h"
#include "verify/verify.h"

#include <stdio.h>

static const double WEIGHT_TOLERANCE = 0.001;

/* Tolerances, by which a value may be off over an area. */
static const double SLIGHT = 10;

enum {
    QUERY_RAYS = 4096
};

typedef struct pass_rule {
    const char *name;
    int channels;
    double tolerance; /* 0 for a length or an id */
} pass_rule;

/* A single view has no flow. */
static const pass_rule RULES[PHOTIC_PASS_COUNT] = {
    {"depth", 1, 0},      {"distance", 1, 0}, {"position", 3, 0}, {"normal", 3, 0.001},
    {"albedo", 3, 0.001}, {"uv", 2, 0.0001},  {"object", 1, 0},   {"primitive", 1, 0},
    {"part", 1, 0},       {"flow", 0, 0}};

/* The device's answer for one ray, and what the reference has found for it so far. */
typedef struct ray_case {
    double device[PHOTIC_PASS_COUNT][3];
    reference_finding truth;
    bool matched;  /* some trial hit the device's primitive */
    bool has_part; /* and one of those had its part */
    answer_range ranges[PHOTIC_PASS_COUNT][3];
} ray_case;

static void add_trial(ray_case *ray, uint32_t trial, reference_finding found) {
    if (trial == 0)
        ray->truth = found;
    for (int pass = PHOTIC_PASS_OBJECT; pass <= PHOTIC_PASS_PRIMITIVE; pass++)
        if (found.passes[pass][0] != ray->device[pass][0])
            return;
    for (int pass = 0; pass < PHOTIC_PASS_OBJECT; pass++)
        for (int c = 0; c < RULES[pass].channels; c++) {
            double value = found.passes[pass][c];
            if (!ray->matched)
                ray->ranges[pass][c] = (answer_range){value, value};
            range_include(&ray->ranges[pass][c], value);
        }
    ray->matched = true;
    ray->has_part |= found.passes[PHOTIC_PASS_PART][0] == ray->device[PHOTIC_PASS_PART][0];
}

/* Adds to the place that `fault` already names. */
static void describe(photic_check *fault, const ray_case *ray, int pass, int channel) {
    if (!fault)
        return;
    size_t used = strlen(fault->fault);
    snprintf(fault->fault + used, sizeof fault->fault - used, " has %s %.10g, not %.10g",
             RULES[pass].name, ray->device[pass][channel], ray->truth.passes[pass][channel]);
}

static double tolerance_of(const verifier *verifier, int pass, double value, double distance) {
    if (pass > PHOTIC_PASS_POSITION)
        return RULES[pass].tolerance * fmax(1, fabs(value));
    double size = box3_diagonal(verifier->stage.scene->bounds);
    return isfinite(distance) ? LENGTH_TOLERANCE * (size + distance) : 0;
}

static bool judge_case(const verifier *verifier, const ray_case *ray, photic_check *fault) {
    if (!ray->matched) {
        bool same = ray->device[PHOTIC_PASS_OBJECT][0] == ray->truth.passes[PHOTIC_PASS_OBJECT][0];
        describe(fault, ray, same ? PHOTIC_PASS_PRIMITIVE : PHOTIC_PASS_OBJECT, 0);
        return false;
    }
    double distance = ray->ranges[PHOTIC_PASS_DISTANCE][0].low;
    for (int pass = 0; pass < PHOTIC_PASS_OBJECT; pass++)
        for (int c = 0; c < RULES[pass].channels; c++) {
            answer_range range = ray->ranges[pass][c];
            double tolerance = tolerance_of(verifier, pass, range.low, distance);
            if (!range_holds(range, ray->device[pass][c], tolerance)) {
                describe(fault, ray, pass, c);
                return false;
            }
        }
    return true;
}

static double pass_value(const photic_picture *picture, int pass, size_t index) {
    if (pass == PHOTIC_PASS_POSITION)
        return ((const double *)picture->passes[pass])[index];
    if (pass >= PHOTIC_PASS_OBJECT)
        return ((const int32_t *)picture->passes[pass])[index];
    return ((const float *)picture->passes[pass])[index];
}

static bool judge_passes(const verifier *verifier, const void *answers, size_t pixel,
                         uint32_t trials, photic_check *fault) {
    const photic_picture *picture = answers;
    uint32_t x = pixel % picture->width, y = (uint32_t)(pixel / picture->width);
    ray_case ray = {0};
    for (int pass = 0; pass < PHOTIC_PASS_COUNT; pass++)
        for (int c = 0; c < RULES[pass].channels; c++)
            ray.device[pass][c] = pass_value(picture, pass, pixel * RULES[pass].channels + c);
    for (uint32_t trial = 0; trial <= trials; trial++)
        add_trial(&ray, trial, reference_look(verifier->reference, &verifier->stage, x, y, trial));
    if (fault)
        snprintf(fault->fault, sizeof fault->fault, "pixel (%u, %u)", x, y);
    if (ray.matched && !ray.has_part) {
        describe(fault, &ray, PHOTIC_PASS_PART, 0);
        return false;
    }
    return judge_case(verifier, &ray, fault);
}

static int read_passes(const verifier *verifier, const void *answers, size_t pixel,
                       pixel_value *values) {
    const photic_picture *picture = answers;
    reference_finding truth =
        reference_look(verifier->reference, &verifier->stage, pixel % picture->width,
                       (uint32_t)(pixel / picture->width), 0);
    double distance = truth.passes[PHOTIC_PASS_DISTANCE][0];
    int count = 0;
    /* Ids are left out: faces that lie in one plane may change places, and nothing be seen of it.
     */
    for (int pass = 0; pass < PHOTIC_PASS_OBJECT; pass++)
        for (int c = 0; c < RULES[pass].channels; c++) {
            double value = truth.passes[pass][c];
            values[count++] = (pixel_value){
                RULES[pass].name, pass_value(picture, pass, pixel * RULES[pass].channels + c),
                value, SLIGHT * tolerance_of(verifier, pass, value, distance)};
        }
    return count;
}

photic_status verify_passes(const verifier *verifier, const photic_picture *picture,
                            photic_check *check, photic_error *error) {
    return verify_picture_items(verifier, judge_passes, read_passes, picture, check, error);
}

typedef struct query_answers {
    photic_ray64 rays[QUERY_RAYS];
    photic_hit hits[QUERY_RAYS];
    float barycentrics[QUERY_RAYS][2];
    uint8_t blocked[QUERY_RAYS];
} query_answers;

static bool judge_query(const verifier *verifier, const void *given, size_t index, uint32_t trials,
                        photic_check *fault) {
    const query_answers *answers = given;
    const photic_hit *hit = &answers->hits[index];
    ray_case ray = {.device = {[PHOTIC_PASS_DISTANCE] = {hit->t},
                               [PHOTIC_PASS_OBJECT] = {hit->object},
                               [PHOTIC_PASS_PRIMITIVE] = {hit->primitive}}};
    vec3_store(vec3_from_floats(hit->normal), ray.device[PHOTIC_PASS_NORMAL]);
    bool any_agrees = false;
    answer_range weights[2] = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    for (uint32_t trial = 0; trial <= trials; trial++) {
        reference_finding found = reference_query(verifier->reference, &answers->rays[index],
                                                  index >= QUERY_RAYS / 2, trial);
        add_trial(&ray, trial, found);
        for (int i = 0; i < 2 && found.passes[PHOTIC_PASS_PRIMITIVE][0] == hit->primitive; i++)
            range_include(&weights[i], found.barycentrics[i]);
        any_agrees |= answers->blocked[index] == (found.material >= 0);
    }
    if (fault)
        snprintf(fault->fault, sizeof fault->fault, "ray %zu%s", index,
                 any_agrees ? "" : " has the wrong answer for any hit");
    if (!any_agrees || !judge_case(verifier, &ray, fault))
        return false;
    if (fault)
        snprintf(fault->fault, sizeof fault->fault, "ray %zu has the wrong barycentrics", index);
    return range_holds(weights[0], answers->barycentrics[index][0], WEIGHT_TOLERANCE) &&
           range_holds(weights[1], answers->barycentrics[index][1], WEIGHT_TOLERANCE);
}

vec3 point_near(box3 box, uint64_t seed) {
    double shares[3];
    for (int i = 0; i < 3; i++)
        shares[i] = (double)(hash_mix(3 * seed + i + 1) >> 11) * 0x1p-53 - 0.5;
    /* The margin gives a flat scene some thickness. */
    double margin = box3_diagonal(box) / 10;
    vec3 size = vec3_add(vec3_sub(box.high, box.low), (vec3){margin, margin, margin});
    return vec3_add(box3_center(box), vec3_mul(size, vec3_from(shares)));
}

/* Rays between random points in and around the scene. Every other one has limits. */
static photic_ray64 query_ray(box3 bounds, uint64_t index) {
    vec3 origin = point_near(bounds, 2 * index);
    vec3 span = vec3_sub(point_near(bounds, 2 * index + 1), origin);
    photic_ray64 ray = {.t_max = INFINITY};
    vec3_store(origin, ray.origin);
    vec3_store(vec3_normalize(span), ray.direction);
    if (index % 2) {
        ray.t_max = vec3_length(span);
        ray.t_min = ray.t_max / 4;
    }
    return ray;
}

/* The second half of the rays skip hidden backs. */
static photic_status ask(photic_renderer *renderer, query_answers *answers, photic_error *error) {
    for (size_t first = 0; first < QUERY_RAYS; first += QUERY_RAYS / 2) {
        photic_ray_query query =
            RAYS_AS_ARRAYS(answers->rays + first, QUERY_RAYS / 2, PHOTIC_FLOAT64);
        query.skip_hidden_backs = first > 0;
        query.blocked = answers->blocked + first;
        TRY(photic_cast_rays(renderer, &query, error));
        query.blocked = NULL;
        query.hits = answers->hits + first;
        query.barycentrics = answers->barycentrics[first];
        TRY(photic_cast_rays(renderer, &query, error));
    }
    return PHOTIC_OK;
}

photic_status verify_queries(const verifier *verifier, photic_check *check, photic_error *error) {
    query_answers *answers = memory_allocate(1, sizeof *answers);
    if (!answers)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < QUERY_RAYS; i++)
        answers->rays[i] = query_ray(verifier->stage.scene->bounds, i);
    photic_status status = ask(verifier->renderer, answers, error);
    if (status == PHOTIC_OK)
        status = verify_items(verifier, judge_query, answers, QUERY_RAYS, NULL, check, error);
    free(answers);
    return status;
}
