/* What the helper program's services share. Each serves until the library hangs up, which ends the
 * process, or returns a failure, which ends it too. So they free only what they would reuse. */
#ifndef PHOTIC_HELPER_PROGRAM_PROGRAM_H
#define PHOTIC_HELPER_PROGRAM_PROGRAM_H

#include "base/file.h"
#include "base/library.h"
#include "base/memory.h"

typedef photic_status service(photic_error *error);

service serve_assimp, serve_draco, serve_meshopt, serve_denoise, serve_tiff, serve_exr;

void answer(const void *bytes, size_t size);
/* Ends the process. */
_Noreturn void answer_failure(const photic_error *error);
/* The next message, with a file's padding. */
file_data receive_any(void);
void receive(void *bytes, size_t size);

/* Never NULL: running out of memory ends the process, and blames the data. */
void *allocate(size_t count, size_t size);
_Noreturn void run_out_of_memory(void);

/* Loads the library that is to read a stranger's data. From then on no file can be opened. */
photic_status load_reader(const char *file, const library_symbol *symbols, size_t count,
                          photic_error *error);

/* dlopen puts the program's folder in its place. */
#define BESIDE_PROGRAM "$ORIGIN/"

#define FAIL_ABSENT(error, what, library, packages)                                                \
    FAIL_INPUT(error,                                                                              \
               what " needs " library ", which this photic was built without; install " packages   \
                    " and build again")

#endif
