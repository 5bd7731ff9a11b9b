/* plot.c: the roofs and the points under them, as SVG with logarithmic axes. */
#include "cli/roofline/roofs.h"

#include "base/file.h"
#include "cli/figures.h"

#include <math.h>

/* In pixels. The legend is below the axes. */
enum { WIDTH = 760, LEFT = 70, RIGHT = 730, TOP = 20, BOTTOM = 420, LEGEND = 485, LINE = 18 };
enum { MOST_TICKS = 12, LONGEST_LABEL = 90 };

static const char *const colours[] = {"#0b62a4", "#c2500a", "#1b7f4b", "#8a3fa0"};

/* Powers of ten. */
typedef struct range {
    double low, high;
} range;

typedef struct plot {
    br_text out;
    range x, y;
    int legend_lines;
} plot;

static const char *colour_of(size_t roof) {
    return colours[roof % BR_COUNTOF(colours)];
}

static void include(range *r, double value) {
    if (value > 0) {
        r->low = fmin(r->low, floor(log10(value) - 0.1));
        r->high = fmax(r->high, ceil(log10(value) + 0.1));
    }
}

static double x_of(const plot *p, double intensity) {
    return LEFT + (RIGHT - LEFT) * (log10(intensity) - p->x.low) / (p->x.high - p->x.low);
}

static double y_of(const plot *p, double rate) {
    return BOTTOM - (BOTTOM - TOP) * (log10(rate) - p->y.low) / (p->y.high - p->y.low);
}

static void choose_ranges(plot *p, const br_roofs *roofs, const br_points *points) {
    p->x = p->y = (range){INFINITY, -INFINITY};
    for (size_t i = 0; i < points->count; i++) {
        include(&p->x, points->items[i].intensity);
        include(&p->y, points->items[i].modelled);
        include(&p->y, points->items[i].ran);
    }
    for (size_t i = 0; i < roofs->count * IR_PRECISIONS; i++) {
        const br_calibration *c = &roofs->items[i / IR_PRECISIONS].calibration;
        double peak = c->peak[i % IR_PRECISIONS];
        include(&p->x, peak / fmax(c->bandwidth, c->cache_bandwidth) / 10);
        include(&p->x, peak / c->bandwidth * 3);
        include(&p->y, peak);
    }
    for (size_t i = 0; i < roofs->count; i++)
        include(&p->y, 1.3 * pow(10, p->x.low) * roofs->items[i].calibration.bandwidth);
}

static void add_escaped(br_text *out, const char *text) {
    const unsigned char *at = (const unsigned char *)text;
    for (int count = 0; *at && count < LONGEST_LABEL; count++) {
        size_t length = br_utf8_length(at);
        if (*at < ' ' || length == 0)
            br_text_add(out, "?");
        else if (*at == '<' || *at == '>' || *at == '&')
            br_text_printf(out, "&#%d;", *at);
        else
            br_text_append(out, (const char *)at, length);
        at += length ? length : 1;
    }
    br_text_add(out, *at ? "..." : "");
}

static void add_text(plot *p, double x, double y, const char *anchor, const char *colour,
                     const char *text) {
    br_text_printf(&p->out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\" fill=\"%s\">", x, y,
                   anchor, colour);
    add_escaped(&p->out, text);
    br_text_add(&p->out, "</text>\n");
}

static void add_line(plot *p, double x1, double y1, double x2, double y2, const char *colour) {
    br_text_printf(&p->out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>\n", x1, y1, x2, y2,
                   colour);
}

static double next_legend_line(plot *p) {
    return LEGEND + LINE * p->legend_lines++;
}

static void add_axes(plot *p) {
    br_arena *arena = p->out.arena;
    int step = 1 + (int)(p->x.high - p->x.low) / MOST_TICKS;
    for (int power = (int)p->x.low; power <= (int)p->x.high; power += step) {
        double value = pow(10, power), x = x_of(p, value);
        add_line(p, x, TOP, x, BOTTOM, "#ddd");
        add_text(p, x, BOTTOM + LINE, "middle", "#222", br_format(arena, "%g", value));
    }
    step = 1 + (int)(p->y.high - p->y.low) / MOST_TICKS;
    for (int power = (int)p->y.low; power <= (int)p->y.high; power += step) {
        double value = pow(10, power), y = y_of(p, value);
        add_line(p, LEFT, y, RIGHT, y, "#ddd");
        add_text(p, LEFT - 6, y + 4, "end", "#222", br_format(arena, "%g", value / BR_GIGA));
    }
    add_text(p, (LEFT + RIGHT) / 2.0, BOTTOM + 2 * LINE + 2, "middle", "#222", "flops per byte");
    br_text_printf(&p->out,
                   "<text transform=\"translate(16 %d) rotate(-90)\" text-anchor=\"middle\" "
                   "fill=\"#222\">GFLOP/s</text>\n",
                   (TOP + BOTTOM) / 2);
}

static void add_ceiling(plot *p, size_t roof, double peak, double bandwidth, const char *dashes,
                        const char *label) {
    double least = pow(10, p->x.low), y = next_legend_line(p);
    br_text_printf(&p->out,
                   "<path d=\"M%d %.1fL%.1f %.1fH%d M%d %.1fh24\" fill=\"none\" stroke=\"%s\" "
                   "stroke-width=\"2\" stroke-dasharray=\"%s\"/>\n",
                   LEFT, y_of(p, least * bandwidth), x_of(p, peak / bandwidth), y_of(p, peak),
                   RIGHT, LEFT - 30, y - 4, colour_of(roof), dashes);
    add_text(p, LEFT, y, "start", "#222",
             br_format(p->out.arena, "%s: %s GFLOP/s, %s GB/s", label,
                       br_word_number(peak / BR_GIGA).text,
                       br_word_number(bandwidth / BR_GIGA).text));
}

static void add_roof(plot *p, size_t index, const br_roof *roof) {
    const br_calibration *c = &roof->calibration;
    add_ceiling(p, index, c->peak[IR_SINGLE], c->bandwidth, "none", roof->name);
    if (c->is_measured)
        add_ceiling(p, index, c->peak[IR_DOUBLE], c->bandwidth, "8 4",
                    br_format(p->out.arena, "%s in double precision", roof->name));
    if (c->cache_bytes > 0)
        add_ceiling(p, index, c->peak[IR_SINGLE], c->cache_bandwidth, "2 4",
                    br_format(p->out.arena, "%s in its cache", roof->name));
}

static void add_dot(plot *p, double x, double y, const char *colour, bool is_filled) {
    br_text_printf(&p->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\" stroke=\"%s\" fill=\"%s\"/>\n",
                   x, y, colour, is_filled ? colour : "white");
}

static void add_point(plot *p, const br_point *point) {
    const char *colour = colour_of(point->roof);
    double x = x_of(p, point->intensity), modelled = y_of(p, point->modelled);
    double y = point->ran > 0 ? y_of(p, point->ran) : modelled;
    add_line(p, x, modelled, x, y, colour);
    add_dot(p, x, modelled, colour, false);
    add_dot(p, x, y, colour, point->ran > 0);
    const char *number = br_format(p->out.arena, "%zu", point->number);
    add_text(p, x + 6, y + 14, "start", colour, number);
    double line = next_legend_line(p);
    add_text(p, LEFT - 8, line, "end", colour, number);
    add_text(p, LEFT, line, "start", "#222", point->label);
}

static void add_key(plot *p, bool is_filled, const char *meaning) {
    double y = next_legend_line(p);
    add_dot(p, LEFT - 14, y - 4, "#222", is_filled);
    add_text(p, LEFT, y, "start", "#222", meaning);
}

br_status br_write_plot(br_arena *arena, const char *path, const br_roofs *roofs,
                        const br_points *points) {
    plot p = {.out = {.arena = arena}};
    choose_ranges(&p, roofs, points);
    add_axes(&p);
    for (size_t i = 0; i < roofs->count; i++)
        add_roof(&p, i, &roofs->items[i]);
    if (points->count > 0 && points->items[0].ran > 0) {
        add_key(&p, true, "as it ran");
        add_key(&p, false, "the model's limit for its mix of operations and its size");
    }
    for (size_t i = 0; i < points->count; i++)
        add_point(&p, &points->items[i]);
    int height = (int)next_legend_line(&p);
    br_text file = {.arena = arena};
    br_text_printf(&file,
                   BR_PLOT_MARK "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" "
                                "height=\"%d\" viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" "
                                "font-size=\"13\">\n<title>Roofline</title>\n"
                                "<rect width=\"%d\" height=\"%d\" fill=\"white\"/>\n%s</svg>\n",
                   WIDTH, height, WIDTH, height, WIDTH, height, p.out.data);
    return br_write_file(path, file.data, file.length);
}
