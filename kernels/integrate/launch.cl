/* How a launch's work is shared among work-items. */
#include "shade/camera.cl"
#include "traverse/group.cl"

/* An item is LANES pixels or rays. A GPU has a work-item for each. A CPU's few threads take the
 * next one as they become free, which balances them better than its driver does. */
INLINE uint take_item(__global counter_record *counters, bool is_first) {
#if GROUPED
    return atomic_inc(&counters->next_item);
#else
    return is_first ? (uint)get_global_id(0) : NONE;
#endif
}

#define FOR_EACH_ITEM(item, count, counters)                                                       \
    for (uint item = GROUPED ? next_in_run(&counters->next_item, NONE, count)                      \
                             : (uint)get_global_id(0);                                             \
         item < (count); item = GROUPED ? next_in_run(&counters->next_item, item, count) : NONE)

#define VIEW_PARAMETERS                                                                            \
    __global counter_record *counters, const __global view_record *restrict views,                 \
        const __global uint *restrict sky, launch_record launch

INLINE uint patch_count(launch_record launch) {
    return launch.tile_count * (TILE_PIXELS / LANES);
}

#define FOR_EACH_PATCH(item) FOR_EACH_ITEM (item, patch_count(launch), counters)

/* The pixels of one item. */
typedef struct patch {
    view view;
    uint2 corner;
    uint origin;    /* where pixel 0, 0 of its view would lie in the launch's buffers */
    uint first;     /* which of its tile's pixels is in lane 0 */
    lane_set lanes; /* those inside the band */
} patch;

/* Where a tile's pixel `i` lies. Each 16 are a square, to keep a row's close together. */
#define TILE_X(i) (((i)&3) | ((i) >> 2 & 4))
#define TILE_Y(i) (((i) >> 2 & 3) | ((i) >> 3 & 4))

INLINE uint2 patch_pixel(patch p, uint lane) {
    return p.corner + (uint2)(TILE_X(p.first + lane), TILE_Y(p.first + lane));
}

INLINE whole patch_x(patch p, uint row) {
    return p.corner.x + TILE_X(LANE_NUMBERS + (p.first + ROW_WIDTH * row));
}

INLINE whole patch_y(patch p, uint row) {
    return p.corner.y + TILE_Y(LANE_NUMBERS + (p.first + ROW_WIDTH * row));
}

INLINE patch patch_for(view views, launch_record launch, uint item) {
    uint across = (views->width + TILE_WIDTH - 1) / TILE_WIDTH;
    uint down = (launch.row_count + TILE_HEIGHT - 1) / TILE_HEIGHT;
    uint tile = launch.first_tile + item / (TILE_PIXELS / LANES);
    uint row = tile / across, index = row / down;
    patch p = {views + index,
               (uint2)(tile % across * TILE_WIDTH, launch.first_row + row % down * TILE_HEIGHT),
               (index * launch.row_count - launch.top_row) * views->width,
               item % (TILE_PIXELS / LANES) * LANES, ALL_LANES};
    uint end_row = launch.first_row + launch.row_count;
    if (p.corner.x + TILE_WIDTH > views->width || p.corner.y + TILE_HEIGHT > end_row)
        FOR_EACH_LANE (lane, ALL_LANES) {
            uint2 pixel = patch_pixel(p, lane);
            if (pixel.x >= views->width || pixel.y >= end_row)
                p.lanes &= ~lane_if(true, lane);
        }
    return p;
}

/* A pixel's place in the launch's buffers. */
#define PIXEL_INDEX(p, x, y) ((p).origin + (y) * (p).view->width + (x))

INLINE whole patch_indices(patch p, uint row) {
    return PIXEL_INDEX(p, patch_x(p, row), patch_y(p, row));
}
