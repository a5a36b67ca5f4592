#include "data/sources/fetch.h"

#include "core/file.h"
#include "data/io/tar.h"
#include "data/locate.h"
#include "data/sources/load.h"
#include "data/sources/verify.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const fb_fetch_options *options;
    const fb_ini *catalogue;
    const fb_ini_section *set, *file;
    const char *name;
    char path[FB_DATA_PATH_SIZE];
    char partial[FB_DATA_PATH_SIZE + 16], extracted[FB_DATA_PATH_SIZE + 16];
} download;

static off_t size_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? info.st_size : 0;
}

static bool has_checksum(const fb_ini_section *file)
{
    return *fb_ini_value(file, "sha256") || *fb_ini_value(file, "md5") ||
           *fb_ini_value(file, "git_sha1") || *fb_ini_value(file, "content_sha256");
}

/* With no checksum, only loading tells the rows from an error page or a copy cut short. The fault
 * may also be this machine's, such as too little memory, so the download is not thrown away. */
static fb_status verify_shape(const download *d, const char *path, fb_error *error)
{
    if (has_checksum(d->file) || strcmp(d->name, fb_ini_value(d->set, "path")) != 0)
        return FB_OK;
    fb_data_options options = fb_data_options_default();
    fb_dataset dataset;
    FB_TRY(fb_data_set(&options, "path", path, error));
    FB_TRY(fb_catalogue_apply(d->catalogue, d->set, NULL, &options, error));
    const fb_status status = fb_data_load(&options, &dataset, error);
    fb_dataset_free(&dataset);
    char rejected[sizeof d->partial];
    snprintf(rejected, sizeof rejected, "%s.rejected", d->path);
    if (status != FB_OK && rename(path, rejected) == 0)
        d->options->transfer.tell("the download does not load, and is kept as %s", rejected);
    return status;
}

static fb_status verify_and_install(const download *d, fb_error *error)
{
    const char *member = fb_ini_value(d->file, "member");
    const char *finished = *member ? d->extracted : d->partial;
    FB_TRY(fb_verify_download(d->file, d->partial, error));
    if (*member)
        FB_TRY(fb_tar_extract(d->partial, member, d->extracted, error));
    FB_TRY(fb_verify_content(d->file, finished, error));
    FB_TRY(verify_shape(d, finished, error));
    if (rename(finished, d->path) != 0)
        return FB_FAIL(error, FB_IO, "cannot write %s: %s", d->path, strerror(errno));
    return FB_OK;
}

/* FB_FAILED and FB_INVALID are the mirror's fault; anything else is this machine's. */
static fb_status try_mirror(const download *d, const char *url, fb_error *error)
{
    const bool resumed = size_of(d->partial) > 0;
    FB_TRY(fb_transfer(url, d->partial, &d->options->transfer, error));
    fb_status status = verify_and_install(d, error);
    if (status == FB_INVALID && resumed) {
        /* The bytes from an earlier run or another mirror may be the bad ones. */
        unlink(d->partial);
        FB_TRY(fb_transfer(url, d->partial, &d->options->transfer, error));
        status = verify_and_install(d, error);
    }
    unlink(d->extracted);
    if (status == FB_OK || status == FB_INVALID)
        unlink(d->partial);
    return status;
}

static void explain(const download *d, fb_status status, const char *causes, fb_error *error)
{
    const char *member = fb_ini_value(d->file, "member");
    fb_error_set(error, status,
                 "no mirror gave a good copy of %s. Try again later%s, or download it yourself%s%s "
                 "and save it as %s%s",
                 d->file->label, size_of(d->partial) > 0 ? " (the download will resume)" : "",
                 *member ? ", take out " : "", member, d->path, causes);
}

static fb_status try_mirrors(const download *d, char **urls, size_t count, fb_error *error)
{
    fb_text causes = {0};
    fb_status status = FB_FAILED;
    for (size_t i = 0; i < count && status == FB_FAILED; i++) {
        status = try_mirror(d, urls[i], error);
        if (status == FB_INVALID)
            status = FB_FAILED;
        if (status != FB_OK)
            fb_text_printf(&causes, "\n  %s: %s", urls[i], error->message);
        if (status == FB_FAILED && i + 1 < count)
            d->options->transfer.tell("%s: %s", urls[i], error->message);
    }
    if (status == FB_FAILED || status == FB_UNAVAILABLE)
        explain(d, status, fb_text_string(&causes), error);
    fb_text_free(&causes);
    return status;
}

static fb_status download_file(download *d, const char *folder, fb_error *error)
{
    if (strchr(d->name, '/') ||
        snprintf(d->path, sizeof d->path, "%s/%s", folder, d->name) >= FB_DATA_PATH_SIZE)
        return FB_FAIL(error, FB_INVALID, "'%s' cannot be the name of a file in the cache",
                       d->name);
    snprintf(d->partial, sizeof d->partial, "%s.part", d->path);
    snprintf(d->extracted, sizeof d->extracted, "%s.member", d->path);
    fb_arena arena = {0};
    size_t count;
    char **urls = fb_ini_split_list(fb_ini_value(d->file, "urls"), &arena, &count);
    const fb_status status = urls ? try_mirrors(d, urls, count, error) : FB_OUT_OF_MEMORY(error);
    fb_arena_free(&arena);
    return status;
}

static fb_status fetch_file(download *d, const char *folder, fb_error *error)
{
    char found[FB_DATA_PATH_SIZE];
    d->file = fb_catalogue_file(d->catalogue, d->set, d->name);
    if (!d->options->again && fb_catalogue_locate(d->set, d->name, NULL, found)) {
        if (fb_verify_content(d->file, found, error) == FB_OK) {
            d->options->transfer.tell("%s is already here", found);
            return FB_OK;
        }
        if (strncmp(found, folder, strlen(folder)) != 0 || found[strlen(folder)] != '/') {
            fb_error_prefix(error, "%s is not the catalogue's file, so move it away", found);
            return FB_INVALID;
        }
        d->options->transfer.tell("%s is damaged: %s", found, error->message);
    }
    if (!d->file)
        return FB_FAIL(error, FB_INVALID,
                       "%s has no address to fetch from; put %s in FORESTBENCH_DATA (%s)",
                       d->set->label, d->name, fb_ini_value(d->set, "title"));
    return download_file(d, folder, error);
}

fb_status fb_fetch(const fb_ini *catalogue, const fb_ini_section *set,
                   const fb_fetch_options *options, fb_error *error)
{
    char cache[FB_DATA_PATH_SIZE], folder[FB_DATA_PATH_SIZE];
    if (!fb_cache_directory(cache))
        return FB_FAIL(error, FB_INVALID, "there is no cache folder; set FORESTBENCH_CACHE");
    if (strchr(set->label, '/') || *set->label == '.' ||
        snprintf(folder, sizeof folder, "%s/%s", cache, set->label) >= FB_DATA_PATH_SIZE)
        return FB_FAIL(error, FB_INVALID, "'%s' cannot be the name of a folder in the cache",
                       set->label);
    FB_TRY(fb_make_directories(folder, error));
    /* Jobs that start together would append to one partial file. Without locks, checksums still
     * hold. */
    const int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    fb_status status = FB_OK;
    for (const char *const *key = fb_catalogue_file_keys; *key && status == FB_OK; key++) {
        download d = {.options = options,
                      .catalogue = catalogue,
                      .set = set,
                      .name = fb_ini_value(set, *key)};
        if (*d.name)
            status = fetch_file(&d, folder, error);
    }
    if (lock >= 0)
        close(lock);
    return status;
}
