/* cache.c: `brook cache`. */
#include "cli/cli.h"

#include "device/cache.h"
#include "device/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void show(br_arena *arena, const char *folder) {
    br_cache_summary summary = br_cache_summarise(arena, folder);
    printf("folder: %s\n", folder);
    printf("entries: %" PRId64 " (at most %d)\n", summary.entries, BR_CACHE_MAX_ENTRIES);
    printf("bytes: %" PRId64 " (at most %d)\n", summary.bytes, BR_CACHE_MAX_BYTES);
    if (summary.problem)
        printf("problem: %s\n", summary.problem);
}

static br_status clear(br_arena *arena, const char *folder) {
    br_cache_summary removed = {0};
    BR_TRY(br_cache_clear(arena, folder, &removed));
    printf("removed %" PRId64 " %s (%" PRId64 " bytes) from %s\n", removed.entries,
           removed.entries == 1 ? "entry" : "entries", removed.bytes, folder);
    return BR_OK;
}

static br_status cache(br_arena *arena, br_invocation *invocation) {
    const br_words *words = &invocation->operands;
    const char *action = words->count > 0 ? words->items[0] : "show";
    if (strcmp(action, "show") != 0 && strcmp(action, "clear") != 0)
        return BR_MISUSE(invocation, "unknown action '%s'; the actions are show and clear", action);
    if (words->count > 1)
        return BR_MISUSE(invocation, "unexpected '%s'", words->items[1]);
    br_settings settings = {0};
    BR_TRY(br_settings_resolve(arena, &settings, false, false, NULL));
    if (!settings.cache_dir)
        return BR_FAIL(BR_ERROR_FILE, "there is no cache folder; set BROOK_CACHE_DIR or HOME");
    if (strcmp(action, "clear") == 0)
        return clear(arena, settings.cache_dir);
    show(arena, settings.cache_dir);
    return BR_OK;
}

const br_subcommand br_cli_cache = {
    .name = "cache",
    .summary = "show or clear the cache of compiled kernels",
    .help = "usage: brook cache [show | clear]\n\n"
            "Shows the folder and the size of the kernel cache, or removes its entries.\n"
            "BROOK_CACHE_DIR chooses the folder.\n",
    .run = cache,
};
