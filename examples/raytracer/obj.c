/* obj.c: reads the faces of a Wavefront OBJ file, with their normals. Groups, materials, texture
 * coordinates, points and lines have no bearing on the picture, and are passed over. */
#include "mesh.h"

#include "lines.h"
#include "program.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct triples {
    double (*items)[3];
    size_t count;
} triples;

typedef struct reader {
    lines in;
    bool continues; /* the line ended in a backslash */
    triples vertices, normals;
    mesh result;
} reader;

static bool take_line(reader *r) {
    if (!next_line(&r->in))
        return false;
    char *text = r->in.text, *end = text + strcspn(text, "#");
    while (*end && end > text && end[-1] == '.') /* Windows prints NaN as -1.#IND. */
        end += 1 + strcspn(end + 1, "#");
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    r->continues = end > text && end[-1] == '\\';
    *(end - r->continues) = '\0';
    return true;
}

static const char *next_field(reader *r) {
    const char *word = next_word(&r->in);
    while (!word && r->continues && take_line(r))
        word = next_word(&r->in);
    return word;
}

/* A weight or a colour may follow. Exporters write NaN for the normals of collapsed faces. */
static void read_triple(reader *r, triples *list) {
    list->items = make_room(list->items, list->count, sizeof *list->items);
    for (int axis = 0; axis < 3; axis++) {
        const char *word = next_field(r);
        if (!word)
            fail_at(&r->in, "three coordinates are needed");
        char *end;
        double value = strtod(word, &end);
        bool is_wild = !(fabs(value) <= 1e30) || *end == '#';
        if (is_wild && list == &r->normals)
            value = 0;
        else if (*end || is_wild)
            fail_at(&r->in, "a coordinate must be a number up to 1e30, not '%.40s'", word);
        list->items[list->count][axis] = value;
    }
    list->count++;
}

static const double *look_up(const reader *r, const triples *list, const char *what, long index) {
    long count = (long)list->count;
    if (index == 0 || index > count || index < -count)
        fail_at(&r->in, "there is no %s %ld: they count from 1, and %ld have come so far", what,
                index, count);
    return list->items[index > 0 ? index - 1 : count + index];
}

static corner read_corner(const reader *r, const char *word) {
    char *end;
    long vertex = strtol(word, &end, 10), normal = 0;
    bool has_vertex = end > word;
    for (int slashes = 0; slashes < 2 && *end == '/'; slashes++) {
        long index = strtol(end + 1, &end, 10);
        normal = slashes ? index : 0;
    }
    if (!has_vertex || *end)
        fail_at(&r->in, "a corner must be like 1, 1/2, 1//3 or 1/2/3, not '%.40s'", word);
    corner c = {0};
    memcpy(c.at, look_up(r, &r->vertices, "vertex", vertex), sizeof c.at);
    if (normal && r->normals.count) {
        const double *n = look_up(r, &r->normals, "normal", normal);
        c.normal = (float3){(float)n[0], (float)n[1], (float)n[2]};
    }
    return c;
}

static void read_face(reader *r) {
    static corner corners[MAX_CORNERS];
    int count = 0;
    for (const char *word; (word = next_field(r));) {
        if (count == MAX_CORNERS)
            fail_at(&r->in, "the face has more corners than the limit of %d", MAX_CORNERS);
        corners[count++] = read_corner(r, word);
    }
    if (count < 3)
        fail_at(&r->in, "a face needs three corners, and this has %d", count);
    if (r->result.count + count - 2 > MAX_TRIANGLES)
        fail_at(&r->in, "the mesh has more triangles than the limit of %d", MAX_TRIANGLES);
    add_polygon(&r->result, corners, count);
}

static void read_statement(reader *r, const char *keyword) {
    if (strcmp(keyword, "v") == 0)
        read_triple(r, &r->vertices);
    else if (strcmp(keyword, "vn") == 0)
        read_triple(r, &r->normals);
    else if (strcmp(keyword, "f") == 0 || strcmp(keyword, "fo") == 0)
        read_face(r);
    else if (strcmp(keyword, "surf") == 0 || strcmp(keyword, "call") == 0)
        fail_at(&r->in, "'%s' is not supported; export the model as one file of polygons", keyword);
}

mesh read_obj(const char *path) {
    reader r = {.in = open_lines(path)};
    while (take_line(&r)) {
        const char *keyword = next_word(&r.in);
        if (keyword)
            read_statement(&r, keyword);
    }
    if (r.result.count == 0)
        fail("'%s' has no faces: an OBJ mesh has lines like 'f 1 2 3'", path);
    close_lines(&r.in);
    free(r.vertices.items);
    free(r.normals.items);
    return r.result;
}
