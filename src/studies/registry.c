/* The table of studies. */
#include "studies/study.h"

#include <strings.h>

extern const fb_study fb_study_splits;
extern const fb_study fb_study_scaling;
extern const fb_study fb_study_clustering;
extern const fb_study fb_study_knn;
extern const fb_study fb_study_recall, fb_study_recall_scaling;
extern const fb_study fb_study_haar, fb_study_ranking;

/* clang-format off */
const fb_study *const fb_studies[] = {
    &fb_study_splits,
    &fb_study_scaling,
    &fb_study_clustering,
    &fb_study_knn,
    &fb_study_recall,
    &fb_study_recall_scaling,
    &fb_study_haar,
    &fb_study_ranking,
};
/* clang-format on */

const size_t fb_study_count = FB_COUNT(fb_studies);

fb_status fb_study_find(const char *name, const fb_study **study, fb_error *error)
{
    fb_speller speller = {.typed = name};
    for (size_t i = 0; i < fb_study_count; i++) {
        if (strcasecmp(fb_studies[i]->name, name) == 0) {
            *study = fb_studies[i];
            return FB_OK;
        }
        fb_speller_offer(&speller, fb_studies[i]->name);
    }
    return FB_FAIL(error, FB_INVALID, "unknown study '%s'; did you mean '%s'?", name,
                   speller.nearest);
}
