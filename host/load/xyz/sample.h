/* Some rows of a point file, from all over it, and what their columns are like. */
#ifndef PHOTIC_LOAD_XYZ_SAMPLE_H
#define PHOTIC_LOAD_XYZ_SAMPLE_H

#include "load/xyz/xyz.h"

enum {
    SAMPLE_ROWS_PER_CHUNK = 8,
    SAMPLE_ROWS = TEXT_CHUNKS * SAMPLE_ROWS_PER_CHUNK,
    SAMPLE_COLUMNS = 16,
    COMPARED_ROWS = 1 << 14
};

/* NaN stands for a word, or for nothing. */
typedef struct sample {
    int rows, columns;
    size_t bytes; /* of its rows */
    double values[SAMPLE_ROWS][SAMPLE_COLUMNS];
    double compared[COMPARED_ROWS]; /* room for find_repeats */
} sample;

void take_sample(const text_file *text, const xyz_layout *layout, sample *sample);

bool has_fraction(const sample *sample, int column);
bool is_distinct(const sample *sample, int column);
bool is_rising(const sample *sample, int column);
/* Whether a column holds nothing that `first` does not, as on a straight line. */
bool follows(const sample *sample, int column, int first);

/* What the sample shows of three neighbouring columns. */
typedef struct triple_survey {
    box3 range;
    bool has_fraction, off_unit_length;
} triple_survey;

triple_survey survey_triple(const sample *sample, int column);

/* Whether the column holds consecutive whole numbers in any order. */
bool numbers_the_rows(const text_file *text, const xyz_layout *layout, const sample *sample,
                      int column);

/* Pairs of equal numbers in a column of the first rows. */
typedef struct repeats {
    bool any;
    double by_chance; /* how many there would be among whole numbers drawn from its range */
} repeats;

repeats find_repeats(const text_file *text, const xyz_layout *layout, sample *sample, int column);

#endif
