/* Turns a mesh's polygons into shapes: triangles over vertices that hold all their attributes. */
#include "load/common/mesh.h"

enum {
    /* How many vertices at one position are tried for reuse. A miss only stores one twice. */
    REUSE_DEPTH = 8
};

typedef struct face_range {
    uint32_t object, material;
    uint32_t first, end;
} face_range;

typedef struct shape_vertex {
    uint32_t corner;   /* the first that used it */
    uint32_t previous; /* the one before it at the same position, as in `latest` */
} shape_vertex;

typedef struct shape_builder {
    mesh *mesh;
    bool places; /* adds instances too */
    /* Vertices are numbered from 1 through all shapes, so `latest` never needs clearing. */
    uint32_t *latest; /* the last vertex made at each position */
    uint32_t first_vertex;
    ARRAY(shape_vertex) vertices; /* of the present shape */
} shape_builder;

static size_t face_size(const mesh *mesh, size_t face) {
    return mesh_face_start(mesh, face + 1) - mesh_face_start(mesh, face);
}

static size_t count_triangles(const mesh *mesh, size_t first, size_t end) {
    if (!mesh->face_starts)
        return end - first;
    size_t count = 0;
    for (size_t face = first; face < end; face++)
        count += MAX(face_size(mesh, face), 2) - 2;
    return count;
}

/* Appends the face's triangles to the shape, as corner numbers. */
static photic_status split_face(const mesh *mesh, uint32_t face, shape *shape,
                                photic_error *error) {
    uint32_t start = (uint32_t)mesh_face_start(mesh, face), size = (uint32_t)face_size(mesh, face);
    uint32_t *indices = shape->indices + 3 * (size_t)shape->count;
    if (size == 3)
        indices[0] = 0, indices[1] = 1, indices[2] = 2;
    else
        TRY(triangulate(mesh->positions, mesh->corners[MESH_POSITION] + start, size, indices,
                        error));
    for (uint32_t triangle = 2; triangle < size; triangle++) {
        for (int i = 0; i < 3; i++)
            *indices++ += start;
        if (shape->faces)
            shape->faces[shape->count] = face;
        shape->count++;
    }
    return PHOTIC_OK;
}

static photic_status split_faces(const mesh *mesh, const face_range *ranges, size_t range_count,
                                 shape *shape, photic_error *error) {
    size_t triangles = 0;
    for (size_t i = 0; i < range_count; i++)
        triangles += count_triangles(mesh, ranges[i].first, ranges[i].end);
    bool numbered_in_order = range_count == 1 && !mesh->face_starts;
    shape->indices = memory_allocate(triangles, 3 * sizeof *shape->indices);
    if (!shape->indices)
        return FAIL_MEMORY(error);
    if (numbered_in_order)
        shape->first_face = ranges[0].first;
    else if (!(shape->faces = memory_allocate(triangles, sizeof *shape->faces)))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < range_count; i++)
        for (uint32_t face = ranges[i].first; face < ranges[i].end; face++)
            TRY(split_face(mesh, face, shape, error));
    return PHOTIC_OK;
}

static bool corners_alike(const mesh *mesh, uint32_t a, uint32_t b) {
    for (int attribute = MESH_UV; attribute < MESH_ATTRIBUTES; attribute++)
        if (mesh->corners[attribute] && mesh->corners[attribute][a] != mesh->corners[attribute][b])
            return false;
    return true;
}

/* Replaces a corner number with the index of a vertex in the present shape. */
static bool corner_to_vertex(shape_builder *builder, uint32_t *index) {
    uint32_t *latest = &builder->latest[builder->mesh->corners[MESH_POSITION][*index]];
    uint32_t number = *latest;
    for (int tries = 0; tries < REUSE_DEPTH && number >= builder->first_vertex; tries++) {
        shape_vertex vertex = builder->vertices.items[number - builder->first_vertex];
        if (corners_alike(builder->mesh, vertex.corner, *index)) {
            *index = number - builder->first_vertex;
            return true;
        }
        number = vertex.previous;
    }
    if (!ARRAY_PUSH(builder->vertices, (shape_vertex){*index, *latest}))
        return false;
    *index = (uint32_t)builder->vertices.count - 1;
    *latest = builder->first_vertex + *index;
    return true;
}

/* Copies each vertex's value into a new array, unless no vertex has one. */
static inline photic_status gather(const shape_builder *builder, mesh_attribute attribute,
                                   const void *values, size_t size, void **gathered,
                                   photic_error *error) {
    const mesh *mesh = builder->mesh;
    bool has_own_corners = attribute != MESH_POSITION && mesh->corners[attribute];
    const uint32_t *corners = mesh->corners[has_own_corners ? attribute : MESH_POSITION];
    const shape_vertex *vertices = builder->vertices.items;
    size_t count = builder->vertices.count, absent = 0;
    while (absent < count && corners[vertices[absent].corner] == MESH_NO_VALUE)
        absent++;
    if (!values || absent == count)
        return PHOTIC_OK;
    char *out = *gathered = memory_allocate(count, size);
    if (!out)
        return FAIL_MEMORY(error);
#pragma omp parallel for schedule(guided) num_threads(threads_for_bytes(count *size))
    for (size_t i = 0; i < count; i++) {
        uint32_t index = corners[vertices[i].corner];
        if (index == MESH_NO_VALUE)
            memset(out + i * size, 0, size);
        else
            memcpy(out + i * size, (const char *)values + index * size, size);
    }
    return PHOTIC_OK;
}

static photic_status make_vertices(shape_builder *builder, shape *shape, photic_error *error) {
    const mesh *mesh = builder->mesh;
    if (!builder->latest &&
        !(builder->latest = memory_allocate_zeroed(mesh->position_count, sizeof *builder->latest)))
        return FAIL_MEMORY(error);
    builder->first_vertex += (uint32_t)builder->vertices.count;
    builder->vertices.count = 0;
    /* A closed surface has half as many vertices as triangles. */
    if (!memory_reserve(&builder->vertices.items, &builder->vertices.capacity, shape->count / 2 + 3,
                        sizeof(shape_vertex)))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < 3 * (size_t)shape->count; i++)
        if (!corner_to_vertex(builder, &shape->indices[i]))
            return FAIL_MEMORY(error);
    shape->vertex_count = (uint32_t)builder->vertices.count;

    const void *values[MESH_ATTRIBUTES] = {mesh->positions, mesh->uvs, mesh->normals, mesh->colors};
    const size_t sizes[MESH_ATTRIBUTES] = {3 * sizeof(double), 2 * sizeof(float), 3 * sizeof(float),
                                           4 * sizeof(uint16_t)};
    void *gathered[MESH_ATTRIBUTES] = {0};
    photic_status status = PHOTIC_OK;
    for (mesh_attribute i = 0; status == PHOTIC_OK && i < MESH_ATTRIBUTES; i++)
        status = gather(builder, i, values[i], sizes[i], &gathered[i], error);
    shape->positions = gathered[MESH_POSITION];
    shape->uvs[0] = gathered[MESH_UV];
    shape->normals = gathered[MESH_NORMAL];
    shape->colors = gathered[MESH_COLOR];
    return status;
}

/* Whether the faces can be one shape over the mesh's own arrays. */
static bool is_one_shape(const mesh *mesh, const face_range *ranges) {
    return ranges[0].first == 0 && ranges[0].end == mesh->face_count && !mesh->corners[MESH_UV] &&
           !mesh->corners[MESH_NORMAL] && !mesh->corners[MESH_COLOR];
}

static photic_status take_whole_mesh(mesh *mesh, const face_range *range, shape *shape,
                                     photic_error *error) {
    if (mesh->face_starts) {
        TRY(split_faces(mesh, range, 1, shape, error));
        for (size_t i = 0; i < 3 * (size_t)shape->count; i++)
            shape->indices[i] = mesh->corners[MESH_POSITION][shape->indices[i]];
    } else {
        shape->count = (uint32_t)mesh->face_count;
        shape->indices = mesh->corners[MESH_POSITION];
        mesh->corners[MESH_POSITION] = NULL;
    }
    shape->vertex_count = (uint32_t)mesh->position_count;
    shape->positions = mesh->positions;
    shape->uvs[0] = mesh->uvs;
    shape->normals = mesh->normals;
    shape->colors = mesh->colors;
    mesh->positions = NULL;
    mesh->uvs = mesh->normals = NULL;
    mesh->colors = NULL;
    return PHOTIC_OK;
}

static photic_status build_shape(shape_builder *builder, const face_range *ranges, size_t count,
                                 shape *shape, photic_error *error) {
    if (is_one_shape(builder->mesh, ranges))
        return take_whole_mesh(builder->mesh, ranges, shape, error);
    TRY(split_faces(builder->mesh, ranges, count, shape, error));
    return make_vertices(builder, shape, error);
}

static photic_status add_shapes(shape_builder *builder, const face_range *ranges, size_t count,
                                photic_scene *scene, photic_error *error) {
    instance placed = {.to_world = transform_identity(), .material = -1};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ranges[end].object == ranges[first].object &&
               ranges[end].material == ranges[first].material)
            end++;
        shape shape = {.kind = SHAPE_TRIANGLES, .material = ranges[first].material};
        photic_status status = build_shape(builder, ranges + first, end - first, &shape, error);
        if (status != PHOTIC_OK) {
            shape_release(&shape);
            return status;
        }
        TRY(scene_add_shape(scene, &shape, placed.shape_count++ ? NULL : &placed.first_shape,
                            error));
        if (builder->places && (end == count || ranges[end].object != ranges[first].object)) {
            placed.object = ranges[first].object;
            TRY(scene_add_instance(scene, &placed, error));
            placed.shape_count = 0;
        }
    }
    return PHOTIC_OK;
}

/* Lists the runs that hold a triangle, joined where they differ only in smoothing. */
static size_t list_ranges(const mesh *mesh, face_range *ranges) {
    size_t count = 0;
    for (size_t i = 0; i < mesh->runs.count; i++) {
        mesh_run run = mesh->runs.items[i];
        face_range range = {run.object, run.material, run.first_face,
                            (uint32_t)mesh_run_end(mesh, i)};
        face_range *last = count ? &ranges[count - 1] : NULL;
        if (last && last->end == range.first && last->object == range.object &&
            last->material == range.material)
            last->end = range.end;
        else if (range.material != MESH_HIDDEN && count_triangles(mesh, range.first, range.end))
            ranges[count++] = range;
    }
    qsort(ranges, count, sizeof *ranges, mesh_compare_places);
    return count;
}

/* Counts the faces with fewer than three corners, and drops `face_starts` if it says nothing. */
static size_t survey_faces(mesh *mesh) {
    size_t short_faces = 0, triangles = 0;
    for (size_t face = 0; mesh->face_starts && face < mesh->face_count; face++) {
        short_faces += face_size(mesh, face) < 3;
        triangles += face_size(mesh, face) == 3;
    }
    if (triangles == mesh->face_count) {
        free(mesh->face_starts);
        mesh->face_starts = NULL;
    }
    return short_faces;
}

static photic_status build_shapes(shape_builder builder, photic_scene *scene, photic_error *error) {
    face_range *ranges = memory_allocate(builder.mesh->runs.count, sizeof *ranges);
    if (!ranges)
        return FAIL_MEMORY(error);
    builder.first_vertex = 1;
    photic_status status =
        add_shapes(&builder, ranges, list_ranges(builder.mesh, ranges), scene, error);
    free(builder.latest);
    free(builder.vertices.items);
    free(ranges);
    return status;
}

photic_status mesh_add_shapes(mesh *mesh, photic_scene *scene, photic_error *error) {
    return build_shapes((shape_builder){.mesh = mesh}, scene, error);
}

photic_status mesh_add_faces(mesh *mesh, const model_source *source, photic_scene *scene,
                             photic_error *error) {
    size_t short_faces = survey_faces(mesh);
    if (short_faces == mesh->face_count)
        return FAIL_INPUT(error, "%s: has no faces with three corners or more", source->path);
    if (short_faces)
        notify(source->notices, "%s: faces with fewer than three corners are left out (%zu of %zu)",
               source->path, short_faces, mesh->face_count);
    TRY(mesh_smooth(mesh, error));
    photic_status status = build_shapes((shape_builder){mesh, .places = true}, scene, error);
    return model_name_fault(source, status, error);
}
