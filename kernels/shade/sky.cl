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

INLINE whole sky_row_table(view v, whole row) {
    return choice_end(v->sky_tables, v->sky_cells[1]) + row * (v->sky_cells[0] + 2);
}

/* From a cell's chance to a density per solid angle, at `sine` of the angle from the zenith. */
INLINE real sky_density(view v, real chance, real sine) {
    return chance * (v->sky_cells[0] * v->sky_cells[1] / (2.0f * M_PI_F * M_PI_F)) /
           at_least(sine, 1e-8f);
}

INLINE whole sky_cell(real coordinate, uint cells) {
    return min(to_whole(saturate(coordinate) * (float)cells), (whole)(cells - 1));
}

/* Sets the sky's radiance from `direction`. Unless `density` is NULL, it gets the density with
 * which sample_sky picks that direction. */
SHARED void look_at_sky(view v, const __global uint *sky, const vec *direction, vec *radiance,
                        real *density) {
    vec d = into_frame(sky_frame(v), *direction);
    real sine = sqrt(d.x * d.x + d.z * d.z);
    real across = 0.5f + 0.5f * turn_angle(d.x, -d.z), down = turn_angle(sine, d.y);
    *radiance = sky_picture(v, sky, across, down);
    if (density) {
        whole row = sky_cell(down, v->sky_cells[1]), column = sky_cell(across, v->sky_cells[0]);
        real chance = choice_chance(sky, v->sky_tables, row) *
                      choice_chance(sky, sky_row_table(v, row), column);
        *density = sky_density(v, chance, sine);
    }
}

INLINE vec sky_radiance(view v, const __global uint *sky, vec direction) {
    vec radiance = vec_load(v->sky_color);
    if (v->sky_size[0])
        look_at_sky(v, sky, &direction, &radiance, 0);
    return radiance;
}

/* Sets the radiance from a direction, and the density with which that was picked. */
SHARED void sample_sky(view v, const __global uint *sky, sample_2d point, arrival *a,
                       real *density) {
    choice row = choose(sky, v->sky_tables, v->sky_cells[1], ticket_from(point.x), 0.5f);
    choice column =
        choose(sky, sky_row_table(v, row.index), v->sky_cells[0], ticket_from(point.y), 0.5f);
    real across = (to_real(column.index) + column.leftover) / (float)v->sky_cells[0];
    real down = (to_real(row.index) + row.leftover) / (float)v->sky_cells[1];
    duo around = circle_point(across), polar = circle_point(0.5f + 0.5f * down);
    a->direction =
        from_frame(sky_frame(v), vec_of(around.y * polar.y, polar.x, -around.x * polar.y));
    a->strength = sky_picture(v, sky, across, down);
    a->distance = INFINITY;
    *density = sky_density(v, row.chance * column.chance, polar.y);
}
