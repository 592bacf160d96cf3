/* Tells a point file's columns by a sample of their numbers, when no header names them. */
#include "load/xyz/xyz.h"

enum {
    SAMPLE_ROWS_PER_CHUNK = 8,
    SAMPLE_ROWS = TEXT_CHUNKS * SAMPLE_ROWS_PER_CHUNK,
    SAMPLE_COLUMNS = 16,
    GUESSED_COLUMNS = 10, /* at most: position, intensity, normal and colour */
    PTS_COLUMNS = 7,      /* position, intensity and colour */
    TELLING_ROWS = 3,     /* fewer show no pattern */
    CONVINCING_ROWS = 8   /* in fewer, a pattern may be chance */
};

/* NaN stands for a word, or for nothing. */
typedef struct sample {
    int rows, columns;
    size_t bytes; /* of its rows */
    double values[SAMPLE_ROWS][SAMPLE_COLUMNS];
} sample;

static const double unit_tolerance = 0.02, straight_tolerance = 1e-3;
/* In seconds since 1970. No map has such coordinates in metres. */
static const double earliest_time = 1e9;

static void take_sample(const text_file *text, const xyz_layout *layout, sample *sample) {
    const char *starts[TEXT_CHUNKS + 1];
    text_split(text, layout->first_row, starts);
    for (int chunk = 0; chunk < TEXT_CHUNKS; chunk++) {
        const char *at = starts[chunk];
        for (int row = 0; row < SAMPLE_ROWS_PER_CHUNK && at < starts[chunk + 1]; row++) {
            double *values = sample->values[sample->rows];
            const char *start = at;
            uint64_t words;
            int count = xyz_read_row(&at, layout->separator, sample->columns, values, &words);
            sample->rows += count >= 3;
            while (count < SAMPLE_COLUMNS)
                values[count++] = NAN;
            at = text_next_line(at, text->end);
            sample->bytes += (size_t)(at - start);
        }
    }
}

static bool has_fraction(const sample *sample, int column) {
    for (int row = 0; row < sample->rows; row++)
        if (sample->values[row][column] > floor(sample->values[row][column]))
            return true;
    return false;
}

/* What the sample shows of three neighbouring columns. */
typedef struct triple_survey {
    box3 range;
    bool has_fraction, off_unit_length;
} triple_survey;

static triple_survey survey_triple(const sample *sample, int column) {
    triple_survey survey = {.range = box3_empty()};
    for (int i = 0; i < 3; i++)
        survey.has_fraction |= has_fraction(sample, column + i);
    for (int row = 0; row < sample->rows; row++) {
        vec3 triple = vec3_from(sample->values[row] + column);
        if (!vec3_is_finite(triple))
            continue;
        survey.range = box3_grow(survey.range, triple);
        double length = vec3_length(triple);
        survey.off_unit_length |= length != 0 && fabs(length - 1) > unit_tolerance;
    }
    return survey;
}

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

static bool is_distinct(const sample *sample, int column) {
    for (int row = 0; row < sample->rows; row++)
        for (int other = 0; other < row; other++)
            if (sample->values[row][column] == sample->values[other][column])
                return false;
    return true;
}

static bool is_rising(const sample *sample, int column) {
    for (int row = 1; row < sample->rows; row++)
        if (!(sample->values[row][column] > sample->values[row - 1][column]))
            return false;
    return true;
}

/* Whether a column holds nothing that `first` does not, as on a straight line. */
static bool follows(const sample *sample, int column, int first) {
    const double *a = sample->values[0], *b = sample->values[1];
    double slope = (b[column] - a[column]) / (b[first] - a[first]);
    for (int row = 2; row < sample->rows; row++) {
        const double *c = sample->values[row];
        double step = slope * (c[first] - a[first]);
        if (fabs(c[column] - a[column] - step) > straight_tolerance * fabs(step))
            return false;
    }
    return true;
}

/* Whether the column holds consecutive whole numbers in any order, by their range and their sum.
 * The sample spares most files the pass over every row. */
static bool numbers_the_rows(const text_file *text, const xyz_layout *layout, const sample *sample,
                             int column) {
    double origin = sample->values[0][column], low = 0, high = 0, sum = 0, rows = 0;
    double likely_rows = (double)(text->end - text->start) * sample->rows / (double)sample->bytes;
    for (int row = 0; row < sample->rows; row++)
        if (!(fabs(sample->values[row][column] - origin) < 2 * likely_rows))
            return false;
    for (const char *at = layout->first_row; at < text->end; at = text_next_line(at, text->end)) {
        double values[SAMPLE_COLUMNS];
        uint64_t words;
        if (xyz_read_row(&at, layout->separator, column + 3, values, &words) < column + 3 ||
            words >> column & 1)
            continue;
        double offset = values[column] - origin;
        low = MIN(low, offset), high = MAX(high, offset), sum += offset, rows++;
    }
    return high - low + 1 == rows && 2 * sum == (low + high) * rows;
}

/* Whether the column is an id whatever follows it: whole numbers that never repeat, and that rise,
 * number the rows or stand before two measurements. */
static bool is_surely_id(const text_file *text, const xyz_layout *layout, const sample *sample,
                         int column) {
    if (sample->rows < TELLING_ROWS || has_fraction(sample, column) ||
        !is_distinct(sample, column) || follows(sample, column + 1, column) ||
        follows(sample, column + 2, column))
        return false;
    bool measured = has_fraction(sample, column + 1) && has_fraction(sample, column + 2);
    if (sample->rows < CONVINCING_ROWS)
        return measured && is_rising(sample, column) &&
               numbers_the_rows(text, layout, sample, column);
    return measured || is_rising(sample, column) || numbers_the_rows(text, layout, sample, column);
}

/* Whether three columns remain for a position after an id, besides any normal or colour. */
static bool has_room_after_id(const sample *sample, int id) {
    int spare = sample->columns - id - 3;
    if (spare == 0 || spare % 3 != 0)
        return spare != 0;
    triple_survey next = survey_triple(sample, id + 3);
    return next.off_unit_length && (next.has_fraction || !is_color(next, false));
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
    bool may_be_label =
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
