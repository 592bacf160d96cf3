/* Glowing primitives as lights. Within a source, a patch is picked by its power, then a primitive.
 */
#include "shade/light.cl"
#include "shade/pbr.cl"

/* The offset of each lane's listing_record. */
INLINE whole listing_of(const scene *s, const place *at) {
    return index_if(at->live, READ_WHOLE(s->parts, at->part, emitter) +
                                  at->primitive * (LISTING_WORDS + numbers_at(at)));
}

INLINE primitive_rows emitter_primitive(const scene *s, const place *at, whole listing) {
    whole first = listing + LISTING_WORDS;
    primitive_rows own = {
        {floats_at(s->emitters, first).xyz, floats_at(s->emitters, first + 3).xyz,
         floats_at(s->emitters, index_if(at->live & (numbers_at(at) > 6), first + 6)).xyz}};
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

/* Finds the source of each hit, and the density with which sample_emitter gives it from `from`.
 * That never gives the inside of a solid. The live lanes must be on glowing parts. */
SHARED void find_emitter(const scene *s, const place *at, const vec *from, const vec *direction,
                         real distance, finding *found) {
    whole listing = listing_of(s, at);
    quad listed = words_at(s->emitters, listing);
    quad patch = words_at(s->emitters,
                          index_if(at->live, READ_WHOLE(s->parts, at->part, patches) + listed.x));
    real density =
        primitive_density(s, at, emitter_primitive(s, at, listing), *from, *direction, distance);
    found->source = index_if(at->live, patch.z);
    found->density =
        or_zero(!(on_solid(at) & at->is_back), as_real(patch.w) * as_real(listed.y) * density);
}

/* Picks from a table that is followed by its entries, and gives the entry for an index. */
INLINE choice choose_entry(const scene *s, whole table, real leftover, whole spare) {
    whole count = word_at(s->emitters, table);
    choice picked = {(whole)(0), (real)(1.0f), leftover};
    if (some(count > 1)) {
        picked = choose(s->emitters, table, count, ticket_after(leftover, spare), fraction(spare));
        picked.leftover = count > 1 ? picked.leftover : leftover;
    }
    picked.index = word_at(s->emitters, choice_end(table, count) + picked.index);
    return picked;
}

/* Sets the radiance from a point just off an emitter of the source that was chosen, and its density
 * per solid angle. `point` is the one whose x chose the source. */
SHARED void sample_emitter(const scene *s, view v, const vec *from, const choice *source,
                           sample_2d point, arrival *a, real *density) {
    whole table = word_at(
        s->emitters, v->emitters + indexed_choice_words(s->emitters[v->emitters]) + source->index);
    choice patch = choose_entry(s, table, source->leftover, mix_bits(point.x));
    quad listed = words_at(s->emitters, patch.index);
    choice primitive = choose_entry(s, listed.y, patch.leftover, mix_bits(point.y));
    duo u = duo_of(primitive.leftover, fraction(point.y));
    place at = place_on(s, all_if(true), listed.x, primitive.index, vec_all(0.0f));
    primitive_rows own = emitter_primitive(s, &at, listing_of(s, &at));
    at.uvw = sample_primitive(&at, own, own_point(s, &at, *from), u);
    location found = locate(s, &at, own, vec_all(0.0f));
    vec offset = vec_sub(found.position, *from);
    truth is_flat = !on_solid(&at), is_back = is_flat & (vec_dot(found.front, offset) > 0.0f);
    /* The shadow ray's own rounding grows with its length. */
    real error = found.error + 8.0f * ROUNDING * vec_largest(vec_abs(offset));
    offset = vec_add_scaled(offset, found.front, error * minus_if(is_back));
    a->distance = sqrt(vec_dot(offset, offset));
    a->direction = vec_scale(offset, 1.0f / a->distance);
    *density = source->chance * patch.chance * primitive.chance *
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
