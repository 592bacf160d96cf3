/* Walks the XML of a part by a table of the elements that matter, and reads their attributes. */
#ifndef PHOTIC_LOAD_3MF_XML_H
#define PHOTIC_LOAD_3MF_XML_H

#include "load/3mf/package.h"

typedef struct xml_element {
    const char *name;        /* without its namespace */
    const char **attributes; /* names and values by turns, then NULL */
    int kind;                /* of its rule */
    const struct xml_walker *walker;
} xml_element;

typedef photic_status xml_handler(void *user, const xml_element *element, photic_error *error);

enum {
    XML_TOP = 0, /* the kind of the root element's parent */
    XML_LEAF = -1
};

/* An element without a rule is passed over with all that it holds, as are private extensions. */
typedef struct xml_rule {
    int parent;       /* kind */
    const char *name; /* NULL: any. The table ends with a row that has no kind either */
    int kind;
    xml_handler *start; /* or NULL */
} xml_rule;

/* An error starts with the part's name and the line. */
photic_status xml_walk(package *package, const package_part *part, const xml_rule *rules,
                       void *user, photic_error *error);

size_t xml_line(const xml_element *element);

/* The attribute's value, or NULL. */
const char *xml_text(const xml_element *element, const char *name);

#define XML_ABSENT UINT32_MAX

/* An absent attribute leaves the value as it is, and is an error if that is NaN or `required`. */
photic_status xml_index(const xml_element *element, const char *name, bool required,
                        uint32_t *value, photic_error *error);
photic_status xml_number(const xml_element *element, const char *name, double *value,
                         photic_error *error);
/* #RRGGBB or #RRGGBBAA, as linear RGBA. */
photic_status xml_color(const xml_element *element, const char *name, double rgba[4],
                        photic_error *error);

/* Stores the first `capacity` numbers of a list, and counts them all. */
photic_status xml_numbers(const xml_element *element, const char *name, double *values,
                          size_t capacity, size_t *count, photic_error *error);

/* The position of the attribute's value among `count` words, or 0 when it is absent. */
photic_status xml_choice(const xml_element *element, const char *name, const char *const *words,
                         size_t count, int *choice, photic_error *error);

#endif
