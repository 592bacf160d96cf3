/* The colours of a molecule's atoms: by element, by chain, or through a colour map. */
#include "load/common/molecule/molecule.h"

static void report_unknown_elements(const molecule *molecule, const model_source *source) {
    size_t unknown = 0;
    for (size_t i = 0; i < molecule->atoms.count; i++)
        unknown += molecule->atoms.items[i].element == 0;
    if (unknown)
        notify(source->notices, "%s: atoms of an unknown element are drawn pink (%zu of %zu)",
               source->path, unknown, molecule->atoms.count);
}

static photic_status color_by_values(const molecule *molecule, model_source *source,
                                     uint16_t **colors, photic_error *error) {
    size_t count = molecule->atoms.count;
    double *values = memory_allocate(count, sizeof *values);
    if (!values)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        values[i] = molecule->atoms.items[i].value;
    photic_status status = color_map_apply(values, NULL, count, source, colors, error);
    free(values);
    return status;
}

photic_status molecule_choose_colors(const molecule *molecule, model_source *source,
                                     uint16_t **colors, photic_error *error) {
    const char *wanted = source->depiction.color_by;
    if (molecule->has_values)
        return color_by_values(molecule, source, colors, error);
    bool by_chain = wanted && span_is(span_of(wanted), "chain") && molecule->has_residues;
    source->colored = by_chain || (wanted && span_is(span_of(wanted), "element"));
    if (!by_chain)
        report_unknown_elements(molecule, source);
    size_t count = by_chain ? molecule->chains.names.count : ELEMENT_COUNT;
    float *srgb = memory_allocate(count, 3 * sizeof *srgb);
    for (size_t i = 0; srgb && i < count; i++)
        color_unpack(by_chain ? color_of_category(i) : ELEMENTS[i].srgb, srgb + 3 * i);
    uint16_t *palette = NULL;
    photic_status status =
        srgb && (*colors = memory_allocate(molecule->atoms.count, 4 * sizeof *palette))
            ? mesh_convert_colors(srgb, count, UINT8_MAX, &palette, error)
            : FAIL_MEMORY(error);
    for (size_t i = 0; status == PHOTIC_OK && i < molecule->atoms.count; i++) {
        const atom *atom = &molecule->atoms.items[i];
        memcpy(*colors + 4 * i, palette + 4 * (size_t)(by_chain ? atom->chain : atom->element),
               4 * sizeof *palette);
    }
    free(palette);
    free(srgb);
    return status;
}
