/* Works out a point file's separator and columns, from its header or else from its numbers. */
#include "load/common/color_map.h"
#include "load/xyz/xyz.h"

enum {
    HEADER_LINES = 64, /* the most that are searched, back from the first row */
    MOST_FALSE_ROWS = 4
};

typedef struct title_lines {
    const char *lines[HEADER_LINES]; /* a ring */
    size_t count, searches;
    const char *header; /* the one that names the position */
} title_lines;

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
    for (const char *separator = "|;\t ,"; *separator; separator++) {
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

/* R leaves the column of row names without a name of its own. */
static bool starts_with_row_name(const xyz_layout *layout) {
    return *text_skip_blanks(layout->first_row) == '"';
}

/* Whether a line's names are those of the `count` columns. A sentence that mentions x, y and z has
 * more words than the rows have columns. */
static bool names_fit(const char *line, char separator, const xyz_layout *layout, int count,
                      column_names *names) {
    if (!names_from_properties(line, names))
        names_split(line, separator, names);
    if (names->count == count - 1 && starts_with_row_name(layout))
        names_shift(names);
    /* The last cells of a row may be empty. */
    bool may_be_empty = separator == layout->separator && separator != ' ';
    return names->count >= 3 && (names->count <= count || may_be_empty);
}

/* True when some title names the position. Otherwise `names` are those of a plain header, if any.
 */
static bool find_header(title_lines *titles, int count, xyz_layout *layout, column_names *names) {
    /* A file of nothing but titles with numbers in them must not take long to refuse. */
    names->count = 0;
    if (titles->searches++ >= HEADER_LINES)
        return false;
    const char separators[] = {layout->separator, ',', ';', '|', '\t', ' '};
    for (size_t back = 1; back <= MIN(titles->count, HEADER_LINES); back++)
        for (size_t i = 0; i < COUNT_OF(separators); i++)
            if (names_fit(titles->header = titles->lines[(titles->count - back) % HEADER_LINES],
                          separators[i], layout, count, names) &&
                names_find_position(names, layout->position))
                return true;
    names->count = 0;
    for (size_t back = MIN(titles->count, HEADER_LINES); back > 0; back--)
        names_add_listed(titles->header = titles->lines[(titles->count - back) % HEADER_LINES],
                         names);
    if (names_find_position(names, layout->position) && names->count <= count)
        return true;
    const char *last = titles->count ? titles->lines[(titles->count - 1) % HEADER_LINES] : NULL;
    /* With blanks between them, any few words would pass for names. */
    if (!last || !names_fit(last, layout->separator, layout, count, names) ||
        names->count != count || (layout->separator == ' ' && count == 3))
        names->count = 0;
    return false;
}

/* A title may hold numbers too, but not three in a row with at most a label before them, nor where
 * a header has put the position. */
static bool is_row(const char *line, const xyz_layout *layout, bool named) {
    double values[XYZ_COLUMNS];
    uint64_t words;
    int count = xyz_read_row(&line, layout->separator, XYZ_COLUMNS, values, &words);
    for (int axis = 0; named && axis < 3; axis++)
        if (layout->position[axis] < count && !(words >> layout->position[axis] & 1))
            return true;
    return (words & 7) == 0 || (count >= 4 && (words & 15) == 1);
}

/* A title may hold numbers too, but a line of mostly numbers is a damaged row. */
static bool is_damaged_row(const char *line, char separator, int count) {
    int columns, numbers = count_numbers(line, separator, &columns);
    return numbers >= 2 && (columns == count || columns == numbers);
}

static photic_status check_titles(const text_file *text, const char *start,
                                  const xyz_layout *layout, int count, photic_error *error) {
    for (const char *at = start; at < layout->first_row; at = text_next_line(at, text->end))
        if (!xyz_is_empty(at) && is_damaged_row(at, layout->separator, count))
            return FAIL_LINE(text, at, error, "a point needs three coordinates");
    return PHOTIC_OK;
}

static photic_status choose_columns(const text_file *text, const model_source *source,
                                    const column_names *names, bool named, int count,
                                    xyz_layout *layout, photic_error *error) {
    names_find_color(names, layout->color);
    layout->radius = names_find(names, "radius radii");
    /* "x y z" over more columns than that says little. */
    bool brief =
        names->count == 3 && count > 3 && layout->position[0] == 0 && layout->position[2] == 2;
    if (!named || brief)
        TRY(xyz_guess_columns(text, source, named ? NULL : names, count, layout, error));
    if (color_map_column(source)) {
        TRY(names_find_colored(names, source, layout->position, count, &layout->value, error));
        layout->color[0] = layout->color[1] = layout->color[2] = -1;
    }
    for (int i = 0; i < 3; i++)
        layout->needed |= UINT64_C(1) << layout->position[i] |
                          (layout->color[i] < 0 ? 0 : UINT64_C(1) << layout->color[i]);
    layout->column_count = XYZ_COLUMNS - __builtin_clzll(layout->needed);
    return PHOTIC_OK;
}

/* In a comment, the first name may follow its number. */
static bool may_hold_names(const char *line) {
    const char *at = line + strspn(line, " \t#/%!\",;|");
    return is_letter(xyz_is_empty(line) ? at[strspn(at, "0123456789:=.()[] ")] : *at);
}

/* Rows among the titles, such as the sides of a slanted box in LAMMPS, come before the header. */
static bool header_follows(const text_file *text, const char *at) {
    column_names names;
    int position[3];
    for (int line = 0; line < MOST_FALSE_ROWS && (at = text_next_line(at, text->end)) < text->end;
         line++) {
        names_split(at, ' ', &names);
        if (!xyz_is_empty(at) && names_find_position(&names, position))
            return true;
    }
    return false;
}

photic_status xyz_layout_find(const text_file *text, const model_source *source, xyz_layout *layout,
                              photic_error *error) {
    *layout = (xyz_layout){.color = {-1, -1, -1}, .value = -1};
    title_lines titles = {0};
    column_names names;
    /* pandas numbers the columns that have no names, after an empty cell for its index. */
    const char *start =
        span_starts_with((text_span){text->start, (size_t)(text->end - text->start)}, ",0,1,2")
            ? text_next_line(text->start, text->end)
            : text->start;
    for (const char *at = start; at < text->end; at = text_next_line(at, text->end)) {
        int count = 0;
        int64_t promised;
        layout->first_row = at;
        layout->separator = xyz_is_empty(at) ? 0 : find_separator(at, &count);
        bool named = layout->separator && find_header(&titles, count, layout, &names);
        if (layout->separator && is_row(at, layout, named) &&
            (named || !titles.count || !header_follows(text, at))) {
            TRY(check_titles(text, named ? titles.header : start, layout, count, error));
            return choose_columns(text, source, &names, named, count, layout, error);
        }
        if (xyz_is_count(at, &promised))
            layout->count_line = at;
        else if (may_hold_names(at))
            titles.lines[titles.count++ % HEADER_LINES] = at;
    }
    return FAIL_LINE(text, text->end, error, "the file ends without a row of three numbers");
}
