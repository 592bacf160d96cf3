/* PrusaSlicer joins an object's modifiers, support blockers and the like to its mesh. Only a part
 * with its settings says which runs of triangles they are. */
#include "load/3mf/document.h"

enum {
    SETTINGS = XML_TOP + 1,
    SETTINGS_OBJECT,
    SETTINGS_VOLUME
};

typedef struct settings_reader {
    document *document;
    document_object *object; /* or NULL */
    uint32_t first, last;    /* of the volume's triangles */
} settings_reader;

static photic_status start_object(void *user, const xml_element *element, photic_error *error) {
    settings_reader *reader = user;
    uint32_t id;
    TRY(xml_index(element, "id", true, &id, error));
    reader->object =
        document_find_object(reader->document, document_model(reader->document, 0), id);
    return PHOTIC_OK;
}

static photic_status start_volume(void *user, const xml_element *element, photic_error *error) {
    settings_reader *reader = user;
    TRY(xml_index(element, "firstid", true, &reader->first, error));
    return xml_index(element, "lastid", true, &reader->last, error);
}

static photic_status apply_setting(void *user, const xml_element *element, photic_error *error) {
    settings_reader *reader = user;
    document_object *object = reader->object;
    const char *key = xml_text(element, "key"), *value = xml_text(element, "value");
    if (!object || !key || !value || reader->last >= object->corners.count / 3)
        return PHOTIC_OK;
    bool modifier = strcmp(key, "modifier") == 0 && strcmp(value, "1") == 0;
    if (!modifier && (strcmp(key, "volume_type") != 0 || strcmp(value, "ModelPart") == 0))
        return PHOTIC_OK;
    if (strcmp(value, "NegativeVolume") == 0)
        omissions_add(&reader->document->omitted, "the cuts of negative volumes");
    if (!object_extend_uses(object, reader->last + 1))
        return FAIL_MEMORY(error);
    /* Volumes do not overlap, so no triangle is visited twice. */
    property_use *uses = object->uses.items;
    for (size_t i = reader->first; i <= reader->last && uses[i].group != GROUP_HIDDEN; i++)
        uses[i].group = GROUP_HIDDEN;
    return PHOTIC_OK;
}

photic_status slicer_hide_modifiers(document *document, photic_error *error) {
    static const xml_rule rules[] = {{XML_TOP, "config", SETTINGS, NULL},
                                     {SETTINGS, "object", SETTINGS_OBJECT, start_object},
                                     {SETTINGS_OBJECT, "volume", SETTINGS_VOLUME, start_volume},
                                     {SETTINGS_VOLUME, "metadata", XML_LEAF, apply_setting},
                                     {0}};
    package_part *part;
    TRY(package_find(&document->package, "Metadata/Slic3r_PE_model.config", &part, error));
    settings_reader reader = {.document = document};
    return part ? xml_walk(&document->package, part, rules, &reader, error) : PHOTIC_OK;
}
