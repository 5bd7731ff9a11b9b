/* functions.c: finds what a name calls. Files are read anew for each call of arrayfun, so an edit
 * always shows; an unchanged file gives the same kernel text, which is compiled only once. */
#include "compiler.h"

#include <errno.h>
#include <stdio.h>

static af_unit *add_unit(af_compiler *c, const char *source, const char *text, size_t size) {
    af_unit *unit = AF_NEW(af_unit);
    af_token *tokens = af_lex(text, size, (af_place){source, 1});
    *unit = (af_unit){source, tokens, af_outline(tokens), c->units};
    return c->units = unit;
}

static const af_unit *known_unit(const af_compiler *c, const char *source) {
    const af_unit *unit = c->units;
    while (unit && !af_is(unit->source, source))
        unit = unit->next;
    return unit;
}

static const af_unit *load_file(af_compiler *c, const char *path, af_place place) {
    const af_unit *known = known_unit(c, path);
    if (known)
        return known;
    char *text = mxMalloc(AF_MAX_BYTES + 2);
    FILE *file = fopen(path, "rb");
    if (!file)
        AF_REFUSE(place, "cannot read %s: %s", path, strerror(errno));
    size_t size = fread(text, 1, AF_MAX_BYTES + 1, file);
    bool has_failed = ferror(file);
    fclose(file);
    if (has_failed)
        AF_REFUSE(place, "cannot read %s", path);
    text[size] = 0;
    const af_unit *unit = add_unit(c, path, text, size);
    mxFree(text);
    return unit;
}

/* Octave prints a function's 0x10 and 0b10 as 10. Only the file that it came from tells. */
static void check_printed(const af_token *printed, const af_unit *origin) {
    for (const af_token *t = origin->tokens; t; t = t->next) {
        if (t->kind != AF_T_NUMBER || t->text[0] != '0' || !strpbrk(t->text, "xXbB"))
            continue;
        for (const af_token *p = printed; p; p = p->next)
            if (af_is(p->text, t->text + 2))
                AF_REFUSE(t->place,
                          "Octave gives %.60s as %.60s in the text of anonymous and command-line "
                          "functions; write it in decimal",
                          t->text, p->text);
    }
}

static const af_function *function_of(const char *name, const af_unit *unit,
                                      af_definition *definition, af_place place) {
    if (unit && !definition)
        AF_REFUSE(place, "%s is not a function file", unit->source);
    af_function *function = AF_NEW(af_function);
    *function = unit ? (af_function){af_format("'%s'", name), af_parse_definition(definition), unit}
                     : (af_function){name};
    return function;
}

static af_definition *subfunction(const af_unit *unit, const char *name) {
    af_definition *sub = unit && unit->functions ? unit->functions->next : NULL;
    while (sub && !af_is(sub->name, name))
        sub = sub->next;
    return sub;
}

static const af_unit *load_text(af_compiler *c, const char *name, const char *text,
                                const char *script, af_place place) {
    const af_unit *unit = known_unit(c, name);
    if (unit)
        return unit;
    unit = add_unit(c, name, text, strlen(text));
    if (*script)
        check_printed(unit->tokens, load_file(c, script, place));
    return unit;
}

const af_function *af_find_function(af_compiler *c, const af_unit *from, const char *name,
                                    af_place place) {
    af_definition *sub = subfunction(from, name);
    if (sub)
        return function_of(name, from, sub, place);

    mxArray *args[] = {mxCreateString(name), mxCreateString(from ? from->source : "")}, *found[3];
    mexCallMATLAB(3, found, 2, args, "__brook_find_function__");
    const char *kind = text_of(found[0]), *path = text_of(found[1]);
    if (af_is(kind, "none"))
        AF_REFUSE(place, "'%.60s' is undefined", name);
    if (af_is(kind, "foreign"))
        AF_REFUSE(place, "'%s' is compiled code, which is not supported", name);
    if (af_is(kind, "built-in") || (af_is(kind, "library") && af_is_builtin(name)))
        return function_of(name, NULL, NULL, place);
    const af_unit *unit = af_is(kind, "text") ? load_text(c, name, text_of(found[2]), path, place)
                                              : load_file(c, path, place);
    return function_of(name, unit, unit->functions, place);
}

const af_function *af_named_function(af_compiler *c, const char *name, const char *path) {
    af_place place = {af_format("@%.60s", name)};
    if (!*path)
        return af_find_function(c, NULL, name, place);
    const af_unit *unit = load_file(c, path, place);
    af_definition *sub = subfunction(unit, name);
    if (!sub && !strstr(path, af_format("/%s.m", name)))
        AF_REFUSE(place, "%s no longer has this function", path);
    return function_of(name, unit, sub ? sub : unit->functions, place);
}

af_function *af_anonymous_function(af_compiler *c, const char *text, const char *path) {
    af_place place = {af_format("%.60s%s", text, strlen(text) > 60 ? " ..." : "")};
    af_parser p = {.token = af_lex(text, strlen(text), place)};
    const af_unit *origin = *path ? load_file(c, path, place) : NULL;
    if (origin)
        check_printed(p.token, origin);
    af_function *function = AF_NEW(af_function);
    *function = (af_function){"the anonymous function", af_parse_expression(&p), origin};
    if (p.token->kind != AF_T_END || function->definition->kind != AF_LAMBDA)
        af_unexpected(&p);
    return function;
}
