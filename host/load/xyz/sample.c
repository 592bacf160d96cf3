#include "load/xyz/sample.h"

static const double unit_tolerance = 0.02, straight_tolerance = 1e-3;

void take_sample(const text_file *text, const xyz_layout *layout, sample *sample) {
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

bool has_fraction(const sample *sample, int column) {
    for (int row = 0; row < sample->rows; row++)
        if (sample->values[row][column] > floor(sample->values[row][column]))
            return true;
    return false;
}

triple_survey survey_triple(const sample *sample, int column) {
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

bool is_distinct(const sample *sample, int column) {
    for (int row = 0; row < sample->rows; row++)
        for (int other = 0; other < row; other++)
            if (sample->values[row][column] == sample->values[other][column])
                return false;
    return true;
}

bool is_rising(const sample *sample, int column) {
    for (int row = 1; row < sample->rows; row++)
        if (!(sample->values[row][column] > sample->values[row - 1][column]))
            return false;
    return true;
}

bool follows(const sample *sample, int column, int first) {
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

/* By their range and their sum. The sample spares most files the pass over every row. */
bool numbers_the_rows(const text_file *text, const xyz_layout *layout, const sample *sample,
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

repeats find_repeats(const text_file *text, const xyz_layout *layout, sample *sample, int column) {
    double *numbers = sample->compared;
    size_t count = 0;
    for (const char *at = layout->first_row; at < text->end && count < COMPARED_ROWS;
         at = text_next_line(at, text->end)) {
        double values[SAMPLE_COLUMNS];
        uint64_t words;
        if (xyz_read_row(&at, layout->separator, column + 3, values, &words) == column + 3 &&
            !(words >> column & 1) && isfinite(values[column]))
            numbers[count++] = values[column];
    }
    qsort(numbers, count, sizeof *numbers, compare_doubles);
    repeats found = {0};
    for (size_t i = 1; i < count; i++)
        found.any |= numbers[i] == numbers[i - 1];
    if (count)
        found.by_chance = (double)(count * (count - 1)) / 2 / (numbers[count - 1] - numbers[0] + 1);
    return found;
}
