/* clusters.c: k-means with arrays, and no kernel.
 *
 *     cc -Iinclude examples/clusters.c build/libbrook.a -lm -pthread -o build/clusters
 *     build/clusters
 */
#include <brook/array.h>
#include <stdio.h>

enum { POINTS = 6000, CLUSTERS = 3, ROUNDS = 8 };

/* Points scattered around three places: a row of x, and a row of y. */
static br_array *make_points(br_context *context) {
    static const float places[2][CLUSTERS] = {{-4, 0, 5}, {1, 6, -2}};
    br_scope_begin();
    br_array *homes = br_array_upload(context, "float", 2, (int64_t[]){2, CLUSTERS}, places);
    br_array *home =
        br_array_random_integers(context, "int", 1, (int64_t[]){POINTS}, 1, 0, CLUSTERS - 1);
    br_array *noise = br_array_random_normal(context, "float", 2, (int64_t[]){2, POINTS}, 2);
    return br_scope_end(br_array_add(br_array_take(homes, home, 1), noise));
}

/* Moves each centre to the mean of the points that are nearest to it. */
static br_array *improve(br_array *centres, br_array *points) {
    br_scope_begin();
    br_array *rows = br_array_expand(points, 1);
    br_array *gaps = br_array_sub(rows, br_array_expand(centres, 2)); /* <2, CLUSTERS, POINTS> */
    br_array *nearest = br_array_argmin(br_array_sum(br_array_mul(gaps, gaps), 0), 0);
    br_array *labels = br_array_range(br_array_context(points), "long", 0, CLUSTERS, 1);
    br_array *members = br_array_cast(br_array_eq(br_array_expand(labels, 1), nearest), "float");
    br_array *totals = br_array_sum(br_array_mul(rows, members), -1);
    return br_scope_end(br_array_div(totals, br_array_sum(members, -1)));
}

static br_status find_centres(br_context *context, float found[2][CLUSTERS]) {
    static const float guesses[2][CLUSTERS] = {{-1, 0, 1}, {0, 1, 0}};
    br_array *points = make_points(context);
    br_array *centres = br_array_upload(context, "float", 2, (int64_t[]){2, CLUSTERS}, guesses);
    for (int i = 0; i < ROUNDS; i++)
        centres = improve(centres, points);
    return br_array_download(centres, found, 2 * sizeof *found);
}

int main(void) {
    br_context *context;
    float found[2][CLUSTERS];
    br_status status = br_context_create(NULL, &context);
    br_scope_begin();
    if (status == BR_OK)
        status = find_centres(context, found);
    if (status != BR_OK)
        fprintf(stderr, "%s\n", br_last_error());
    for (int i = 0; i < CLUSTERS && status == BR_OK; i++)
        printf("cluster %d is at (%.1f, %.1f)\n", i, found[0][i], found[1][i]);
    br_scope_end(NULL);
    br_context_destroy(context);
    return status != BR_OK;
}
