#include "reference/sampling.h"

/* A smaller sky picture is cut into finer cells, over which its light is nearly even. */
enum {
    LEAST_SKY_ROWS = 64
};

static photic_status choice_create(ref_choice *choice, size_t capacity, photic_error *error) {
    *choice = (ref_choice){.totals = memory_allocate(MAX(capacity, 1), sizeof *choice->totals)};
    return choice->totals ? PHOTIC_OK : FAIL_MEMORY(error);
}

static void choice_add(ref_choice *choice, double weight) {
    choice->total += weight;
    choice->totals[choice->count++] = choice->total;
}

static size_t choose(const ref_choice *choice, ref_tracer *tracer) {
    double target = ref_random(tracer) * choice->total;
    size_t low = 0, high = choice->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (choice->totals[middle] > target)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static double chance_of(const ref_choice *choice, size_t index) {
    return (choice->totals[index] - (index ? choice->totals[index - 1] : 0)) / choice->total;
}

static photic_status measure_shape(ref_choice *areas, const shape *shape, photic_error *error) {
    TRY(choice_create(areas, shape->count, error));
    for (size_t i = 0; i < shape->count; i++)
        choice_add(areas, exact_kind_of(shape)->area(shape, (uint32_t)i));
    return PHOTIC_OK;
}

static ref_choice *areas_of(const ref_lamps *lamps, const ref_world *world,
                            const ref_placement *placement) {
    return &lamps->shapes[placement->shape - world->scene->shapes.items];
}

photic_status ref_lamps_build(ref_lamps *lamps, const ref_world *world, photic_error *error) {
    lamps->shapes = memory_allocate_zeroed(world->scene->shapes.count + 1, sizeof *lamps->shapes);
    if (!lamps->shapes)
        return FAIL_MEMORY(error);
    TRY(choice_create(&lamps->placements, world->placement_count, error));
    for (size_t i = 0; i < world->placement_count; i++) {
        const ref_placement *placement = &world->placements[i];
        ref_choice *areas = areas_of(lamps, world, placement);
        double glow = luminance(vec3_from_floats(placement->material->emission));
        if (glow > 0 && !areas->totals)
            TRY(measure_shape(areas, placement->shape, error));
        double scale = cbrt(transform_determinant(&placement->instance->to_world));
        choice_add(&lamps->placements, glow * areas->total * scale * scale);
    }
    return PHOTIC_OK;
}

void ref_lamps_release(ref_lamps *lamps, const ref_world *world) {
    for (size_t i = 0; lamps->shapes && i < world->shape_trees.count; i++)
        free(lamps->shapes[i].totals);
    free(lamps->shapes);
    free(lamps->placements.totals);
    *lamps = (ref_lamps){0};
}

ref_hit ref_lamps_sample(const ref_lamps *lamps, ref_tracer *tracer) {
    ref_hit hit = {.placement = &tracer->world->placements[choose(&lamps->placements, tracer)]};
    hit.primitive = (uint32_t)choose(areas_of(lamps, tracer->world, hit.placement), tracer);
    double u = ref_random(tracer), v = ref_random(tracer);
    const shape *shape = hit.placement->shape;
    crossing point = exact_kind_of(shape)->sample(shape, hit.primitive, u, v);
    hit.weights = point.weights;
    hit.normal = point.normal;
    return hit;
}

double ref_lamps_density(const ref_lamps *lamps, const ref_world *world, const ref_hit *hit,
                         vec3 direction, double distance) {
    const ref_placement *placement = hit->placement;
    double chance = chance_of(&lamps->placements, (size_t)(placement - world->placements));
    if (!(chance > 0))
        return 0;
    /* Nanson's formula takes the shape's own area into the world. */
    vec3 area = vec3_scale(transform_normal(&placement->to_object, hit->normal),
                           transform_determinant(&placement->instance->to_world) *
                               areas_of(lamps, world, placement)->total);
    return chance * distance * distance / fabs(vec3_dot(area, direction));
}

/* Two Gauss points each way find the light that the filter spreads from a neighbouring texel. */
static void add_sky_cell(ref_sky_table *table, const stage *stage, uint32_t column, uint32_t row) {
    const double gauss[2] = {0.21132486540518713, 0.78867513459481287};
    double light = 0;
    for (int i = 0; i < 4; i++) {
        double down = (row + gauss[i / 2]) / table->height;
        vec3 direction = ref_sky_direction(stage, (column + gauss[i % 2]) / table->width, down);
        double solid_angle = M_PI * M_PI * sin(M_PI * down) / (2.0 * table->width * table->height);
        vec3 color = vec3_scale(ref_sky(stage, direction), solid_angle);
        light += fmax(luminance(color), 0);
        table->irradiance =
            vec3_add_scaled(table->irradiance, color, fmax(cos(M_PI * down), 0) / M_PI);
    }
    choice_add(&table->cells, light);
}

photic_status ref_sky_prepare(ref_sky_table *table, const stage *given, photic_error *error) {
    if (table->picture == given->sky)
        return PHOTIC_OK;
    free(table->cells.totals);
    *table = (ref_sky_table){0};
    if (!given->sky)
        return PHOTIC_OK;
    stage white = *given;
    white.sky_color = ref_grey(1);
    table->width = MAX(white.sky->width, 2 * LEAST_SKY_ROWS);
    table->height = MAX(white.sky->height, LEAST_SKY_ROWS);
    TRY(choice_create(&table->cells, (size_t)table->width * table->height, error));
    for (uint32_t row = 0; row < table->height; row++)
        for (uint32_t column = 0; column < table->width; column++)
            add_sky_cell(table, &white, column, row);
    table->picture = white.sky;
    return PHOTIC_OK;
}

vec3 ref_sky_sample(const ref_sky_table *table, ref_tracer *tracer) {
    size_t cell = choose(&table->cells, tracer);
    size_t column = cell % table->width, row = cell / table->width;
    double across = ((double)column + ref_random(tracer)) / table->width;
    double down = ((double)row + ref_random(tracer)) / table->height;
    return ref_sky_direction(tracer->stage, across, down);
}

double ref_sky_density(const ref_sky_table *table, const stage *stage, vec3 direction) {
    if (table->cells.total == 0)
        return 0;
    vec3 place = ref_sky_place(stage, direction);
    size_t column = (size_t)ref_clamp(place.x * table->width, 0, table->width - 1);
    size_t row = (size_t)ref_clamp(place.y * table->height, 0, table->height - 1);
    return chance_of(&table->cells, row * table->width + column) * (double)table->cells.count /
           (2 * M_PI * M_PI * fmax(sin(M_PI * place.y), 1e-12));
}
