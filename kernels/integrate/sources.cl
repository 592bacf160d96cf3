/* Chooses a source of light: by what was learned of the zone, or else by power. */
#include "shade/emitter.cl"
#include "shade/sky.cl"
#include "shade/zone.cl"

typedef struct path_scene {
    scene scene;
    view view;
    const __global uint *sky;
    const __global float2 *albedo;
    learned learned; /* or NULL */
    bool is_pilot;
} path_scene;

/* The sky's sources come after these. */
INLINE uint emitter_sources(const path_scene *w) {
    return w->view->emitters == NONE ? 0 : w->scene.emitters[w->view->emitters];
}

INLINE float sky_chance(view v) {
    return v->sky_share * (1.0f / SKY_SHARES);
}

INLINE uint opening_count(const path_scene *w) {
    return w->learned ? head_of(w->learned)->openings.count : 0;
}

INLINE uint first_opening(const path_scene *w) {
    return head_of(w->learned)->sources - 1 - opening_count(w);
}

INLINE whole learned_sources(const path_scene *w, whole zone) {
    return zone_offset(w->learned, zone) + ZONE_SOURCES(head_of(w->learned));
}

INLINE real learned_chance(const path_scene *w, whole zone, whole source) {
    return choice_chance(w->learned, learned_sources(w, zone), source);
}

/* The densities with which sample_source gives what a ray from that zone has found. */
INLINE real density_of_tile(const path_scene *w, whole zone, finding found) {
    if (!w->view->sky_share)
        return 0.0f;
    return w->learned ? found.density * learned_chance(w, zone, emitter_sources(w) + found.source)
                      : sky_chance(w->view) * whole_sky_density(w->view, w->sky, found);
}

/* The sky is found by that and this together. */
INLINE real density_of_openings(const path_scene *w, whole zone, const vec *from, vec direction) {
    real density = 0.0f;
    if (opening_count(w))
        beacons_density(w->learned, head_of(w->learned)->openings,
                        learned_sources(w, zone) + 1 + first_opening(w), from, &direction,
                        &density);
    return density;
}

/* Sets the sky's radiance from a direction, and gives its tile. */
INLINE finding find_sky(const path_scene *w, vec direction, vec *radiance) {
    finding found = {(whole)(0), (real)(0.0f)};
    *radiance = vec_load(w->view->sky_color);
    if (w->view->sky_size[0])
        look_at_sky(w->view, w->sky, &direction, radiance, &found);
    return found;
}

INLINE real density_of_emitter(const path_scene *w, whole zone, finding found) {
    return found.density *
           (w->learned ? learned_chance(w, zone, found.source)
                       : (1.0f - sky_chance(w->view)) *
                             choice_chance(w->scene.emitters, w->view->emitters, found.source));
}

INLINE choice choose_source(const path_scene *w, whole zone, sample_2d point) {
    view v = w->view;
    real spare = fraction(spare_bits(point));
    if (w->learned)
        return choose_indexed(w->learned, learned_sources(w, zone), head_of(w->learned)->sources,
                              ticket_from(point.x), spare);
    truth by_sky = point.x >> CHOICE_BITS < v->sky_share;
    /* With only one kind, the ticket can have the best-spread bits. */
    whole ticket = v->sky_share % SKY_SHARES ? point.x % CHOICE_TOTAL : ticket_from(point.x);
    choice picked = {(whole)(0), (real)(0.0f), (real)(0.0f)};
    if (some(!by_sky)) {
        picked = choose_indexed(w->scene.emitters, v->emitters, emitter_sources(w), ticket, spare);
        picked.chance *= 1.0f - sky_chance(v);
    }
    if (some(by_sky)) {
        choice tile = choose_indexed(w->sky, v->sky_tables, SKY_SOURCES, ticket, spare);
        picked.index = by_sky ? emitter_sources(w) + tile.index : picked.index;
        picked.chance = by_sky ? sky_chance(v) * tile.chance : picked.chance;
        picked.leftover = by_sky ? tile.leftover : picked.leftover;
    }
    return picked;
}

/* The densities of a direction to a source: among all, and within its cluster or tile. */
typedef struct source_density {
    real all, within;
} source_density;

/* Sets the light from a point of the source. Its density is 0 outside `lanes`, and for emitters
 * outside `near_enough`. */
INLINE source_density sample_source(const path_scene *w, whole zone, choice source, sample_2d point,
                                    truth lanes, truth near_enough, const vec *from, arrival *a) {
    view v = w->view;
    whole tile = source.index - emitter_sources(w);
    whole opening = w->learned ? source.index - first_opening(w) : tile;
    truth by_emitter = lanes & near_enough & (source.index < emitter_sources(w));
    truth by_tile = lanes & (tile < (v->sky_share ? SKY_SOURCES : 0));
    truth by_opening = lanes & (opening < opening_count(w));
    *a = no_arrival();
    source_density density = {(real)(0.0f), (real)(0.0f)};
    if (some(by_emitter)) {
        source.index = index_if(by_emitter, source.index);
        sample_emitter(&w->scene, v, from, &source, point, a, &density.all);
        density.all = or_zero(by_emitter, density.all);
        density.within = density.all / source.chance;
        /* So that a GPU need not keep what the sky would need. */
        if (ROW_WIDTH == 1)
            return density;
    }
    if (some(by_tile)) {
        arrival from_sky;
        real own;
        source.index = index_if(by_tile, tile);
        sample_sky_tile(v, w->sky, &source, point, &from_sky, &own);
        *a = arrival_pick(by_tile, from_sky, *a);
        density.all = by_tile ? own : density.all;
        density.within = by_tile ? own / source.chance : density.within;
    }
    if (some(by_opening)) {
        arrival from_sky = no_arrival();
        duo u = duo_of(source.leftover, fraction(point.y));
        aim_at_beacon(w->learned, head_of(w->learned)->openings, index_if(by_opening, opening),
                      from, &u, &from_sky.direction);
        finding found = find_sky(w, from_sky.direction, &from_sky.strength);
        *a = arrival_pick(by_opening, from_sky, *a);
        density.all = by_opening ? density_of_tile(w, zone, found) : density.all;
        density.within = by_opening ? found.density : density.within;
    }
    if (some(by_tile | by_opening))
        density.all +=
            or_zero(by_tile | by_opening, density_of_openings(w, zone, from, a->direction));
    return density;
}
