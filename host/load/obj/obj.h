/* The parts of the OBJ reader. */
#ifndef PHOTIC_LOAD_OBJ_OBJ_H
#define PHOTIC_LOAD_OBJ_OBJ_H

#include "load/common/mesh.h"
#include "load/common/name_table.h"

#define POLYPAINT "#MRGB "

/* A line that is neither a vertex nor a face, nor any comment but POLYPAINT. */
typedef struct obj_statement {
    const char *line;
    size_t next_face, next_position;
} obj_statement;

typedef struct obj_content {
    mesh mesh; /* without its runs */
    obj_statement *statements;
    size_t statement_count;
} obj_content;

/* The caller releases the content after a failure too. */
photic_status obj_lines_read(const text_file *text, obj_content *content, photic_error *error);

/* Gives the mesh the colours of its POLYPAINT lines, unless it has others. */
photic_status obj_polypaint_read(obj_content *content, photic_error *error);

/* Adds the materials that `used` names to the scene, from the libraries that the mtllib lines name.
 * Sets each name's value to its material, or to 0 when no library has it. `all_used` says that
 * every face has one of the names. */
photic_status mtl_add_materials(const model_source *source, const name_table *libraries,
                                name_table *used, bool all_used, photic_scene *scene,
                                photic_error *error);

#endif
