/* The text of a material library. Keywords that mean nothing to us are passed over. */
#include "load/obj/mtl.h"

static const char *const key_names[MTL_KEYS] = {"Ka", "Kd", "Ks",    "Ke", "Tf", "Ns",    "Ni",
                                                "d",  "Tr", "illum", "Pr", "Pm", "anisor"};

static const struct {
    const char *name;
    mtl_map_key key;
} map_names[] = {
    {"map_Kd", MTL_MAP_KD},     {"map_Ks", MTL_MAP_KS},         {"map_Ke", MTL_MAP_KE},
    {"map_d", MTL_MAP_D},       {"map_opacity", MTL_MAP_D},     {"map_Pr", MTL_MAP_PR},
    {"map_Pm", MTL_MAP_PM},     {"norm", MTL_MAP_NORMAL},       {"map_norm", MTL_MAP_NORMAL},
    {"map_Kn", MTL_MAP_NORMAL}, {"map_normal", MTL_MAP_NORMAL}, {"bump", MTL_MAP_BUMP},
    {"map_bump", MTL_MAP_BUMP}};

typedef enum map_option {
    OPTION_SCALE,
    OPTION_OFFSET,
    OPTION_BUMP_SCALE,
    OPTION_TURBULENCE,
    OPTION_RANGE,
    OPTION_CLAMP, /* from here on, one word */
    OPTION_CHANNEL
} map_option;

static const char *const option_names[] = {"-s",      "-o",       "-bm",     "-t",         "-mm",
                                           "-clamp",  "-imfchan", "-blendu", "-blendv",    "-boost",
                                           "-texres", "-cc",      "-type",   "-colorspace"};

static int find_option(text_span word) {
    return span_find(word, option_names, COUNT_OF(option_names));
}

/* Leaves the values that are missing or not finite as they are. */
static void read_numbers(const char **at, int most, vec3 *numbers) {
    double values[3] = {numbers->x, numbers->y, numbers->z}, value;
    for (int i = 0; i < most && text_number(at, &value); i++)
        if (fabs(value) < 1e30)
            values[i] = value;
    *numbers = vec3_from(values);
}

static void read_option(const char **at, int option, mtl_map *map) {
    vec3 numbers = {map->bump_scale, 0, 0};
    if (option == OPTION_SCALE) {
        read_numbers(at, 3, &map->scale);
    } else if (option == OPTION_OFFSET) {
        read_numbers(at, 3, &map->offset);
    } else if (option == OPTION_BUMP_SCALE) {
        read_numbers(at, 1, &numbers);
        map->bump_scale = numbers.x;
    } else if (option < OPTION_CLAMP) {
        read_numbers(at, option == OPTION_RANGE ? 2 : 3, &numbers);
    } else {
        text_span word = text_word(at);
        if (option == OPTION_CLAMP)
            map->clamp = span_is(word, "on");
        if (option == OPTION_CHANNEL)
            map->channel = ascii_lower(*word.start);
    }
}

/* In "Material #a.png", what looks like a comment holds the file's extension. */
static text_span with_extension(text_span name) {
    text_span line = {name.start, strcspn(name.start, "\n")};
    while (is_blank(span_end(line)[-1]))
        line.length--;
    bool is_cut = !memchr(name.start, '.', name.length) && memchr(line.start, '.', line.length);
    return is_cut && *text_skip_blanks(span_end(name)) == '#' ? line : name;
}

/* The file's name may hold blanks, and options may come before or after it. */
static mtl_map read_map(const char *at) {
    mtl_map map = {.scale = {1, 1, 1}, .bump_scale = 1};
    const char *name_end = NULL;
    bool name_closed = false;
    for (text_span word; (word = text_word(&at)).length;) {
        int option = find_option(word);
        if (option >= 0) {
            name_closed = name_end != NULL;
            read_option(&at, option, &map);
        } else if (!name_closed) {
            if (!name_end)
                map.file = text_name(word.start);
            name_end = at;
        }
    }
    if (name_closed && name_end < span_end(map.file))
        map.file = span_unquoted((text_span){map.file.start, (size_t)(name_end - map.file.start)});
    if (map.file.length)
        map.file = with_extension(map.file);
    return map;
}

static photic_status read_value(const text_file *text, const char *at, mtl_key key,
                                mtl_definition *definition, photic_error *error) {
    const char *after = at;
    text_span first = text_word(&after);
    bool is_left_empty = !first.length && text_next_line(after, text->end) < text->end;
    if (is_left_empty || span_is(first, "spectral"))
        return PHOTIC_OK;
    if (span_is(first, "xyz") || span_is(first, "-halo"))
        at = after;
    double values[3];
    if (!text_number(&at, &values[0]))
        return FAIL_EXPECTED(text, at, "a number", error);
    values[1] = values[2] = values[0];
    if (key < MTL_NS && !is_line_end(*text_skip_blanks(at)) &&
        !(text_number(&at, &values[1]) && text_number(&at, &values[2])))
        return FAIL_EXPECTED(text, at, "a colour's three numbers", error);
    if (vec3_is_finite(vec3_from(values))) {
        definition->values[key] = vec3_max(vec3_from(values), (vec3){0, 0, 0});
        definition->given |= 1U << key;
    }
    return PHOTIC_OK;
}

static photic_status read_line(const text_file *text, text_span keyword, mtl_definition *definition,
                               photic_error *error) {
    int key = span_find(keyword, key_names, MTL_KEYS);
    if (key >= 0)
        return read_value(text, span_end(keyword), (mtl_key)key, definition, error);
    for (size_t i = 0; i < COUNT_OF(map_names); i++)
        if (span_is(keyword, map_names[i].name))
            definition->maps[map_names[i].key] = read_map(span_end(keyword));
    return PHOTIC_OK;
}

photic_status mtl_parse(const char *path, file_data *file, mtl_definitions *definitions,
                        photic_error *error) {
    text_file text;
    TRY(text_prepare(path, file, 0, &text, error));
    text_join_continued_lines(file, &text);
    size_t first = definitions->count;
    for (const char *at = text.start; at < text.end; at = text_next_line(at, text.end)) {
        text_span keyword = text_word(&at);
        if (span_is(keyword, "newmtl")) {
            if (!ARRAY_PUSH(*definitions, (mtl_definition){.name = text_name(at), .path = path}))
                return FAIL_MEMORY(error);
        } else if (definitions->count > first) {
            TRY(read_line(&text, keyword, &definitions->items[definitions->count - 1], error));
        }
    }
    return PHOTIC_OK;
}
