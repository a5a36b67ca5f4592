#include "methods/accuracy.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    size_t rows, missed, intruders;
} class_tally;

fb_status fb_score(const int32_t *truth, const int32_t *predicted, size_t rows, size_t classes,
                   fb_scores *scores, fb_error *error)
{
    class_tally *tallies = fb_alloc_zero(classes, sizeof *tallies);
    if (!tallies)
        return FB_OUT_OF_MEMORY(error);
    size_t errors = 0;
    for (size_t row = 0; row < rows; row++) {
        const size_t mistaken = truth[row] != predicted[row];
        tallies[truth[row]].rows++;
        tallies[truth[row]].missed += mistaken;
        tallies[predicted[row]].intruders += mistaken;
        errors += mistaken;
    }
    double present = 0, false_negatives = 0, false_positives = 0;
    double named = 0, f1_sum = 0, chance = 0;
    for (size_t i = 0; i < classes; i++) {
        const size_t hits = tallies[i].rows - tallies[i].missed,
                     given = hits + tallies[i].intruders;
        if (tallies[i].rows + given > 0) {
            named++;
            f1_sum += 2 * (double)hits / (double)(tallies[i].rows + given);
            chance += (double)tallies[i].rows / (double)rows * ((double)given / (double)rows);
        }
        if (tallies[i].rows == 0)
            continue;
        present++;
        false_negatives += (double)tallies[i].missed / (double)tallies[i].rows;
        if (tallies[i].rows < rows)
            false_positives += (double)tallies[i].intruders / (double)(rows - tallies[i].rows);
    }
    free(tallies);
    *scores = (fb_scores){
        .errors = errors,
        .accuracy = (double)(rows - errors) / (double)rows,
        .balanced_accuracy = 1 - false_negatives / present,
        .opf_accuracy = 1 - (false_negatives + false_positives) / (2 * present),
        .kappa = named > 1 ? 1 - (double)errors / (double)rows / (1 - chance) : NAN,
        .macro_f1 = f1_sum / named,
    };
    return FB_OK;
}
