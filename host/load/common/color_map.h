/* Colours that stand for numbers, or tell things apart. */
#ifndef PHOTIC_LOAD_COMMON_COLOR_MAP_H
#define PHOTIC_LOAD_COMMON_COLOR_MAP_H

#include "load/common/model.h"

/* The column that the source is to be coloured by, or NULL. */
static inline const char *color_map_column(const model_source *source) {
    const char *name = source->depiction.color_by;
    return name && span_find_listed(span_of(name), "element chain") < 0 ? name : NULL;
}

/* Replaces `colors` by those of the values, which are the column that the source is coloured by,
 * and reports their range. A value that is not finite is grey. Only those that are `drawn` count,
 * which are all for NULL. */
photic_status color_map_apply(const double *values, const bool *drawn, size_t count,
                              model_source *source, uint16_t **colors, photic_error *error);

/* As 0xRRGGBB in sRGB. Near indices differ most. */
uint32_t color_of_category(size_t index);

/* From 0xRRGGBB to channels that run to 255. */
void color_unpack(uint32_t packed, float srgb[3]);

#endif
