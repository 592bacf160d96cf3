/* 3MF: places the objects that the build names, with each mesh stored once. */
#include "load/3mf/paint.h"
#include "load/common/placement.h"
#include "scene/check.h"

enum {
    COMPONENT_DEPTH = 64
};

/* Adds the shapes below `object`, and counts what placing it would bring without doing so. */
static photic_status survey(document *document, document_object *object, uint32_t depth,
                            photic_error *error) {
    if (depth + object->height > COMPONENT_DEPTH)
        return FAIL_INPUT(error, "%s:%zu: components contain themselves, or nest deeper than %d",
                          object->key.part->name, object->key.line, COMPONENT_DEPTH);
    if (object->surveyed)
        return PHOTIC_OK;
    object->first_shape = (uint32_t)document->scene->shapes.count;
    if (object->corners.items && !object->hidden)
        TRY(paint_add_shapes(document, object, error));
    if (object->beams.count && !object->hidden)
        TRY(lattice_clip(document, object, error));
    if (object->beams.count && !object->hidden)
        TRY(lattice_add_shape(document, object, error));
    object->shape_count = (uint32_t)document->scene->shapes.count - object->first_shape;
    object->instance_count = object->shape_count > 0;
    for (size_t i = 0; i < object->components.count; i++) {
        object_use *use = &object->components.items[i];
        if (!(use->object = document_find_object(document, use->key.part, use->key.id)))
            return FAIL_INPUT(error, "%s:%zu: there is no object %u in %s", use->user->name,
                              use->key.line, use->key.id, use->key.part->name);
        TRY(survey(document, use->object, depth + 1, error));
        object->height = MAX(object->height, use->object->height + 1);
        object->instance_count += use->object->instance_count;
        TRY(check_count("instances", object->instance_count, LIMIT_INSTANCES, error));
    }
    /* Placing then never walks a branch that holds nothing. */
    size_t kept = 0;
    for (size_t i = 0; i < object->components.count; i++)
        if (object->components.items[i].object->instance_count)
            object->components.items[kept++] = object->components.items[i];
    object->components.count = kept;
    object->surveyed = true;
    return PHOTIC_OK;
}

/* A mesh without a name has that of what holds it. */
static photic_status place(photic_scene *scene, const document_object *object,
                           const transform *to_world, const char *name, photic_error *error) {
    name = object->name && *object->name ? object->name : name;
    instance placed = {.to_world = *to_world,
                       .first_shape = object->first_shape,
                       .shape_count = object->shape_count,
                       .material = -1};
    if (placed.shape_count && placement_make_invertible(&placed.to_world)) {
        TRY(scene_add_object(scene, name, &placed.object, error));
        TRY(scene_add_instance(scene, &placed, error));
    }
    for (size_t i = 0; i < object->components.count; i++) {
        const object_use *use = &object->components.items[i];
        transform inner = transform_compose(to_world, &use->placement);
        TRY(place(scene, use->object, &inner, name, error));
    }
    return PHOTIC_OK;
}

static photic_status read_document(document *document, photic_error *error) {
    TRY(document_parse(document, error));
    TRY(slicer_hide_modifiers(document, error));
    if (!document->build.components.count)
        return FAIL_INPUT(error, "its build has no items, so there is nothing to show");
    TRY(materials_add_textures(document, error));
    TRY(survey(document, &document->build, 0, error));
    TRY(package_charge(&document->package, document->build.instance_count * sizeof(instance),
                       error));
    transform identity = transform_identity();
    return place(document->scene, &document->build, &identity, NULL, error);
}

photic_status threemf_read(model_source *source, photic_scene *scene, photic_error *error) {
    document document = {.source = source, .scene = scene};
    vec3_store((vec3){0, 0, 1}, scene->settings.up);
    photic_status status = read_document(&document, error);
    if (status == PHOTIC_OK)
        omissions_report(&document.omitted, source);
    document_release(&document);
    return model_name_fault(source, status, error);
}
