/* The channels of an animation, and their values at a time (the specification's appendix C). */
#include "load/gltf/gltf.h"

enum {
    STEP = 1,
    CUBIC_SPLINE = 2
};

static double key_time(const gltf_channel *channel, size_t key) {
    float time;
    gltf_accessor_element(channel->times, key, &time);
    return time;
}

static photic_status check_keys(gltf_reader *reader, json_item sampler,
                                const gltf_channel *channel) {
    size_t keys = channel->times->count;
    size_t needed = keys * channel->width * (channel->interpolation == CUBIC_SPLINE ? 3 : 1);
    if (keys == 0 || channel->values->count != needed)
        return ITEM_FAIL(sampler, "its %zu keys need %zu values, but it has %u", keys, needed,
                         channel->values->count);
    for (size_t i = 0; i < keys; i++) {
        /* Exporters repeat a time to make a jump. */
        double time = key_time(channel, i);
        if (!isfinite(time) || (i && time < key_time(channel, i - 1)))
            return ITEM_FAIL(sampler, "the time of key %zu is %g; times must be finite and rise", i,
                             time);
    }
    for (size_t i = 0; i < needed; i++) {
        float value[4] = {0};
        gltf_accessor_element(channel->values, i, value);
        if (!isfinite((double)value[0] + value[1] + value[2] + value[3]))
            return ITEM_FAIL(sampler, "value %zu is not a finite number", i);
    }
    /* Channels mostly share their times. */
    const gltf_accessor **last = &reader->playback.last_times;
    for (size_t i = 0; channel->times != *last && i < keys; i++)
        if (!ARRAY_PUSH(reader->playback.keys, MAX(key_time(channel, i), 0)))
            return FAIL_MEMORY(reader->error);
    *last = channel->times;
    return PHOTIC_OK;
}

static photic_status open_channel(gltf_reader *reader, json_item animation, json_item item) {
    static const char *const paths[GLTF_PATHS] = {"translation", "rotation", "scale", "weights"};
    static const char *const interpolations[] = {
        "LINEAR", [STEP] = "STEP", [CUBIC_SPLINE] = "CUBICSPLINE", NULL};
    static const uint32_t components[GLTF_PATHS] = {3, 4, 3, 1};
    item_require(item, "target");
    item_require(item, "sampler");
    json_item target = item_child(item, "target"), node = item_follow(target, "node", "nodes");
    gltf_channel channel = {.width = 1};
    while (channel.path < GLTF_PATHS &&
           strcmp(item_string(target, "path", ""), paths[channel.path]) != 0)
        channel.path++;
    if (channel.path == GLTF_WEIGHTS)
        channel.width = (uint32_t)item_count(
            item_element(item_follow(node, "mesh", "meshes"), "primitives", 0), "targets");
    if (!node.json || channel.path == GLTF_PATHS || channel.width == 0) {
        omissions_add(&reader->left_out, "animation of anything but nodes and morph targets");
        return reader->document.status;
    }
    uint32_t index = item_check_index(item_member(item, "sampler"), "samplers",
                                      item_count(animation, "samplers"));
    json_item sampler = item_element(animation, "samplers", index);
    item_require(sampler, "input");
    item_require(sampler, "output");
    channel.interpolation = item_choice(sampler, "interpolation", interpolations);
    TRY(reader->document.status);
    TRY(gltf_accessor_open(reader, sampler, "input", 1, 1, &channel.times));
    TRY(gltf_accessor_open(reader, sampler, "output", components[channel.path],
                           components[channel.path], &channel.values));
    TRY(check_keys(reader, sampler, &channel));
    const gltf_channel **slot = &reader->nodes[node.index].channels[channel.path];
    if (!*slot)
        *slot = gltf_keep(reader, memory_duplicate(&channel, 1, sizeof channel));
    return *slot ? PHOTIC_OK : FAIL_MEMORY(reader->error);
}

photic_status gltf_open_animation(gltf_reader *reader) {
    const char *wanted = reader->source->animation;
    name_list *names = &reader->scene->animation_names;
    uint32_t first = 0, end = gltf_count(&reader->document, "animations");
    for (uint32_t i = 0; i < end; i++)
        TRY(names_append(names,
                         item_string(gltf_entry(&reader->document, "animations", i), "name", NULL),
                         reader->error));
    if (end && !wanted)
        omissions_add(&reader->left_out, "animations");
    if (!end || !wanted)
        return reader->document.status;
    if (!*wanted && end > 1)
        omissions_add(&reader->left_out, "animations after the first");
    if (strcmp(wanted, "all") != 0) {
        TRY(pick_by_name(names, *wanted ? wanted : "0", "animation", &first, reader->error));
        end = first + 1;
    }
    reader->playback.plays = true;
    for (uint32_t i = first; i < end; i++) {
        json_item animation = gltf_entry(&reader->document, "animations", i);
        for (size_t k = 0; k < item_count(animation, "channels"); k++)
            TRY(open_channel(reader, animation, item_element(animation, "channels", k)));
    }
    return reader->document.status;
}

/* The last key at or before the time, or else the first. Keys are floats, so the time is rounded as
 * they were, lest a frame fall just short of the step that was put on it. */
static size_t find_key(const gltf_channel *channel, double time) {
    size_t low = 0, high = channel->times->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(key_time(channel, middle) <= (float)time ? &low : &high) = middle;
    }
    return low;
}

/* Turns the shares of two unit quaternions into those that follow the shorter great arc. */
static void follow_arc(const float from[4], const float to[4], double shares[2]) {
    static const double least_angle = 1e-6;
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)from[i] * to[i];
    double angle = acos(fmin(fabs(cosine), 1));
    for (int i = 0; angle > least_angle && i < 2; i++)
        shares[i] = sin(angle * shares[i]) / sin(angle);
    shares[1] = cosine < 0 ? -shares[1] : shares[1];
}

void gltf_channel_sample(const gltf_channel *channel, double time, size_t slot, double *value) {
    size_t key = find_key(channel, time), next = MIN(key + 1, channel->times->count - 1);
    double start = key_time(channel, key), span = key_time(channel, next) - start;
    double t = span > 0 && channel->interpolation != STEP ? fmax(0, (time - start) / span) : 0;
    /* Each term is a row of the output. A spline's key has three: in-tangent, value, out-tangent.
     */
    bool is_spline = channel->interpolation == CUBIC_SPLINE;
    const size_t rows[2][4] = {{key, next}, {3 * key + 1, 3 * next + 1, 3 * key + 2, 3 * next}};
    double rise = is_spline ? t * t * (3 - 2 * t) : t;
    double shares[4] = {1 - rise, rise, span * t * (1 - t) * (1 - t), span * t * t * (t - 1)};
    float terms[4][4] = {{0}};
    for (int i = 0; i < (is_spline ? 4 : 2); i++)
        gltf_accessor_element(channel->values, rows[is_spline][i] * channel->width + slot,
                              terms[i]);
    if (channel->path == GLTF_ROTATION && !is_spline)
        follow_arc(terms[0], terms[1], shares);
    for (uint32_t k = 0; k < channel->values->components; k++) {
        value[k] = 0;
        for (int i = 0; i < 4; i++)
            value[k] += shares[i] * terms[i][k];
    }
}
