#include "api/public/request.h"

#include "api/param_text.h"
#include "api/public/contexts.h"
#include "launch/launch.h"

const char *fb_version(void)
{
    return FB_VERSION;
}

fb_status fb_read_params(const fb_method *method, fb_params *params, const char *text,
                         fb_error *error)
{
    FB_TRY(fb_params_read_text(method, params, text, error));
    if (fb_launch_wanted(params))
        return FB_FAIL(error, FB_INVALID,
                       "the library runs in one process; the forestbench program starts ranks");
    return fb_method_check(&method->info, params, error);
}

fb_status fb_request_read(fb_request *request, const char *method, const char *params,
                          fb_context *context, fb_error *error)
{
    FB_REFUSE_NULL(method, error);
    *request = (fb_request){.params = fb_params_default(), .context = fb_context_enter(context)};
    FB_TRY(fb_method_find(method, &request->method, error));
    FB_TRY(fb_read_params(request->method, &request->params, params, error));
    request->context->threads = request->params.threads;
    return FB_OK;
}

fb_status fb_start(const char *method, fb_context *context, fb_error *error)
{
    fb_request request;
    FB_TRY(fb_request_read(&request, method, NULL, context, error));
    return fb_method_start(request.method, request.context, error);
}
