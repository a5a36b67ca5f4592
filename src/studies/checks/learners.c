/* Checks of the learners that have no spanning tree to show. Their results are set against those of
 * the other methods, by digest. */
#include "studies/checks/checks.h"

#include "methods/trained.h"
#include "studies/checks/probes.h"
#include "studies/digest.h"

static void state_digest(const fb_trained *trained, const char *name, fb_digest *digest,
                         fb_outcome *outcome)
{
    const fb_predictor *predictor = trained->learner->predictor;
    fb_word_array arrays[FB_CODEC_ARRAYS];
    const size_t count = predictor ? predictor->file.list_arrays(trained, arrays) : 0;
    for (size_t i = 0; i < count; i++)
        fb_digest_add(digest, arrays[i].words, arrays[i].count * sizeof(uint32_t));
    fb_digest_end(digest, outcome->digest);
    fb_outcome_agree(outcome, fb_name_learner_statement(name, trained).text, outcome->digest);
}

fb_status fb_check_density_classifier(const fb_trained *trained, fb_matrix queries,
                                      const fb_neighbor *lists, const int32_t *predicted,
                                      fb_sampling sampling, fb_outcome *outcome, fb_error *error)
{
    if (fb_trained_width(trained) >= trained->rows.rows) {
        fb_outcome_wrong(outcome, "its k is not below the number of its rows");
        return FB_OK;
    }
    /* Its rows are not those of the kNN methods, so its lists make no statement of their own. */
    fb_outcome search = {0};
    FB_TRY(fb_check_neighbors(trained->params.metric, trained->rows, &queries,
                              fb_trained_width(trained), lists, true, sampling, &search, error));
    if (*search.wrong)
        fb_outcome_wrong(outcome, "%s", search.wrong);
    fb_digest digest = fb_digest_begin();
    fb_digest_add_text(&digest, search.digest);
    if (queries.rows > 0)
        fb_digest_add(&digest, predicted, queries.rows * sizeof *predicted);
    state_digest(trained, "predictions", &digest, outcome);
    return FB_OK;
}

void fb_check_clusters(const fb_trained *trained, fb_outcome *outcome)
{
    const size_t rows = trained->rows.rows;
    int32_t seen = 0;
    for (size_t row = 0; row < rows; row++) {
        const int32_t cluster = trained->labels[row];
        if (cluster < -1 || cluster > seen)
            fb_outcome_wrong(outcome, "row %zu is in cluster %d, which is out of turn", row,
                             (int)cluster);
        seen += cluster == seen;
    }
    if ((size_t)seen != trained->classes)
        fb_outcome_wrong(outcome, "the rows are in %d clusters, not %zu", (int)seen,
                         trained->classes);
    fb_digest digest = fb_digest_begin();
    fb_digest_add(&digest, trained->labels, rows * sizeof *trained->labels);
    if (trained->own.strengths)
        fb_digest_add(&digest, trained->own.strengths, rows * sizeof *trained->own.strengths);
    state_digest(trained, "clusters", &digest, outcome);
}
