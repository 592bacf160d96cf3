#include "image/exr_layer.h"

#include "base/memory.h"

#include <string.h>
#include <strings.h>

/* From worst to best. Of equals the first wins. */
typedef enum layer_rank {
    RANK_NONE,
    RANK_FEW_CHANNELS, /* up to three of any names, such as depths or normals */
    RANK_OTHER_LAYER,
    RANK_GREY,
    RANK_FINISHED_LAYER, /* by its name, the render itself and not one of its passes */
    RANK_PLAIN
} layer_rank;

static size_t prefix_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot - name) + 1 : 0;
}

/* The channel in the layer of the channel `sibling` that is `word` or its initial, in any case. */
static int find_channel(const exr_attr_chlist_t *list, const char *sibling, const char *word) {
    size_t prefix = prefix_length(sibling);
    for (int i = 0; i < list->num_channels; i++) {
        const char *name = list->entries[i].name.str;
        if (strncmp(name, sibling, prefix) == 0 &&
            (strcasecmp(name + prefix, word) == 0 ||
             (strncasecmp(name + prefix, word, 1) == 0 && !name[prefix + 1])))
            return i;
    }
    return -1;
}

/* By the last word of the layer's name, as in "ViewLayer.Combined". */
static layer_rank rank_of_name(const char *name, size_t length) {
    static const char *const finished[] = {"combined", "beauty", "rgba",  "rgb",
                                           "color",    "image",  "final", "c"};
    const char *dot = memrchr(name, '.', length), *word = dot ? dot + 1 : name;
    length -= (size_t)(word - name);
    for (size_t i = 0; i < COUNT_OF(finished); i++)
        if (strlen(finished[i]) == length && strncasecmp(word, finished[i], length) == 0)
            return RANK_FINISHED_LAYER;
    return length ? RANK_OTHER_LAYER : RANK_PLAIN;
}

/* The layer in which `channel` is red or grey. Without a prefix, the part's name is the layer's. */
static layer_rank try_channel(const char *part_name, int channel, exr_layer *layer) {
    static const char *const words[] = {"red", "green", "blue", "alpha"};
    const exr_attr_chlist_t *list = layer->channels;
    const char *name = list->entries[channel].name.str;
    size_t prefix = prefix_length(name);
    bool is_grey = strcmp(name, "Y") == 0 && list->num_channels <= 2;
    int *sources = layer->sources;
    if (!is_grey && strcasecmp(name + prefix, "r") != 0 && strcasecmp(name + prefix, "red") != 0)
        return RANK_NONE;
    for (int c = 0; c < 4; c++)
        sources[c] = is_grey && c < 3 ? channel : find_channel(list, name, words[c]);
    if (is_grey || sources[1] < 0 || sources[2] < 0)
        return is_grey ? RANK_GREY : RANK_NONE;
    return prefix ? rank_of_name(name, prefix - 1) : rank_of_name(part_name, strlen(part_name));
}

static layer_rank try_all_channels(exr_layer *layer) {
    int count = layer->channels->num_channels;
    for (int c = 0; c < 4; c++)
        layer->sources[c] = count == 1 && c < 3 ? 0 : c < count ? c : -1;
    return count >= 1 && count <= 3 ? RANK_FEW_CHANNELS : RANK_NONE;
}

bool exr_choose_layer(exr_const_context_t file, exr_layer *layer) {
    enum {
        MOST_CHANNELS = 4096 /* that are tried, since each try searches them all */
    };
    layer_rank best = RANK_NONE;
    int parts = 0;
    exr_get_count(file, &parts);
    for (int part = 0; part < parts; part++) {
        exr_layer tried = {.part = part};
        const char *name = NULL;
        if (exr_get_channels(file, part, &tried.channels) != EXR_ERR_SUCCESS)
            continue;
        if (parts == 1 || exr_get_name(file, part, &name) != EXR_ERR_SUCCESS || !name)
            name = "";
        for (int i = -1; i < MIN(tried.channels->num_channels, MOST_CHANNELS); i++) {
            layer_rank rank = i < 0 ? try_all_channels(&tried) : try_channel(name, i, &tried);
            if (rank > best) {
                best = rank;
                *layer = tried;
            }
        }
    }
    return best != RANK_NONE;
}
