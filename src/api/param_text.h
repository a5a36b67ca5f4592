/* Method parameters as one line, such as "k=5 trees=32": the form in the API and in model files. */
#ifndef FB_API_PARAM_TEXT_H
#define FB_API_PARAM_TEXT_H

#include "core/text.h"
#include "methods/method.h"

/* As fb_params_set, except that any method takes `threads`, `ranks` of 1 and the default `learner`,
 * so that one script can try every method. */
fb_status fb_params_set_leniently(const char *method, unsigned groups, fb_params *params,
                                  const char *name, const char *value, fb_error *error);

/* Sets the parameters in `text`, which may be NULL. */
fb_status fb_params_read_text(const fb_method *method, fb_params *params, const char *text,
                              fb_error *error);

/* Writes the parameters that shape the method's results. Those that say where to run belong to the
 * machine, and not to the model. */
void fb_params_write_text(const fb_method *method, const fb_params *params, fb_text *text);

/* Reads only what fb_params_write_text writes. A model from a stranger must not choose hosts or
 * the arguments of mpirun. */
fb_status fb_params_read_saved(const fb_method *method, fb_params *params, const char *text,
                               fb_error *error);

#endif
