#include "schedule/outline.h"

#include "film/edges.h"
#include "schedule/schedule.h"

enum {
    BAND_POINTS = 1 << 19 /* 19 MB of passes */
};

/* The same picture through a pinhole, `fineness` times as large. */
static view refine(const view *coarse, uint32_t fineness) {
    view fine = *coarse;
    camera_frame *camera = &fine.stage.camera;
    fine.stage.settings.width *= fineness;
    fine.stage.settings.height *= fineness;
    camera->fx *= fineness, camera->fy *= fineness;
    camera->cx *= fineness, camera->cy *= fineness;
    camera->aperture = 0;
    return fine;
}

/* Each band overlaps the next by both their margins. */
static photic_status search_bands(photic_renderer *renderer, const view *fine, band *band,
                                  edges *edges, const photic_progress *progress,
                                  photic_error *error) {
    member *member = renderer_local_member(renderer);
    uint32_t height = fine->stage.settings.height;
    uint32_t rows = BAND_ALIGNMENT * MAX(BAND_POINTS / BAND_ALIGNMENT / band->width, 4);
    band->row_count = MIN(rows, height);
    TRY(band_allocate(band, PLANES_FOR_EDGES, error));
    for (uint32_t first = 0, end; first < height; first = end) {
        TRY(progress_report(progress, 0, error));
        band->first_row = first ? first - EDGE_MARGIN : 0;
        band->row_count = MIN(rows, height - band->first_row);
        end = band->first_row + band->row_count;
        end -= end < height ? EDGE_MARGIN : 0;
        work_unit unit = {.band = *band, .brief_work = BAND_POINTS};
        unit_cost cost;
        TRY(worker_render(&member->worker, fine, &unit, NULL, &cost, error));
        member->compile_seconds += cost.compile_seconds;
        member->render_seconds += cost.render_seconds;
        /* These include the rays of a film on the device, which its launcher had kept. */
        schedule_count_rays(renderer, cost.rays);
        TRY(edges_search(edges, band, first, end, error));
    }
    return PHOTIC_OK;
}

photic_status outline_find(photic_renderer *renderer, film *film, const photic_progress *progress,
                           photic_error *error) {
    const view *coarse = &film->view;
    if (!coarse->settings.edges || film->lines)
        return PHOTIC_OK;
    edges edges;
    photic_status status = edges_init(&edges, &coarse->stage, error);
    view fine = refine(coarse, edges.fineness);
    band band = {.width = fine.stage.settings.width};
    if (status == PHOTIC_OK)
        status = search_bands(renderer, &fine, &band, &edges, progress, error);
    if (status == PHOTIC_OK)
        film->lines = edges_take_lines(&edges);
    band_release(&band, PLANES_ALL);
    edges_release(&edges);
    return status;
}
