#include "load/3mf/xml.h"

#include "load/common/text.h"

#include <expat.h>

enum {
    VENDORS = 32,
    PREFIX_LENGTH = 32,
    RULE_DEPTH = 8 /* the top, and the deepest nesting in any table */
};

typedef struct xml_walker {
    const package_part *part;
    const xml_rule *rules;
    void *user;
    XML_Parser parser;
    int kinds[RULE_DEPTH]; /* of the open elements that have rules, after XML_TOP */
    size_t depth, skipped_depth;
    char vendors[VENDORS][PREFIX_LENGTH]; /* their prefixes, with the colon */
    size_t vendor_count;
    photic_status status;
    photic_error *error;
} walker;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Namespaces only tell vendors' markup from the standard's: drafts had other dates, writers mix the
 * extensions up, and the Consortium's own samples use prefixes that they never declare. False for
 * an element that makes a vendor's namespace its default. */
static bool note_vendors(walker *walker, const char *name, const char **attributes) {
    for (const char **pair = attributes; *pair; pair += 2) {
        if (pair[0][0] != 'x' || pair[0][1] != 'm' || !starts_with(pair[0], "xmlns") ||
            starts_with(pair[1], "http://schemas.microsoft.com/3dmanufacturing/") ||
            starts_with(pair[1], "http://schemas.3mf.io/") ||
            starts_with(pair[1], "http://schemas.openxmlformats.org/"))
            continue;
        const char *prefix = strchr(pair[0], ':');
        if (!prefix && !strchr(name, ':'))
            return false;
        if (prefix && walker->vendor_count < VENDORS)
            snprintf(walker->vendors[walker->vendor_count++], PREFIX_LENGTH, "%s:", prefix + 1);
    }
    return true;
}

/* Without its prefix, or NULL for a vendor's. */
static const char *standard_name(const walker *walker, const char *name) {
    const char *colon = name;
    while (*colon && *colon != ':')
        colon++;
    if (!*colon)
        return name;
    for (size_t i = 0; i < walker->vendor_count; i++)
        if (starts_with(name, walker->vendors[i]))
            return NULL;
    return starts_with(name, "xmlns:") ? NULL : colon + 1;
}

static const xml_rule *find_rule(const walker *walker, const char *name) {
    for (const xml_rule *rule = walker->rules; name && rule->kind; rule++)
        if (rule->parent == walker->kinds[walker->depth] &&
            (!rule->name || strcmp(rule->name, name) == 0))
            return rule;
    return NULL;
}

static void stop(walker *walker, photic_status status) {
    walker->status = status;
    walker->skipped_depth = SIZE_MAX / 2;
    if (status == PHOTIC_ERROR_INPUT)
        error_prefix(walker->error, "%s:%lu", walker->part->name,
                     (unsigned long)XML_GetCurrentLineNumber(walker->parser));
    XML_StopParser(walker->parser, XML_FALSE);
}

static void start_element(void *user, const char *name, const char **attributes) {
    walker *walker = user;
    name = walker->skipped_depth || !note_vendors(walker, name, attributes)
               ? NULL
               : standard_name(walker, name);
    const xml_rule *rule = find_rule(walker, name);
    if (!rule) {
        walker->skipped_depth++;
        return;
    }
    walker->kinds[++walker->depth] = rule->kind;
    xml_element element = {name, attributes, rule->kind, walker};
    photic_status status =
        rule->start ? rule->start(walker->user, &element, walker->error) : PHOTIC_OK;
    if (status != PHOTIC_OK)
        stop(walker, status);
}

static void end_element(void *user, const char *name) {
    (void)name;
    walker *walker = user;
    if (walker->skipped_depth)
        walker->skipped_depth--;
    else
        walker->depth--;
}

/* A document type could declare entities that expand without bound. */
static void start_type(void *user, const char *name, const char *system, const char *public,
                       int has_subset) {
    (void)name, (void)system, (void)public, (void)has_subset;
    walker *walker = user;
    stop(walker, FAIL_INPUT(walker->error, "3MF does not allow a DOCTYPE"));
}

static photic_status parse_piece(void *user, const char *bytes, size_t size, photic_error *error) {
    walker *walker = user;
    if (XML_Parse(walker->parser, bytes, (int)size, size == 0) == XML_STATUS_OK ||
        walker->status != PHOTIC_OK)
        return walker->status;
    enum XML_Error cause = XML_GetErrorCode(walker->parser);
    stop(walker, cause == XML_ERROR_NO_MEMORY
                     ? FAIL_MEMORY(error)
                     : FAIL_INPUT(error, "bad XML: %s", XML_ErrorString(cause)));
    return walker->status;
}

photic_status xml_walk(package *package, const package_part *part, const xml_rule *rules,
                       void *user, photic_error *error) {
    walker walker = {part, rules, user, XML_ParserCreate(NULL), .error = error};
    if (!walker.parser)
        return FAIL_MEMORY(error);
    XML_SetUserData(walker.parser, &walker);
    XML_SetElementHandler(walker.parser, start_element, end_element);
    XML_SetStartDoctypeDeclHandler(walker.parser, start_type);
    photic_status status = package_stream(package, part, parse_piece, &walker, error);
    XML_ParserFree(walker.parser);
    return status;
}

size_t xml_line(const xml_element *element) {
    return XML_GetCurrentLineNumber(element->walker->parser);
}

const char *xml_text(const xml_element *element, const char *name) {
    for (const char **pair = element->attributes; *pair; pair += 2) {
        const char *own = standard_name(element->walker, *pair);
        if (own && own[0] == name[0] && strcmp(own, name) == 0)
            return pair[1];
    }
    return NULL;
}

static photic_status fail_value(const xml_element *element, const char *name, const char *expected,
                                photic_error *error) {
    const char *text = xml_text(element, name);
    if (!text)
        return FAIL_INPUT(error, "<%s> lacks its %s", element->name, name);
    return FAIL_INPUT(error, "<%s> needs %s as its %s, but has '%.*s'", element->name, expected,
                      name, QUOTED_LENGTH, text);
}

/* Empty at the text's end. */
static text_span next_word(const char **cursor) {
    const char *at = *cursor;
    while (*at && is_space(*at))
        at++;
    text_span word = {at, 0};
    while (!is_space(at[word.length]))
        word.length++;
    *cursor = span_end(word);
    return word;
}

photic_status xml_numbers(const xml_element *element, const char *name, double *values,
                          size_t capacity, size_t *count, photic_error *error) {
    const char *at = xml_text(element, name);
    *count = 0;
    for (text_span word; at && (word = next_word(&at)).length; ++*count) {
        double spare;
        if (!span_number(word, *count < capacity ? values + *count : &spare))
            return fail_value(element, name, capacity == 1 ? "a number" : "numbers", error);
    }
    return PHOTIC_OK;
}

photic_status xml_number(const xml_element *element, const char *name, double *value,
                         photic_error *error) {
    size_t count;
    TRY(xml_numbers(element, name, value, 1, &count, error));
    return count > 1 || isnan(*value) ? fail_value(element, name, "a number", error) : PHOTIC_OK;
}

photic_status xml_index(const xml_element *element, const char *name, bool required,
                        uint32_t *value, photic_error *error) {
    double number = required ? NAN : -1;
    TRY(xml_number(element, name, &number, error));
    /* Some writers say "none" with -1. */
    if (number == -1 && !required)
        return PHOTIC_OK;
    if (!(number >= 0 && number < XML_ABSENT) || number != (uint32_t)number)
        return fail_value(element, name, "a whole number", error);
    *value = (uint32_t)number;
    return PHOTIC_OK;
}

photic_status xml_color(const xml_element *element, const char *name, double rgba[4],
                        photic_error *error) {
    const char *at = xml_text(element, name);
    if (!at && !isnan(rgba[0]))
        return PHOTIC_OK;
    text_span word = at ? next_word(&at) : (text_span){0};
    uint8_t bytes[4] = {[3] = UINT8_MAX};
    if ((word.length != 7 && word.length != 9) || word.start[0] != '#' ||
        !text_hex_bytes(word.start + 1, word.length / 2, bytes))
        return fail_value(element, name, "a colour such as #FF8000", error);
    for (int channel = 0; channel < 4; channel++) {
        double share = (double)bytes[channel] / UINT8_MAX;
        rgba[channel] = channel < 3 ? srgb_to_linear(share) : share;
    }
    return PHOTIC_OK;
}

photic_status xml_choice(const xml_element *element, const char *name, const char *const *words,
                         size_t count, int *choice, photic_error *error) {
    const char *at = xml_text(element, name);
    *choice = at ? span_find(next_word(&at), words, count) : 0;
    return *choice < 0 ? fail_value(element, name, "one of 3MF's words", error) : PHOTIC_OK;
}
