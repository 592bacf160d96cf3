/* Turns a molecule into shapes, and places a copy for each operator of its assembly. */
#include "load/common/molecule/molecule.h"

enum {
    /* An atom is stored once for each group of the assembly that it is in. */
    STORED_PER_ATOM = 8,
    STORED_AT_LEAST = 1 << 22,
    MOST_COLORED_COPIES = 1 << 12 /* each takes a material */
};

/* Among sticks, a ball has this share of its atom's radius. */
static const double ball_share = 0.25, stick_radius = 0.15;

typedef struct drawing {
    molecule *molecule;
    model_source *source;
    photic_scene *scene;
    uint16_t *colors; /* of each atom, or NULL when each copy has one */
    bond_list bonds;
    uint32_t material;
    bool *chosen;         /* for each part: whether the present group has it */
    uint64_t *part_atoms; /* how many each has */
} drawing;

static double ball_radius(const drawing *drawing, const atom *atom) {
    if (drawing->source->radius != 0)
        return drawing->source->radius;
    double radius = atom->radius > 0
                        ? atom->radius
                        : ELEMENTS[atom->element].van_der_waals / PICOMETRES_PER_ANGSTROM;
    return drawing->source->depiction.style == PHOTIC_STYLE_STICKS ? ball_share * radius : radius;
}

static photic_status start_shape(const drawing *drawing, shape_kind kind, size_t count,
                                 shape *shape, photic_error *error) {
    *shape = (struct shape){.kind = kind, .material = drawing->material};
    size_t vertices = count * (size_t)shape_corners(shape);
    bool failed = false;
    shape->positions = mesh_allocate_if(true, vertices, 3 * sizeof(double), &failed);
    shape->colors = mesh_allocate_if(drawing->colors, vertices, 4 * sizeof(uint16_t), &failed);
    shape->radii = mesh_allocate_if(true, count, sizeof(double), &failed);
    shape->faces = mesh_allocate_if(kind == SHAPE_SPHERES && count < drawing->molecule->atoms_seen,
                                    count, sizeof(uint32_t), &failed);
    if (failed)
        shape_release(shape);
    return failed ? FAIL_MEMORY(error) : PHOTIC_OK;
}

static void add_vertex(const drawing *drawing, size_t index, shape *shape) {
    size_t vertex = shape->vertex_count++;
    memcpy(shape->positions + 3 * vertex, drawing->molecule->atoms.items[index].position,
           3 * sizeof(double));
    if (shape->colors)
        memcpy(shape->colors + 4 * vertex, drawing->colors + 4 * index, 4 * sizeof(uint16_t));
}

static photic_status add_balls(const drawing *drawing, size_t count, photic_error *error) {
    shape balls;
    TRY(start_shape(drawing, SHAPE_SPHERES, count, &balls, error));
    const atom *atoms = drawing->molecule->atoms.items;
    for (size_t i = 0; i < drawing->molecule->atoms.count; i++) {
        if (!drawing->chosen[atoms[i].part])
            continue;
        add_vertex(drawing, i, &balls);
        if (balls.faces)
            balls.faces[balls.count] = atoms[i].number;
        balls.radii[balls.count++] = ball_radius(drawing, &atoms[i]);
    }
    return scene_add_shape(drawing->scene, &balls, NULL, error);
}

static bool is_chosen(const drawing *drawing, bond bond) {
    const atom *atoms = drawing->molecule->atoms.items;
    return drawing->chosen[atoms[bond.atoms[0]].part] && drawing->chosen[atoms[bond.atoms[1]].part];
}

/* Each half of a capsule has the colour of its end. They are numbered after the atoms. */
static photic_status add_sticks(const drawing *drawing, photic_error *error) {
    const bond_list *bonds = &drawing->bonds;
    size_t count = 0;
    for (size_t i = 0; i < bonds->count; i++)
        count += is_chosen(drawing, bonds->items[i]);
    if (!count)
        return PHOTIC_OK;
    shape sticks;
    TRY(start_shape(drawing, SHAPE_CAPSULES, count, &sticks, error));
    sticks.first_face = drawing->molecule->atoms_seen;
    double given = drawing->source->radius;
    for (size_t i = 0; i < bonds->count; i++) {
        if (!is_chosen(drawing, bonds->items[i]))
            continue;
        add_vertex(drawing, bonds->items[i].atoms[0], &sticks);
        add_vertex(drawing, bonds->items[i].atoms[1], &sticks);
        sticks.radii[sticks.count++] = given != 0 ? fmin(given, stick_radius) : stick_radius;
    }
    return scene_add_shape(drawing->scene, &sticks, NULL, error);
}

static size_t count_parts(const molecule *molecule) {
    return MAX(molecule->parts.names.count, 1);
}

/* Marks the group's parts, or all for NULL, and counts their atoms. */
static uint64_t choose_parts(const drawing *drawing, const assembly_group *group) {
    memset(drawing->chosen, !group, count_parts(drawing->molecule));
    uint64_t count = group ? 0 : drawing->molecule->atoms.count;
    for (size_t i = 0; group && i < group->parts.count; i++) {
        uint32_t part = group->parts.items[i];
        count += drawing->part_atoms[part];
        drawing->chosen[part] = true;
    }
    return count;
}

/* The copies of a lone chain are the assembly's chains. */
static bool copies_differ_in_color(const drawing *drawing) {
    const molecule *molecule = drawing->molecule;
    const char *wanted = drawing->source->depiction.color_by;
    bool differ = molecule->assembly.count == 1 &&
                  molecule->assembly.items->copies.count <= MOST_COLORED_COPIES && wanted &&
                  span_is(span_of(wanted), "chain");
    for (size_t i = 1; differ && i < molecule->atoms.count; i++)
        differ = molecule->atoms.items[i].chain == molecule->atoms.items[0].chain;
    return differ;
}

static photic_status add_copy_material(const drawing *drawing, instance *placed,
                                       photic_error *error) {
    photic_material material = drawing->scene->materials.items[drawing->material];
    float srgb[3];
    color_unpack(color_of_category(placed->object), srgb);
    for (int channel = 0; channel < 3; channel++)
        material.color[channel] = material.ambient[channel] =
            (float)srgb_to_linear(srgb[channel] / UINT8_MAX);
    uint32_t index;
    TRY(scene_add_material(drawing->scene, &material, NULL, &index, error));
    placed->material = (int32_t)index;
    return PHOTIC_OK;
}

static photic_status add_group(const drawing *drawing, const assembly_group *group,
                               photic_error *error) {
    photic_scene *scene = drawing->scene;
    size_t count = choose_parts(drawing, group), copies = group ? group->copies.count : 1;
    instance placed = {.first_shape = (uint32_t)scene->shapes.count, .material = -1};
    TRY(add_balls(drawing, count, error));
    TRY(add_sticks(drawing, error));
    placed.shape_count = (uint32_t)scene->shapes.count - placed.first_shape;
    for (size_t i = 0; i < copies; i++) {
        placed.to_world = group ? group->copies.items[i] : transform_identity();
        TRY(scene_add_object(scene, NULL, &placed.object, error));
        if (!drawing->colors)
            TRY(add_copy_material(drawing, &placed, error));
        TRY(scene_add_instance(scene, &placed, error));
    }
    return PHOTIC_OK;
}

/* Leaves the molecule an assembly only if that is to be drawn, and says what else there is. */
static photic_status settle_assembly(const drawing *drawing, photic_error *error) {
    molecule *molecule = drawing->molecule;
    const model_source *source = drawing->source;
    for (size_t i = 0; i < molecule->atoms.count; i++)
        drawing->part_atoms[molecule->atoms.items[i].part]++;
    TRY(assembly_tidy(molecule, drawing->part_atoms, error));
    uint64_t stored = 0, placed = 0;
    size_t copies = 0;
    for (size_t i = 0; i < molecule->assembly.count; i++) {
        const assembly_group *group = &molecule->assembly.items[i];
        uint64_t count = choose_parts(drawing, group);
        stored += count;
        placed += count * group->copies.count;
        copies = MAX(copies, group->copies.count);
    }
    bool wanted = source->depiction.assembly;
    if (wanted && !placed)
        notify(source->notices, "%s: describes no biological assembly, so it is drawn as it is",
               source->path);
    else if (!wanted && placed > molecule->atoms.count && copies > 1)
        notify(
            source->notices,
            "%s: this is one of %zu copies in its biological assembly; --assembly draws them all",
            source->path, copies);
    else if (!wanted && placed && placed != molecule->atoms.count)
        notify(source->notices,
               "%s: its biological assembly has %llu atoms, not these %zu; --assembly draws it",
               source->path, (unsigned long long)placed, molecule->atoms.count);
    if (!wanted)
        assembly_release(molecule);
    else if (stored > STORED_PER_ATOM * (uint64_t)molecule->atoms.count + STORED_AT_LEAST)
        return FAIL_INPUT(error, "%s: its assembly names the same chains in too many lists",
                          source->path);
    return PHOTIC_OK;
}

/* They would count towards the range of a colour map. */
static void drop_atoms_outside_assembly(const drawing *drawing) {
    molecule *molecule = drawing->molecule;
    memset(drawing->chosen, false, count_parts(molecule));
    for (size_t i = 0; i < molecule->assembly.count; i++)
        for (size_t k = 0; k < molecule->assembly.items[i].parts.count; k++)
            drawing->chosen[molecule->assembly.items[i].parts.items[k]] = true;
    size_t kept = 0;
    for (size_t i = 0; i < molecule->atoms.count; i++)
        if (drawing->chosen[molecule->atoms.items[i].part])
            molecule->atoms.items[kept++] = molecule->atoms.items[i];
    molecule->atoms.count = kept;
}

static photic_status find_sticks(drawing *drawing, photic_error *error) {
    TRY(bonds_find(drawing->molecule, &drawing->bonds, error));
    if (!drawing->bonds.count && drawing->molecule->atoms.count > 1)
        notify(drawing->source->notices,
               "%s: no atoms are close enough for a bond, with lengths taken as angstroms",
               drawing->source->path);
    return PHOTIC_OK;
}

static photic_status draw(drawing *drawing, photic_error *error) {
    size_t parts = count_parts(drawing->molecule);
    drawing->chosen = memory_allocate(parts, sizeof *drawing->chosen);
    drawing->part_atoms = memory_allocate_zeroed(parts, sizeof *drawing->part_atoms);
    if (!drawing->chosen || !drawing->part_atoms)
        return FAIL_MEMORY(error);
    const molecule *molecule = drawing->molecule;
    TRY(settle_assembly(drawing, error));
    size_t groups = molecule->assembly.count;
    if (groups)
        drop_atoms_outside_assembly(drawing);
    if (copies_differ_in_color(drawing))
        drawing->source->colored = true;
    else
        TRY(molecule_choose_colors(molecule, drawing->source, &drawing->colors, error));
    if (drawing->source->depiction.style == PHOTIC_STYLE_STICKS)
        TRY(find_sticks(drawing, error));
    TRY(mesh_add_white_material(drawing->scene, -1, &drawing->material, error));
    photic_status status = groups ? PHOTIC_OK : add_group(drawing, NULL, error);
    for (size_t i = 0; status == PHOTIC_OK && i < groups; i++)
        status = add_group(drawing, &molecule->assembly.items[i], error);
    return model_name_fault(drawing->source, status, error);
}

photic_status molecule_draw(molecule *molecule, model_source *source, photic_scene *scene,
                            photic_error *error) {
    molecule_end_residue(molecule);
    if (molecule->atoms.count == 0)
        return FAIL_INPUT(error, "%s: has no atoms", source->path);
    TRY(mesh_check_count(source->path, molecule->atoms.count, error));
    if (source->depiction.hide == PHOTIC_HIDE_WATER)
        TRY(molecule_hide_water(molecule, source, error));
    drawing drawing = {molecule, source, .scene = scene};
    photic_status status = draw(&drawing, error);
    free(drawing.colors);
    free(drawing.bonds.items);
    free(drawing.chosen);
    free(drawing.part_atoms);
    return status;
}
