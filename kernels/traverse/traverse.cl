/* The ways to trace rays, whatever the layout. Each layout offers
 *
 *     trace_apart(scene, group, lanes, t_min or NULL, any_will_do)
 *
 * for rays that have nothing in common. `lanes` is never 0. */
#include "traverse/packet.cl"
#include "traverse/pair.cl"

/* For rays that may well run alike. */
INLINE void trace_group(const scene *s, group *g, uint lanes, bool any_will_do) {
#if GROUPED
    trace_packet(s, g, lanes, any_will_do);
#else
    trace_apart(s, g, lanes, 0, any_will_do);
#endif
}
