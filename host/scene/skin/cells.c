/* Repeats are taken out first. The faces that are left are turned alike, and cut space into cells:
 * two sides of faces look into the same cell if they are neighbours about an edge. A wall has a
 * solid cell on both sides. */
#include "scene/skin/cells.h"

#include "base/hash.h"
#include "scene/skin/sets.h"

/* A patch is flat if the sum of its area vectors keeps this share of their lengths. A polygon,
 * whose vertices all lie on its outline, may be warped. */
static const double FLATNESS = 0.9999, POLYGON_FLATNESS = 0.8;
/* A patch has a front if its faces that turn that way have this many times the others' area. */
static const double CLEAR_MAJORITY = 3;

typedef struct face_state {
    uint32_t copies; /* 0 once it has proved to be a repeat */
    bool is_two_way, is_reversed;
} face_state;

static void drop_repeats(welded_mesh *mesh, const face_state *faces) {
    size_t kept = 0;
    for (size_t i = 0; i < mesh->use_count; i++)
        if (faces[mesh->uses[i].side / 2].copies)
            mesh->uses[kept++] = mesh->uses[i];
    mesh->use_count = kept;
}

static void merge_equal_faces(welded_mesh *mesh, face_state *faces) {
    for (uint32_t i = 0; i < mesh->face_count; i++)
        faces[i] = (face_state){.copies = 1};
    for (const edge_use *first = mesh->uses, *use = first + 1; use < mesh->uses + mesh->use_count;
         use++) {
        if (use->near != first->near || use->far != first->far || use->third != first->third) {
            first = use;
        } else if (faces[use->side / 2].copies) {
            faces[use->side / 2].copies = 0;
            faces[first->side / 2].copies++;
            faces[first->side / 2].is_two_way |= (use->side ^ first->side) & 1;
        }
    }
    drop_repeats(mesh, faces);
}

static vec3 area_vector(const welded_mesh *mesh, uint32_t face) {
    const uint32_t *corners = mesh->corners[face];
    vec3 first = welded_point(mesh, corners[0]);
    return vec3_cross(vec3_sub(welded_point(mesh, corners[1]), first),
                      vec3_sub(welded_point(mesh, corners[2]), first));
}

/* Faces that hang together by edges which no third face has. It is kept at its first face. */
typedef struct patch {
    uint64_t outline; /* a hash of its other edges and its count of faces; 0 if it is closed */
    vec3 direction;
    double area;
    int32_t edges_less_faces; /* 2 in a polygon */
    uint32_t further_copies;
    bool is_repeat, is_two_way;
} patch;

static void find_patches(const welded_mesh *mesh, const face_state *faces, uint32_t *parents,
                         patch *patches) {
    size_t count;
    part_all(parents, mesh->face_count);
    for (edge_use *uses = mesh->uses; (count = uses_of_edge(mesh, uses)); uses += count) {
        if (count == 2)
            unite(parents, uses[0].side / 2, uses[1].side / 2);
    }
    for (edge_use *uses = mesh->uses; (count = uses_of_edge(mesh, uses)); uses += count) {
        for (size_t i = 0; count != 2 && i < count; i++) {
            patch *own = &patches[set_of(parents, uses[i].side / 2)];
            own->outline += hash_mix((uint64_t)uses->near << 32 | uses->far);
            own->edges_less_faces++;
        }
    }
    for (uint32_t i = 0; i < mesh->face_count; i++) {
        patch *own = &patches[set_of(parents, i)];
        vec3 area = faces[i].copies ? area_vector(mesh, i) : (vec3){0, 0, 0};
        own->direction = vec3_add(own->direction, area);
        own->area += vec3_length(area);
        own->outline += own->outline != 0;
        own->edges_less_faces--;
    }
}

/* A polygon and its reverse are seldom cut alike, so flat patches with one outline are repeats too.
 * `table` has two zeros for each face. */
static void merge_flat_patches(welded_mesh *mesh, face_state *faces, uint32_t *parents,
                               patch *patches, uint32_t *table) {
    find_patches(mesh, faces, parents, patches);
    size_t slots = 2 * (size_t)mesh->face_count;
    for (uint32_t i = 0; i < mesh->face_count; i++) {
        patch *own = &patches[i];
        double flatness = own->edges_less_faces == 2 ? POLYGON_FLATNESS : FLATNESS;
        if (!own->outline || !(vec3_length(own->direction) > flatness * own->area))
            continue;
        size_t slot = own->outline % slots;
        while (table[slot] && patches[table[slot] - 1].outline != own->outline)
            slot = (slot + 1) % slots;
        if (!table[slot]) {
            table[slot] = i + 1;
            continue;
        }
        patch *first = &patches[table[slot] - 1];
        own->is_repeat = true;
        first->further_copies += faces[i].copies;
        first->is_two_way |= faces[i].is_two_way || vec3_dot(own->direction, first->direction) < 0;
    }
    for (uint32_t i = 0; i < mesh->face_count; i++) {
        const patch *own = &patches[set_of(parents, i)];
        faces[i].copies = own->is_repeat ? 0 : faces[i].copies + own->further_copies;
        faces[i].is_two_way |= own->is_two_way;
    }
    drop_repeats(mesh, faces);
}

/* Turns the faces of each patch as most of it turns. `areas` has a zero for each side. */
static void turn_alike(const welded_mesh *mesh, face_state *faces, uint32_t *parents,
                       double *areas) {
    size_t count;
    part_all(parents, 2 * (size_t)mesh->face_count);
    for (edge_use *uses = mesh->uses; (count = uses_of_edge(mesh, uses)); uses += count)
        for (size_t i = 0; count == 2 && i < count; i++)
            unite(parents, uses[i].side, uses[1 - i].side ^ 1);
    for (uint32_t i = 0; i < mesh->face_count; i++)
        if (!faces[i].is_two_way)
            areas[set_of(parents, 2 * i)] += vec3_length(area_vector(mesh, i));
    for (uint32_t i = 0; i < mesh->face_count; i++) {
        double with = areas[set_of(parents, 2 * i)], against = areas[set_of(parents, 2 * i + 1)];
        faces[i].is_reversed = against > with;
        faces[i].is_two_way |= MAX(with, against) < CLEAR_MAJORITY * MIN(with, against);
    }
}

/* Puts each use's angle in the place of its third vertex. */
static void sort_about_edge(const welded_mesh *mesh, edge_use *uses, size_t count) {
    vec3 start = welded_point(mesh, uses->near);
    vec3 axis = vec3_normalize(vec3_sub(welded_point(mesh, uses->far), start));
    vec3 up = vec3_cross(axis, fabs(axis.x) < fabs(axis.y) ? (vec3){1, 0, 0} : (vec3){0, 1, 0});
    vec3 across = vec3_cross(up, axis);
    for (size_t i = 0; i < count; i++) {
        vec3 way = vec3_sub(welded_point(mesh, uses[i].third), start);
        double angle = atan2(vec3_dot(way, up), vec3_dot(way, across));
        uses[i].third = (uint32_t)(fmax(angle + M_PI, 0) * 0x1p29);
    }
    edge_uses_sort(uses, count);
}

/* It is kept at its first side. */
typedef struct cell {
    double volume;  /* above 0 if its faces enclose it, and not it them */
    int32_t fronts; /* that look into it, less the backs */
    bool is_by_outside;
} cell;

static void find_cells(welded_mesh *mesh, const face_state *faces, uint32_t *parents, cell *cells) {
    size_t count;
    part_all(parents, 2 * (size_t)mesh->face_count);
    for (edge_use *uses = mesh->uses; (count = uses_of_edge(mesh, uses)); uses += count) {
        if (count > 2)
            sort_about_edge(mesh, uses, count);
        for (size_t i = 0; i < count; i++)
            unite(parents, uses[i].side, uses[(i + 1) % count].side ^ 1);
    }
    for (uint32_t side = 0; side < 2 * mesh->face_count; side++) {
        uint32_t own = set_of(parents, side), face = side / 2;
        if (!faces[face].copies || own == set_of(parents, side ^ 1))
            continue;
        vec3 reach = vec3_sub(welded_point(mesh, mesh->corners[face][0]),
                              welded_point(mesh, mesh->corners[own / 2][0]));
        cells[own].volume += vec3_dot(area_vector(mesh, face), reach) * (side % 2 ? 1 : -1);
        cells[own].fronts += faces[face].is_two_way                ? 0
                             : side % 2 == faces[face].is_reversed ? 1
                                                                   : -1;
    }
    for (uint32_t side = 0; side < 2 * mesh->face_count; side++)
        cells[set_of(parents, side)].is_by_outside |=
            !(cells[set_of(parents, side ^ 1)].volume > 0);
}

/* An enclosed cell may be a cavity. It is not if it borders on the outside, or if it and its
 * neighbour have each brought a face of their own. */
static face_role role_of(face_state face, const cell *front, const cell *back,
                         uint32_t skin_copies) {
    bool is_wall = front != back && front->volume > 0 && back->volume > 0 &&
                   (face.copies > skin_copies || (front->is_by_outside && back->is_by_outside));
    if (is_wall || !face.copies)
        return ROLE_SKIPPED;
    if (!face.is_two_way)
        return face.is_reversed ? ROLE_REVERSED : ROLE_AS_GIVEN;
    if (front->fronts > back->fronts)
        return ROLE_AS_GIVEN;
    return front->fronts < back->fronts ? ROLE_REVERSED : ROLE_SIDELESS;
}

static void assign_roles(const welded_mesh *mesh, const face_state *faces, uint32_t *parents,
                         const cell *cells, uint8_t *roles) {
    uint32_t fewest = UINT32_MAX;
    for (size_t i = 0; i < mesh->use_count; i++)
        fewest = MIN(fewest, faces[mesh->uses[i].side / 2].copies);
    for (uint32_t i = 0; i < mesh->face_count; i++)
        roles[i] = (uint8_t)role_of(faces[i], &cells[set_of(parents, 2 * i)],
                                    &cells[set_of(parents, 2 * i + 1)], fewest);
}

/* Whether no two faces run the same way along an edge. */
static bool is_regular(const welded_mesh *mesh) {
    size_t count;
    for (edge_use *uses = mesh->uses; (count = uses_of_edge(mesh, uses)); uses += count)
        if (count > 2 || (count == 2 && uses[0].side % 2 == uses[1].side % 2))
            return false;
    return true;
}

photic_status cells_find_roles(welded_mesh *mesh, uint8_t **roles, photic_error *error) {
    *roles = NULL;
    if (is_regular(mesh))
        return PHOTIC_OK;
    size_t count = mesh->face_count;
    face_state *faces = memory_allocate(count, sizeof *faces);
    uint32_t *parents = memory_allocate(2 * count, sizeof *parents);
    uint32_t *table = memory_allocate_zeroed(2 * count, sizeof *table);
    patch *patches = memory_allocate_zeroed(count, sizeof *patches);
    double *areas = memory_allocate_zeroed(2 * count, sizeof *areas);
    cell *cells = memory_allocate_zeroed(2 * count, sizeof *cells);
    if (faces && parents && table && patches && areas && cells &&
        (*roles = memory_allocate(count, 1))) {
        merge_equal_faces(mesh, faces);
        merge_flat_patches(mesh, faces, parents, patches, table);
        turn_alike(mesh, faces, parents, areas);
        find_cells(mesh, faces, parents, cells);
        assign_roles(mesh, faces, parents, cells, *roles);
    }
    free(faces);
    free(parents);
    free(table);
    free(patches);
    free(areas);
    free(cells);
    return *roles ? PHOTIC_OK : FAIL_MEMORY(error);
}
