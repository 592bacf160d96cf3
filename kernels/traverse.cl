/* The ways to trace rays, whatever the layout. Each layout offers
 *
 *     trace_apart(scene, group, lanes, t_min or NULL, any_will_do)
 *
 * for rays that have nothing in common. `lanes` is never 0. */
#include "traverse_packet.cl"
#include "traverse_pair.cl"

/* For rays that may well run alike. */
INLINE void trace_group(const scene *s, group *g, uint lanes, bool any_will_do) {
#if GROUPED
    trace_packet(s, g, lanes, any_will_do);
#else
    trace_apart(s, g, lanes, 0, any_will_do);
#endif
}

/* For the odd ray that is in no group. */
INLINE hit trace_one(const scene *s, const ray *r, float reach, bool any_will_do) {
    group g = {.from_camera = r->from_camera};
    set_lane_ray(&g, 0, r->origin, r->direction, reach);
    trace_apart(s, &g, 1, 0, any_will_do);
    return lane_hit(&g, 0);
}
