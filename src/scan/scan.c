#include "scan/scan.h"

#include "team/team.h"

fb_status fb_scan_open(const fb_scan_backend *backend, fb_matrix rows,
                       const fb_scan_options *options, fb_scan **scan, fb_trace *trace,
                       fb_error *error)
{
    *scan = NULL;
    if (options->team)
        return fb_team_scan_open(backend, rows, options, scan, trace, error);
    return backend->open(rows, options, scan, trace, error);
}

void fb_scan_close(fb_scan *scan)
{
    if (scan)
        scan->backend->close(scan);
}
