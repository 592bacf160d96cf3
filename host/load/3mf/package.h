/* The ZIP archive of a 3MF file, as the parts of the Open Packaging Conventions. */
#ifndef PHOTIC_LOAD_3MF_PACKAGE_H
#define PHOTIC_LOAD_3MF_PACKAGE_H

#include "load/common/model.h"

typedef struct package_part {
    char *name;        /* without escapes or a leading slash */
    uint64_t entry;    /* in the archive */
    file_data content; /* after package_load */
    int32_t ticket;    /* as a texture, plus 1 */
    bool queued;       /* as a model to be parsed */
} package_part;

/* Empty when zeroed. */
typedef struct package {
    struct package_archive *archive;
    ARRAY(package_part) parts; /* sorted by name */
    uint64_t expansion_left;   /* bytes */
} package;

/* The package reads from the file's bytes. Close it after a failure too. */
photic_status package_open(package *package, const file_data *file, photic_error *error);
void package_close(package *package);

/* Finds a part by a name in any letter case, or sets `part` to NULL. */
photic_status package_find(const package *package, const char *name, package_part **part,
                           photic_error *error);

/* Counts what is made of the package against how far it may expand: a few bytes of XML can stand
 * for a large record, or for many instances. */
photic_status package_charge(package *package, uint64_t bytes, photic_error *error);

/* The last call has a size of 0. */
typedef photic_status package_consumer(void *user, const char *bytes, size_t size,
                                       photic_error *error);

/* Expands a part piece by piece. */
photic_status package_stream(package *package, const package_part *part, package_consumer *consume,
                             void *user, photic_error *error);

/* Expands a part into its `content`, once. */
photic_status package_load(package *package, package_part *part, photic_error *error);

#endif
