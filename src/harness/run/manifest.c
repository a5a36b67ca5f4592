#include "harness/run/manifest.h"

#include "core/clock.h"
#include "core/file.h"
#include "core/threads.h"
#include "harness/build_facts.h"
#include "harness/plan/keys.h"
#include "harness/run/rows.h"
#include "harness/workers/machine.h"
#include "harness/workers/pool.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { KEY_SIZE = 512 };

static void set_named(fb_table *manifest, const char *kind, const char *name, const char *key,
                      const char *value)
{
    char full[KEY_SIZE];
    snprintf(full, sizeof full, "%s.%s%s%s", kind, name, *name ? "." : "", key);
    fb_manifest_set(manifest, full, "%s", value);
}

static void set_section(fb_table *manifest, const char *kind, const char *name,
                        const fb_section *section)
{
    for (size_t i = 0; section && i < section->count; i++)
        set_named(manifest, kind, name, section->settings[i].key, section->settings[i].value);
}

static void describe_config(fb_table *manifest, const fb_plan *plan)
{
    const fb_config *config = plan->config;
    const fb_option *key;
    for (size_t i = 0; (key = fb_experiment_key(plan->study, i)); i++) {
        const char *value = fb_key_text(key, &config->experiment);
        if (*value)
            set_named(manifest, "experiment", "", key->name, value);
    }
    fb_manifest_set(manifest, "experiment.seed", "%" PRIu64, plan->seed);
    for (size_t i = 0; i < plan->input_count; i++) {
        const char *name = plan->inputs[i].name;
        set_section(manifest, "dataset", name, fb_sections_find(&config->datasets, name));
    }
    for (size_t i = 0; i < plan->variants.count; i++) {
        const char *label = plan->labels[i];
        set_section(manifest, "method", label, fb_sections_find(&config->methods, label));
        set_named(manifest, "method", label, "method", plan->variants.items[i].algorithm);
    }
}

static void describe_gpu(fb_table *manifest)
{
    fb_gpu_info gpu;
    if (fb_pool_describe_gpu(&gpu, &(fb_error){0}) != FB_OK)
        return;
    fb_manifest_set(manifest, "machine.gpu", "%s", gpu.name);
    fb_manifest_set(manifest, "machine.gpu_memory_bytes", "%zu", gpu.memory_bytes);
    fb_manifest_set(manifest, "machine.gpu_capability", "%d.%d", gpu.capability / 10,
                    gpu.capability % 10);
    fb_manifest_set(manifest, "machine.gpu_driver", "%s", gpu.driver);
    fb_manifest_set(manifest, "library.cuda", "%s", gpu.runtime);
    if (*gpu.warning)
        fb_manifest_set(manifest, "warning.gpu_targets", "%s", gpu.warning);
    char module[256];
    if (fb_proc_field("/proc/driver/nvidia/version", "NVRM version", module, sizeof module))
        fb_manifest_set(manifest, "machine.gpu_module", "%s", module);
}

static void describe_machine(fb_table *manifest)
{
    const size_t cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN), busy = fb_busy_processes();
    char cpu[256];
    struct utsname system;
    fb_cpu_name(cpu, sizeof cpu);
    fb_manifest_set(manifest, "machine.cpu", "%s", cpu);
    /* A virtual machine may give several generations one name. */
    char family[32], model[32];
    if (fb_proc_field("/proc/cpuinfo", "cpu family", family, sizeof family) &&
        fb_proc_field("/proc/cpuinfo", "model\t", model, sizeof model))
        fb_manifest_set(manifest, "machine.cpu_model", "family %s model %s", family, model);
    fb_manifest_set(manifest, "machine.cores", "%zu", cores);
    fb_manifest_set(manifest, "machine.threads", "%d", fb_thread_count(0));
    fb_manifest_set(manifest, "machine.memory_bytes", "%zu", fb_machine_memory());
    describe_gpu(manifest);
    if (uname(&system) == 0) {
        fb_manifest_set(manifest, "machine.host", "%s", system.nodename);
        fb_manifest_set(manifest, "machine.system", "%s %s %s", system.sysname, system.release,
                        system.machine);
    }
    if (busy * 4 >= cores)
        fb_manifest_set(manifest, "warning.busy",
                        "the machine is busy (%zu other running task%s on %zu cores), so times may "
                        "be too long",
                        busy, busy == 1 ? "" : "s", cores);
}

/* The program's own bytes name the build, whatever was or was not committed. */
static void identify_build(fb_table *manifest)
{
    fb_text program = {0};
    char id[FB_DIGEST_SIZE] = "unknown";
    if (fb_file_read("/proc/self/exe", SIZE_MAX, &program, NULL) == FB_OK) {
        fb_digest digest = fb_digest_begin();
        fb_digest_add(&digest, program.data, program.length);
        fb_digest_end(&digest, id);
    }
    fb_text_free(&program);
    fb_manifest_set(manifest, "build.id", "%s", id);
}

static void describe_build(fb_table *manifest)
{
    static const char *const facts[][2] = {FB_BUILD_FACTS};
    identify_build(manifest);
    fb_manifest_set(manifest, "build.version", FB_VERSION);
    for (size_t i = 0; i < FB_COUNT(facts); i++)
        fb_manifest_set(manifest, facts[i][0], "%s", facts[i][1]);
    char libc[64];
    if (confstr(_CS_GNU_LIBC_VERSION, libc, sizeof libc) > 0)
        fb_manifest_set(manifest, "library.libc", "%s", libc);
    if (FB_DEBUG_BUILD)
        fb_manifest_set(manifest, "warning.debug",
                        "this is a debug or instrumented build, so its times say little; measure "
                        "with `meson setup --buildtype=release`");
}

fb_status fb_manifest_make(fb_table *manifest, const fb_plan *plan, fb_error *error)
{
    char now[FB_TIME_SIZE];
    fb_time_now(now);
    FB_TRY(fb_manifest_init(manifest, error));
    fb_manifest_set(manifest, "study", "%s", plan->study->name);
    fb_manifest_set(manifest, "config", "%s", plan->config->path);
    fb_manifest_set(manifest, "started", "%s", now);
    if (plan->shard.count > 1)
        fb_manifest_set(manifest, "shard", "%zu/%zu", plan->shard.index, plan->shard.count);
    describe_config(manifest, plan);
    describe_machine(manifest);
    describe_build(manifest);
    return FB_OK;
}

void fb_manifest_add_data(fb_table *manifest, const char *dataset, const fb_shared_input *shared)
{
    set_named(manifest, "data", dataset, "checksum", shared->checksum);
    for (size_t i = 0; i < shared->fact_count; i++)
        set_named(manifest, "data", dataset, shared->facts[i].name, shared->facts[i].value);
}

/* A key that one side lacks, such as a GPU that was absent, contradicts nothing. */
static fb_status compare_key(const fb_store *old, const fb_table *manifest, const char *key,
                             const char *meaning, fb_error *error)
{
    const char *before = fb_manifest_get(&old->manifest, key),
               *now = fb_manifest_get(manifest, key);
    if (!*before || !*now || strcmp(before, now) == 0)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID, "%s holds results of %s (%s is '%s' there, and '%s' here)",
                   old->folder, meaning, key, before, now);
}

static fb_status compare_setting(const fb_store *old, const fb_table *manifest, fb_error *error)
{
    static const char *const fixed[][2] = {
        {"experiment.seed", "another seed"},
        {"machine.cpu", "another machine"},
        {"machine.cpu_model", "another machine"},
        {"machine.cores", "another machine"},
        {"machine.threads", "another number of usable cores"},
        {"machine.gpu", "another machine"},
        {"build.id", "another build of forestbench"},
    };
    for (size_t i = 0; i < FB_COUNT(fixed); i++)
        FB_TRY(compare_key(old, manifest, fixed[i][0], fixed[i][1], error));
    return FB_OK;
}

fb_status fb_manifest_admits(const fb_store *old, const fb_table *manifest, fb_error *error)
{
    FB_TRY(compare_key(old, manifest, "study", "another study", error));
    const char *compared = NULL;
    for (size_t row = 0; row < old->runs.rows; row++) {
        const char *dataset = fb_table_text(&old->runs, row, "dataset");
        if (!fb_row_is_measured(&old->runs, row) || (compared && strcmp(compared, dataset) == 0))
            continue;
        char key[KEY_SIZE];
        snprintf(key, sizeof key, "data.%s.checksum", dataset);
        FB_TRY(compare_key(old, manifest, key, "other data, or of data prepared otherwise", error));
        compared = dataset;
    }
    return compared ? compare_setting(old, manifest, error) : FB_OK;
}

/* Whether `manifest` has a key of the same section as `key`. */
static bool has_section_of(const fb_table *manifest, size_t rows, const char *key)
{
    const char *dot = strrchr(key, '.');
    const size_t length = dot ? (size_t)(dot - key) + 1 : 0;
    for (size_t row = 0; row < rows; row++) {
        const char *other = fb_table_text(manifest, row, "key");
        if (strncmp(other, key, length) == 0 && !strchr(other + length, '.'))
            return true;
    }
    return false;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Rows of earlier runs stay in a folder, so the settings behind them do too. */
static void keep_earlier(fb_table *manifest, const char *key, const char *value)
{
    if (strcmp(fb_manifest_get(manifest, key), value) == 0)
        return;
    char earlier[KEY_SIZE];
    for (size_t n = 1;; n++) {
        snprintf(earlier, sizeof earlier, "earlier.%zu.%s", n, key);
        const char *known = fb_manifest_get(manifest, earlier);
        if (!*known || strcmp(known, value) == 0)
            break;
    }
    fb_manifest_set(manifest, earlier, "%s", value);
}

void fb_manifest_inherit(fb_table *manifest, const fb_table *old)
{
    const size_t own_rows = manifest->rows;
    for (size_t row = 0; row < old->rows; row++) {
        const char *key = fb_table_text(old, row, "key");
        const bool lasting = starts_with(key, "machine.") || starts_with(key, "library.") ||
                             starts_with(key, "warning.");
        const char *setting =
            starts_with(key, "earlier.") ? strchr(strchr(key, '.') + 1, '.') : NULL;
        if (setting)
            keep_earlier(manifest, setting + 1, fb_table_text(old, row, "value"));
        else if (strcmp(key, "started") == 0 || (lasting && !*fb_manifest_get(manifest, key)) ||
                 !has_section_of(manifest, own_rows, key))
            fb_manifest_set(manifest, key, "%s", fb_table_text(old, row, "value"));
    }
    for (size_t row = 0; row < old->rows; row++) {
        const char *key = fb_table_text(old, row, "key");
        if (starts_with(key, "experiment.") || starts_with(key, "method.") ||
            starts_with(key, "dataset."))
            keep_earlier(manifest, key, fb_table_text(old, row, "value"));
    }
}
