/* From a point of the picture to a ray. */
#include "sample.cl"
#include "scene.cl"

typedef const __global view_record *view;

INLINE float3 blend_rows(matrix rows, float2 point) {
    return load3(rows[0]) * point.x + load3(rows[1]) * point.y;
}

/* `offset` is within the pixel's square, and `lens` within the unit disc. */
INLINE ray camera_ray(view v, uint2 pixel, float2 offset, float2 lens) {
    float2 point = convert_float2(as_int2(pixel)) - 0.5f * (float2)(v->width, v->height) + offset;
    ray r = {load3(v->origin[0]) + blend_rows(v->origin + 1, point),
             load3(v->direction[0]) + blend_rows(v->direction + 1, point), 0.0f, true};
    if (v->flags & VIEW_LENS) {
        r.origin += blend_rows(v->origin + 3, lens);
        r.direction += blend_rows(v->direction + 3, lens);
    }
    r.direction = unit(r.direction);
    return r;
}

INLINE ray random_camera_ray(view v, uint2 pixel, float4 u) {
    return camera_ray(v, pixel, u.xy, v->flags & VIEW_LENS ? disc_point(u.zw) : (float2)(0.0f));
}

/* How far a camera ray has come from the eye when it starts. */
INLINE float distance_skipped(view v, float3 direction) {
    return v->skipped / dot3(direction, load3(v->forward));
}
