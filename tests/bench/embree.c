#include "embree.h"

#include "base/clock.h"

#include <omp.h>
#include <stdio.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define INTERSECT_ONE(scene, query) rtcIntersect1(scene, query, NULL)
#define TRACE_EIGHT(call, valid, scene, query)                                                     \
    struct RTC##call##Arguments arguments;                                                         \
    rtcInit##call##Arguments(&arguments);                                                          \
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;                                                 \
    rtc##call##8(valid, scene, query, &arguments)
#else
#include <embree3/rtcore.h>
#define INTERSECT_ONE(scene, query)                                                                \
    struct RTCIntersectContext context;                                                            \
    rtcInitIntersectContext(&context);                                                             \
    rtcIntersect1(scene, &context, query)
#define TRACE_EIGHT(call, valid, scene, query)                                                     \
    struct RTCIntersectContext context;                                                            \
    rtcInitIntersectContext(&context);                                                             \
    context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;                                           \
    rtc##call##8(valid, scene, &context, query)
#endif

enum {
    PACKET = 8,
    PACKET_WIDTH = 4,
    PACKET_HEIGHT = 2,
    RAYS_PER_TURN = 1024
};

struct embree {
    RTCDevice device;
    RTCScene scene;
    const transform *poses; /* of its instances, if it has any */
};

const char *embree_version(void) {
    return RTC_VERSION_STRING;
}

static embree *start_peer(bool high_quality) {
    char options[64];
    snprintf(options, sizeof options, "threads=%d,start_threads=1", omp_get_max_threads());
    embree *peer = memory_allocate_zeroed(1, sizeof *peer);
    peer->device = rtcNewDevice(options);
    peer->scene = rtcNewScene(peer->device);
    rtcSetSceneBuildQuality(peer->scene,
                            high_quality ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM);
    return peer;
}

static void attach(embree *peer, RTCGeometry geometry) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(peer->scene, geometry);
    rtcReleaseGeometry(geometry);
}

embree *embree_create(const triangles *mesh, bool high_quality, double *seconds) {
    embree *peer = start_peer(high_quality);
    RTCGeometry geometry = rtcNewGeometry(peer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh->vertices, 0, 3 * sizeof(float), mesh->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->indices,
                               0, 3 * sizeof(uint32_t), mesh->count);
    attach(peer, geometry);
    double start = clock_seconds();
    rtcCommitScene(peer->scene);
    *seconds = clock_seconds() - start;
    return peer;
}

embree *embree_create_capsules(const photic_capsules *capsules) {
    embree *peer = start_peer(true);
    RTCGeometry geometry = rtcNewGeometry(peer->device, RTC_GEOMETRY_TYPE_ROUND_LINEAR_CURVE);
    size_t count = capsules->count;
    float(*ends)[4] = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
                                              RTC_FORMAT_FLOAT4, sizeof *ends, 2 * count);
    uint32_t *firsts = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT,
                                               sizeof *firsts, count);
    for (size_t i = 0; i < 2 * count; i++) {
        vec3_store_floats(vec3_from((i % 2 ? capsules->ends : capsules->starts) + i / 2 * 3),
                          ends[i]);
        ends[i][3] = (float)capsules->radii[i / 2];
        firsts[i / 2] = (uint32_t)(i / 2 * 2);
    }
    attach(peer, geometry);
    rtcCommitScene(peer->scene);
    return peer;
}

void embree_repeat(embree *peer, const transform *poses, size_t count) {
    RTCScene model = peer->scene;
    peer->scene = rtcNewScene(peer->device);
    peer->poses = poses;
    rtcSetSceneBuildQuality(peer->scene, RTC_BUILD_QUALITY_HIGH);
    for (size_t i = 0; i < count; i++) {
        float rows[12];
        for (int k = 0; k < 12; k++)
            rows[k] = (float)poses[i].m[k / 4][k % 4];
        RTCGeometry geometry = rtcNewGeometry(peer->device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(geometry, model);
        rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, rows);
        attach(peer, geometry);
    }
    rtcReleaseScene(model);
    rtcCommitScene(peer->scene);
}

void embree_destroy(embree *peer) {
    rtcReleaseScene(peer->scene);
    rtcReleaseDevice(peer->device);
    free(peer);
}

void embree_trace(const embree *peer, const photic_ray *rays, size_t count, photic_hit *hits) {
#pragma omp parallel for schedule(dynamic, RAYS_PER_TURN)
    for (size_t i = 0; i < count; i++) {
        const float *origin = rays[i].origin;
        const float *direction = rays[i].direction;
        struct RTCRayHit query;
        query.ray =
            (struct RTCRay){origin[0],    origin[1],    origin[2], rays[i].t_min, direction[0],
                            direction[1], direction[2], .time = 0, rays[i].t_max, .mask = ~0U};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        INTERSECT_ONE(peer->scene, &query);
        const struct RTCHit *hit = &query.hit;
        if (hit->geomID == RTC_INVALID_GEOMETRY_ID)
            hits[i] = (photic_hit){INFINITY, -1, -1, {0}};
        else
            hits[i] = (photic_hit){
                query.ray.tfar, 0, (int32_t)hit->primID, {hit->Ng_x, hit->Ng_y, hit->Ng_z}};
        if (peer->poses && hits[i].object == 0)
            vec3_store_floats(
                transform_vector(&peer->poses[hit->instID[0]], vec3_from_floats(hits[i].normal)),
                hits[i].normal);
    }
}

static void trace_camera_packet(const embree *peer, const lit_view *view, uint32_t left,
                                uint32_t top, struct RTCRayHit8 *query) {
    const camera_frame *camera = &view->camera;
    vec3 across = vec3_scale(camera->right, 1 / camera->fx);
    vec3 down = vec3_scale(camera->down, 1 / camera->fy);
    vec3 first = vec3_add_scaled(camera->forward, across, left + 0.5 - camera->cx);
    first = vec3_add_scaled(first, down, top + 0.5 - camera->cy);
    struct RTCRay8 *rays = &query->ray;
    _Alignas(32) int valid[PACKET];
#pragma omp simd
    for (int i = 0; i < PACKET; i++) {
        int row = i / PACKET_WIDTH;
        float x = (float)(i % PACKET_WIDTH);
        float y = (float)row;
        rays->dir_x[i] = (float)first.x + x * (float)across.x + y * (float)down.x;
        rays->dir_y[i] = (float)first.y + x * (float)across.y + y * (float)down.y;
        rays->dir_z[i] = (float)first.z + x * (float)across.z + y * (float)down.z;
        rays->org_x[i] = (float)camera->eye.x;
        rays->org_y[i] = (float)camera->eye.y;
        rays->org_z[i] = (float)camera->eye.z;
        rays->tnear[i] = rays->time[i] = 0;
        rays->tfar[i] = INFINITY;
        rays->mask[i] = ~0U;
        rays->flags[i] = 0;
        query->hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
        query->hit.Ng_x[i] = query->hit.Ng_y[i] = query->hit.Ng_z[i] = 0;
        valid[i] = -1;
    }
    TRACE_EIGHT(Intersect, valid, peer->scene, query);
}

/* Turns the camera rays into shadow rays. A surface that faces away from the light sends none. */
static void trace_shadow_packet(const embree *peer, const lit_view *view, struct RTCRayHit8 *query,
                                float cosines[PACKET]) {
    struct RTCRay8 *rays = &query->ray;
    const struct RTCHit8 *hits = &query->hit;
    _Alignas(32) int valid[PACKET];
#pragma omp simd
    for (int i = 0; i < PACKET; i++) {
        float nx = hits->Ng_x[i];
        float ny = hits->Ng_y[i];
        float nz = hits->Ng_z[i];
        float facing = -(nx * rays->dir_x[i] + ny * rays->dir_y[i] + nz * rays->dir_z[i]);
        float scale = copysignf(1 / sqrtf(nx * nx + ny * ny + nz * nz), facing);
        rays->org_x[i] += rays->tfar[i] * rays->dir_x[i] + view->offset * scale * nx;
        rays->org_y[i] += rays->tfar[i] * rays->dir_y[i] + view->offset * scale * ny;
        rays->org_z[i] += rays->tfar[i] * rays->dir_z[i] + view->offset * scale * nz;
        float x = rays->dir_x[i] = (float)view->light.x - rays->org_x[i];
        float y = rays->dir_y[i] = (float)view->light.y - rays->org_y[i];
        float z = rays->dir_z[i] = (float)view->light.z - rays->org_z[i];
        rays->tfar[i] = 1;
        cosines[i] = scale * (nx * x + ny * y + nz * z) / sqrtf(x * x + y * y + z * z);
        valid[i] = -(cosines[i] > 0); /* a miss has a cosine that is not a number */
    }
    TRACE_EIGHT(Occluded, valid, peer->scene, rays);
}

uint64_t embree_render(const embree *peer, const lit_view *view, float *color) {
    uint64_t rays = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : rays)
    for (uint32_t top = 0; top < view->height; top += PACKET_HEIGHT) {
        for (uint32_t left = 0; left < view->width; left += PACKET_WIDTH) {
            struct RTCRayHit8 query;
            float cosines[PACKET];
            trace_camera_packet(peer, view, left, top, &query);
            trace_shadow_packet(peer, view, &query, cosines);
            for (int i = 0; i < PACKET; i++) {
                size_t row = top + i / PACKET_WIDTH;
                float *pixel = color + 4 * (row * view->width + left + i % PACKET_WIDTH);
                bool is_lit = cosines[i] > 0 && query.ray.tfar[i] > 0;
                pixel[0] = pixel[1] = pixel[2] = is_lit ? cosines[i] : 0;
                pixel[3] = 1;
                rays += 1 + (cosines[i] > 0);
            }
        }
    }
    return rays;
}
