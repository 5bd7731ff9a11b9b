/* plot.c: where the plot puts things, and that names stay text. */
#include "base/file.h"
#include "cli/roofline/roofs.h"
#include "test.h"

/* The axes run from 0.01 to 100 over x = 70 to 730, and from 0.1 to 1000 over y = 420 to 20. */
static br_status draw_in(br_arena *arena, const char *folder, void *data) {
    br_roof roof = {"<a>&\033\xFF", {.peak = {100e9}, .bandwidth = 10e9}};
    br_point point = {"</text><script>", 1, 0, .intensity = 0.1, .modelled = 1e9};
    const char *path = br_format(arena, "%s/%s", folder, (const char *)data);
    CHECK_OK(br_write_plot(arena, path, &(br_roofs){&roof, 1}, &(br_points){&point, 1}));
    br_bytes svg;
    CHECK_OK(br_read_file(arena, path, 1 << 20, &svg));
    CHECK_CONTAINS(svg.data, "M70 420.0L565.0 120.0H730");
    CHECK_CONTAINS(svg.data, "<circle cx=\"235.0\" cy=\"320.0\"");
    CHECK_CONTAINS(svg.data, ">&#60;a&#62;&#38;??: 100 GFLOP/s, 10 GB/s<");
    CHECK_CONTAINS(svg.data, ">&#60;/text&#62;&#60;script&#62;<");
    return BR_OK;
}

static br_status draw(br_arena *arena, void *data) {
    return br_with_temp_dir(arena, draw_in, data);
}

TEST(the_plot_is_logarithmic_and_escapes_names) {
    CHECK_OK(br_with_arena(draw, "plot.svg"));
}
