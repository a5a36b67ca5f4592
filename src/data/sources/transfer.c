#include "data/sources/transfer.h"

#include "core/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CURL_HTTP_ERROR = 22, CURL_WRITE_FAILED = 23, CURL_NO_RANGES = 33, CURL_BAD_RESUME = 36 };

/* The attempts in a row that may bring nothing; more if the server says when to come back. */
enum { MOST_STALLS = 3, MOST_INVITED_STALLS = 10, LONGEST_WAIT_S = 600 };

typedef struct {
    int exit_status;  /* curl's */
    long http_status; /* of the last reply, after any redirections; 0 if there was none */
    long wait_s;      /* its Retry-After; -1 if it has none */
} attempt;

static off_t size_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? info.st_size : 0;
}

/* The header holds seconds or a date. */
static long seconds_to_wait(const char *value)
{
    value += strspn(value, " \t");
    if (*value >= '0' && *value <= '9')
        return strtol(value, NULL, 10);
    struct tm date = {0};
    if (!strptime(value, "%a, %d %b %Y %H:%M:%S GMT", &date))
        return -1;
    const long wait_s = (long)(timegm(&date) - time(NULL));
    return wait_s > 0 ? wait_s : 0;
}

static void read_headers(const char *line, attempt *tried)
{
    for (; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        if (strncmp(line, "HTTP/", 5) == 0) {
            tried->http_status = strtol(line + strcspn(line, " \n"), NULL, 10);
            tried->wait_s = -1;
        } else if (strncasecmp(line, "Retry-After:", 12) == 0) {
            tried->wait_s = seconds_to_wait(line + 12);
        }
    }
}

/* An address is never taken as an option. Before curl 7.75, --fail hides a refusal's headers. */
static fb_status run_curl(const char *url, const char *path, bool progress_bar, attempt *tried,
                          fb_error *error)
{
    /* clang-format off */
    const char *const arguments[] = {
        "curl", "--location", "--globoff", "--proto", "=http,https,ftp",
        "--connect-timeout", "30", "--speed-limit", "1", "--speed-time", "60",
        progress_bar ? "--progress-bar" : "--silent", "--show-error",
        "--dump-header", "-", "--continue-at", "-", "--output", path, "--url", url, NULL};
    /* clang-format on */
    const off_t held = size_of(path);
    fb_text headers = {0};
    int ending = 0;
    const int cause = fb_process_capture((fb_process){.arguments = arguments}, &headers, &ending);
    *tried = (attempt){WIFEXITED(ending) ? WEXITSTATUS(ending) : -1, 0, -1};
    read_headers(fb_text_string(&headers), tried);
    fb_text_free(&headers);
    if (cause)
        return FB_FAIL(error, FB_UNAVAILABLE, "cannot run curl (%s); install it", strerror(cause));
    if (tried->exit_status == CURL_WRITE_FAILED)
        return FB_FAIL(error, FB_IO, "cannot write %s; is the disk full?", path);
    if (tried->http_status < 400)
        return FB_OK;
    /* 416 means that the file is no shorter than the server's. */
    tried->exit_status = tried->http_status == 416 ? CURL_BAD_RESUME : CURL_HTTP_ERROR;
    /* The text of a refusal is no part of the file. */
    if (held == 0)
        unlink(path);
    else if (truncate(path, held) != 0)
        return FB_FAIL(error, FB_IO, "cannot write %s", path);
    return FB_OK;
}

static const char *cause_of(int exit_status)
{
    switch (exit_status) {
    case 5:
    case 6:
        return "the name of the host or the proxy is unknown; is this machine online?";
    case 7:
        return "cannot connect; a firewall may block it";
    case 18:
    case 52:
    case 55:
    case 56:
        return "the connection keeps breaking";
    case 28:
        return "the server does not answer in time; a firewall may block it";
    case 35:
    case 60:
    case 77:
        return "no secure connection can be made; is ca-certificates installed?";
    case CURL_NO_RANGES:
    case CURL_BAD_RESUME:
        return "the connection keeps breaking, and the server cannot resume";
    case 78:
        return "the server does not have the file";
    default:
        return "the download failed";
    }
}

static fb_status explain(attempt tried, fb_error *error)
{
    if (tried.exit_status != CURL_HTTP_ERROR)
        return FB_FAIL(error, FB_FAILED, "%s (curl's status %d)", cause_of(tried.exit_status),
                       tried.exit_status);
    if (tried.wait_s >= 0)
        return FB_FAIL(error, FB_FAILED,
                       "the server answers with HTTP status %ld, and asks for a wait of %ld s",
                       tried.http_status, tried.wait_s);
    return FB_FAIL(error, FB_FAILED, "the server answers with HTTP status %ld", tried.http_status);
}

static bool must_restart(attempt tried)
{
    return tried.exit_status == CURL_NO_RANGES || tried.exit_status == CURL_BAD_RESUME;
}

/* The seconds until the next attempt, or -1 to give up. */
static long pause_after(attempt tried, int stalls, bool has_delivered)
{
    const bool busy = tried.http_status == 429 || tried.http_status == 503;
    if (busy && tried.wait_s >= 0)
        return stalls <= MOST_INVITED_STALLS && tried.wait_s <= LONGEST_WAIT_S ? tried.wait_s : -1;
    if (stalls > MOST_STALLS)
        return -1;
    if (stalls == 0 || must_restart(tried))
        return 0;
    const bool refused = tried.http_status / 100 == 4;
    return busy || (has_delivered && !refused) ? 1L << (stalls - 1) : -1;
}

fb_status fb_transfer(const char *url, const char *path, const fb_transfer_options *options,
                      fb_error *error)
{
    off_t furthest = 0; /* that this address has brought the file; a restart has to pass it */
    for (int stalls = 0;;) {
        const off_t held = size_of(path);
        if (held > 0)
            options->tell("resuming %s after %lld bytes", url, (long long)held);
        else
            options->tell("downloading %s", url);
        attempt tried;
        FB_TRY(run_curl(url, path, options->progress_bar, &tried, error));
        if (tried.exit_status == 0)
            return FB_OK;
        const off_t reached = size_of(path);
        const bool gained = reached > held && reached > furthest;
        furthest = gained ? reached : furthest;
        stalls = gained ? 0 : stalls + 1;
        const long pause_s = pause_after(tried, stalls, furthest > 0);
        if (pause_s < 0)
            return explain(tried, error);
        if (must_restart(tried))
            unlink(path);
        if (pause_s > 0)
            options->tell("waiting %ld s before the next attempt", pause_s);
        sleep((unsigned)pause_s);
    }
}
