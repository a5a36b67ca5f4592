/* confusion.csv, summed over the `ok` rounds of each group. */
#ifndef FB_REPORT_RESULTS_CONFUSION_H
#define FB_REPORT_RESULTS_CONFUSION_H

#include "report/results/results.h"

typedef struct {
    size_t truth, predicted; /* positions in the list of classes */
    double count;
} fb_confusion_count;

typedef struct {
    fb_strings classes; /* that are true or predicted: by value if all are numbers, else by name */
    fb_confusion_count *counts; /* those above zero, by true and then predicted class */
    size_t count, capacity;
    size_t rounds;
} fb_confusion;

/* One for each group, in their order. A folder without the file gives empty ones. */
fb_status fb_confusions_read(const fb_results *results, fb_confusion **confusions, fb_error *error);

/* As scikit-learn has them: a ratio over no rows is 0. */
typedef struct {
    double rows, predicted, right;
    double precision, recall, f1;
} fb_class_scores;

/* One for each class; NULL if memory is short. */
fb_class_scores *fb_confusion_scores(fb_arena *arena, const fb_confusion *confusion);

#endif
