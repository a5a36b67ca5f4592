#include "methods/accuracy.h"

#include "core/memory.h"

#include <stdlib.h>

typedef struct {
    size_t rows, missed, intruders;
} class_errors;

fb_status fb_opf_accuracy(const int32_t *truth, const int32_t *predicted, size_t rows,
                          size_t classes, double *accuracy, fb_error *error)
{
    class_errors *tallies = fb_alloc_zero(classes, sizeof *tallies);
    if (!tallies)
        return FB_OUT_OF_MEMORY(error);
    for (size_t row = 0; row < rows; row++) {
        const size_t mistaken = truth[row] != predicted[row];
        tallies[truth[row]].rows++;
        tallies[truth[row]].missed += mistaken;
        tallies[predicted[row]].intruders += mistaken;
    }
    double present = 0, false_negatives = 0, false_positives = 0;
    for (size_t i = 0; i < classes; i++) {
        if (tallies[i].rows == 0)
            continue;
        present++;
        false_negatives += (double)tallies[i].missed / (double)tallies[i].rows;
        if (tallies[i].rows < rows)
            false_positives += (double)tallies[i].intruders / (double)(rows - tallies[i].rows);
    }
    free(tallies);
    *accuracy = 1 - (false_negatives + false_positives) / (2 * present);
    return FB_OK;
}
