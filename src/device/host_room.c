#include "device/host_room.h"

#include "base/util.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number after `key` at the start of a line, or -1. */
static int64_t figure(const char *folder, const char *name, const char *key) {
    char path[PATH_MAX], line[128];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = length < (int)sizeof path ? fopen(path, "re") : NULL;
    int64_t found = -1;
    while (file && found < 0 && fgets(line, sizeof line, file)) {
        char *start = line + strlen(key), *end = start;
        int64_t number = strncmp(line, key, strlen(key)) == 0 ? strtoll(start, &end, 10) : -1;
        found = end != start ? number : -1;
    }
    if (file)
        fclose(file);
    return found;
}

typedef struct hierarchy {
    const char *mark; /* before the group's path in /proc/self/cgroup */
    const char *root, *limit, *anonymous, *shared;
} hierarchy;

static const hierarchy hierarchies[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "anon ", "shmem "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ", "total_shmem "}};

/* Any group up to the root may have a limit. In a container only the root may be visible. */
static int64_t room_in_group(const hierarchy *h, const char *group, int64_t room) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%.*s/", h->root, (int)strcspn(group, "\n"), group);
    for (char *end; (end = strrchr(folder, '/')) && end >= folder + strlen(h->root);) {
        *end = '\0';
        int64_t limit = figure(folder, h->limit, "");
        if (limit >= 0 && limit < INT64_MAX / 2)
            room = br_min(room, limit - br_max(figure(folder, "memory.stat", h->anonymous), 0) -
                                    br_max(figure(folder, "memory.stat", h->shared), 0));
    }
    return br_max(room, 0);
}

int64_t br_host_room(void) {
    int64_t kilobytes = figure("/proc", "meminfo", "MemAvailable:");
    if (kilobytes < 0)
        return -1;
    int64_t room = kilobytes << 10;
    char line[PATH_MAX / 2];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups && fgets(line, sizeof line, groups)) {
        for (const hierarchy *h = hierarchies; h < hierarchies + BR_COUNTOF(hierarchies); h++) {
            const char *mark = strstr(line, h->mark);
            if (mark)
                room = room_in_group(h, mark + strlen(h->mark), room);
        }
    }
    if (groups)
        fclose(groups);
    return room;
}
