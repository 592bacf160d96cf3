/* An edge lies between two neighbouring points where the surface turns, or steps out of its plane,
 * far more than it does just beside them. Smooth curves and facets so get no line at any size. */
#include "film/edges.h"

#include "base/threads.h"

enum {
    EDGE_TO_RIGHT = 1,
    EDGE_BELOW = 2
};

static const double crease_degrees = 25;
/* The least step, in spacings of the points. */
static const double least_step = 0.6;
/* Of a point's distance. A device's positions are good to about a tenth of this. */
static const double rounding = 2e-6;
static const double thinnest_line = 1.1, pixels_per_line_width = 600, opacity = 0.9;
/* Light is dimmed by this power of a line's cover, so that the display blends them evenly. */
static const double display_gamma = 2.2;

photic_status edges_init(edges *edges, const stage *stage, photic_error *error) {
    uint32_t width = stage->settings.width, height = stage->settings.height;
    double side = sqrt((double)width * height);
    *edges = (struct edges){width, height,
                            .fineness = side <= 600    ? 4
                                        : side <= 1200 ? 3
                                                       : 2,
                            .line_width = fmax(thinnest_line, side / pixels_per_line_width),
                            .eye = stage->camera.eye};
    edges->cover = memory_allocate_zeroed(width, height);
    edges->counts = memory_allocate_zeroed(width, height);
    return edges->cover && edges->counts ? PHOTIC_OK : FAIL_MEMORY(error);
}

void edges_release(edges *edges) {
    free(edges->cover);
    free(edges->counts);
}

/* From one point to the next. */
typedef struct link {
    int hits; /* among the two */
    double cosine, step, squared_length;
    vec3 start;
} link;

static inline link link_between(const band *fine, size_t first, size_t second) {
    const double *positions = fine->planes[PLANE_FIRST_PASS + PHOTIC_PASS_POSITION];
    const float *normals = fine->planes[PLANE_FIRST_PASS + PHOTIC_PASS_NORMAL];
    vec3 a = vec3_from_floats(normals + 3 * first), b = vec3_from_floats(normals + 3 * second);
    vec3 start = vec3_from(positions + 3 * first);
    vec3 along = vec3_sub(vec3_from(positions + 3 * second), start);
    /* A chord of a sphere is square to the sum of the normals at its ends. */
    return (link){(vec3_dot(a, a) > 0) + (vec3_dot(b, b) > 0), vec3_dot(a, b),
                  vec3_dot(vec3_add(a, b), along) / 2, vec3_dot(along, along), start};
}

static double turn_of(link link) {
    return acos(fmin(fmax(link.cosine, -1), 1));
}

/* Whether one lies between point `at` of `count` along a line and the next. */
static inline bool is_edge(const edges *edges, const band *fine, size_t point, size_t stride,
                           size_t at, size_t count, double crease_cosine) {
    if (at + 1 >= count)
        return false;
    link own = link_between(fine, point, point + stride);
    if (own.hits < 2)
        return own.hits == 1;
    /* A step seen at a slant is short beside the distance that the next ray goes on. */
    if (own.cosine > crease_cosine && own.step * own.step < 0.01 * own.squared_length)
        return false;
    double turn = INFINITY, excess = INFINITY, spacing = INFINITY;
    for (int side = 0; side < 2; side++) {
        if (side ? at + 2 >= count : at == 0)
            continue;
        size_t start = side ? point + stride : point - stride;
        link beside = link_between(fine, start, start + stride);
        if (beside.hits < 2)
            continue;
        turn = fmin(turn, turn_of(beside));
        excess = fmin(excess, fabs(own.step - beside.step));
        spacing = fmin(spacing, sqrt(beside.squared_length));
    }
    double noise = rounding * vec3_length(vec3_sub(own.start, edges->eye));
    return turn_of(own) - turn > radians(crease_degrees) ||
           fmin(excess, fabs(own.step)) > least_step * spacing + noise;
}

/* `x` and `y` are in pixels, from the picture's corner. */
static void add_point(const edges *edges, double x, double y) {
    double reach = edges->line_width / 2 + 0.5;
    edges->counts[(size_t)y * edges->width + (size_t)x]++;
    size_t right = MIN((size_t)(x + reach), edges->width - 1);
    size_t bottom = MIN((size_t)(y + reach), edges->height - 1);
    for (size_t row = (size_t)fmax(y - reach, 0); row <= bottom; row++)
        for (size_t column = (size_t)fmax(x - reach, 0); column <= right; column++) {
            double across = (double)column + 0.5 - x, down = (double)row + 0.5 - y;
            double share = reach - sqrt(across * across + down * down);
            uint8_t *cover = &edges->cover[row * edges->width + column];
            *cover = (uint8_t)MAX(*cover, UINT8_MAX * MIN(share, 1));
        }
}

photic_status edges_search(edges *edges, const band *fine, uint32_t first, uint32_t end,
                           photic_error *error) {
    size_t width = fine->width;
    uint8_t *marks = memory_allocate(width, end - first);
    if (!marks)
        return FAIL_MEMORY(error);
    double cosine = cos(radians(crease_degrees));
#pragma omp parallel for schedule(dynamic, 8) num_threads(threads_for_brief_work(true))
    for (size_t y = first; y < end; y++)
        for (size_t x = 0, row = y - fine->first_row; x < width; x++)
            marks[(y - first) * width + x] =
                (uint8_t)(is_edge(edges, fine, row * width + x, 1, x, width, cosine) *
                              EDGE_TO_RIGHT |
                          is_edge(edges, fine, row * width + x, width, row, fine->row_count,
                                  cosine) *
                              EDGE_BELOW);
    for (size_t y = first; y < end; y++)
        for (size_t x = 0; x < width; x++) {
            uint8_t mark = marks[(y - first) * width + x];
            if (mark & EDGE_TO_RIGHT)
                add_point(edges, ((double)x + 1) / edges->fineness,
                          ((double)y + 0.5) / edges->fineness);
            if (mark & EDGE_BELOW)
                add_point(edges, ((double)x + 0.5) / edges->fineness,
                          ((double)y + 1) / edges->fineness);
        }
    free(marks);
    return PHOTIC_OK;
}

/* Specks fade, as on a rough scan. So do lines that lie closer than they are wide, as on a million
 * atoms, which leaves the colours to be seen. */
static double strength_at(const edges *edges, size_t x, size_t y) {
    size_t reach = (size_t)(edges->line_width + 1), count = 0, pixels = 0;
    for (size_t row = y - MIN(y, reach); row <= y + reach && row < edges->height; row++)
        for (size_t column = x - MIN(x, reach); column <= x + reach && column < edges->width;
             column++, pixels++)
            count += edges->counts[row * edges->width + column];
    double lines_per_pixel = (double)count / ((double)pixels * edges->fineness);
    double lines = lines_per_pixel * (double)(2 * reach + 1);
    double crowding = lines_per_pixel * edges->line_width;
    return opacity * fmin(lines * lines, 1) / fmax(crowding * crowding, 1);
}

uint8_t *edges_take_lines(edges *edges) {
    uint8_t *lines = edges->cover;
#pragma omp parallel for schedule(dynamic, 8) num_threads(threads_for_brief_work(true))
    for (size_t y = 0; y < edges->height; y++)
        for (size_t x = 0, pixel = y * edges->width; x < edges->width; x++, pixel++)
            if (lines[pixel])
                lines[pixel] = (uint8_t)lrint(strength_at(edges, x, y) * lines[pixel]);
    edges->cover = NULL;
    return lines;
}

void lines_draw(const uint8_t *lines, const band *means) {
    for (size_t pixel = 0; pixel < band_pixels(means); pixel++) {
        if (!lines[pixel])
            continue;
        float *color = (float *)means->planes[PLANE_COLOR] + COLOR_CHANNELS * pixel;
        double clear = 1 - (double)lines[pixel] / UINT8_MAX;
        float dimming = (float)pow(clear, display_gamma);
        for (int channel = 0; channel < 3; channel++)
            color[channel] *= dimming;
        color[3] = (float)(1 - (1 - color[3]) * clear);
    }
}
