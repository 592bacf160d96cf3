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
} path_scene;

/* The sky's sources come after these. */
INLINE uint emitter_sources(const path_scene *w) {
    return w->view->emitters == NONE ? 0 : w->scene.emitters[w->view->emitters];
}

INLINE float sky_chance(view v) {
    return v->sky_share * (1.0f / SKY_SHARES);
}

INLINE real learned_chance(const path_scene *w, whole zone, whole source) {
    return choice_chance(w->learned, zone_offset(w->learned, zone) + ZONE_SOURCES, source);
}

/* The densities with which sample_source gives what a ray from that zone has found. */
INLINE real density_of_sky(const path_scene *w, whole zone, finding found) {
    if (!w->view->sky_share)
        return 0.0f;
    return w->learned ? found.density * learned_chance(w, zone, emitter_sources(w) + found.source)
                      : sky_chance(w->view) * whole_sky_density(w->view, w->sky, found);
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
        return choose_indexed(w->learned, zone_offset(w->learned, zone) + ZONE_SOURCES,
                              head_of(w->learned)->sources, ticket_from(point.x), spare);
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

/* Sets the light from a point of the source, and gives its density. It is 0 outside
 * `lanes`, and for emitters outside `near_enough`. */
INLINE real sample_source(const path_scene *w, choice source, sample_2d point, truth lanes,
                          truth near_enough, const vec *from, arrival *a) {
    view v = w->view;
    whole tile = source.index - emitter_sources(w);
    truth by_emitter = lanes & near_enough & (source.index < emitter_sources(w));
    truth by_sky = lanes & (tile < (v->sky_share ? SKY_SOURCES : 0));
    *a = no_arrival();
    real density = 0.0f;
    if (some(by_emitter)) {
        source.index = index_if(by_emitter, source.index);
        sample_emitter(&w->scene, v, from, &source, point, a, &density);
        density = or_zero(by_emitter, density);
        /* So that a GPU need not keep what the sky would need. */
        if (ROW_WIDTH == 1)
            return density;
    }
    if (some(by_sky)) {
        arrival from_sky;
        real sky_density;
        source.index = index_if(by_sky, tile);
        sample_sky_tile(v, w->sky, &source, point, &from_sky, &sky_density);
        *a = arrival_pick(by_sky, from_sky, *a);
        density = by_sky ? sky_density : density;
    }
    return density;
}
