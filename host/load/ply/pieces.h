/* PLY records take two passes. The first hops from record to record, counts faces and corners and
 * cuts the file into pieces. The second reads the pieces in parallel into arrays of exact size. */
#ifndef PHOTIC_LOAD_PLY_PIECES_H
#define PHOTIC_LOAD_PLY_PIECES_H

#include "load/ply/values.h"

#define PLY_EXPECTED_INDEX "the index of a vertex that the file has"

/* A place in the file, and how much comes before it. */
typedef struct ply_piece {
    const ply_element *element;
    size_t record, end_record;
    size_t face, corner;
    size_t line; /* among the edges that are lists */
    ply_cursor cursor;
} ply_piece;

typedef ARRAY(ply_piece) ply_pieces;

/* The first pass. `place` moves from the start of the records to their end. */
photic_status ply_find_pieces(const ply_header *header, ply_piece *place, ply_pieces *pieces,
                              bool *all_triangles, photic_error *error);

/* Makes room for what it has counted. False when memory runs out. */
bool ply_content_allocate(const ply_header *header, const ply_piece *totals, bool all_triangles,
                          ply_content *content);

/* Counts a strip's triangles, and stores them unless `mesh` is NULL. -1 starts a new strip, and a
 * triangle with a repeated corner only joins two strips. */
bool ply_read_strips(ply_piece *piece, ply_type type, size_t length, size_t vertex_count,
                     mesh *mesh);

/* Says what the piece's cursor expected, and where. */
photic_status ply_piece_fail(const ply_header *header, const ply_piece *piece, photic_error *error);

#endif
