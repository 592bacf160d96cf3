/* The phong and ao integrators. Each stage runs over all of a work-item's lanes before the next,
 * so that the rays between the stages can be traced as a group. */
#include "escape.cl"
#include "traverse.cl"

#define LEAST_WEIGHT 0x1p-12f

/* Going on with the lighter branch at least halves the weight, unless a material gives out more
 * light than it takes in, so few branches ever wait. */
#define MOST_WAITING 16

/* A ray that is yet to be followed, and its weight in the pixel. */
typedef struct branch {
    float3 origin, direction, weight;
    uint depth; /* surfaces before it: 0 while it is a camera ray */
} branch;

/* One pixel's sample in progress. */
typedef struct lane_state {
    float4 color;
    float3 weight;
    uint depth, waiting;
    sampler random;
    /* The point being lit, with its terms times the weight. */
    surface at;
    float3 view, ambient, diffuse, specular;
    float shininess;
    shadow_query shadow;
} lane_state;

typedef struct phong_state {
    lane_state lanes[LANES];
    group rays, shadows;
    tally tally;
} phong_state;

/* The stack is apart from the state, which a GPU can then keep in registers. */
typedef branch branch_stacks[MOST_WAITING][LANES];

INLINE void add_branch(branch_stacks stacks, lane_state *state, uint lane, branch next) {
    float weight = largest(next.weight);
    if (weight < LEAST_WEIGHT || state->waiting == MOST_WAITING)
        return;
    uint place = state->waiting++;
    if (place && largest(stacks[place - 1][lane].weight) < weight) {
        stacks[place][lane] = stacks[place - 1][lane];
        place--;
    }
    stacks[place][lane] = next;
}

INLINE void add_mirror_and_glass(branch_stacks stacks, lane_state *state, uint lane,
                                 float3 reflection, float3 transmission) {
    const surface *at = &state->at;
    float3 normal = bent_normal(at, state->view);
    if (largest(transmission) > 0.0f) {
        float eta = at->is_back ? 1.0f / at->material->ior : at->material->ior;
        branch through = {origin_beyond(at), -state->view, transmission, state->depth + 1};
        if (!(at->material->flags & MATERIAL_THIN)) {
            through.direction = refract(state->view, normal, eta);
            if (refracted_cosine2(dot3(state->view, normal), eta) < 0.0f) {
                reflection += transmission;
                through.weight = 0.0f;
            }
        }
        add_branch(stacks, state, lane, through);
    }
    branch back = {origin_before(at), mirror(state->view, normal), reflection, state->depth + 1};
    add_branch(stacks, state, lane, back);
}

/* Adds what needs no light, and queues the rays that follow. True if the point is to be lit. */
INLINE bool meet_surface(const scene *s, view v, const ray *r, const hit *h, branch_stacks stacks,
                         lane_state *state, uint lane) {
    surface *at = &state->at;
    surface_at(s, r, h, false, at);
    float3 weight = state->weight * absorption_at(at, h->t);
    if (HAS_TEXTURES && at->tint.w < 1.0f) {
        branch through = {origin_beyond(at), r->direction, weight * (1.0f - at->tint.w),
                          state->depth};
        add_branch(stacks, state, lane, through);
        weight *= at->tint.w;
    }
    if (at->material->flags & MATERIAL_UNLIT) {
        state->color.xyz += weight * surface_color(at);
        return false;
    }
    state->color.xyz += weight * emission_of(s, at->material, at->is_back, at->coordinates);
    phong terms = phong_at(s, at);
    state->view = -r->direction;
    state->ambient = weight * terms.ambient;
    state->diffuse = weight * terms.diffuse;
    state->specular = weight * terms.specular;
    state->shininess = terms.shininess;
    if (state->depth + 1 < v->max_depth && largest(terms.reflection + terms.transmission) > 0.0f)
        add_mirror_and_glass(stacks, state, lane, weight * terms.reflection,
                             weight * terms.transmission);
    return true;
}

INLINE void escape(const scene *s, view v, const __global float *sky, const ray *r,
                   lane_state *state, tally *rays) {
    if (!r->from_camera) {
        state->color.xyz += state->weight * background(v, sky, r->direction, false);
        return;
    }
    float4 seen = escaped_camera_ray(s, v, sky, r, state->random, rays);
    state->color += (float4)(state->weight * seen.xyz, largest(state->weight) * (seen.w - 1.0f));
}

/* Sets the light at stake and its shadow ray. False if there is nothing to decide. */
INLINE bool prepare_light(view v, const __global light_record *light, lane_state *state,
                          group *shadows, uint lane) {
    const surface *at = &state->at;
    arrival a = light_arrival(light, at->position);
    state->color.xyz += a.strength * light->ambient * state->ambient;
    float cosine = dot3(at->normal, a.direction);
    bool casts_shadows = v->flags & VIEW_SHADOWS;
    if (casts_shadows && cosine <= 0.0f)
        return false;
    float3 response = state->diffuse * greater(cosine, 0.0f);
    if (largest(state->specular) > 0.0f) {
        float3 halfway = a.direction + state->view;
        float closeness = saturate(dot3(at->normal, halfway) * rsqrt(dot3(halfway, halfway)));
        response += state->specular * (state->shininess == 0.0f ? 1.0f
                                       : closeness == 0.0f
                                           ? 0.0f
                                           : native_powr(closeness, state->shininess));
    }
    state->shadow.at_stake = a.strength * response;
    if (!casts_shadows)
        state->color.xyz += state->shadow.at_stake;
    if (!casts_shadows || largest(state->shadow.at_stake) <= 0.0f)
        return false;
    ask_shadow(at->position, origin_toward(at, a.direction), a, &state->shadow, shadows, lane);
    return true;
}

INLINE bool prepare_occlusion(view v, uint step, lane_state *state, group *shadows, uint lane) {
    if (largest(state->ambient) <= 0.0f)
        return false;
    uint2 bits = draw_bits(state->random, step).s67;
    float3 direction = cosine_direction(state->at.normal, FRACTION(float2, bits));
    state->shadow.reach = v->ao_distance;
    set_lane_ray(shadows, lane, origin_toward(&state->at, direction), direction, v->ao_distance);
    return true;
}

/* Round -1 is ambient occlusion, which scales the ambient term for the lights that follow. */
INLINE void light_points(const scene *s, view v, uint step, uint lit, phong_state *all) {
    for (int round = v->flags & VIEW_OCCLUSION ? -1 : 0; round < (int)v->light_count; round++) {
        uint asking = 0;
        FOR_EACH_LANE(lane, lit) {
            lane_state *state = &all->lanes[lane];
            bool asks = round < 0 ? prepare_occlusion(v, step, state, &all->shadows, lane)
                                  : prepare_light(v, light_of(v, round), state, &all->shadows, lane);
            asking |= (uint)asks << lane;
        }
        if (!asking)
            continue;
        all->tally.shadow += popcount(asking);
        trace_group(s, &all->shadows, asking, true);
        FOR_EACH_LANE(lane, asking) {
            lane_state *state = &all->lanes[lane];
            float3 share = shadow_answer(s, &state->shadow, &all->shadows, lane);
            if (round < 0)
                state->ambient *= share;
            else
                state->color.xyz += state->shadow.at_stake * share;
        }
    }
    FOR_EACH_LANE(lane, lit)
        all->lanes[lane].color.xyz += all->lanes[lane].ambient * load3(v->ambient);
}

INLINE void start_sample(view v, uint2 pixel, uint sample, float2 offset, phong_state *all,
                         uint lane) {
    lane_state *state = &all->lanes[lane];
    ray r;
    if (v->flags & (VIEW_OCCLUSION | VIEW_LENS | VIEW_FLOOR))
        state->random = sampler_for(pixel, sample, v->seed);
    if (v->flags & (VIEW_OCCLUSION | VIEW_LENS)) {
        uint4 bits = draw_bits(state->random, 0).lo;
        float4 u = FRACTION(float4, bits);
        r = random_camera_ray(v, pixel, v->flags & VIEW_OCCLUSION ? u : (float4)(offset, u.zw));
    } else {
        r = camera_ray(v, pixel, offset, (float2)(0.0f));
    }
    set_lane_ray(&all->rays, lane, r.origin, r.direction, INFINITY);
    state->color = (float4)(0.0f, 0.0f, 0.0f, 1.0f);
    state->weight = 1.0f;
    state->depth = state->waiting = 0;
}

/* Gives each of `lanes` its next ray, and returns those that have one. */
INLINE uint take_branches(branch_stacks stacks, uint lanes, phong_state *all) {
    uint going = 0;
    all->rays.from_camera = 0;
    FOR_EACH_LANE(lane, lanes) {
        lane_state *state = &all->lanes[lane];
        if (!state->waiting)
            continue;
        branch next = stacks[--state->waiting][lane];
        set_lane_ray(&all->rays, lane, next.origin, next.direction, INFINITY);
        state->weight = next.weight;
        state->depth = next.depth;
        going |= 1U << lane;
        all->rays.from_camera |= (uint)(next.depth == 0) << lane;
    }
    all->tally.secondary += popcount(going);
    return going;
}

/* Bounds the work for a sample between materials that give out more light than they take in. */
#define MOST_RAYS (1U << 16)

/* Leaves one sample's colour in each lane of the patch. */
INLINE void phong_sample(const scene *s, view v, const __global float *sky, launch_record launch,
                         patch p, uint sample, __global float *guides, phong_state *all) {
    branch_stacks stacks;
    float2 offset = v->flags & VIEW_CENTERED ? (float2)(0.5f) : pattern_point(sample);
    FOR_EACH_LANE(lane, p.lanes)
        start_sample(v, patch_pixel(p, lane), sample, offset, all, lane);
    all->rays.from_camera = ALL_LANES;
    all->shadows.from_camera = 0;
    uint going = p.lanes;
    for (uint step = 0; going && step < MOST_RAYS; step++) {
        trace_group(s, &all->rays, going, false);
        uint lit = 0;
        FOR_EACH_LANE(lane, going) {
            lane_state *state = &all->lanes[lane];
            ray r = lane_ray(&all->rays, lane);
            hit h = lane_hit(&all->rays, lane);
            if (h.part == NONE)
                escape(s, v, sky, &r, state, &all->tally);
            else
                lit |= (uint)meet_surface(s, v, &r, &h, stacks, state, lane) << lane;
            if (guides && step == 0)
                add_guides(guides, band_index(v, launch, patch_pixel(p, lane)), sample,
                           h.part == NONE ? background(v, sky, r.direction, true)
                                          : surface_color(&state->at),
                           h.part == NONE ? (float3)(0.0f) : state->at.normal);
        }
        if (lit)
            light_points(s, v, step, lit, all);
        going = take_branches(stacks, going, all);
    }
}
