#include "load/3mf/document.h"

bool object_extend_uses(document_object *object, size_t count) {
    while (object->uses.count < count)
        if (!ARRAY_PUSH(object->uses, object->own))
            return false;
    return true;
}

photic_status object_read_vertex(const document_object *object, const xml_element *element,
                                 const char *name, uint32_t *vertex, photic_error *error) {
    TRY(xml_index(element, name, true, vertex, error));
    if (*vertex >= object->positions.count / 3)
        return FAIL_INPUT(error, "vertex %u is out of range: the mesh has %zu", *vertex,
                          object->positions.count / 3);
    return PHOTIC_OK;
}

static int compare_keys(const void *first, const void *second) {
    const resource_key *a = first, *b = second;
    if (a->part != b->part)
        return a->part < b->part ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static photic_status sort_resources(void *items, size_t count, size_t size, photic_error *error) {
    if (count)
        qsort(items, count, size, compare_keys);
    for (size_t i = 1; i < count; i++) {
        const resource_key *a = (void *)((char *)items + (i - 1) * size);
        const resource_key *b = (void *)((char *)items + i * size);
        if (compare_keys(a, b) == 0)
            return FAIL_INPUT(error, "%s:%zu: the id %u is used twice", a->part->name,
                              MAX(a->line, b->line), a->id);
    }
    return PHOTIC_OK;
}

photic_status document_sort(document *document, photic_error *error) {
    TRY(sort_resources(document->objects.items, document->objects.count, sizeof(document_object),
                       error));
    return sort_resources(document->groups.items, document->groups.count, sizeof(property_group),
                          error);
}

document_object *document_find_object(const document *document, const package_part *part,
                                      uint32_t id) {
    if (!document->objects.count)
        return NULL;
    return bsearch(&(resource_key){part, id, 0}, document->objects.items, document->objects.count,
                   sizeof(document_object), compare_keys);
}

property_group *document_find_group(const document *document, const package_part *part, double id) {
    if (!document->groups.count || !(id >= 0 && id < XML_ABSENT))
        return NULL;
    return bsearch(&(resource_key){part, (uint32_t)id, 0}, document->groups.items,
                   document->groups.count, sizeof(property_group), compare_keys);
}

static void object_release(document_object *object) {
    free(object->name);
    free(object->positions.items);
    free(object->corners.items);
    free(object->uses.items);
    free(object->beams.items);
    free(object->components.items);
}

void document_release(document *document) {
    object_release(&document->build);
    for (size_t i = 0; i < document->objects.count; i++)
        object_release(&document->objects.items[i]);
    for (size_t i = 0; i < document->groups.count; i++) {
        property_group *group = &document->groups.items[i];
        for (size_t name = 0; name < group->names.count; name++)
            free(group->names.items[name]);
        free(group->names.items);
        free(group->rows.items);
        free(group->materials);
    }
    free(document->objects.items);
    free(document->groups.items);
    free(document->models.items);
    package_close(&document->package);
}
