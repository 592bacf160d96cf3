/* The ways to trace rays, whatever the layout. TREE_WIDTH picks the layout, which offers
 *
 *     trace_apart(scene, group, lanes, t_min or NULL, any_will_do)
 *     leaf_rows(scene, slot, last_slot)
 *
 * The first is for rays that have nothing in common; `lanes` is never 0. The second gives the
 * primitives at the slots of some hits. It reads their third rows at `last_slot`. */
#include "traverse/packet.cl"
#include "traverse/single.cl"

/* For rays that may well run alike. */
INLINE void trace_group(const scene *s, group *g, lane_set lanes, bool any_will_do) {
#if GROUPED
    trace_packet(s, g, lanes, any_will_do);
#else
    trace_apart(s, g, lanes, 0, any_will_do);
#endif
}

/* The primitives that one row of rays hit, at the row's places. */
INLINE primitive_rows row_primitives(const scene *s, const group *g, uint row, const place *at) {
    whole slot = index_if(at->live, IN_ROW(const whole, g->slot, row));
    return leaf_rows(s, slot, index_if(numbers_at(at) > 6, slot));
}
