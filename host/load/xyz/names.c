#include "load/xyz/names.h"

static void make_plain(text_span name, char plain[NAME_LENGTH]) {
    size_t length = 0;
    for (const char *at = name.start; at < span_end(name) && length + 1 < NAME_LENGTH; at++) {
        bool is_index =
            at + 2 < span_end(name) && strchr("0123456789xyzXYZ", at[1]) && strchr(")]", at[2]);
        if (length && strchr("([/", *at) && !is_index)
            break;
        if (is_letter(*at) || is_digit(*at))
            plain[length++] = ascii_lower(*at);
    }
    plain[length] = 0;
}

static void add_name(column_names *names, text_span name) {
    if (names->count == XYZ_COLUMNS)
        return;
    names->written[names->count] = name;
    make_plain(name, names->plain[names->count++]);
}

/* Past "Columns:", "VARIABLES =", LAMMPS's "ITEM: ATOMS" and the like. */
static const char *skip_label(const char *line) {
    const char *start = line + strspn(line, " #/%!"), *at = start;
    while (is_letter(*at) || *at == ' ')
        at++;
    /* Without a blank it may be a name, such as Points:0. */
    if (*at == '=' || (*at == ':' && is_blank(at[1])))
        start = at + 1;
    at = start;
    return span_find_listed(text_word(&at), "ATOMS FIELDS") >= 0 && *at == ' ' ? at : start;
}

static void split(const char *line, char separator, column_names *names) {
    names->count = 0;
    names->open_ended = false;
    for (const char *at = skip_label(line); *at != '\n'; at += *at != '\n') {
        while (is_blank(*at) && (*at != separator || separator == ' '))
            at++;
        text_span name = {at, 0};
        for (bool quoted = false; *at != '\n'; at++) {
            if (!quoted && (separator == ' ' ? is_blank(*at) : *at == separator))
                break;
            quoted ^= *at == '"';
            if (!is_blank(*at))
                name.length = (size_t)(at + 1 - name.start);
        }
        if ((names->open_ended = memmem(name.start, name.length, "[]", 2) > (void *)name.start))
            return;
        bool is_unit = separator == ' ' && name.length && strchr("([", *name.start);
        const char *closer = name.start + (is_unit ? strcspn(name.start, ")]\n") : 0);
        if (closer >= at && is_unit && *closer != '\n')
            at = closer;
        if (!is_unit && (name.length || *at != '\n'))
            add_name(names, span_unquoted(name));
    }
}

/* A plain name without `number` before or after it. False if it has none. */
static bool drop_number(const char *name, int number, char bare[NAME_LENGTH]) {
    char digits[16];
    size_t length = strlen(name), width = (size_t)snprintf(digits, sizeof digits, "%d", number);
    bool before = strncmp(name, digits, width) == 0;
    if (length <= width || (!before && strcmp(name + length - width, digits) != 0))
        return false;
    memmove(bare, name + (before ? width : 0), length - width);
    bare[length - width] = 0;
    return true;
}

/* Some headers number their names, as in "1:id 2:x 3:y" or "id(0) x(1) y(2)". In "x1 x2 x3" the
 * numbers are all that tells them apart. */
void names_split(const char *line, char separator, column_names *names) {
    split(line, separator, names);
    for (int base = 0; base <= 1 && names->count >= 3; base++) {
        char bare[3][NAME_LENGTH];
        bool numbered = true;
        for (int i = 0; numbered && i < 3; i++)
            numbered = drop_number(names->plain[i], base + i, bare[i]) &&
                       (i == 0 || strcmp(bare[i], bare[i - 1]) != 0);
        for (int i = 0; numbered && i < names->count; i++)
            drop_number(names->plain[i], base + i, names->plain[i]);
    }
}

/* NAME:TYPE:COUNT, as often as there are properties. */
bool names_from_properties(const char *line, column_names *names) {
    const char *at = line;
    while (*at != '\n' && !(span_starts_with((text_span){at, SIZE_MAX}, "Properties") &&
                            *text_skip_blanks(at + strlen("Properties")) == '='))
        at++;
    if (*at == '\n')
        return false;
    at += strlen("Properties");
    names->count = 0;
    names->open_ended = false;
    for (at += strspn(at, " =\"'");; at++) {
        text_span name = {at, strcspn(at, ": \t\n")};
        at = span_end(name);
        int64_t count;
        if (at[0] != ':' || !is_letter(at[1]) || at[2] != ':' ||
            !(at = integer_scan(at + 3, &count)))
            return false;
        for (int i = 0; i < count && names->count < XYZ_COLUMNS; i++) {
            add_name(names, name);
            char *plain = names->plain[names->count - 1];
            if (count > 1)
                snprintf(plain + strlen(plain), NAME_LENGTH - strlen(plain), "%d", i);
        }
        if (*at != ':')
            return true;
    }
}

void names_add_listed(const char *line, column_names *names) {
    const char *at = line + strspn(line, " \t#/%!"), *after = at;
    while (is_letter(*after))
        after++;
    if (span_find_listed((text_span){at, (size_t)(after - at)}, "column col field") >= 0)
        at = text_skip_blanks(after);
    int64_t number;
    if (!(at = integer_scan(at, &number)) || number != names->count + 1)
        return;
    at += strspn(at, " \t:=.)-");
    add_name(names, (text_span){at, strcspn(at, " \t,:\n")});
}

void names_shift(column_names *names) {
    names->count = MIN(names->count + 1, XYZ_COLUMNS);
    memmove(names->written + 1, names->written, sizeof names->written - sizeof *names->written);
    memmove(names->plain + 1, names->plain, sizeof names->plain - sizeof *names->plain);
    names->written[0].length = 0;
    names->plain[0][0] = 0;
}

static int find_plain(const column_names *names, const char *plain) {
    for (int column = 0; column < names->count; column++)
        if (strcmp(names->plain[column], plain) == 0)
            return column;
    return -1;
}

int names_find(const column_names *names, const char *wanted) {
    int best = -1, best_rank = INT32_MAX;
    for (int column = 0; column < names->count; column++) {
        int rank = span_find_listed(span_of(names->plain[column]), wanted);
        if (rank >= 0 && rank < best_rank)
            best = column, best_rank = rank;
    }
    return best;
}

/* Three names that are one stem with these before or after it. */
typedef struct triple_form {
    const char *affixes[3];
    bool before;
} triple_form;

/* How well a stem suits, from 0 for not at all. */
typedef int stem_judge(const char *stem, const triple_form *form);

static int rate_triple(const column_names *names, int first, const triple_form *form,
                       stem_judge *judge, int columns[3]) {
    const char *name = names->plain[first];
    size_t length = strlen(name), affix = strlen(form->affixes[0]);
    if (length < affix ||
        memcmp(form->before ? name : name + length - affix, form->affixes[0], affix))
        return 0;
    char stem[NAME_LENGTH] = {0}, other[2 * NAME_LENGTH];
    memcpy(stem, form->before ? name + affix : name, length - affix);
    for (int i = 0; i < 3; i++) {
        snprintf(other, sizeof other, "%s%s", form->before ? form->affixes[i] : stem,
                 form->before ? stem : form->affixes[i]);
        if ((columns[i] = find_plain(names, other)) < 0)
            return 0;
    }
    return judge(stem, form);
}

static int find_triple(const column_names *names, const triple_form *forms, size_t form_count,
                       stem_judge *judge, int columns[3]) {
    int best = 0, found[3];
    for (int first = 0; first < names->count; first++)
        for (size_t form = 0; form < form_count; form++) {
            int rating = rate_triple(names, first, &forms[form], judge, found);
            if (rating > best) {
                best = rating;
                memcpy(columns, found, sizeof found);
            }
        }
    return best;
}

static bool holds_any(const char *stem, const char *const *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strstr(stem, parts[i]))
            return true;
    return false;
}

static int judge_position(const char *stem, const triple_form *form) {
    static const char *const places[] = {"pos", "point", "coord", "loc", "cent", "vert", "cart"};
    static const char *const others[] = {"norm",  "vel",   "force",  "acc",  "rot",    "dir",
                                         "gyr",   "scale", "size",   "disp", "mag",    "err",
                                         "sigma", "std",   "orient", "quat", "angular"};
    bool numbered = is_digit(*form->affixes[0]);
    if (numbered ? span_find_listed(span_of(stem), "x xyz p") >= 0 : !*stem)
        return 4;
    if (holds_any(stem, others, COUNT_OF(others)))
        return 0;
    if (holds_any(stem, places, COUNT_OF(places)))
        return 3;
    /* One letter before the axis is a normal, velocity, force or the like. */
    if (numbered || (!form->before && !stem[1] && !strchr("pcrt", *stem)))
        return 0;
    return form->before ? 2 : 1;
}

bool names_find_position(const column_names *names, int columns[3]) {
    static const triple_form forms[] = {{{"x", "y", "z"}, false},
                                        {{"x", "y", "z"}, true},
                                        {{"0", "1", "2"}, false},
                                        {{"1", "2", "3"}, false}};
    if (find_triple(names, forms, COUNT_OF(forms), judge_position, columns))
        return true;
    const int found[3] = {names_find(names, "x easting east e longitude lon"),
                          names_find(names, "y northing north n latitude lat"),
                          names_find(names, "z elevation elev height altitude alt up h")};
    if (found[0] < 0 || found[1] < 0 || found[2] < 0)
        return false;
    memcpy(columns, found, sizeof found);
    return true;
}

static int judge_color(const char *stem, const triple_form *form) {
    static const char *const colors[] = {"color", "colour", "rgb", "diffuse"};
    if (is_letter(*form->affixes[0]) && (!*stem || strcmp(stem, "f") == 0))
        return *stem ? 2 : 3;
    return holds_any(stem, colors, COUNT_OF(colors));
}

bool names_find_color(const column_names *names, int columns[3]) {
    static const triple_form forms[] = {{{"r", "g", "b"}, false},
                                        {{"r", "g", "b"}, true},
                                        {{"red", "green", "blue"}, false},
                                        {{"0", "1", "2"}, false}};
    return find_triple(names, forms, COUNT_OF(forms), judge_color, columns);
}

bool names_is_label(const column_names *names, int column) {
    if (column >= names->count)
        return false;
    text_span name = span_of(names->plain[column]);
    return !name.length || (name.length >= 2 && strcmp(span_end(name) - 2, "id") == 0) ||
           span_find_listed(name, "index idx no nr num number row node point serial unnamed0 label "
                                  "name type class frame step t time timestamp") >= 0;
}

photic_status names_find_colored(const column_names *names, const model_source *source,
                                 const int position[3], int count, int *column,
                                 photic_error *error) {
    text_span wanted = span_of(source->depiction.color_by);
    char plain[NAME_LENGTH];
    make_plain(wanted, plain);
    *column = *plain ? find_plain(names, plain) : -1;
    for (int i = names->count; i--;)
        if (span_equals(names->written[i], wanted))
            *column = i;
    int axis = span_find_listed(wanted, "x y z");
    double number;
    if (*column < 0 && axis >= 0)
        *column = position[axis];
    if (*column < 0 && span_number(wanted, &number) && number >= 1 && number <= count)
        *column = (int)number - 1;
    if (*column >= 0)
        return PHOTIC_OK;
    char list[512] = "";
    for (int i = 0; i < names->count; i++)
        if (names->plain[i][0])
            text_append(list, sizeof list, "%s, ", names->plain[i]);
    return FAIL_INPUT(error, "%s: has no '%s' to colour by; try %sor a column's number up to %d",
                      source->path, wanted.start, *list ? list : "x, y, z ", count);
}
