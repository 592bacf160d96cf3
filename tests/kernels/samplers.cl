/* Lays the kernels' samplers and densities open to test_samplers.c, which includes the top half. */
enum {
    PROBE_COSINE,
    PROBE_BSDF,
    PROBE_SKY,
    PROBE_EMITTERS,
    PROBE_BEACONS, /* whose choice table is in place of the sky, with them at FIRST_BEACON */
    PROBE_CHOICE,  /* from a table in place of the sky: the index and the leftover */
    PROBE_INDEXED_CHOICE,
    PROBE_PIXELS, /* the first point of many pixels */
    PROBE_SAMPLES /* one pixel's points, and in z the x of the next purpose */
};

#define FIRST_BEACON 16

typedef struct probe {
    unsigned kind, seed;
    unsigned material, is_back; /* of a surface that faces +y */
    unsigned step, purpose;
    float vector[3]; /* the cosine's normal, the BSDF's view, or the point that emitters light */
} probe;

/* Drawing gives a direction, its density and its weight. Evaluating takes the direction, and gives
 * its density and what the weight is an estimate of. */
typedef struct probe_item {
    float direction[3], density, value[3], unused;
} probe_item;

#ifdef __OPENCL_VERSION__
#define FOR_PATH true
#include "integrate/path.cl"

typedef struct reading {
    vec direction, value;
    real density;
} reading;

INLINE vec probe_vector(probe p) {
    return vec_of(p.vector[0], p.vector[1], p.vector[2]);
}

SHARED void probe_bsdf(const path_scene *w, probe p, bsdf *b) {
    place where = {all_if(true), all_if(p.is_back)};
    where.material = p.material;
    surface at = {where.live, where.is_back};
    material_at(&w->scene, &where, 0, true, &at.material);
    at.normal = at.geometric = vec_of(0.0f, 1.0f, 0.0f);
    at.facing = p.vector[1];
    at.clearcoat_normal = vec_unit(vec_of(0.1f, 1.0f, -0.05f));
    at.grain = vec_of(0.28f, 0.0f, 0.96f);
    at.anisotropy = MATERIAL_REAL(&w->scene, &at.material, anisotropy);
    at.color = MATERIAL_VEC(&w->scene, &at.material, color);
    reach_surface(&w->scene, 0, ior_at(&w->scene, &at), 0.0f, vec_all(1.0f), &at);
    bsdf_at(&w->scene, w->albedo, &at, probe_vector(p), b);
}

INLINE beacon_set probe_beacons(const path_scene *w) {
    beacon_set set = {FIRST_BEACON, w->sky[0]};
    return set;
}

INLINE void draw(const path_scene *w, probe p, whole index, reading *r) {
    sampler random = sampler_for(index & 255, index >> 8, 0, p.seed);
    if (p.kind == PROBE_SAMPLES)
        random = sampler_for(3, 5, index, p.seed);
    sample_2d point = draw_2d(&random, p.step, p.purpose),
              other = draw_2d(&random, p.step, p.purpose + 1);
    vec given = probe_vector(p);
    if (p.kind == PROBE_COSINE) {
        r->direction = cosine_direction(given, fractions(point));
        r->density = vec_dot(given, r->direction) * M_1_PI_F;
        r->value = vec_all(1.0f);
    } else if (p.kind == PROBE_BSDF) {
        bsdf b;
        probe_bsdf(w, p, &b);
        bounce next = sample_bsdf(&b, fraction(other.x), fractions(point),
                                  cosine_direction(b.normal, fractions(point)));
        r->direction = next.direction, r->density = next.density, r->value = next.weight;
    } else if (p.kind == PROBE_SKY || p.kind == PROBE_EMITTERS) {
        arrival a;
        if (p.kind == PROBE_SKY) {
            sample_sky(w->view, w->sky, point, &a, &r->density);
        } else {
            choice source = choose_indexed(w->scene.emitters, w->view->emitters, emitter_sources(w),
                                           ticket_from(point.x), fraction(other.y));
            sample_emitter(&w->scene, w->view, &given, &source, point, &a, &r->density);
        }
        r->direction = a.direction, r->value = vec_scale(a.strength, 1.0f / r->density);
    } else if (p.kind == PROBE_BEACONS) {
        choice picked = choose_indexed(w->sky, 0, w->sky[0], ticket_from(point.x), 0.5f);
        duo u = duo_of(picked.leftover, fraction(point.y));
        aim_at_beacon(w->sky, probe_beacons(w), picked.index, &given, &u, &r->direction);
        beacons_density(w->sky, probe_beacons(w), 1, &given, &r->direction, &r->density);
        r->value = vec_all(1.0f);
    } else if (p.kind == PROBE_CHOICE || p.kind == PROBE_INDEXED_CHOICE) {
        whole ticket = ticket_from(point.x);
        choice picked = p.kind == PROBE_CHOICE
                            ? choose(w->sky, 0, w->sky[0], ticket, fraction(point.y))
                            : choose_indexed(w->sky, 0, w->sky[0], ticket, fraction(point.y));
        r->direction = vec_of(to_real(picked.index), picked.leftover, picked.chance);
        r->density = choice_chance(w->sky, 0, picked.index);
    } else {
        r->direction = vec_of(fraction(point.x), fraction(point.y), fraction(other.x));
    }
}

INLINE void look_at_emitters(const path_scene *w, vec from, reading *r) {
    group g = {0};
    uint lanes = row_bits(all_if(true), 0);
    set_row_rays(&g, 0, from, r->direction, INFINITY);
    trace_apart(&w->scene, &g, lanes, 0, false);
    place at = row_place(&w->scene, &g, lanes_that_hit(&g, lanes), 0);
    material_ref f;
    material_at(&w->scene, &at, 0, true, &f);
    r->value = emission_of(&w->scene, &f, at.is_back);
    finding found;
    find_emitter(&w->scene, &at, &from, &r->direction, IN_ROW(real, g.t, 0), &found);
    r->density = or_zero(
        at.live, found.density * choice_chance(w->scene.emitters, w->view->emitters, found.source));
}

INLINE void evaluate(const path_scene *w, probe p, reading *r) {
    if (p.kind == PROBE_COSINE) {
        r->density = at_least(vec_dot(probe_vector(p), r->direction), 0.0f) * M_1_PI_F;
        r->value = vec_all(r->density);
    } else if (p.kind == PROBE_BSDF) {
        bsdf b;
        probe_bsdf(w, p, &b);
        tuple response = bsdf_response(&b, r->direction);
        r->value = response.xyz, r->density = response.w;
    } else if (p.kind == PROBE_BEACONS) {
        vec from = probe_vector(p);
        beacons_density(w->sky, probe_beacons(w), 1, &from, &r->direction, &r->density);
        r->value = vec_all(r->density);
    } else if (p.kind == PROBE_SKY) {
        finding found;
        look_at_sky(w->view, w->sky, &r->direction, &r->value, &found);
        r->density = whole_sky_density(w->view, w->sky, found);
    } else {
        look_at_emitters(w, probe_vector(p), r);
    }
}

/* A work-item has one row of items. */
__kernel void run_probe(SCENE_PARAMETERS, view v, const __global uint *sky,
                        const __global float2 *albedo, probe p, uint draws,
                        __global probe_item *items) {
    path_scene w = {SCENE_FROM_PARAMETERS(v->root), v, sky, albedo};
    uint first = get_global_id(0) * sizeof(real) / sizeof(float);
    reading r = {READ_VEC(items, LANE_NUMBERS + first, direction)};
    if (draws)
        draw(&w, p, LANE_NUMBERS + first, &r);
    else
        evaluate(&w, p, &r);
    FOR_EACH_TRUE (i, all_if(true)) {
        vstore3(vec_lane(&r.direction, i), 0, items[first + i].direction);
        vstore3(vec_lane(&r.value, i), 0, items[first + i].value);
        items[first + i].density = LANE(float, r.density, i);
    }
}
#endif
