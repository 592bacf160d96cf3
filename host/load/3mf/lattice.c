/* The beam lattice extension. Beams and balls become capsules, so every end is round, and a
 * tapering beam is a row of them. */
#include "load/3mf/paint.h"

enum {
    MOST_PIECES = 8
};

/* How much a tapering beam's radius may change from one piece to the next. */
static const double radius_step = 0.05;
static const double uncolored = 0.54;

photic_status lattice_start(void *user, const xml_element *element, photic_error *error) {
    document *document = user;
    lattice_defaults *lattice = &document->lattice;
    *lattice = (lattice_defaults){.radius = NAN, .use = document_last_object(document)->own};
    TRY(xml_number(element, "radius", &lattice->radius, error));
    TRY(xml_number(element, "minlength", &lattice->least_length, error));
    TRY(xml_number(element, "ballradius", &lattice->ball_radius, error));
    TRY(xml_index(element, "pid", false, &lattice->use.group, error));
    TRY(xml_index(element, "pindex", false, lattice->use.rows, error));
    const char *balls = xml_text(element, "ballmode");
    lattice->has_all_balls = balls && strcmp(balls, "all") == 0;
    static const char *const modes[] = {"none", "inside", "outside"};
    document_object *object = document_last_object(document);
    object->clip_id = XML_ABSENT;
    TRY(xml_index(element, "clippingmesh", false, &object->clip_id, error));
    /* Early files have the shorter name. */
    return xml_choice(element, xml_text(element, "clippingmode") ? "clippingmode" : "clipping",
                      modes, COUNT_OF(modes), &object->clipping, error);
}

static photic_status read_end(document *document, const xml_element *element, const char *name,
                              vec3 *position, photic_error *error) {
    uint32_t vertex;
    TRY(object_read_vertex(document_last_object(document), element, name, &vertex, error));
    *position = vec3_from(document_last_object(document)->positions.items + 3 * (size_t)vertex);
    return PHOTIC_OK;
}

static photic_status add_beam(document *document, beam beam, photic_error *error) {
    for (int end = 0; end < 2; end++)
        if (!((beam.radii[end] *= document->millimetres) > 0))
            return FAIL_INPUT(error, "a beam or a ball needs a radius above 0");
    beam.number = (uint32_t)document_last_object(document)->beams.count;
    beam.span[1] = 1;
    TRY(package_charge(&document->package, sizeof beam, error));
    return ARRAY_PUSH(document_last_object(document)->beams, beam) ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status lattice_add_beam(void *user, const xml_element *element, photic_error *error) {
    document *document = user;
    const lattice_defaults *lattice = &document->lattice;
    beam beam = {.radii[0] = lattice->radius, .use = lattice->use};
    TRY(read_end(document, element, "v1", &beam.ends[0], error));
    TRY(read_end(document, element, "v2", &beam.ends[1], error));
    TRY(xml_number(element, "r1", &beam.radii[0], error));
    TRY(xml_index(element, "pid", false, &beam.use.group, error));
    TRY(xml_index(element, "p1", false, &beam.use.rows[0], error));
    beam.radii[1] = beam.radii[0];
    beam.use.rows[1] = beam.use.rows[2] = beam.use.rows[0];
    TRY(xml_number(element, "r2", &beam.radii[1], error));
    TRY(xml_index(element, "p2", false, &beam.use.rows[1], error));
    if (vec3_length(vec3_sub(beam.ends[1], beam.ends[0])) <
        lattice->least_length * document->millimetres)
        return PHOTIC_OK;
    for (int end = 0; lattice->has_all_balls && end < 2; end++) {
        uint32_t row = lattice->use.rows[0];
        TRY(add_beam(document,
                     (struct beam){.ends = {beam.ends[end], beam.ends[end]},
                                   .radii = {lattice->ball_radius, lattice->ball_radius},
                                   .use = {lattice->use.group, {row, row, row}}},
                     error));
    }
    return add_beam(document, beam, error);
}

photic_status lattice_add_ball(void *user, const xml_element *element, photic_error *error) {
    document *document = user;
    beam ball = {.radii[0] = document->lattice.ball_radius, .use = document->lattice.use};
    TRY(read_end(document, element, "vindex", &ball.ends[0], error));
    TRY(xml_number(element, "r", &ball.radii[0], error));
    TRY(xml_index(element, "pid", false, &ball.use.group, error));
    TRY(xml_index(element, "p", false, &ball.use.rows[0], error));
    ball.ends[1] = ball.ends[0];
    ball.radii[1] = ball.radii[0];
    ball.use.rows[1] = ball.use.rows[2] = ball.use.rows[0];
    return add_beam(document, ball, error);
}

static size_t count_pieces(const beam *beam) {
    double change = fabs(beam->radii[1] - beam->radii[0]) / fmax(beam->radii[0], beam->radii[1]);
    return 1 + (size_t)fmin(change / radius_step, MOST_PIECES - 1);
}

static void add_pieces(const document *document, const document_object *object, size_t number,
                       shape *capsules) {
    const beam *beam = &object->beams.items[number];
    layer_stack stack;
    bool colored = capsules->colors && layers_find(document, object->key.part, beam->use, &stack);
    size_t pieces = count_pieces(beam);
    double step = (beam->span[1] - beam->span[0]) / (double)pieces;
    for (size_t piece = 0; piece < pieces; piece++, capsules->count++) {
        capsules->faces[capsules->count] = (uint32_t)(object->corners.count / 3 + beam->number);
        capsules->radii[capsules->count] =
            beam_radius_at(beam, beam->span[0] + step * ((double)piece + 0.5));
        for (size_t end = 0; end < 2; end++) {
            size_t vertex = 2 * (size_t)capsules->count + end;
            double along = beam->span[0] + step * (double)(piece + end);
            double rgba[4] = {uncolored, uncolored, uncolored};
            vec3_store(vec3_add_scaled(vec3_scale(beam->ends[0], 1 - along), beam->ends[1], along),
                       capsules->positions + 3 * vertex);
            if (colored)
                layers_blend(&stack, document->scene, (double[]){1 - along, along, 0}, rgba);
            for (size_t i = 0; capsules->colors && i < 4; i++)
                capsules->colors[4 * vertex + i] = opaque_channel(rgba, i);
        }
    }
}

photic_status lattice_add_shape(document *document, const document_object *object,
                                photic_error *error) {
    size_t count = 0;
    bool colored = false, failed = false;
    for (size_t i = 0; i < object->beams.count; i++) {
        count += count_pieces(&object->beams.items[i]);
        colored |= object->beams.items[i].use.group != XML_ABSENT;
    }
    if (count > MESH_LIMIT)
        return FAIL_INPUT(error, "a lattice has too many beams");
    shape capsules = {.kind = SHAPE_CAPSULES};
    if (colored)
        TRY(mesh_add_white_material(document->scene, -1, &capsules.material, error));
    capsules.positions = mesh_allocate_if(true, count, 6 * sizeof(double), &failed);
    capsules.radii = mesh_allocate_if(true, count, sizeof(double), &failed);
    capsules.faces = mesh_allocate_if(true, count, sizeof(uint32_t), &failed);
    capsules.colors = mesh_allocate_if(colored, count, 8 * sizeof(uint16_t), &failed);
    if (failed) {
        shape_release(&capsules);
        return FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < object->beams.count; i++)
        add_pieces(document, object, i, &capsules);
    return scene_add_shape(document->scene, &capsules, NULL, error);
}
