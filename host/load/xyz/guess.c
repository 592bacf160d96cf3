/* Tells a point file's columns by a sample of their numbers, when no header names them. */
#include "load/xyz/sample.h"

enum {
    GUESSED_COLUMNS = 10,   /* at most: position, intensity, normal and colour */
    PTS_COLUMNS = 7,        /* position, intensity and colour */
    TELLING_ROWS = 3,       /* fewer show no pattern */
    NEEDLE = 16,            /* a cloud is seldom so many times longer than it is wide */
    CONVINCING_REPEATS = 6, /* the chance of none is then 1 in 400 */
    CONVINCING_ROWS = 8     /* in fewer, a pattern may be chance */
};

/* In seconds since 1970. No map has such coordinates in metres. */
static const double earliest_time = 1e9;

/* Normals have unit length. So have pure red, green and blue, but they are never negative and a
 * cloud of them has more than one. */
static bool is_color(triple_survey survey, bool named_rgb) {
    double highest = vec3_largest(survey.range.high);
    if (!(highest > 0) || vec3_largest(vec3_scale(survey.range.low, -1)) > 0 ||
        highest > (survey.has_fraction ? 1 : UINT16_MAX))
        return false;
    bool primaries = !survey.has_fraction && box3_diagonal(survey.range) > 0;
    return survey.off_unit_length || primaries || named_rgb;
}

static void guess_color(const sample *sample, const char *path, xyz_layout *layout) {
    text_span extension = model_extension(path);
    int start = layout->position[0], count = MIN(sample->columns - start, GUESSED_COLUMNS);
    bool pts = layout->count_line || span_is(extension, ".pts"), alpha = false;
    /* Of seven columns, the spare one is an intensity before the colour or an alpha after it. */
    if (!pts && count == PTS_COLUMNS) {
        box3 last = survey_triple(sample, start + PTS_COLUMNS - 3).range;
        alpha = last.low.z == last.high.z && (last.low.z == UINT8_MAX || last.low.z == 1);
    }
    const int candidates[] = {3 + (count % 3 == 1 && !alpha), 3, count - 3};
    for (size_t i = 0; i < COUNT_OF(candidates) && layout->color[0] < 0; i++) {
        int column = candidates[i];
        if (column >= 3 && column + 3 <= count && !span_is(extension, ".xyzn") &&
            is_color(survey_triple(sample, start + column), span_is(extension, ".xyzrgb")))
            for (int channel = 0; channel < 3; channel++)
                layout->color[channel] = start + column + channel;
    }
}

/* Whether three columns remain for a position after an id, besides any normal or colour. */
static bool has_room_after_id(const sample *sample, int id) {
    int spare = sample->columns - id - 3;
    if (spare == 0 || spare % 3 != 0)
        return spare != 0;
    triple_survey next = survey_triple(sample, id + 3);
    return next.off_unit_length && (next.has_fraction || !is_color(next, false));
}

/* Of four columns that hold a position, either the first or the last is something else. Gives how
 * much more the first one's spread stands out from that of the two between, as a factor. A column
 * that spreads less than they do may be the height of a flat cloud, and counts for less. */
static double first_stands_out(const sample *sample, int first) {
    box3 low = survey_triple(sample, first).range, high = survey_triple(sample, first + 1).range;
    double between = fmax(high.high.x - high.low.x, high.high.y - high.low.y);
    double ends[2] = {(low.high.x - low.low.x) / between, (high.high.z - high.low.z) / between};
    return fmax(ends[0], 1 / sqrt(ends[0])) / fmax(ends[1], 1 / sqrt(ends[1]));
}

/* Whether whole numbers are shuffled ids with gaps: they never repeat, though a coordinate's would
 * by chance, or though they spread far more widely than the rest. */
static bool are_sparse_ids(const text_file *text, const xyz_layout *layout, sample *sample,
                           int column) {
    box3 range = survey_triple(sample, column).range;
    if (range.low.x < 0)
        return false;
    vec3 spread = vec3_sub(range.high, range.low);
    repeats found = find_repeats(text, layout, sample, column);
    bool stands_out =
        has_room_after_id(sample, column) && spread.x > 2 * fmax(spread.y, spread.z) &&
        (spread.x > NEEDLE * fmax(spread.y, spread.z) || first_stands_out(sample, column) > 2);
    return !found.any && (found.by_chance >= CONVINCING_REPEATS || stands_out);
}

/* Whether whole numbers before three columns with fractions are the x of slices or of a grid, and
 * no label: they repeat, and they are signed or the last column is the odd one. */
static bool is_whole_x(const text_file *text, const xyz_layout *layout, sample *sample,
                       int column) {
    if (sample->rows < CONVINCING_ROWS || has_fraction(sample, column))
        return false;
    box3 own = survey_triple(sample, column).range, rest = survey_triple(sample, column + 1).range;
    if (own.low.x < -1) /* which is a label for none */
        return true;
    vec3 spread = vec3_sub(rest.high, rest.low);
    double between = fmax(spread.x, spread.y), share = (own.high.x - own.low.x) / between;
    bool is_share = rest.low.z >= 0 && rest.high.z <= 1 && spread.z > 0;
    bool last_is_odd = is_share ? between > 8 : spread.z > 8 * between;
    return share > 0.4 && share < 2.5 && last_is_odd &&
           find_repeats(text, layout, sample, column).any;
}

/* Whether the column is an id whatever follows it: whole numbers that never repeat, and that rise,
 * number the rows, are sparse ids or stand before two measurements. */
static bool is_surely_id(const text_file *text, const xyz_layout *layout, sample *sample,
                         int column) {
    if (sample->rows < TELLING_ROWS || has_fraction(sample, column) ||
        !is_distinct(sample, column) || follows(sample, column + 1, column) ||
        follows(sample, column + 2, column))
        return false;
    bool measured = has_fraction(sample, column + 1) && has_fraction(sample, column + 2);
    if (sample->rows < CONVINCING_ROWS)
        return measured && is_rising(sample, column) &&
               numbers_the_rows(text, layout, sample, column);
    return is_rising(sample, column) || numbers_the_rows(text, layout, sample, column) ||
           (measured ? !find_repeats(text, layout, sample, column).any
                     : are_sparse_ids(text, layout, sample, column));
}

/* Whether whole numbers that repeat are those of a class, a frame or a track. A plane has one
 * coordinate that never changes, and a grid may have its colours or normals in the last columns. */
static bool are_group_ids(const sample *sample, int first, int whole) {
    int last = sample->columns - 3;
    if (last >= first + 3 && last < first + whole + 3) {
        triple_survey end = survey_triple(sample, last);
        if (vec3_is_finite(end.range.low) && (!end.off_unit_length || is_color(end, false)))
            return false;
    }
    box3 range = survey_triple(sample, first).range;
    return whole < 3 && sample->rows >= CONVINCING_ROWS && range.high.x > range.low.x &&
           has_room_after_id(sample, first);
}

/* The columns from `first` on that are an id, and perhaps a type or the like. Ids are whole and
 * never repeat. Either they rise, or what follows is plainly a position. A format whose
 * convention has no ids needs more evidence. A clock's time is taken as an id too. */
static int count_ids(const sample *sample, int first, bool conventional) {
    int spare = sample->columns - first - 3, whole = 0, fractional = 0;
    if (conventional && (sample->rows < CONVINCING_ROWS || spare % 3 == 0))
        return 0;
    if (spare && sample->rows >= TELLING_ROWS && sample->values[0][first] > earliest_time &&
        is_rising(sample, first))
        return 1;
    while (whole < spare && !has_fraction(sample, first + whole))
        whole++;
    for (int i = 0; i < 3; i++)
        fractional += has_fraction(sample, first + whole + i);
    if (!whole || sample->rows < 2)
        return 0;
    if (!is_distinct(sample, first))
        return fractional == 3 && !conventional && are_group_ids(sample, first, whole) ? whole : 0;
    /* Three whole numbers before a normal or a colour are a place on a grid. */
    triple_survey next = survey_triple(sample, first + whole);
    bool attribute = whole >= 3 && (!next.off_unit_length || is_color(next, false));
    if (fractional == 3 && !attribute)
        return whole;
    bool counts = sample->rows >= TELLING_ROWS && is_rising(sample, first);
    return counts && !conventional && (spare % 3 != 0 || (whole < 3 && fractional));
}

photic_status xyz_guess_columns(const text_file *text, const model_source *source,
                                const column_names *names, int count, xyz_layout *layout,
                                photic_error *error) {
    bool named = !names;
    static const column_names none;
    names = named ? &none : names;
    sample *sample = memory_allocate(1, sizeof *sample);
    if (!sample)
        return FAIL_MEMORY(error);
    sample->rows = 0;
    sample->bytes = 0;
    sample->columns = MIN(count, SAMPLE_COLUMNS);
    take_sample(text, layout, sample);
    double values[XYZ_COLUMNS];
    uint64_t words;
    const char *at = layout->first_row;
    xyz_read_row(&at, layout->separator, count, values, &words);
    int first = 0;
    while (first < count && (words >> first & 1 || names_is_label(names, first)))
        first++;
    bool sampled = first + 3 <= sample->columns;
    bool conventional = layout->count_line ||
                        span_find_listed(model_extension(text->path), ".pts .xyzn .xyzrgb") >= 0;
    int ids = sampled ? count_ids(sample, first, conventional) : 0;
    bool has_room = sampled && has_room_after_id(sample, first), lacks_axis = false;
    if (sampled && !named && !(ids && has_room) && is_surely_id(text, layout, sample, first)) {
        ids = has_room;
        lacks_axis = !has_room;
    }
    bool may_be_label = ids == 1 && is_whole_x(text, layout, sample, first);
    ids -= may_be_label;
    may_be_label |=
        sampled && sample->rows >= CONVINCING_ROWS && count > first + 3 &&
        (is_rising(sample, first) || (!has_fraction(sample, first) && is_distinct(sample, first) &&
                                      survey_triple(sample, first).range.low.x >= 0));
    for (int axis = 0; axis < 3; axis++)
        layout->position[axis] = first + ids + axis;
    if (sampled && layout->color[0] < 0 && !names->count)
        guess_color(sample, text->path, layout);
    free(sample);
    if (first + 3 > count || lacks_axis)
        return FAIL_LINE(text, layout->first_row, error,
                         "cannot tell which three columns are the position%s; name them x, y and z "
                         "in a header",
                         lacks_axis ? ", since the first number of each row looks like an id" : "");
    /* Intensities, normals and colours follow a position in these numbers. */
    static const bool usual[GUESSED_COLUMNS + 1] = {
        [3] = 1, [4] = 1, [6] = 1, [7] = 1, [9] = 1, [10] = 1};
    int numbers = count - first - __builtin_popcountll(words >> first);
    if (ids || may_be_label ||
        (numbers > 3 && (names->count || numbers > GUESSED_COLUMNS || !usual[numbers])))
        notify(source->notices,
               "%s: no header names the position, so columns %d to %d are taken for it; name them "
               "x, y and z to be sure",
               text->path, first + ids + 1, first + ids + 3);
    return PHOTIC_OK;
}
