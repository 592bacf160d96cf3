/* Glowing primitives as lights. A part is picked by its power, then a primitive. */
#include "shade/light.cl"
#include "shade/pbr.cl"

/* The emitter table of each lane's part. Idle lanes must be on a glowing part too. */
typedef struct emitter {
    whole table, count;
    real chance;
} emitter;

INLINE emitter emitter_of(const scene *s, whole part) {
    whole table = READ_WHOLE(s->parts, part, emitter);
    emitter e = {table, word_at(s->emitters, table), READ_REAL(s->parts, part, emitter_chance)};
    return e;
}

INLINE primitive_rows emitter_primitive(const scene *s, const place *at, emitter e) {
    whole numbers = numbers_at(at), first = choice_end(e.table, e.count) + at->primitive * numbers;
    primitive_rows own = {
        {floats_at(s->emitters, first).xyz, floats_at(s->emitters, first + 3).xyz,
         floats_at(s->emitters, index_if(at->live & (numbers > 6), first + 6)).xyz}};
    return own;
}

/* A point in the space of the place's leaves. Only solids need it. */
INLINE vec own_point(const scene *s, const place *at, vec point) {
    truth is_moved = on_instance(at) & on_solid(at);
    if (HAS(INSTANCES) && some(is_moved))
        point =
            vec_pick(is_moved, move_point(placement_of(s, at, is_moved, TO_LOCAL), point), point);
    return point;
}

/* Per solid angle at `from`, of a point of a primitive that lies `distance` along `direction`. */
INLINE real primitive_density(const scene *s, const place *at, primitive_rows own, vec from,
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
    return sampled_density(at, own, own_point(s, at, from), direction, distance) * stretch;
}

/* The density with which sample_emitter, from `from`, gives each hit. It never gives the inside of
 * a solid. The live lanes must be on glowing parts. */
SHARED real emitter_density(const scene *s, view v, const place *at, const vec *from,
                            const vec *direction, real distance) {
    uint any_emitter = s->emitters[v->emitters + s->emitters[v->emitters] + 2];
    emitter e = emitter_of(s, at->live ? at->part : (whole)(any_emitter));
    real density =
        primitive_density(s, at, emitter_primitive(s, at, e), *from, *direction, distance);
    return or_zero(!(on_solid(at) & at->is_back),
                   e.chance * choice_chance(s->emitters, e.table, at->primitive) * density);
}

/* Sets the radiance from a point just off an emitter, and its density per solid angle. `ticket`
 * picks the part, `point` the place on it, and `spare` is one more uniform number. */
SHARED void sample_emitter(const scene *s, view v, const vec *from, whole ticket, sample_2d point,
                           real spare, arrival *a, real *density) {
    uint count = s->emitters[v->emitters];
    whole listed =
        count > 1 ? choose(s->emitters, v->emitters, count, ticket, 0.0f).index : (whole)(0);
    whole part = word_at(s->emitters, choice_end(v->emitters, count) + listed);
    emitter e = emitter_of(s, part);
    choice primitive = choose(s->emitters, e.table, e.count, ticket_from(point.x), spare);
    duo u = duo_of(primitive.leftover, fraction(point.y));
    place at = place_on(s, all_if(true), part, primitive.index, vec_all(0.0f));
    primitive_rows own = emitter_primitive(s, &at, e);
    at.uvw = sample_primitive(&at, own, own_point(s, &at, *from), u);
    location found = locate(s, &at, own, vec_all(0.0f));
    vec offset = vec_sub(found.position, *from);
    truth is_flat = !on_solid(&at), is_back = is_flat & (vec_dot(found.front, offset) > 0.0f);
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
