#include "harness/store/journal.h"

#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char *path_in(const char *folder, const char *file, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", folder, file);
    return path;
}

/* The kernel releases the lock when the process ends, however it does. */
static fb_status take_lock(const char *folder, int *lock, fb_error *error)
{
    char path[PATH_MAX];
    *lock = open(path_in(folder, ".lock", path), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*lock < 0)
        return FB_FAIL(error, FB_IO, "cannot write in %s: %s", folder, strerror(errno));
    if (flock(*lock, LOCK_EX | LOCK_NB) == 0)
        return FB_OK;
    const int cause = errno;
    close(*lock);
    if (cause == EWOULDBLOCK)
        return FB_FAIL(error, FB_INVALID,
                       "%s is locked: another run is writing to it; wait for it to end, or choose "
                       "another folder with --out",
                       folder);
    return FB_FAIL(error, FB_IO,
                   "cannot lock %s: %s; choose a folder on a file system that has locks", path,
                   strerror(cause));
}

/* A folder without our manifest may hold anything but what a run or its report would replace. */
static fb_status refuse_foreign(const char *folder, fb_error *error)
{
    static const char *const written[] = {FB_RUNS_FILE,   FB_MANIFEST_FILE, "summary.csv",
                                          "report.html",  "confusion.csv",  "friedman.csv",
                                          "pairwise.csv", "classes.csv",    "tables",
                                          "plots",        "predictions",    "maps"};
    char path[PATH_MAX];
    if (access(path_in(folder, FB_MANIFEST_FILE, path), F_OK) == 0) {
        fb_table manifest;
        const fb_status status = fb_manifest_read(&manifest, folder, error);
        fb_table_free(&manifest);
        if (status == FB_INVALID)
            fb_error_set(error, status,
                         "%s. Nothing was changed; if the file is your own, choose another folder "
                         "with --out",
                         error->message);
        return status;
    }
    for (size_t i = 0; i < FB_COUNT(written); i++) {
        if (access(path_in(folder, written[i], path), F_OK) == 0)
            return FB_FAIL(error, FB_INVALID,
                           "%s is not a result folder, and its %s would be overwritten. Nothing "
                           "was changed; choose another folder with --out",
                           folder, written[i]);
    }
    return FB_OK;
}

fb_status fb_journal_open(fb_journal *journal, const char *folder, fb_error *error)
{
    *journal = (fb_journal){0};
    if (!*folder || strlen(folder) > PATH_MAX / 2)
        return FB_FAIL(error, FB_INVALID, "'%s' cannot name a result folder", folder);
    FB_TRY(refuse_foreign(folder, error));
    FB_TRY(fb_make_directories(folder, error));
    FB_TRY(take_lock(folder, &journal->lock, error));
    /* The manifest is written first, so without runs.csv there is nothing to keep. */
    char path[PATH_MAX];
    fb_status status = FB_OK;
    if (access(path_in(folder, FB_RUNS_FILE, path), F_OK) == 0)
        status = fb_store_open(&journal->store, folder, error);
    else if (!(journal->store.folder = strdup(folder)))
        status = FB_OUT_OF_MEMORY(error);
    if (status != FB_OK)
        close(journal->lock);
    return status;
}

/* A rename lasts only once its folder is on disk. Not every file system can promise that. */
static void sync_folder(const char *folder)
{
    const int file = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (file >= 0) {
        fsync(file);
        close(file);
    }
}

fb_status fb_journal_save(fb_journal *journal, fb_error *error)
{
    fb_store *store = &journal->store;
    char path[PATH_MAX];
    FB_TRY(
        fb_manifest_write(&store->manifest, path_in(store->folder, FB_MANIFEST_FILE, path), error));
    FB_TRY(fb_table_write(&store->runs, path_in(store->folder, FB_RUNS_FILE, path), error));
    sync_folder(store->folder);
    return FB_OK;
}

/* Returns 0, or the cause of the failure. */
static int append_line(int file, const fb_text *line, bool sync)
{
    const off_t end = lseek(file, 0, SEEK_END);
    for (size_t done = 0; done < line->length;) {
        const ssize_t written = write(file, line->data + done, line->length - done);
        if (written < 0) {
            const int cause = errno;
            return ftruncate(file, end) == 0 ? cause : errno;
        }
        done += (size_t)written;
    }
    return sync && fdatasync(file) != 0 ? errno : 0;
}

fb_status fb_journal_append_lines(const fb_journal *journal, const char *name, const fb_text *lines,
                                  bool sync, fb_error *error)
{
    char path[PATH_MAX];
    const int file = open(path_in(journal->store.folder, name, path), O_WRONLY | O_CLOEXEC);
    int cause = errno;
    if (file >= 0) {
        cause = lines->failed ? ENOMEM : append_line(file, lines, sync);
        if (close(file) != 0 && cause == 0)
            cause = errno;
    }
    if (cause == 0)
        return FB_OK;
    return FB_FAIL(error, FB_IO,
                   "cannot write %s: %s; the earlier cells are kept, and the same command resumes",
                   path, strerror(cause));
}

fb_status fb_journal_append(const fb_journal *journal, bool sync, fb_error *error)
{
    const fb_table *runs = &journal->store.runs;
    fb_text line = {0};
    fb_table_format_row(runs, runs->rows - 1, &line);
    const fb_status status = fb_journal_append_lines(journal, FB_RUNS_FILE, &line, sync, error);
    fb_text_free(&line);
    return status;
}

void fb_journal_close(fb_journal *journal)
{
    if (journal->store.folder)
        close(journal->lock);
    fb_store_free(&journal->store);
}
