/* Data sets whose rows are the pixels of a hyperspectral scene. */
#ifndef FB_STUDIES_CLASSIFY_SCENE_H
#define FB_STUDIES_CLASSIFY_SCENE_H

#include "studies/classify/classify.h"
#include "studies/common/inputs.h"

enum { FB_SCENE_PARTS = 1 + FB_DATASET_PARTS };

/* Attaches FB_SCENE_PARTS parts, whether or not `data`, which was loaded with `options`, is a
 * scene. With `map`, they hold every pixel, and data that is no scene is refused. */
fb_status fb_scene_attach(const fb_data_options *options, const fb_dataset *data, bool map,
                          fb_shared_input *shared, fb_error *error);

/* Where unlabelled pixels are among the test rows, states the accuracy without them. */
void fb_scene_score(const fb_classifying *state, const fb_part *scene, fb_outcome *outcome);

/* Classifies every pixel with the model that was trained on `train`, and draws the map. `dataset`
 * is the parts with the names of the model's classes. */
fb_status fb_scene_draw(const fb_classifying *state, const fb_cell *cell, fb_selection train,
                        fb_scale scale, const fb_part *dataset, const fb_part *scene, fb_text *png,
                        fb_error *error);

#endif
