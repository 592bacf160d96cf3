/* The background: a colour or an equirectangular picture, and sampling the latter by importance. */
#include "light.cl"
#include "texture.cl"

INLINE frame sky_frame(view v) {
    frame f = {load3(v->sky_axes[0]), load3(v->sky_axes[1]), load3(v->sky_axes[2])};
    return f;
}

/* A point of the sky's picture, from 0 to 1, with the sine of its angle from the zenith. */
typedef struct sky_point {
    float2 uv;
    float sine;
} sky_point;

INLINE sky_point sky_point_toward(view v, float3 direction) {
    float3 d = into_frame(sky_frame(v), direction);
    float sine = sqrt(d.x * d.x + d.z * d.z);
    float2 angles = atan2pi((float2)(d.x, sine), (float2)(-d.z, d.y));
    sky_point point = {(float2)(0.5f + 0.5f * angles.x, angles.y), sine};
    return point;
}

INLINE float3 sky_picture(view v, const __global float *sky, float2 uv) {
    texel_span x = span_at(uv.x, v->sky_size[0], WRAP_REPEAT, false);
    texel_span y = span_at(uv.y, v->sky_size[1], WRAP_CLAMP, false);
#define TEXEL(column, row) load3(sky + 3 * ((size_t)(row)*v->sky_size[0] + (column)))
    return load3(v->sky_color) * BILINEAR(x, y, TEXEL);
#undef TEXEL
}

SHARED float3 background(view v, const __global float *sky, float3 direction, bool from_camera) {
    if (from_camera && (v->flags & VIEW_BACKDROP))
        return load3(v->backdrop);
    if (!v->sky_size[0])
        return load3(v->sky_color);
    return sky_picture(v, sky, sky_point_toward(v, direction).uv);
}

INLINE const __global uint *sky_rows(view v, const __global float *sky) {
    return (const __global uint *)sky + v->sky_tables;
}

INLINE const __global uint *sky_columns(view v, const __global float *sky, uint row) {
    return choice_end(sky_rows(v, sky)) + row * (v->sky_cells[0] + 2);
}

INLINE float sky_cell_density(view v, const __global float *sky, uint column, uint row,
                              float sine) {
    float chance =
        choice_chance(sky_rows(v, sky), row) * choice_chance(sky_columns(v, sky, row), column);
    return chance * (v->sky_cells[0] * v->sky_cells[1]) /
           (2.0f * M_PI_F * M_PI_F * greater(sine, 1e-8f));
}

/* Per solid angle. */
INLINE float sky_density(view v, const __global float *sky, sky_point point) {
    uint column = min((uint)(saturate(point.uv.x) * v->sky_cells[0]), v->sky_cells[0] - 1);
    uint row = min((uint)(saturate(point.uv.y) * v->sky_cells[1]), v->sky_cells[1] - 1);
    return sky_cell_density(v, sky, column, row, point.sine);
}

/* Gives the radiance from a direction, and sets the density with which that was picked. */
SHARED arrival sample_sky(view v, const __global float *sky, uint2 bits, float *density) {
    float across = 0.5f, down = 0.5f;
    uint row = choose(sky_rows(v, sky), ticket_from(bits.x), &down);
    uint column = choose(sky_columns(v, sky, row), ticket_from(bits.y), &across);
    float2 uv = (float2)((column + across) / v->sky_cells[0], (row + down) / v->sky_cells[1]);
    float2 around = circle_point(uv.x), polar = circle_point(0.5f + 0.5f * uv.y);
    float3 direction = (float3)(around.y * polar.y, polar.x, -around.x * polar.y);
    *density = sky_cell_density(v, sky, column, row, polar.y);
    arrival a = {from_frame(sky_frame(v), direction), sky_picture(v, sky, uv), INFINITY};
    return a;
}
