/* The arrays that a PLY file's records fill. */
#include "load/ply/pieces.h"

/* Faces' own colours and texture coordinates count when there are no strips among the faces.
 * Colours at the vertices are the finer ones, and so are texture coordinates at the corners. */
bool ply_content_allocate(const ply_header *header, const ply_piece *totals, bool all_triangles,
                          ply_content *content) {
    const ply_element *vertices = header->vertices;
    const ply_element *faces =
        header->faces && header->faces->count == totals->face ? header->faces : NULL;
    const ply_element *edges = header->edges;
    bool mapped = header->colored_role != PLY_UNUSED;
    bool vertex_colors =
        !mapped && (ply_has(vertices, PLY_COLOR, 3) || ply_has(vertices, PLY_SPLAT_COLOR, 3));
    bool face_colors = !mapped && !vertex_colors && ply_has(faces, PLY_COLOR, 3);
    bool corner_uvs = ply_has(faces, PLY_CORNER_UVS, 1), surface = totals->face > 0, failed = false;
    size_t count = vertices->count, index = sizeof(uint32_t);

    mesh *mesh = &content->mesh;
    mesh->position_count = count;
    mesh->face_count = totals->face;
    mesh->positions = mesh_allocate_if(true, count, 3 * sizeof(double), &failed);
    mesh->normals = mesh_allocate_if(surface && ply_has(vertices, PLY_NORMAL, 3), count,
                                     3 * sizeof(float), &failed);
    mesh->uvs = mesh_allocate_if(corner_uvs || (surface && ply_has(vertices, PLY_UV, 2)),
                                 corner_uvs ? totals->corner : count, 2 * sizeof(float), &failed);
    mesh->corners[MESH_POSITION] = mesh_allocate_if(surface, totals->corner, index, &failed);
    mesh->corners[MESH_UV] = mesh_allocate_if(corner_uvs, totals->corner, index, &failed);
    mesh->corners[MESH_COLOR] = mesh_allocate_if(face_colors, totals->corner, index, &failed);
    mesh->face_starts = mesh_allocate_if(!all_triangles, totals->face + 1, index, &failed);
    if (mesh->face_starts)
        mesh->face_starts[totals->face] = (uint32_t)totals->corner;
    content->srgb =
        mesh_allocate_if(vertex_colors || face_colors, face_colors ? totals->face : count,
                         3 * sizeof(float), &failed);
    mesh->radii = mesh_allocate_if((!surface || edges) && ply_has(vertices, PLY_RADIUS, 1), count,
                                   sizeof(double), &failed);
    mesh->values = mesh_allocate_if(mapped, count, sizeof(double), &failed);
    size_t edge_count = edges ? edges->count : 0;
    mesh->line_count = ply_has(edges, PLY_CORNERS, 1) ? totals->line : edge_count;
    mesh->lines = mesh_allocate_if(edges, mesh->line_count, sizeof(mesh_line), &failed);
    mesh->line_radii =
        mesh_allocate_if(ply_has(edges, PLY_RADIUS, 1), edge_count, sizeof(double), &failed);
    content->edge_srgb = mesh_allocate_if(!mapped && ply_has(edges, PLY_COLOR, 3), edge_count,
                                          3 * sizeof(float), &failed);
    content->value_role = header->colored_role;
    content->face_textures =
        mesh_allocate_if(ply_has(faces, PLY_TEXTURE_NUMBER, 1), totals->face, index, &failed);
    return !failed;
}

void ply_content_release(ply_content *content) {
    mesh_release(&content->mesh);
    free(content->srgb);
    free(content->edge_srgb);
    free(content->face_textures);
    *content = (ply_content){0};
}
