#include "cli/common/extra_rows.h"

#include "cli/common/data_source.h"
#include "cli/common/single_run.h"

#include <string.h>

static fb_status check_file(const fb_call *call, const fb_learner *learner, unsigned ability,
                            const char *kind, const char *share_flag, double share, fb_error *error)
{
    const bool given = fb_call_value(call, kind), wanted = learner->abilities & ability;
    if (given && !wanted) {
        fb_text takers = {0};
        for (size_t i = 0; fb_learner_name(i); i++) {
            if (fb_learners[i]->abilities & ability)
                fb_text_printf(&takers, "%s%s", takers.length ? ", " : "", fb_learner_name(i));
        }
        fb_error_set(error, FB_INVALID, "--%s is only for --learner %s", kind,
                     fb_text_string(&takers));
        fb_text_free(&takers);
        return FB_INVALID;
    }
    if (wanted && !given && share == 0)
        return FB_FAIL(error, FB_INVALID,
                       "learner %s needs %s rows: give --%s FILE, or draw them from the training "
                       "rows with %s",
                       learner->name, kind, kind, share_flag);
    return FB_OK;
}

fb_status fb_call_check_extra_rows(const fb_call *call, const fb_learner *learner,
                                   const fb_params *params, fb_error *error)
{
    if (fb_call_value(call, "evaluation_labels") && !fb_call_value(call, "evaluation"))
        return FB_FAIL(error, FB_INVALID, "--evaluation-labels needs --evaluation");
    FB_TRY(check_file(call, learner, FB_NEEDS_EVALUATION, "evaluation", "--evaluation-percent",
                      params->evaluation_percent, error));
    return check_file(call, learner, FB_TAKES_UNLABELLED, "unlabelled", "--labelled-percent",
                      params->labelled_percent, error);
}

static void renumber(fb_dataset *dataset, char *const *names, const fb_dictionary *classes)
{
    for (size_t row = 0; row < dataset->rows; row++) {
        const char *name = names[dataset->labels[row]];
        dataset->labels[row] = fb_dictionary_find(classes, name, strlen(name));
    }
}

/* The evaluation rows' classes start with the training rows'. A model keeps its own in order. */
static fb_status join_classes(const char *path, fb_dataset *training, fb_dataset *evaluation,
                              fb_error *error)
{
    fb_dictionary *classes = &training->encoding->classes;
    char *const *names = evaluation->class_names;
    if (evaluation->classes == classes->count)
        return FB_OK;
    fb_cli_note("warning: %s: the training rows lack %zu of its classes, such as '%s'", path,
                evaluation->classes - classes->count, names[classes->count]);
    for (size_t c = classes->count; c < evaluation->classes; c++) {
        if (fb_dictionary_add(classes, names[c], strlen(names[c])) < 0)
            return FB_OUT_OF_MEMORY(error);
    }
    fb_dictionary_sort(classes);
    renumber(training, names, classes);
    renumber(evaluation, names, classes);
    return FB_OK;
}

fb_status fb_call_read_extra_rows(const fb_call *call, fb_dataset *training, fb_dataset *extra,
                                  fb_error *error)
{
    const char *evaluation = fb_call_value(call, "evaluation");
    const char *labels = fb_call_value(call, "evaluation_labels");
    const char *path = evaluation ? evaluation : fb_call_value(call, "unlabelled");
    if (!path)
        return FB_OK;
    fb_data_options options;
    FB_TRY(fb_call_source(call, path, &options, error));
    if (fb_call_value(call, "labels"))
        *options.labels = '\0'; /* that file labels the training rows */
    if (labels)
        FB_TRY(fb_data_set(&options, "labels", labels, error));
    options.labels_optional = true;
    options.labels_ignored = !evaluation;
    FB_TRY(fb_data_load_queries(&options, training->encoding, extra, error));
    fb_cli_report_data(call, path, extra);
    if (!evaluation)
        return FB_OK;
    if (!extra->labels)
        return FB_FAIL(error, FB_INVALID,
                       "%s has no labels, or is one column short; evaluation rows need labels, "
                       "in a column or in --evaluation-labels",
                       path);
    return join_classes(path, training, extra, error);
}
