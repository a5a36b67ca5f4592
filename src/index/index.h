/* The distance queries under all fast methods. A back end answers them exactly, from an index
 * that it builds and keeps in its own memory. Arguments and answers are in host memory, and name
 * rows by their number in the indexed matrix. A list with too few neighbours ends in
 * fb_no_neighbor(). */
#ifndef FB_INDEX_INDEX_H
#define FB_INDEX_INDEX_H

#include "core/trace.h"
#include "index/distance.h"

typedef struct fb_mpi_group fb_mpi_group;
typedef struct fb_scan_backend fb_scan_backend;

typedef struct {
    size_t threads;      /* 0: all */
    const char *kernel;  /* a code path to force; NULL or "": the best one for this machine */
    bool distinct;       /* the back end may leave out rows that repeat an earlier one */
    fb_mpi_group *group; /* further ranks to share the work with, or NULL */
    bool shard; /* with a group: divide the rows among the ranks in place of copying them */
} fb_scan_options;

/* The head of each back end's index. The rows are borrowed. */
typedef struct {
    const fb_scan_backend *backend;
    fb_matrix rows;
    /* Per row, the lowest row identical to it; NULL if no row was left out. A row that was left
     * out is in no answer, and its own list is empty. */
    const uint32_t *original;
    size_t list_length; /* the k that suits a spanning tree on this index */
} fb_scan;

/* One share of a job that several ranks divide; {0, 1} is the whole. */
typedef struct {
    size_t index, count;
} fb_share;

/* The question of one Boruvka round: for each of `rows`, the nearest row in another component.
 * Only each component's lightest edge is sure to be found. A row whose answer would be longer
 * than its component's bound, or than an edge found for that component, may get FB_NO_ROW, with a
 * distance that no row outside is nearer than. */
typedef struct {
    const uint32_t *components; /* per indexed row, a row number that names its component */
    const float *bounds;        /* by component name; INFINITY when no edge is known */
    const uint32_t *rows;
    size_t count;
} fb_outside_query;

struct fb_scan_backend {
    const char *name;
    fb_status (*open)(fb_matrix rows, const fb_scan_options *options, fb_scan **scan,
                      fb_trace *trace, fb_error *error);
    void (*close)(fb_scan *scan);

    /* The k nearest rows of each query, by (distance, row), into queries.rows x k `lists`. */
    fb_status (*nearest)(fb_scan *scan, fb_matrix queries, size_t k, fb_neighbor *lists,
                         fb_trace *trace, fb_error *error);

    /* The same for the indexed rows themselves; a row is not its own neighbour. One share sees
     * only some of the pairs: merging all shares' lists, less repeats, gives the whole answer. */
    fb_status (*graph)(fb_scan *scan, size_t k, fb_share share, fb_neighbor *lists, fb_trace *trace,
                       fb_error *error);

    /* One answer for each of query->rows. */
    fb_status (*outside)(fb_scan *scan, const fb_outside_query *query, fb_neighbor *found,
                         fb_trace *trace, fb_error *error);

    /* Gives each row a cost, for `cheapest`. They are borrowed, and equal for identical rows if
     * the index was opened as `distinct`. */
    fb_status (*set_costs)(fb_scan *scan, const float *costs, fb_trace *trace, fb_error *error);

    /* For each query the row with the least (max(cost, distance), cost, row), and that maximum. */
    fb_status (*cheapest)(fb_scan *scan, fb_matrix queries, fb_neighbor *winners, fb_trace *trace,
                          fb_error *error);

    /* Optional: takes over Boruvka's algorithm. Writes the minimum spanning tree of the rows that
     * were not left out, in any order. */
    fb_status (*spanning_tree)(fb_scan *scan, fb_edge *edges, size_t *count, fb_trace *trace,
                               fb_error *error);
};

/* Plain loops on one thread: the reference for all the others. */
extern const fb_scan_backend fb_scan_plain;

/* SIMD and threads. */
extern const fb_scan_backend fb_scan_cpu;

/* Its code paths, best first; the list ends in NULL. */
extern const char *const fb_cpu_kernel_names[];

/* Whether this processor can run the kernel of that name. */
bool fb_cpu_kernel_runs(const char *name);

/* Refuses a name that is neither empty nor in that list. */
fb_status fb_scan_cpu_check(const char *kernel, fb_error *error);

/* Refuses a kernel name that is neither empty nor among `names`, which end in NULL. */
fb_status fb_check_kernel_name(const char *const *names, const char *kernel, fb_error *error);

fb_status fb_scan_open(const fb_scan_backend *backend, fb_matrix rows,
                       const fb_scan_options *options, fb_scan **scan, fb_trace *trace,
                       fb_error *error);

/* Takes NULL too. */
void fb_scan_close(fb_scan *scan);

/* By (distance, row). */
void fb_sort_neighbors(fb_neighbor *list, size_t count);

/* The plain answer for one query, leaving out the row `self` (or FB_NO_ROW). */
void fb_plain_nearest(fb_matrix rows, const float *query, uint32_t self, size_t k,
                      fb_neighbor *list);

/* The plain answer to `cheapest` for one query. */
fb_neighbor fb_plain_cheapest(fb_matrix rows, const float *costs, const float *query);

#endif
