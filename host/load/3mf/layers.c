/* The colour of a triangle's properties, as the materials extension blends them. */
#include "load/3mf/paint.h"

static bool mix_composite(const property_group *group, const property_group *bases,
                          const double *shares, double rgba[4]) {
    double sum = 0;
    for (size_t i = 0; i < group->width; i++)
        sum += fmax(shares[i], 0);
    memset(rgba, 0, 4 * sizeof *rgba);
    for (size_t i = 0; i < group->width; i++) {
        const double *base = group_row(bases, group->members[i]);
        if (!base || bases->kind != GROUP_BASES)
            return false;
        for (int channel = 0; channel < 4; channel++)
            rgba[channel] +=
                base[channel] * (sum > 0 ? fmax(shares[i], 0) / sum : 1.0 / (double)group->width);
    }
    return true;
}

static bool find_layer(const document *document, property_group *group, const double rows[3],
                       layer *layer) {
    if (!group || group->kind < GROUP_BASES || group->kind >= GROUP_LAYERS)
        return false;
    const property_group *source = document_find_group(document, group->key.part, group->source);
    *layer = (struct layer){.group = group, .texture = group->kind == GROUP_UVS ? source : NULL};
    if (group->kind == GROUP_UVS &&
        (!source || source->kind != ELEMENT_TEXTURE || source->map.image < 0))
        return false;
    for (int corner = 0; corner < 3; corner++) {
        const double *row = group_row(group, rows[group->kind == GROUP_BASES ? 0 : corner]);
        if (!row)
            return false;
        if (group->kind != GROUP_COMPOSITES)
            memcpy(layer->values[corner], row, MIN(group->width, 4) * sizeof *row);
        else if (!mix_composite(group, source, row, layer->values[corner]))
            return false;
    }
    layer->row = (size_t)rows[0];
    return true;
}

bool layers_find(const document *document, const package_part *part, property_use use,
                 layer_stack *stack) {
    property_group *group = document_find_group(document, part, use.group);
    bool layered = group && group->kind == GROUP_LAYERS;
    stack->count = layered ? group->width : 1;
    for (size_t i = 0; i < stack->count; i++) {
        double rows[3];
        for (int corner = 0; corner < 3; corner++) {
            const double *row = layered ? group_row(group, use.rows[corner]) : NULL;
            rows[corner] = !layered ? use.rows[corner] : row ? row[i] : -1;
        }
        property_group *member =
            layered ? document_find_group(document, part, group->members[i]) : group;
        if (!find_layer(document, member, rows, &stack->layers[i]))
            return false;
        stack->layers[i].multiplies = layered && (group->multiplied >> i & 1);
    }
    return true;
}

static size_t wrap_texel(double place, uint32_t size, photic_wrap wrap) {
    double period = wrap == PHOTIC_MIRROR ? 2.0 * size : size;
    if (wrap != PHOTIC_CLAMP)
        place -= period * floor(place / period);
    if (wrap == PHOTIC_MIRROR && place >= size)
        place = period - 1 - place;
    return place > 0 ? (size_t)MIN(place, size - 1) : 0;
}

/* Filters in sRGB, as the specification asks. */
static void sample_texture(const property_group *texture, const photic_scene *scene,
                           const double uv[2], double rgba[4]) {
    const byte_image *image = &scene->images.items[texture->map.image];
    double x = mesh_coordinate(uv[0]) * (double)image->width - 0.5;
    double y = (1.0 - mesh_coordinate(uv[1])) * image->height - 0.5;
    if (texture->map.nearest)
        x = floor(x + 0.5), y = floor(y + 0.5);
    memset(rgba, 0, 4 * sizeof *rgba);
    for (int tap = 0; tap < 4; tap++) {
        double column = floor(x) + (tap & 1), row = floor(y) + (tap >> 1);
        double weight = (1 - fabs(x - column)) * (1 - fabs(y - row)) / UINT8_MAX;
        size_t texel = wrap_texel(row, image->height, texture->map.wrap[1]) * image->width +
                       wrap_texel(column, image->width, texture->map.wrap[0]);
        for (size_t channel = 0; channel < 4; channel++)
            rgba[channel] += weight * image->pixels[4 * texel + channel];
    }
    for (int channel = 0; channel < 3; channel++)
        rgba[channel] = srgb_to_linear(rgba[channel]);
    for (int axis = 0; axis < 2; axis++)
        if (texture->ends[axis] && (uv[axis] < 0 || uv[axis] > 1))
            rgba[3] = 0;
}

static void sample_layer(const layer *layer, const photic_scene *scene, const double weights[3],
                         double rgba[4]) {
    double value[4] = {0};
    for (int corner = 0; corner < 3; corner++)
        for (int i = 0; i < 4; i++)
            value[i] += weights[corner] * layer->values[corner][i];
    if (layer->texture)
        sample_texture(layer->texture, scene, value, rgba);
    for (int i = 0; i < 4; i++)
        rgba[i] = fmin(fmax(layer->texture ? rgba[i] : value[i], 0), 1);
}

void layers_blend(const layer_stack *stack, const photic_scene *scene, const double weights[3],
                  double rgba[4]) {
    /* Over a material, the other layers are blended among themselves and then laid on it. */
    element_kind bottom = stack->layers[0].group->kind;
    size_t first = stack->count > 1 && (bottom == GROUP_BASES || bottom == GROUP_COMPOSITES);
    double above[4], next[4];
    sample_layer(&stack->layers[first], scene, weights, above);
    if (!first)
        above[3] = 1;
    for (size_t i = first + 1; i < stack->count; i++) {
        sample_layer(&stack->layers[i], scene, weights, next);
        for (int channel = 0; channel < 4; channel++)
            above[channel] =
                stack->layers[i].multiplies
                    ? above[channel] * next[channel]
                    : (channel < 3 ? next[channel] : 1) * next[3] + above[channel] * (1 - next[3]);
    }
    sample_layer(&stack->layers[0], scene, weights, rgba);
    for (int channel = 0; channel < 3; channel++)
        rgba[channel] += (above[channel] - rgba[channel]) * above[3];
    rgba[3] = first ? 1 - above[3] : 1;
}
