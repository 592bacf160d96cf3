/* Helping OpenCL's loader and drivers to start, and saying what is missing when they cannot. */
#include "base/hash.h"
#include "device/cache.h"
#include "device/opencl.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NVIDIA_LIBRARY "libnvidia-opencl.so.1"
#define SYSTEM_VENDORS "/etc/OpenCL/vendors"

enum {
    MAX_VENDORS = 32,
    STALE_SECONDS = 60
};

/* The ICD files of a folder. Each holds the name of a driver's library. */
typedef struct vendor_list {
    file_data files[MAX_VENDORS];
    size_t count;
} vendor_list;

/* The library stays loaded: the loader wants it next, and drivers do not survive unloading. */
static bool nvidia_is_installed(void) {
    return dlopen(NVIDIA_LIBRARY, RTLD_LAZY | RTLD_LOCAL) != NULL;
}

/* `name` in the cache, or in a temporary folder where the cache cannot serve. */
static bool make_own_folder(const char *name, file_path *path) {
    file_path cache;
    if (cache_folder(&cache) && file_path_join(path, cache.text, name) &&
        folder_make_writable(path) && folder_allows_code(path))
        return true;
    return folder_in_private_temporary(path, name) && folder_make_writable(path);
}

/* conda's loader also reads subfolders, one of which may be a link to the system's folder. */
static void read_vendors(const char *folder, int depth, vendor_list *vendors) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *item; vendors->count < MAX_VENDORS && (item = readdir(listing));) {
        file_path path;
        if (item->d_name[0] == '.' || !file_path_join(&path, folder, item->d_name))
            continue;
        if (path_has_extension(item->d_name, ".icd"))
            vendors->count += !file_read(path.text, &vendors->files[vendors->count], NULL);
        else if (depth > 0)
            read_vendors(path.text, depth - 1, vendors);
    }
    closedir(listing);
}

/* A loader in PREFIX/lib, as in a conda environment, reads PREFIX/etc in place of /etc. */
static bool find_loaders_own_vendors(file_path *folder) {
    Dl_info loader;
    file_path library;
    return dladdr((void *)clGetPlatformIDs, &loader) && realpath(loader.dli_fname, library.text) &&
           file_path_join(folder, dirname(library.text), ".." SYSTEM_VENDORS) &&
           access(folder->text, F_OK) == 0;
}

/* The drivers that the loader would find if it were left alone. */
static void read_registered_vendors(vendor_list *vendors) {
    const char *chosen = getenv("OPENCL_VENDOR_PATH");
    file_path own;
    if (chosen && *chosen)
        read_vendors(chosen, 0, vendors);
    else if (find_loaders_own_vendors(&own))
        read_vendors(own.text, 1, vendors);
    else
        read_vendors(SYSTEM_VENDORS, 0, vendors);
}

static bool write_vendor(const file_path *folder, size_t number, const char *content) {
    char name[32];
    snprintf(name, sizeof name, "%02zu.icd", number);
    file_path path;
    output_file output;
    if (!file_path_join(&path, folder->text, name) || output_open(&output, path.text, NULL))
        return false;
    fputs(content, output.stream);
    return output_commit(&output, false, NULL) == PHOTIC_OK;
}

/* Debian's loader reads a single folder, so it gets one with the registered drivers and NVIDIA's.
 * The folder is named after its content, for machines that share a home but not their drivers. */
static bool write_vendors(const vendor_list *vendors, file_path *folder) {
    uint64_t hash = 0;
    for (size_t i = 0; i < vendors->count; i++)
        hash = hash_bytes(hash, vendors->files[i].bytes, vendors->files[i].size);
    char name[32];
    snprintf(name, sizeof name, "vendors-%016" PRIx64, hash);
    bool written = make_own_folder(name, folder) && write_vendor(folder, 0, NVIDIA_LIBRARY "\n");
    for (size_t i = 0; written && i < vendors->count; i++)
        written = write_vendor(folder, i + 1, vendors->files[i].bytes);
    return written;
}

/* NVIDIA's container runtime mounts the driver's library, but not the ICD file that names it. */
static void register_nvidia(void) {
    if (getenv("OCL_ICD_VENDORS") || getenv("OCL_ICD_FILENAMES") || !nvidia_is_installed())
        return;
    vendor_list vendors = {0};
    read_registered_vendors(&vendors);
    bool registered = false;
    for (size_t i = 0; i < vendors.count; i++)
        registered |= strstr(vendors.files[i].bytes, "libnvidia-opencl") != NULL;
    if (!registered) {
        /* Khronos's and CUDA's loaders add this to their folder. */
        setenv("OCL_ICD_FILENAMES", NVIDIA_LIBRARY, 0);
        /* CUDA's loader puts no slash between the folder and a file's name. */
        file_path folder, with_slash;
        if (write_vendors(&vendors, &folder) && file_path_join(&with_slash, folder.text, ""))
            setenv("OCL_ICD_VENDORS", with_slash.text, 0);
    }
    for (size_t i = 0; i < vendors.count; i++)
        free(vendors.files[i].bytes);
}

/* Debian's PoCL 3.1 leaves an empty file behind in every run. */
static void remove_stale_temporaries(const file_path *folder) {
    DIR *listing = opendir(folder->text);
    if (!listing)
        return;
    for (const struct dirent *item; (item = readdir(listing));) {
        struct stat status;
        if (strncmp(item->d_name, "tempfile_", strlen("tempfile_")) == 0 &&
            fstatat(dirfd(listing), item->d_name, &status, 0) == 0 && status.st_size == 0 &&
            status.st_mtime < time(NULL) - STALE_SECONDS)
            unlinkat(dirfd(listing), item->d_name, 0);
    }
    closedir(listing);
}

static void configure_pocl(void) {
    /* By default PoCL compiles each kernel up to three times: for the binary that we cache, and
     * at the first small and the first large launch. The first of these serves for all. */
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    /* PoCL sets this as it starts, on our background thread. Adding a variable there would move the
     * environment while other threads read it, and replacing one does not. */
    setenv("HWLOC_PLUGINS_PATH", "/dev/null", 0);
    /* PoCL offers no device unless it can write to its own cache. */
    file_path folder;
    if (!getenv("POCL_CACHE_DIR") && make_own_folder(CACHE_DRIVER_FOLDER, &folder)) {
        setenv("POCL_CACHE_DIR", folder.text, 0);
        remove_stale_temporaries(&folder);
    }
}

void photic_prepare_drivers(void) {
    register_nvidia();
    configure_pocl();
}

const char *photic_device_advice(const photic_device_info *devices, size_t count) {
    bool has_gpu = false;
    for (size_t i = 0; devices && i < count; i++)
        has_gpu |= devices[i].is_gpu;
    if (!has_gpu && nvidia_is_installed())
        return "NVIDIA's driver is installed but OpenCL sees no GPU; if nvidia-smi sees one, run: "
               "sudo mkdir -p " SYSTEM_VENDORS " && echo " NVIDIA_LIBRARY
               " | sudo tee " SYSTEM_VENDORS "/nvidia.icd";
    if (count == 0)
        return "install your GPU's OpenCL driver, or PoCL to run on the CPU (on Debian and Ubuntu: "
               "sudo apt install pocl-opencl-icd)";
    return NULL;
}
