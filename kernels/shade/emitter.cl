/* Glowing triangles and spheres as lights. A part is picked by its power, then a primitive. */
#include "shade/light.cl"
#include "shade/material.cl"

/* The emitter table of each lane's part. Idle lanes must be on a glowing part too. */
typedef struct emitter {
    whole table, count;
    real chance;
} emitter;

INLINE emitter emitter_of(const scene *s, whole part) {
    whole table = READ_WHOLE(s->parts, part, emitter);
    emitter e = {table, word_at(s->words, table), READ_REAL(s->parts, part, emitter_chance)};
    return e;
}

/* In the form that leaf_primitive gives. */
INLINE triangle emitter_primitive(const scene *s, const place *at, emitter e) {
    truth is_sphere = on_sphere(at);
    whole first =
        choice_end(e.table, e.count) + at->primitive * (is_sphere ? (whole)(4) : (whole)(9));
    triangle t = {floats_at(s->words, first).xyz, floats_at(s->words, first + 3).xyz,
                  floats_at(s->words, index_if(at->live & !is_sphere, first + 6)).xyz};
    return t;
}

/* A sphere as seen from a point, in the space where it is round. */
typedef struct cone {
    vec to_center;
    real sine2; /* of its half angle */
    real cap;   /* 1 - its cosine, or 0 from inside, where the sphere is not sampled */
} cone;

INLINE cone cone_toward(const scene *s, const place *at, triangle sphere, vec from) {
    truth is_moved = on_instance(at);
    if (HAS(INSTANCES) && some(is_moved))
        from = vec_pick(is_moved, move_point(placement_of(s, at, is_moved, TO_LOCAL), from), from);
    cone c = {vec_sub(sphere.a, from)};
    c.sine2 = square(sphere.b.x) / vec_dot(c.to_center, c.to_center);
    c.cap = or_zero(c.sine2 < 0.9999f, c.sine2 / (1.0f + sqrt(1.0f - c.sine2)));
    return c;
}

/* The unit normal where a uniform direction within the cone first meets the sphere. */
INLINE vec sample_cone(cone c, duo u) {
    real drop = u.x * c.cap, sine2 = drop * (2.0f - drop);
    real cosine = sine2 * rsqrt(c.sine2) + (1.0f - drop) * sqrt(saturate(1.0f - sine2 / c.sine2));
    return from_frame(frame_about(vec_negate(vec_unit(c.to_center))),
                      sphere_point(saturate(cosine), u.y));
}

/* Per solid angle at `from`, of a point of a primitive that lies `distance` along `direction`. */
INLINE real primitive_density(const scene *s, const place *at, triangle own, vec from,
                              vec direction, real distance) {
    /* A linear map M changes solid angles by |det M| / |M direction|^3. */
    real stretch = 1.0f;
    truth is_moved = on_instance(at);
    if (HAS(INSTANCES) && some(is_moved)) {
        frame m = placement_of(s, at, is_moved, TO_LOCAL).rows;
        vec moved = vec_pick(is_moved, into_frame(m, direction), direction);
        real length = sqrt(vec_dot(moved, moved)), scale = 1.0f / length;
        real volume =
            vec_dot(vec_scale(m.x, scale), vec_cross(vec_scale(m.y, scale), vec_scale(m.z, scale)));
        stretch = is_moved ? fabs(volume) : stretch;
        direction = vec_scale(moved, scale);
        distance *= length;
    }
    real density =
        2.0f * square(distance) / at_least(fabs(vec_dot(area_normal(own), direction)), 1e-30f);
    if (HAS(SPHERES) && some(on_sphere(at))) {
        real cap = cone_toward(s, at, own, from).cap;
        density = on_sphere(at) ? or_zero(cap > 0.0f, 0.5f * M_1_PI_F / cap) : density;
    }
    return density * stretch;
}

/* The density with which sample_emitter, from `from`, gives each hit. It never gives the inside of
 * a sphere. The live lanes must be on glowing parts. */
SHARED real emitter_density(const scene *s, view v, const place *at, const vec *from,
                            const vec *direction, real distance) {
    uint any_emitter = s->words[v->emitters + s->words[v->emitters] + 2];
    emitter e = emitter_of(s, at->live ? at->part : (whole)(any_emitter));
    real density =
        primitive_density(s, at, emitter_primitive(s, at, e), *from, *direction, distance);
    return or_zero(!(on_sphere(at) & at->is_back),
                   e.chance * choice_chance(s->words, e.table, at->primitive) * density);
}

/* Sets the radiance from a point just off an emitter, and its density per solid angle. `ticket`
 * picks the part, `point` the place on it, and `spare` is one more uniform number. */
SHARED void sample_emitter(const scene *s, view v, const vec *from, whole ticket, sample_2d point,
                           real spare, arrival *a, real *density) {
    uint count = s->words[v->emitters];
    whole listed =
        count > 1 ? choose(s->words, v->emitters, count, ticket, 0.0f).index : (whole)(0);
    whole part = word_at(s->words, choice_end(v->emitters, count) + listed);
    emitter e = emitter_of(s, part);
    choice primitive = choose(s->words, e.table, e.count, ticket_from(point.x), spare);
    duo u = duo_of(primitive.leftover, fraction(point.y)), weights = triangle_point(u);
    place at = place_on(s, all_if(true), part, primitive.index, vec_of(weights.x, weights.y, 0.0f));
    triangle own = emitter_primitive(s, &at, e);
    if (HAS(SPHERES) && some(on_sphere(&at)))
        at.uvw = vec_pick(on_sphere(&at), sample_cone(cone_toward(s, &at, own, *from), u), at.uvw);
    location found = locate(s, &at, own, vec_all(0.0f));
    vec offset = vec_sub(found.position, *from);
    truth is_flat = !on_sphere(&at), is_back = is_flat & (vec_dot(found.front, offset) > 0.0f);
    /* The shadow ray's own rounding grows with its length. */
    real error = found.error + 8.0f * ROUNDING * vec_largest(vec_abs(offset));
    offset = vec_add_scaled(offset, found.front, error * minus_if(is_back));
    a->distance = sqrt(vec_dot(offset, offset));
    a->direction = vec_scale(offset, 1.0f / a->distance);
    *density = e.chance * primitive.chance *
               primitive_density(s, &at, own, *from, a->direction, a->distance);
    corners c;
    if (HAS(MAPS) || HAS(CUT_OUTS))
        c = corners_at(s, &at);
    material_ref f;
    material_at(s, &at, &c, true, &f);
    a->strength = emission_of(s, &f, is_back);
    if (HAS(CUT_OUTS) && some(has(at.flags, PART_CUT_OUT)))
        a->strength = vec_scale(a->strength, coverage_at(s, &at, &c, &f));
}
