#include "embree.h"

#include "base/clock.h"

#include <omp.h>
#include <stdio.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define INTERSECT_ONE(scene, query) rtcIntersect1(scene, query, NULL)
#define TRACE_PACKET(call, size, valid, scene, query)                                              \
    struct RTC##call##Arguments arguments;                                                         \
    rtcInit##call##Arguments(&arguments);                                                          \
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;                                                 \
    (size) == 16 ? rtc##call##16(valid, scene, (void *)(query), &arguments)                        \
                 : rtc##call##8(valid, scene, (void *)(query), &arguments)
#else
#include <embree3/rtcore.h>
#define INTERSECT_ONE(scene, query)                                                                \
    struct RTCIntersectContext context;                                                            \
    rtcInitIntersectContext(&context);                                                             \
    rtcIntersect1(scene, &context, query)
#define TRACE_PACKET(call, size, valid, scene, query)                                              \
    struct RTCIntersectContext context;                                                            \
    rtcInitIntersectContext(&context);                                                             \
    context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;                                           \
    (size) == 16 ? rtc##call##16(valid, scene, &context, (void *)(query))                          \
                 : rtc##call##8(valid, scene, &context, (void *)(query))
#endif

enum {
    LARGEST_PACKET = 16,
    PACKET_WIDTH = 4,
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

static const enum RTCBuildQuality QUALITIES[] = {RTC_BUILD_QUALITY_LOW, RTC_BUILD_QUALITY_MEDIUM,
                                                 RTC_BUILD_QUALITY_HIGH};

static embree *start_peer(quality level) {
    /* Where PoCL is held to an older instruction set, so is Embree. */
    const char *limit = getenv("POCL_KERNELLIB_NAME");
    char options[128];
    snprintf(options, sizeof options, "threads=%d,start_threads=1,max_isa=%.32s",
             omp_get_max_threads(), limit ? limit : "avx512");
    embree *peer = memory_allocate_zeroed(1, sizeof *peer);
    peer->device = rtcNewDevice(options);
    peer->scene = rtcNewScene(peer->device);
    rtcSetSceneBuildQuality(peer->scene, QUALITIES[level]);
    return peer;
}

static void attach(embree *peer, RTCGeometry geometry) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(peer->scene, geometry);
    rtcReleaseGeometry(geometry);
}

static RTCGeometry some_triangles(embree *peer, const triangles *mesh, size_t first, size_t count) {
    RTCGeometry geometry = rtcNewGeometry(peer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    /* Embree checks every vertex that a geometry is given. */
    size_t vertices = count == mesh->count ? mesh->vertex_count : 3 * count;
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh->vertices + 9 * first, 0, 3 * sizeof(float), vertices);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->indices,
                               0, 3 * sizeof(uint32_t), count);
    return geometry;
}

embree *embree_create(const triangles *mesh, quality level, double *seconds) {
    embree *peer = start_peer(level);
    RTCGeometry geometry = some_triangles(peer, mesh, 0, mesh->count);
    rtcSetGeometryBuildQuality(geometry, QUALITIES[level]);
    attach(peer, geometry);
    double start = clock_seconds();
    rtcCommitScene(peer->scene);
    *seconds = clock_seconds() - start;
    return peer;
}

embree *embree_create_objects(const triangles *mesh, double *seconds) {
    embree *peer = start_peer(QUALITY_HIGH);
    double start = clock_seconds();
    for (size_t i = 0; i < mesh->count; i++)
        attach(peer, some_triangles(peer, mesh, i, 1));
    rtcCommitScene(peer->scene);
    *seconds = clock_seconds() - start;
    return peer;
}

static float alpha_at(const holes *picture, float u, float v) {
    uint32_t side = picture->side;
    float x = (u + 1) * (float)side - 0.5F, y = (v + 1) * (float)side - 0.5F, sum = 0;
    uint32_t left = (uint32_t)x, top = (uint32_t)y;
    x -= (float)left, y -= (float)top;
    for (uint32_t i = 0; i < 4; i++) {
        size_t texel = ((top + i / 2) & (side - 1)) * side + ((left + i % 2) & (side - 1));
        sum += (i % 2 ? x : 1 - x) * (i / 2 ? y : 1 - y) * (float)picture->rgba[4 * texel + 3];
    }
    return sum / UINT8_MAX;
}

static void pass_through_holes(const struct RTCFilterFunctionNArguments *call) {
    const float *numbers =
        (const float *)call->hit; /* N each of the normal's x, y and z, u and v */
    for (unsigned i = 0; i < call->N; i++)
        if (alpha_at(call->geometryUserPtr, numbers[3 * call->N + i], numbers[4 * call->N + i]) <
            0.5F)
            call->valid[i] = 0;
}

embree *embree_create_cut_outs(const triangles *mesh, holes *picture) {
    embree *peer = start_peer(QUALITY_HIGH);
    RTCGeometry geometry = some_triangles(peer, mesh, 0, mesh->count);
    rtcSetGeometryUserData(geometry, picture);
    rtcSetGeometryIntersectFilterFunction(geometry, pass_through_holes);
    attach(peer, geometry);
    rtcCommitScene(peer->scene);
    return peer;
}

embree *embree_create_capsules(const photic_capsules *capsules) {
    embree *peer = start_peer(QUALITY_HIGH);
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

int embree_packet_size(const embree *peer) {
    return rtcGetDeviceProperty(peer->device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) ? 16 : 8;
}

/* The loops over a packet are compiled for each size, and for the processor's widest vectors. */
#define FOR_EACH_SIZE static inline __attribute__((always_inline))
#ifdef __x86_64__
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

/* A packet has the fields of one ray and its hit, each `size` times over. */
typedef union word {
    float number;
    unsigned bits;
} word;
#define WORD(field) query[offsetof(struct RTCRayHit, field) / sizeof(word) * size + i]
#define RAY(field) WORD(ray.field).number
#define HIT(field) WORD(hit.field).number

FOR_EACH_SIZE void trace_camera_packet(const embree *peer, const lit_view *view, int size,
                                       uint32_t left, uint32_t top, word *query) {
    const camera_frame *camera = &view->camera;
    vec3 across = vec3_scale(camera->right, 1 / camera->fx);
    vec3 down = vec3_scale(camera->down, 1 / camera->fy);
    vec3 first = vec3_add_scaled(camera->forward, across, left + 0.5 - camera->cx);
    first = vec3_add_scaled(first, down, top + 0.5 - camera->cy);
    _Alignas(64) int valid[LARGEST_PACKET];
#pragma omp simd
    for (int i = 0; i < size; i++) {
        int row = i / PACKET_WIDTH;
        float x = (float)(i % PACKET_WIDTH);
        float y = (float)row;
        RAY(dir_x) = (float)first.x + x * (float)across.x + y * (float)down.x;
        RAY(dir_y) = (float)first.y + x * (float)across.y + y * (float)down.y;
        RAY(dir_z) = (float)first.z + x * (float)across.z + y * (float)down.z;
        RAY(org_x) = (float)camera->eye.x;
        RAY(org_y) = (float)camera->eye.y;
        RAY(org_z) = (float)camera->eye.z;
        RAY(tnear) = RAY(time) = 0;
        RAY(tfar) = INFINITY;
        WORD(ray.mask).bits = ~0U;
        WORD(ray.flags).bits = 0;
        WORD(hit.geomID).bits = RTC_INVALID_GEOMETRY_ID;
        HIT(Ng_x) = HIT(Ng_y) = HIT(Ng_z) = 0;
        valid[i] = -1;
    }
    TRACE_PACKET(Intersect, size, valid, peer->scene, query);
}

/* Turns the camera rays into shadow rays. A surface that faces away from the light sends none. */
FOR_EACH_SIZE void trace_shadow_packet(const embree *peer, const lit_view *view, int size,
                                       word *query, float *cosines) {
    _Alignas(64) int valid[LARGEST_PACKET];
#pragma omp simd
    for (int i = 0; i < size; i++) {
        float nx = HIT(Ng_x);
        float ny = HIT(Ng_y);
        float nz = HIT(Ng_z);
        float facing = -(nx * RAY(dir_x) + ny * RAY(dir_y) + nz * RAY(dir_z));
        float scale = copysignf(1 / sqrtf(nx * nx + ny * ny + nz * nz), facing);
        RAY(org_x) += RAY(tfar) * RAY(dir_x) + view->offset * scale * nx;
        RAY(org_y) += RAY(tfar) * RAY(dir_y) + view->offset * scale * ny;
        RAY(org_z) += RAY(tfar) * RAY(dir_z) + view->offset * scale * nz;
        float x = RAY(dir_x) = (float)view->light.x - RAY(org_x);
        float y = RAY(dir_y) = (float)view->light.y - RAY(org_y);
        float z = RAY(dir_z) = (float)view->light.z - RAY(org_z);
        RAY(tfar) = 1;
        cosines[i] = scale * (nx * x + ny * y + nz * z) / sqrtf(x * x + y * y + z * z);
        valid[i] = -(cosines[i] > 0); /* a miss has a cosine that is not a number */
    }
    TRACE_PACKET(Occluded, size, valid, peer->scene, query);
}

FOR_EACH_SIZE uint64_t render_packets(const embree *peer, const lit_view *view, int size,
                                      uint32_t top, float *color) {
    uint64_t rays = 0;
    for (uint32_t left = 0; left < view->width; left += PACKET_WIDTH) {
        _Alignas(64) word query[sizeof(struct RTCRayHit16) / sizeof(word)];
        float cosines[LARGEST_PACKET];
        trace_camera_packet(peer, view, size, left, top, query);
        trace_shadow_packet(peer, view, size, query, cosines);
        for (int i = 0; i < size; i++) {
            size_t row = top + i / PACKET_WIDTH;
            float *pixel = color + 4 * (row * view->width + left + i % PACKET_WIDTH);
            bool is_lit = cosines[i] > 0 && RAY(tfar) > 0;
            pixel[0] = pixel[1] = pixel[2] = is_lit ? cosines[i] : 0;
            pixel[3] = 1;
            rays += 1 + (cosines[i] > 0);
        }
    }
    return rays;
}

FOR_EACH_PROCESSOR static uint64_t render_band(const embree *peer, const lit_view *view, int size,
                                               uint32_t top, float *color) {
    return size == 16 ? render_packets(peer, view, 16, top, color)
                      : render_packets(peer, view, 8, top, color);
}

uint64_t embree_render(const embree *peer, const lit_view *view, float *color) {
    uint64_t rays = 0;
    int size = embree_packet_size(peer);
    uint32_t rows = (uint32_t)size / PACKET_WIDTH;
#pragma omp parallel for schedule(dynamic) reduction(+ : rays)
    for (uint32_t top = 0; top < view->height; top += rows)
        rays += render_band(peer, view, size, top, color);
    return rays;
}
