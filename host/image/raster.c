#include "image/raster.h"

raster raster_of_color(const photic_picture *picture, bool with_alpha) {
    return (raster){.width = picture->width,
                    .height = picture->height,
                    .type = SAMPLE_FLOAT,
                    .channels = with_alpha ? 4 : 3,
                    .stride = 4,
                    .names = {"R", "G", "B", "A"},
                    .samples = picture->color};
}

raster raster_of_pass(const photic_picture *picture, photic_pass pass) {
    static const raster passes[PHOTIC_PASS_COUNT] = {
        [PHOTIC_PASS_DEPTH] = {.type = SAMPLE_FLOAT, .names = {"depth.Z"}},
        [PHOTIC_PASS_DISTANCE] = {.type = SAMPLE_FLOAT, .names = {"distance.Z"}},
        [PHOTIC_PASS_POSITION] = {.type = SAMPLE_DOUBLE,
                                  .names = {"position.X", "position.Y", "position.Z"}},
        [PHOTIC_PASS_NORMAL] = {.type = SAMPLE_FLOAT,
                                .names = {"normal.X", "normal.Y", "normal.Z"}},
        [PHOTIC_PASS_ALBEDO] = {.type = SAMPLE_FLOAT,
                                .names = {"albedo.R", "albedo.G", "albedo.B"}},
        [PHOTIC_PASS_UV] = {.type = SAMPLE_FLOAT, .names = {"uv.U", "uv.V"}},
        [PHOTIC_PASS_OBJECT] = {.type = SAMPLE_INT32, .names = {"object.id"}},
        [PHOTIC_PASS_PRIMITIVE] = {.type = SAMPLE_INT32, .names = {"primitive.id"}},
        [PHOTIC_PASS_PART] = {.type = SAMPLE_INT32, .names = {"part.id"}},
        [PHOTIC_PASS_FLOW] = {.type = SAMPLE_FLOAT, .names = {"flow.X", "flow.Y"}},
    };
    raster view = passes[pass];
    view.width = picture->width;
    view.height = picture->height;
    view.samples = picture->passes[pass];
    while (view.names[view.channels])
        view.channels++;
    view.stride = view.channels;
    return view;
}
