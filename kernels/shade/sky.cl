/* The background: a colour or an equirectangular picture, and sampling the latter by importance. */
#include "base/grid.cl"
#include "shade/light.cl"

INLINE frame sky_frame(view v) {
    frame f = {vec_load(v->sky_axes[0]), vec_load(v->sky_axes[1]), vec_load(v->sky_axes[2])};
    return f;
}

INLINE vec sky_picture(view v, const __global uint *sky, real across, real down) {
    square_of_four four =
        square_at(span_at(across, v->sky_size[0], WRAP_REPEAT, all_if(false)),
                  span_at(down, v->sky_size[1], WRAP_CLAMP, all_if(false)), v->sky_size[0]);
    vec sum = vec_all(0.0f);
#pragma unroll
    for (int i = 0; i < 4; i++)
        sum =
            vec_add_scaled(sum, gather4(sky, four.index[i], sizeof(float[3])).xyz, four.weight[i]);
    return vec_mul(sum, vec_load(v->sky_color));
}

INLINE whole sky_row_table(view v, whole tile_table, whole row) {
    return tile_table + v->sky_table_words[1] + row * v->sky_table_words[0];
}

INLINE whole sky_tile_table(view v, const __global uint *sky, whole tile) {
    return word_at(sky, v->sky_tables + indexed_choice_words(SKY_SOURCES) + tile);
}

/* From a cell's chance to a density per solid angle, at `sine` of the angle from the zenith. */
INLINE real sky_density(view v, real chance, real sine) {
    return chance * (v->sky_cells[0] * v->sky_cells[1] * SKY_SOURCES / (2.0f * M_PI_F * M_PI_F)) /
           at_least(sine, 1e-8f);
}

/* Sets the sky's radiance from `direction`. Unless `found` is NULL, it gets the tile, and the
 * density with which sample_sky_tile picks that direction within it. */
SHARED void look_at_sky(view v, const __global uint *sky, const vec *direction, vec *radiance,
                        finding *found) {
    vec d = into_frame(sky_frame(v), *direction);
    real sine = sqrt(d.x * d.x + d.z * d.z);
    real across = 0.5f + 0.5f * turn_angle(d.x, -d.z), down = turn_angle(sine, d.y);
    *radiance = sky_picture(v, sky, across, down);
    if (found) {
        whole y = cell_at(down, SKY_ROWS), x = cell_at(across, SKY_COLUMNS);
        whole row = cell_at(down * SKY_ROWS - to_real(y), v->sky_cells[1]);
        whole column = cell_at(across * SKY_COLUMNS - to_real(x), v->sky_cells[0]);
        found->source = y * SKY_COLUMNS + x;
        whole table = sky_tile_table(v, sky, found->source);
        real chance = choice_chance(sky, table, row) *
                      choice_chance(sky, sky_row_table(v, table, row), column);
        found->density = sky_density(v, chance, sine);
    }
}

INLINE vec sky_radiance(view v, const __global uint *sky, vec direction) {
    vec radiance = vec_load(v->sky_color);
    if (v->sky_size[0])
        look_at_sky(v, sky, &direction, &radiance, 0);
    return radiance;
}

/* Sets the radiance from a direction in the tile that was chosen, and the density with which that
 * was picked. `point` is the one whose x chose the tile. */
SHARED void sample_sky_tile(view v, const __global uint *sky, const choice *tile, sample_2d point,
                            arrival *a, real *density) {
    whole table = sky_tile_table(v, sky, tile->index);
    whole spare = mix_bits(point.x);
    choice row = choose_indexed(sky, table, v->sky_cells[1], ticket_after(tile->leftover, spare),
                                fraction(spare));
    choice column = choose_indexed(sky, sky_row_table(v, table, row.index), v->sky_cells[0],
                                   ticket_from(point.y), 0.5f);
    real across =
        (to_real(tile->index % SKY_COLUMNS * v->sky_cells[0] + column.index) + column.leftover) /
        (float)(SKY_COLUMNS * v->sky_cells[0]);
    real down = (to_real(tile->index / SKY_COLUMNS * v->sky_cells[1] + row.index) + row.leftover) /
                (float)(SKY_ROWS * v->sky_cells[1]);
    duo around = circle_point(across), polar = circle_point(0.5f + 0.5f * down);
    a->direction =
        from_frame(sky_frame(v), vec_of(around.y * polar.y, polar.x, -around.x * polar.y));
    a->strength = sky_picture(v, sky, across, down);
    a->distance = INFINITY;
    *density = sky_density(v, tile->chance * row.chance * column.chance, polar.y);
}

/* The same over the whole sky, by its brightness. */
INLINE void sample_sky(view v, const __global uint *sky, sample_2d point, arrival *a,
                       real *density) {
    choice tile = choose_indexed(sky, v->sky_tables, SKY_SOURCES, ticket_from(point.x),
                                 fraction(spare_bits(point)));
    sample_sky_tile(v, sky, &tile, point, a, density);
}

/* The density with which sample_sky gives what was found. */
INLINE real whole_sky_density(view v, const __global uint *sky, finding found) {
    return found.density * choice_chance(sky, v->sky_tables, found.source);
}
