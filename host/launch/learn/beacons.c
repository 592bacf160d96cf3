/* Expectation-maximisation over lines. Where along its ray the light was is a hidden variable, so a
 * beacon comes to rest where rays cross: on a lit wall, in a window, or behind a mirror. That is
 * the idea of Rath et al., "Focal Path Guiding for Light Transport Simulation", 2023. */
#include "launch/learn/beacons.h"

#include "flatten/cluster.h"

#include <string.h>

enum {
    BLOCK = 64,       /* rays at a time */
    MOST_RAYS = 3072, /* that are fitted to */
    ROUNDS = 8
};

/* A beacon's radius, in standard deviations. */
static const double RADIUS = 1.7;
/* No axis is shorter than these shares of the whole, and of the distance that it is seen from. */
static const double FLATTEST = 0.05, SHARPEST = 0.004;
/* A few rays show less of a beacon than there is. This over their number is added to its variance.
 */
static const double DOUBT = 0.3;
/* A beacon needs this many rays, and this share of the light. */
static const double FEWEST_RAYS = 3, LEAST_SHARE = 0.004;
/* The most of all light that one ray counts for, and the least that is left unexplained. */
static const double HEAVIEST_RAY = 0.02, LEAST_REST = 0.1;

static inline float inverse_root(float x) {
    return 1 / sqrtf(x);
}

/* Of positive numbers. Comparing them as floats would keep GCC from using vectors. */
static inline float at_most(float x, float limit) {
    union {
        float number;
        int32_t bits;
    } own = {x}, most = {limit};
    own.bits = MIN(own.bits, most.bits);
    return own.number;
}

DEFINE_BEACON_DENSITY(static inline, float, , inverse_root, at_most)

typedef struct ray_block {
    size_t count;
    float origins[3][BLOCK], directions[3][BLOCK];
    float densities[MOST_BEACONS][BLOCK];
    float totals[BLOCK]; /* of those by their shares, and the rival's by the rest */
} ray_block;

static void load_block(const beacon_list *beacons, const lesson *lessons, const glimpse *rays,
                       size_t count, ray_block *block) {
    block->count = MIN(count, BLOCK);
    for (size_t i = 0; i < BLOCK; i++) {
        const glimpse *ray = &rays[MIN(i, count - 1)];
        for (int axis = 0; axis < 3; axis++) {
            block->origins[axis][i] = lessons[ray->lesson].position[axis];
            block->directions[axis][i] = ray->direction[axis];
        }
        block->totals[i] = beacons->rest * ray->rival;
    }
    for (uint32_t k = 0; k < beacons->count; k++) {
        beacon_record own = beacons->records[k];
        float share = beacons->shares[k];
#pragma omp simd
        for (size_t i = 0; i < BLOCK; i++) {
            block->densities[k][i] = beacon_density(
                &own, block->origins[0][i], block->origins[1][i], block->origins[2][i],
                block->directions[0][i], block->directions[1][i], block->directions[2][i]);
            block->totals[i] += share * block->densities[k][i];
        }
    }
}

/* Weighted sums over points, which are taken from `anchor`. */
typedef struct moments {
    vec3 anchor, sum;
    double weight, weight2, distance;
    double products[3][3]; /* on and below the diagonal */
} moments;

static void add_products(moments *own, vec3 v, double weight) {
    own->products[0][0] += weight * v.x * v.x, own->products[1][0] += weight * v.y * v.x;
    own->products[1][1] += weight * v.y * v.y, own->products[2][0] += weight * v.z * v.x;
    own->products[2][1] += weight * v.z * v.y, own->products[2][2] += weight * v.z * v.z;
}

static void add_point(moments *own, vec3 point, double distance, double weight) {
    vec3 offset = vec3_sub(point, own->anchor);
    own->weight += weight, own->weight2 += weight * weight, own->distance += weight * distance;
    own->sum = vec3_add_scaled(own->sum, offset, weight);
    add_products(own, offset, weight);
}

static vec3 to_ball(const beacon_record *beacon, vec3 v) {
    const float *on = beacon->diagonal, *below = beacon->below;
    return (vec3){on[0] * v.x, below[0] * v.x + on[1] * v.y,
                  below[1] * v.x + below[2] * v.y + on[2] * v.z};
}

/* Adds the stretch of a ray that the beacon takes the light to have come from. */
static void add_ray(moments *own, const beacon_record *beacon, vec3 origin, vec3 direction,
                    double weight) {
    vec3 along = to_ball(beacon, direction);
    double inverse = 1 / vec3_dot(along, along);
    double distance = vec3_dot(along, to_ball(beacon, vec3_sub(own->anchor, origin))) * inverse;
    distance = MAX(distance, 0);
    add_point(own, vec3_add_scaled(origin, direction, distance), distance, weight);
    add_products(own, direction, weight * inverse / (RADIUS * RADIUS));
}

/* The matrix is the inverse of the covariance's Cholesky factor. False if there is no such beacon.
 */
static bool shape_beacon(moments own, beacon_record *beacon) {
    double rays = own.weight * own.weight / own.weight2;
    if (!(rays >= FEWEST_RAYS))
        return false;
    vec3 mean = vec3_scale(own.sum, 1 / own.weight);
    add_products(&own, mean, -own.weight);
    double(*c)[3] = own.products, least = SHARPEST * own.distance;
    double blur = (FLATTEST * FLATTEST + DOUBT / rays) * (c[0][0] + c[1][1] + c[2][2]) +
                  least * least / own.weight;
    double xx = sqrt(c[0][0] + blur), yx = c[1][0] / xx, zx = c[2][0] / xx;
    double yy = sqrt(c[1][1] + blur - yx * yx), zy = (c[2][1] - zx * yx) / yy;
    double zz = sqrt(c[2][2] + blur - zx * zx - zy * zy);
    double scale = sqrt(own.weight) / RADIUS;
    *beacon = (beacon_record){0};
    vec3_store_floats(vec3_add(own.anchor, mean), beacon->center);
    vec3_store_floats((vec3){scale / xx, scale / yy, scale / zz}, beacon->diagonal);
    vec3_store_floats(
        vec3_scale((vec3){-yx * zz, yx * zy - yy * zx, -zy * xx}, scale / (xx * yy * zz)),
        beacon->below);
    beacon->scale =
        beacon->diagonal[0] * beacon->diagonal[1] * beacon->diagonal[2] * (float)(4 / M_PI);
    /* Device space is about 1 across. Within these bounds no density overflows. */
    return beacon->scale > 1e-12F && beacon->scale < 1e18F;
}

/* Replaces the beacons. `total` is the weight of all rays. */
static void shape_beacons(const moments *sums, uint32_t count, double total, beacon_list *beacons) {
    beacons->count = 0;
    double rest = 1;
    for (uint32_t k = 0; k < count; k++)
        if (sums[k].weight > LEAST_SHARE * total &&
            shape_beacon(sums[k], &beacons->records[beacons->count]))
            rest -= beacons->shares[beacons->count++] = (float)(sums[k].weight / total);
    beacons->rest = (float)(MAX(rest, LEAST_REST));
}

/* The rays that beacons are fitted to. The `light` of each is its weight. */
typedef struct fitting {
    const sightings *seen;
    glimpse *rays;
    size_t count;
    double total;
} fitting;

/* Between the light that a ray adds to the picture, and the noise that it would without beacons. */
static double stake_of(const sightings *seen, const glimpse *ray) {
    double shown = (double)seen->cares[ray->lesson] * ray->light;
    return shown * sqrt(shown * ray->density / ray->rival);
}

/* Takes the heavy rays, and of the light ones a few that stand for the others. */
static void draw_rays(fitting *fit, float *stakes) {
    const glimpse_list *all = fit->seen->glimpses;
    double total = 0, most = INFINITY;
    for (size_t i = 0; i < all->count; i++) {
        double stake = stake_of(fit->seen, &all->items[i]);
        stakes[i] = (float)MIN(stake, 1e30);
    }
    for (int pass = 0; pass < 4; pass++) {
        most = pass ? total * fmax(HEAVIEST_RAY, 2.0 / (double)all->count) : most, total = 0;
        for (size_t i = 0; i < all->count; i++)
            total += MIN(stakes[i], most);
    }
    double step = total / (double)MOST_RAYS, owed = 0;
    for (size_t i = 0; i < all->count && fit->count < MOST_RAYS && step > 0; i++) {
        double stake = MIN(stakes[i], most);
        if (stake < step && (owed += stake) < step)
            continue;
        owed -= stake < step ? step : 0;
        fit->rays[fit->count] = all->items[i];
        fit->total += fit->rays[fit->count++].light = (float)(MAX(stake, step) / step);
    }
}

static vec3 origin_of(const fitting *fit, const glimpse *ray) {
    return vec3_from_floats(fit->seen->lessons[ray->lesson].position);
}

static double likely_length(const fitting *fit, const glimpse *ray) {
    if (isfinite(ray->length))
        return ray->length;
    box3 room = fit->seen->room;
    double length = box3_diagonal(room);
    for (int axis = 0; axis < 3; axis++) {
        double side = vec3_at(ray->direction[axis] < 0 ? room.low : room.high, axis);
        length =
            fmin(length, fabs((side - vec3_at(origin_of(fit, ray), axis)) / ray->direction[axis]));
    }
    return length;
}

static void place_first(const fitting *fit, uint32_t most, cluster_point *ends,
                        beacon_list *beacons) {
    for (uint32_t i = 0; i < fit->count; i++) {
        const glimpse *ray = &fit->rays[i];
        ends[i] = (cluster_point){.id = i, .weight = ray->light};
        vec3_store_floats(vec3_add_scaled(origin_of(fit, ray), vec3_from_floats(ray->direction),
                                          likely_length(fit, ray)),
                          ends[i].position);
    }
    cluster clusters[MOST_BEACONS];
    moments sums[MOST_BEACONS] = {0};
    uint32_t count = cluster_points(ends, (uint32_t)fit->count, most, clusters);
    for (uint32_t k = 0; k < count; k++) {
        const cluster_point *own = ends + clusters[k].first;
        sums[k] = (moments){.anchor = vec3_from_floats(own->position)};
        for (uint32_t i = 0; i < clusters[k].count; i++)
            add_point(&sums[k], vec3_from_floats(own[i].position),
                      likely_length(fit, &fit->rays[own[i].id]), own[i].weight);
    }
    shape_beacons(sums, count, fit->total, beacons);
}

static void refine(const fitting *fit, beacon_list *beacons) {
    moments sums[MOST_BEACONS] = {0};
    for (uint32_t k = 0; k < beacons->count; k++)
        sums[k] = (moments){.anchor = vec3_from_floats(beacons->records[k].center)};
    ray_block block;
    for (size_t first = 0; first < fit->count; first += BLOCK) {
        const glimpse *rays = fit->rays + first;
        load_block(beacons, fit->seen->lessons, rays, fit->count - first, &block);
        for (uint32_t k = 0; k < beacons->count; k++)
            for (size_t i = 0; i < block.count; i++) {
                float own = beacons->shares[k] * block.densities[k][i];
                if (own > 0.02F * block.totals[i])
                    add_ray(&sums[k], &beacons->records[k], origin_of(fit, &rays[i]),
                            vec3_from_floats(rays[i].direction),
                            rays[i].light * own / block.totals[i]);
            }
    }
    shape_beacons(sums, beacons->count, fit->total, beacons);
}

photic_status beacons_fit(const sightings *seen, uint32_t most, beacon_list *beacons,
                          photic_error *error) {
    *beacons = (beacon_list){.rest = 1};
    fitting fit = {seen, .rays = memory_allocate(MOST_RAYS, sizeof *fit.rays)};
    cluster_point *ends = memory_allocate(MOST_RAYS, sizeof *ends);
    float *stakes = memory_allocate(seen->glimpses->count + 1, sizeof *stakes);
    bool has_memory = fit.rays && ends && stakes;
    if (has_memory)
        draw_rays(&fit, stakes);
    if (fit.count)
        place_first(&fit, most, ends, beacons);
    for (int round = 0; round < ROUNDS && beacons->count; round++)
        refine(&fit, beacons);
    free(fit.rays);
    free(ends);
    free(stakes);
    return has_memory ? PHOTIC_OK : FAIL_MEMORY(error);
}

void beacons_add_vast(beacon_list *beacons) {
    float size = 1024;
    beacons->shares[beacons->count] = 0;
    beacons->records[beacons->count++] =
        (beacon_record){.center = {0, size / 32, 0},
                        .scale = (float)(4 / M_PI) / (size * size * size),
                        .diagonal = {1 / size, 1 / size, 1 / size}};
}

void beacons_share_out(const beacon_list *beacons, const sightings *seen, beacon_visitor *visit,
                       void *context) {
    const glimpse_list *all = seen->glimpses;
    ray_block block;
    for (size_t first = 0; first < all->count; first += BLOCK) {
        load_block(beacons, seen->lessons, all->items + first, all->count - first, &block);
        for (size_t i = 0; i < block.count; i++) {
            const glimpse *ray = &all->items[first + i];
            float squares[MOST_BEACONS], light = ray->light / block.totals[i];
            for (uint32_t k = 0; k < beacons->count; k++) {
                float own = light * beacons->shares[k];
                squares[k] = own * own * ray->density * block.densities[k][i];
            }
            visit(context, ray, squares, beacons->rest * ray->rival / block.totals[i]);
        }
    }
}
