/* Works out a point file's separator and columns, from its header or else from its numbers. */
#include "load/xyz/xyz.h"

enum {
    SAMPLE_ROWS_PER_CHUNK = 8,
    GUESSED_COLUMNS = 10, /* at most: position, intensity, normal and colour */
    PTS_COLUMNS = 7       /* position, intensity and colour */
};

/* What a sample of the rows shows of three neighbouring columns. */
typedef struct triple_survey {
    box3 range;
    bool has_fraction, off_unit_length;
} triple_survey;

static const double unit_tolerance = 0.02;

static int count_numbers(const char *line, char separator, int *columns) {
    double values[XYZ_COLUMNS];
    uint64_t words;
    *columns = xyz_read_row(&line, separator, XYZ_COLUMNS, values, &words);
    return *columns - __builtin_popcountll(words);
}

/* The separator that finds the most numbers, or 0 when none finds three. A comma comes last, since
 * with any other it is a decimal point. */
static char find_separator(const char *line, int *columns) {
    char best = 0;
    int most = 2;
    for (const char *separator = ";\t ,"; *separator; separator++) {
        int found_columns, numbers = count_numbers(line, *separator, &found_columns);
        if (numbers > most && (*separator != ',' || !best))
            best = *separator, most = numbers, *columns = found_columns;
    }
    /* Tabs are blanks like any other, unless they hold fields with blanks in them. */
    int blank_columns;
    if (best == '\t' && count_numbers(line, ' ', &blank_columns) == *columns)
        best = ' ';
    return best;
}

/* The word that starts the field, as in "x" or "X [m]". */
static text_span column_name(const char *header, char separator, int column) {
    text_span name = {xyz_find_field(header, separator, column), 0};
    while (is_letter(name.start[name.length]) || is_digit(name.start[name.length]) ||
           name.start[name.length] == '_')
        name.length++;
    return name;
}

static bool find_columns(const char *header, char separator, int count, const char *const names[3],
                         int columns[3]) {
    int found[3];
    for (int i = 0; i < 3; i++) {
        found[i] = 0;
        while (found[i] < count && !span_is(column_name(header, separator, found[i]), names[i]))
            found[i]++;
        if (found[i] == count)
            return false;
    }
    memcpy(columns, found, sizeof found);
    return true;
}

static bool read_header(const char *header, int count, xyz_layout *layout) {
    static const char *const position_names[][3] = {{"x", "y", "z"},
                                                    {"easting", "northing", "elevation"}};
    static const char *const color_names[][3] = {
        {"r", "g", "b"}, {"red", "green", "blue"}, {"rf", "gf", "bf"}};
    header += strspn(header, " \t#/%");
    /* A sentence that mentions x, y and z has more words than the rows have columns. */
    if (!is_line_end(*xyz_find_field(header, layout->separator, count)) && count < XYZ_COLUMNS)
        return false;
    bool named = false;
    for (size_t i = 0; !named && i < COUNT_OF(position_names); i++)
        named = find_columns(header, layout->separator, count, position_names[i], layout->position);
    for (size_t i = 0; named && layout->color[0] < 0 && i < COUNT_OF(color_names); i++)
        find_columns(header, layout->separator, count, color_names[i], layout->color);
    return named && !is_line_end(*xyz_find_field(header, layout->separator, count - 1));
}

static void survey_row(const double *values, int count, triple_survey *surveys) {
    for (int column = 3; column + 3 <= count; column++) {
        vec3 triple = vec3_from(values + column);
        triple_survey *survey = &surveys[column];
        if (!vec3_is_finite(triple))
            continue;
        survey->range = box3_grow(survey->range, triple);
        for (int i = 0; i < 3; i++)
            survey->has_fraction |= values[column + i] != floor(values[column + i]);
        double length = vec3_length(triple);
        survey->off_unit_length |= length != 0 && fabs(length - 1) > unit_tolerance;
    }
}

static void survey_rows(const text_file *text, const xyz_layout *layout, int count,
                        triple_survey *surveys) {
    const char *starts[TEXT_CHUNKS + 1];
    text_split(text, layout->first_row, starts);
    for (int column = 0; column < GUESSED_COLUMNS; column++)
        surveys[column] = (triple_survey){.range = box3_empty()};
    for (int chunk = 0; chunk < TEXT_CHUNKS; chunk++) {
        const char *at = starts[chunk];
        for (int row = 0; row < SAMPLE_ROWS_PER_CHUNK && at < starts[chunk + 1]; row++) {
            double values[GUESSED_COLUMNS];
            uint64_t words;
            survey_row(values, xyz_read_row(&at, layout->separator, count, values, &words),
                       surveys);
            at = text_next_line(at, text->end);
        }
    }
}

/* Normals have unit length. So have pure red, green and blue, but they are never negative and a
 * cloud of them has more than one. */
static bool is_color(const triple_survey *survey, bool named_rgb) {
    double highest = vec3_largest(survey->range.high);
    if (!(highest > 0) || vec3_largest(vec3_scale(survey->range.low, -1)) > 0 ||
        highest > (survey->has_fraction ? 1 : UINT16_MAX))
        return false;
    bool primaries = !survey->has_fraction && box3_diagonal(survey->range) > 0;
    return survey->off_unit_length || primaries || named_rgb;
}

static void guess_color(const text_file *text, int count, xyz_layout *layout) {
    if (path_has_extension(text->path, ".xyzn"))
        return;
    count = MIN(count, GUESSED_COLUMNS);
    triple_survey surveys[GUESSED_COLUMNS];
    survey_rows(text, layout, count, surveys);
    bool pts = layout->count_line || path_has_extension(text->path, ".pts");
    /* Of seven columns, the spare one is an intensity before the colour or an alpha after it. */
    const box3 *last = &surveys[PTS_COLUMNS - 3].range;
    bool alpha = !pts && count == PTS_COLUMNS && last->low.z == last->high.z &&
                 (last->low.z == UINT8_MAX || last->low.z == 1);
    int first = 3 + (count % 3 == 1 && !alpha);
    const int candidates[] = {first, 3, count - 3};
    for (size_t i = 0; i < COUNT_OF(candidates) && layout->color[0] < 0; i++) {
        int column = candidates[i];
        if (column >= 3 && column + 3 <= count &&
            is_color(&surveys[column], path_has_extension(text->path, ".xyzrgb")))
            for (int channel = 0; channel < 3; channel++)
                layout->color[channel] = column + channel;
    }
}

/* Without a header, the position is the first three numbers, after any label. */
static void guess_columns(const text_file *text, int count, xyz_layout *layout) {
    double values[XYZ_COLUMNS];
    uint64_t words;
    const char *at = layout->first_row;
    xyz_read_row(&at, layout->separator, count, values, &words);
    int first = MIN(__builtin_ctzll(~words), count - 3);
    for (int axis = 0; axis < 3; axis++)
        layout->position[axis] = first + axis;
    if (first == 0 && layout->color[0] < 0)
        guess_color(text, count, layout);
}

/* A title may hold numbers too, but not three in a row with at most a label before them. */
static bool is_row(const char *line, char separator, bool under_header) {
    double values[4];
    uint64_t words;
    int count = xyz_read_row(&line, separator, 4, values, &words);
    return under_header || (words & 7) == 0 || (count == 4 && words == 1);
}

/* A title may hold numbers too, but a line of mostly numbers is a damaged row. */
static bool is_damaged_row(const char *line, char separator, int count) {
    int columns, numbers = count_numbers(line, separator, &columns);
    return numbers >= 2 && (columns == count || columns == numbers);
}

static photic_status check_titles(const text_file *text, const xyz_layout *layout, int count,
                                  photic_error *error) {
    for (const char *at = text->start; at < layout->first_row; at = text_next_line(at, text->end))
        if (!xyz_is_empty(at) && is_damaged_row(at, layout->separator, count))
            return FAIL_LINE(text, at, error, "a point needs three coordinates");
    return PHOTIC_OK;
}

photic_status xyz_layout_find(const text_file *text, xyz_layout *layout, photic_error *error) {
    *layout = (xyz_layout){.color = {-1, -1, -1}};
    const char *header = NULL;
    for (const char *at = text->start; at < text->end; at = text_next_line(at, text->end)) {
        int count = 0;
        int64_t promised;
        layout->first_row = at;
        layout->separator = xyz_is_empty(at) ? 0 : find_separator(at, &count);
        bool named = layout->separator && header && read_header(header, count, layout);
        if (layout->separator && is_row(at, layout->separator, named)) {
            if (!named)
                guess_columns(text, count, layout);
            for (int i = 0; i < 3; i++)
                layout->column_count =
                    MAX(layout->column_count, 1 + MAX(layout->position[i], layout->color[i]));
            return check_titles(text, layout, count, error);
        }
        if (xyz_is_count(at, &promised))
            layout->count_line = at;
        else if (is_letter(at[strspn(at, " \t#/%\",;")]))
            header = at;
    }
    return FAIL_LINE(text, text->end, error, "the file ends without a row of three numbers");
}
