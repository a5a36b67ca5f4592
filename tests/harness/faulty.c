/* forestbench-faulty: the whole program, with methods that go wrong on purpose. The linker sends
 * each lookup of a method through here, so none of this is in the product.
 *
 * Each training appends a line to the file $FAULTY_LOG. With $FAULTY_HEALED, none goes wrong. */
#include "cli/cli.h"
#include "core/memory.h"
#include "index/plain.h"
#include "learners/opf/supervised.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

fb_status find_real(const char *name, const fb_method **method,
                    fb_error *error) __asm__("__real_fb_method_find");
fb_status find_faulty(const char *name, const fb_method **method,
                      fb_error *error) __asm__("__wrap_fb_method_find");

/* The faults that depend on size strike from this many training rows. */
enum { LARGE = 100 };

static bool is_fault(const fb_trained *trained, const char *name)
{
    return strcmp(trained->method->info.name, name) == 0 && !getenv("FAULTY_HEALED");
}

static void log_training(const fb_trained *trained)
{
    const char *path = getenv("FAULTY_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s %zu %ld\n", trained->method->info.name, trained->rows.rows,
                (long)getpid());
        fclose(log);
    }
}

static fb_status break_down(const fb_trained *trained, fb_error *error)
{
    if (trained->rows.rows < LARGE)
        return FB_OK;
    if (is_fault(trained, "crashes")) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        abort();
    }
    if (is_fault(trained, "gets-killed"))
        raise(SIGKILL);
    while (is_fault(trained, "hangs"))
        pause();
    if (is_fault(trained, "loses-device"))
        return FB_FAIL(error, FB_FAILED, "CUDA error: an illegal memory access");
    if (is_fault(trained, "lacks-memory"))
        return FB_OUT_OF_MEMORY(error);
    if (is_fault(trained, "lacks-hardware"))
        return FB_FAIL(error, FB_UNAVAILABLE, "no such device");
    return FB_OK;
}

/* A true spanning tree with true weights and costs, which is only not minimal. */
static fb_status chain_rows(fb_trained *trained, fb_context *context, fb_error *error)
{
    const fb_matrix rows = trained->rows;
    for (uint32_t row = 1; row < rows.rows; row++)
        fb_trained_forest(trained)->edges[row - 1] = fb_edge_between(
            row - 1, row, fb_euclidean(fb_row(rows, row - 1), fb_row(rows, row), rows.features));
    return fb_forest_propagate(fb_trained_forest(trained), trained->labels, context, error);
}

static fb_status train(fb_trained *trained, fb_context *context, fb_error *error)
{
    log_training(trained);
    FB_TRY(break_down(trained, error));
    FB_TRY(fb_learner_supervised.fit(trained, context, error));
    fb_forest *forest = fb_trained_forest(trained);
    if (is_fault(trained, "wrong-cost"))
        forest->costs[forest->rows / 2] = nextafterf(forest->costs[forest->rows / 2], INFINITY);
    if (is_fault(trained, "wrong-cycle"))
        forest->edges[0] = forest->edges[1];
    if (is_fault(trained, "takes-50ms"))
        usleep(50000);
    if (is_fault(trained, "wrong-tree"))
        FB_TRY(chain_rows(trained, context, error));
    return fb_trained_restore(trained, context, error);
}

static fb_status search(const fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error)
{
    static size_t lazy_calls;
    if (is_fault(trained, "answers-once") && lazy_calls++ > 0)
        return FB_OK;
    FB_TRY(fb_opf_predictor.search(trained, queries, found, context, error));
    /* One query in all: a spot check is unlikely to meet it, and a digest must. */
    if (is_fault(trained, "wrong-once"))
        found[0].row = (found[0].row + 1) % (uint32_t)trained->rows.rows;
    for (size_t q = 0; is_fault(trained, "wrong-winners") && q < queries->rows; q++)
        found[q].row = 0;
    return FB_OK;
}

static fb_status move_a_row(fb_trained *trained, fb_context *context, fb_error *error)
{
    FB_TRY(trained->learner->fit(trained, context, error));
    int32_t *last = &trained->own.labels[trained->rows.rows - 1];
    *last = *last == 0;
    return FB_OK;
}

static fb_predictor predictor;
static fb_learner learner;

#define FAULTY(label)                                                                              \
    {                                                                                              \
        .info = {(label), .params = FB_PARAMS_KERNEL}, .learner = &learner,                        \
        .agreement = FB_AGREES_EXACTLY, .backend = &fb_backend_plain                               \
    }

static const fb_method faulty_methods[] = {
    FAULTY("sound"),
    FAULTY("also-sound"),
    FAULTY("takes-50ms"),
    FAULTY("crashes"),
    FAULTY("gets-killed"),
    FAULTY("hangs"),
    FAULTY("loses-device"),
    FAULTY("lacks-memory"),
    FAULTY("lacks-hardware"),
    FAULTY("wrong-cost"),
    FAULTY("wrong-cycle"),
    FAULTY("wrong-tree"),
    FAULTY("wrong-once"),
    FAULTY("wrong-winners"),
    FAULTY("answers-once"),
    {.info = {"moves-a-row", .params = FB_PARAMS_KERNEL | FB_PARAMS_FAMILY},
     .backend = &fb_backend_plain,
     .fit = move_a_row},
    {.info = {"as-if-on-a-gpu", .params = FB_PARAMS_KERNEL, .gpu = true},
     .learner = &learner,
     .backend = &fb_backend_plain},
};

fb_status find_faulty(const char *name, const fb_method **method, fb_error *error)
{
    for (size_t i = 0; i < FB_COUNT(faulty_methods); i++) {
        if (strcmp(faulty_methods[i].info.name, name) == 0) {
            *method = &faulty_methods[i];
            return FB_OK;
        }
    }
    return find_real(name, method, error);
}

int main(int argc, char **argv)
{
    learner = fb_learner_supervised;
    learner.fit = train;
    learner.predictor = &predictor;
    predictor = fb_opf_predictor;
    predictor.search = search;
    return fb_cli_main(argc, argv, NULL);
}
