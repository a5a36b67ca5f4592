#include "scan/scan.h"

fb_status fb_scan_open(const fb_scan_backend *backend, fb_matrix rows,
                       const fb_scan_options *options, fb_scan **scan, fb_trace *trace,
                       fb_error *error)
{
    *scan = NULL;
    return backend->open(rows, options, scan, trace, error);
}

void fb_scan_close(fb_scan *scan)
{
    if (scan)
        scan->backend->close(scan);
}
