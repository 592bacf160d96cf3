/* Finds the model parts, and parses their objects and the build. */
#include "load/3mf/document.h"

static photic_status start_model(void *user, const xml_element *element, photic_error *error) {
    static const char *const units[] = {"millimeter", "micron", "centimeter",
                                        "inch",       "foot",   "meter"};
    static const double millimetres[] = {1, 0.001, 10, 25.4, 304.8, 1000};
    int unit;
    TRY(xml_choice(element, "unit", units, COUNT_OF(units), &unit, error));
    ((document *)user)->millimetres = millimetres[unit];
    return PHOTIC_OK;
}

static photic_status start_object(void *user, const xml_element *element, photic_error *error) {
    document *document = user;
    const char *name = xml_text(element, "name"), *type = xml_text(element, "type");
    document_object object = {.key = {document->part, 0, xml_line(element)},
                              .hidden = type && strcmp(type, "other") == 0,
                              .own.group = XML_ABSENT};
    TRY(package_charge(&document->package, sizeof object, error));
    TRY(xml_index(element, "id", true, &object.key.id, error));
    TRY(xml_index(element, "pid", false, &object.own.group, error));
    TRY(xml_index(element, "pindex", false, object.own.rows, error));
    object.own.rows[1] = object.own.rows[2] = object.own.rows[0];
    if (xml_text(element, "slicestackid"))
        omissions_add(&document->omitted, "slices, whose object's mesh may be only their box");
    if (!ARRAY_PUSH(document->objects, object) ||
        (name && !(document_last_object(document)->name = text_duplicate(name))))
        return FAIL_MEMORY(error);
    return PHOTIC_OK;
}

static photic_status add_vertex(void *user, const xml_element *element, photic_error *error) {
    static const char *const names[] = {"x", "y", "z"};
    document *document = user;
    for (int axis = 0; axis < 3; axis++) {
        double value = NAN;
        TRY(xml_number(element, names[axis], &value, error));
        if (!ARRAY_PUSH(document_last_object(document)->positions, value * document->millimetres))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

static photic_status add_triangle_use(document_object *object, const xml_element *element,
                                      photic_error *error) {
    property_use use = {object->own.group, {XML_ABSENT, XML_ABSENT, XML_ABSENT}};
    TRY(xml_index(element, "p1", false, &use.rows[0], error));
    if (use.rows[0] == XML_ABSENT)
        return PHOTIC_OK;
    TRY(xml_index(element, "pid", false, &use.group, error));
    TRY(xml_index(element, "p2", false, &use.rows[1], error));
    TRY(xml_index(element, "p3", false, &use.rows[2], error));
    if (use.rows[1] == XML_ABSENT || use.rows[2] == XML_ABSENT)
        use.rows[1] = use.rows[2] = use.rows[0];
    if (!object_extend_uses(object, object->corners.count / 3))
        return FAIL_MEMORY(error);
    object->uses.items[object->uses.count - 1] = use;
    return PHOTIC_OK;
}

static photic_status add_triangle(void *user, const xml_element *element, photic_error *error) {
    static const char *const names[] = {"v1", "v2", "v3"};
    document_object *object = document_last_object(user);
    for (int corner = 0; corner < 3; corner++) {
        uint32_t vertex;
        TRY(object_read_vertex(object, element, names[corner], &vertex, error));
        if (!ARRAY_PUSH(object->corners, vertex))
            return FAIL_MEMORY(error);
    }
    return add_triangle_use(object, element, error);
}

static photic_status queue_model(document *document, const char *name, const package_part **found,
                                 photic_error *error) {
    package_part *part;
    TRY(package_find(&document->package, name, &part, error));
    if (!(*found = part))
        return FAIL_INPUT(error, "the package lacks the part '%.*s'", QUOTED_LENGTH, name);
    if (!part->queued &&
        !ARRAY_PUSH(document->models, (size_t)(part - document->package.parts.items)))
        return FAIL_MEMORY(error);
    part->queued = true;
    return PHOTIC_OK;
}

static photic_status add_use(document *document, document_object *user, const xml_element *element,
                             photic_error *error) {
    object_use use = {
        {document->part, 0, xml_line(element)}, document->part, .placement = transform_identity()};
    TRY(package_charge(&document->package, sizeof use, error));
    TRY(xml_index(element, "objectid", true, &use.key.id, error));
    const char *path = xml_text(element, "path");
    if (path && *path)
        TRY(queue_model(document, path, &use.key.part, error));
    double numbers[12]; /* the images of the axes, and of the origin */
    size_t count;
    TRY(xml_numbers(element, "transform", numbers, COUNT_OF(numbers), &count, error));
    if (count && count != COUNT_OF(numbers))
        return FAIL_INPUT(error, "a transform needs 12 numbers, but has %zu", count);
    for (size_t i = 0; i < count; i++)
        use.placement.m[i % 3][i / 3] = numbers[i] * (i / 3 == 3 ? document->millimetres : 1);
    return ARRAY_PUSH(user->components, use) ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status add_component(void *user, const xml_element *element, photic_error *error) {
    return add_use(user, document_last_object(user), element, error);
}

/* Only the root part's build counts. */
static photic_status add_item(void *user, const xml_element *element, photic_error *error) {
    document *document = user;
    return document->part == document_model(document, 0)
               ? add_use(document, &document->build, element, error)
               : PHOTIC_OK;
}

static photic_status omit(void *user, const xml_element *element, photic_error *error) {
    (void)error;
    char what[QUOTED_LENGTH];
    snprintf(what, sizeof what, "the effect of <%s>", element->name);
    omissions_add(&((document *)user)->omitted, what);
    return PHOTIC_OK;
}

/* Its base object is drawn as it is. */
static photic_status add_boolean(void *user, const xml_element *element, photic_error *error) {
    TRY(omit(user, element, error));
    return add_component(user, element, error);
}

static const xml_rule MODEL_RULES[] = {
    {ELEMENT_TRIANGLES, "triangle", XML_LEAF, add_triangle},
    {ELEMENT_VERTICES, "vertex", XML_LEAF, add_vertex},
    {GROUP_UVS, "tex2coord", XML_LEAF, group_add_row},
    {GROUP_COLORS, "color", XML_LEAF, group_add_row},
    {GROUP_BASES, "base", XML_LEAF, group_add_row},
    {GROUP_COMPOSITES, "composite", XML_LEAF, group_add_row},
    {GROUP_LAYERS, "multi", XML_LEAF, group_add_row},
    {FINISH_METALLIC, "pbmetallic", XML_LEAF, group_add_row},
    {FINISH_SPECULAR, "pbspecular", XML_LEAF, group_add_row},
    {FINISH_TRANSLUCENT, "translucent", XML_LEAF, group_add_row},
    {XML_TOP, "model", ELEMENT_MODEL, start_model},
    {ELEMENT_MODEL, "resources", ELEMENT_RESOURCES, NULL},
    {ELEMENT_MODEL, "build", ELEMENT_BUILD, NULL},
    {ELEMENT_BUILD, "item", XML_LEAF, add_item},
    {ELEMENT_RESOURCES, "object", ELEMENT_OBJECT, start_object},
    {ELEMENT_OBJECT, "mesh", ELEMENT_MESH, NULL},
    {ELEMENT_OBJECT, "components", ELEMENT_COMPONENTS, NULL},
    {ELEMENT_OBJECT, "displacementmesh", ELEMENT_MESH, omit},
    {ELEMENT_OBJECT, "booleanshape", XML_LEAF, add_boolean},
    {ELEMENT_OBJECT, "levelset", XML_LEAF, omit},
    {ELEMENT_COMPONENTS, "component", XML_LEAF, add_component},
    {ELEMENT_MESH, "vertices", ELEMENT_VERTICES, NULL},
    {ELEMENT_MESH, "triangles", ELEMENT_TRIANGLES, NULL},
    {ELEMENT_MESH, "beamlattice", ELEMENT_LATTICE, lattice_start},
    {ELEMENT_LATTICE, "beams", ELEMENT_BEAMS, NULL},
    {ELEMENT_LATTICE, "balls", ELEMENT_BEAMS, NULL},
    {ELEMENT_BEAMS, "beam", XML_LEAF, lattice_add_beam},
    {ELEMENT_BEAMS, "ball", XML_LEAF, lattice_add_ball},
    {ELEMENT_RESOURCES, "basematerials", GROUP_BASES, group_start},
    {ELEMENT_RESOURCES, "colorgroup", GROUP_COLORS, group_start},
    {ELEMENT_RESOURCES, "texture2dgroup", GROUP_UVS, group_start},
    {ELEMENT_RESOURCES, "compositematerials", GROUP_COMPOSITES, group_start},
    {ELEMENT_RESOURCES, "multiproperties", GROUP_LAYERS, group_start},
    {ELEMENT_RESOURCES, "texture2d", ELEMENT_TEXTURE, group_start},
    {ELEMENT_RESOURCES, "pbmetallicdisplayproperties", FINISH_METALLIC, group_start},
    {ELEMENT_RESOURCES, "pbspeculardisplayproperties", FINISH_SPECULAR, group_start},
    {ELEMENT_RESOURCES, "translucentdisplayproperties", FINISH_TRANSLUCENT, group_start},
    {ELEMENT_RESOURCES, "pbmetallictexturedisplayproperties", FINISH_METALLIC_MAPS, group_start},
    {ELEMENT_RESOURCES, "pbspeculartexturedisplayproperties", FINISH_SPECULAR_MAPS, group_start},
    {0}};

static photic_status add_relation(void *user, const xml_element *element, photic_error *error) {
    document *document = user;
    const char *type = xml_text(element, "Type"), *target = xml_text(element, "Target");
    const char *last_word = type ? strrchr(type, '/') : NULL;
    const package_part *part;
    if (document->models.count || !target || !last_word || strcmp(last_word, "/3dmodel") != 0)
        return PHOTIC_OK;
    return queue_model(document, target, &part, error);
}

static photic_status find_root(document *document, photic_error *error) {
    enum {
        RELATIONS = XML_TOP + 1
    };
    static const xml_rule rules[] = {{XML_TOP, "Relationships", RELATIONS, NULL},
                                     {RELATIONS, "Relationship", XML_LEAF, add_relation},
                                     {0}};
    package_part *relations;
    TRY(package_find(&document->package, "_rels/.rels", &relations, error));
    if (relations)
        TRY(xml_walk(&document->package, relations, rules, document, error));
    /* Zipping a folder by hand leaves out the hidden .rels. */
    const package_part *root;
    return document->models.count ? PHOTIC_OK
                                  : queue_model(document, "3D/3dmodel.model", &root, error);
}

photic_status document_parse(document *document, photic_error *error) {
    TRY(package_open(&document->package, &document->source->file, error));
    TRY(find_root(document, error));
    for (size_t i = 0; i < document->models.count; i++) {
        document->part = document_model(document, i);
        TRY(xml_walk(&document->package, document->part, MODEL_RULES, document, error));
    }
    return document_sort(document, error);
}
