#include "cli/common/data_options.h"

bool fb_describe_data_setting(unsigned groups, size_t index, fb_option *option)
{
    for (size_t i = 0; i < fb_data_setting_count; i++) {
        const fb_data_setting *setting = &fb_data_settings[i];
        if ((setting->groups & groups) && index-- == 0) {
            *option = (fb_option){
                .name = setting->name, .value = setting->value_name, .help = setting->help};
            return true;
        }
    }
    return false;
}

static bool describe_reading(size_t index, fb_option *option)
{
    return fb_describe_data_setting(FB_DATA_READ, index, option);
}

static bool describe_scaling(size_t index, fb_option *option)
{
    return fb_describe_data_setting(FB_DATA_SCALE, index, option);
}

const fb_option_group fb_read_options = {"Reading data", describe_reading, .data = true};
const fb_option_group fb_scale_options = {"Scaling", describe_scaling, .data = true};

fb_status fb_call_data_options(const fb_call *call, fb_data_options *options, fb_error *error)
{
    for (size_t i = 0; i < call->given_count; i++) {
        const fb_given *given = &call->given[i];
        if (given->group && given->group->data)
            FB_TRY(fb_data_set(options, given->name, given->value, error));
    }
    return FB_OK;
}
