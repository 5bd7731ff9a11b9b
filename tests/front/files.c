/* files.c: source as people save it, at the paths that they give it, compiles to the same IR. */
#include "compile.h"

#include "base/error.h"

#include <sys/stat.h>
#include <unistd.h>

#define KERNEL                                                                                     \
    "// scales\nkernel void k(float x<>, out float r<>) {\n    r = x * 1.5; /* note */\n}\n"
#define NO_COMPILER "/no/such/compiler"

static const char *replaced(br_arena *arena, const char *text, const char *from, const char *to) {
    br_text out = {.arena = arena};
    for (const char *at; (at = strstr(text, from)); text = at + strlen(from))
        br_text_printf(&out, "%.*s%s", (int)(at - text), text, to);
    br_text_add(&out, text);
    return out.data;
}

static void save(const char *path, const char *text) {
    CHECK_OK(br_write_file(path, text, strlen(text)));
}

static void check_same_as_clean(br_arena *arena, br_source source) {
    const char *clean = ir_of(arena, (br_source){.path = "clean.br", .text = KERNEL});
    if (strcmp(ir_of(arena, source), clean) != 0)
        FAIL("'%s' gives other IR", source.path);
}

static void try_variants(br_arena *arena, const char *text, const char *compiler) {
    const char *const variants[] = {
        br_format(arena, "\xEF\xBB\xBF%s", text),
        replaced(arena, text, "\n", "\r\n"),
        replaced(arena, text, "\n", "\r"),
        replaced(arena, text, " ", "\t"),
        replaced(arena, text, " ", "\xC2\xA0"),
        replaced(arena, text, " ", "\xA0"),
        replaced(arena, text, "note", "na\xEFve \xE2\x80\x9Cquoted\xE2\x80\x9D don't"),
        replaced(arena, text, "float", "flo\\\r\nat"),
        replaced(arena, text, "scales", "goes on \\\n here"),
        replaced(arena, text, "}\n", "} // no newline"),
        replaced(arena, text, "}\n", "}\r\n\x1A"),
    };
    br_source source = {.path = "saved.br", .compiler = compiler};
    for (size_t i = 0; i < BR_COUNTOF(variants); i++) {
        save(source.path, variants[i]);
        check_same_as_clean(arena, source);
    }
    for (int high = 0; high < 2; high++) {
        size_t size = 2 * strlen(text) + 2;
        char *wide = BR_NEW(arena, char, size);
        wide[high] = '\xFE';
        wide[!high] = '\xFF';
        for (size_t i = 0; text[i]; i++)
            wide[2 + 2 * i + !high] = text[i];
        for (size_t skipped = 0; skipped <= 2; skipped += 2) {
            CHECK_OK(br_write_file(source.path, wide + skipped, size - skipped));
            check_same_as_clean(arena, source);
        }
    }
}

static void try_paths(br_arena *arena) {
    static const char *const folders[] = {"-dash", "a b",   "q\"uo'te\\s",
                                          "@at",   "=sign", "\xC3\xA9"};
    save("gain.h", "#error the working folder comes after the source's own\n");
    for (size_t i = 0; i < BR_COUNTOF(folders); i++) {
        CHECK(mkdir(folders[i], 0700) == 0);
        const char *path = br_format(arena, "%s/%s.br", folders[i], folders[i]);
        save(br_format(arena, "%s/gain.h", folders[i]), "\xEF\xBB\xBF#define GAIN 1.5\r\n");
        save(path,
             br_format(arena, "#include \"gain.h\"\n%s", replaced(arena, KERNEL, "1.5", "GAIN")));
        check_same_as_clean(arena, (br_source){.path = path});
        save(path, "#include \"gain.h\"\r\nkernel void k(out float r<>) { r =   GAIN *  y; }");
        CHECK_ERROR(compile(arena, (br_source){.path = path}, NULL), BR_ERROR_SOURCE,
                    br_format(arena, "%s:2:46: error: unknown name 'y'", path));
    }
}

static br_status in_folder(br_arena *arena, const char *folder, void *unused) {
    (void)unused;
    CHECK(chdir(folder) == 0);
    try_variants(arena, KERNEL, NO_COMPILER);
    try_variants(arena, "#define UNUSED 1\n" KERNEL, NULL);
    try_paths(arena);
    save("helper.h", "\nkernel float h() { return   y; }\n");
    CHECK_ERROR(compile_text("#include \"helper.h\"\n"), BR_ERROR_SOURCE, "helper.h:2:29: error");
    CHECK(chdir("/") == 0);
    return BR_OK;
}

TEST_WITH_ARENA(saved_variants_and_odd_paths) {
    CHECK_OK(br_with_temp_dir(arena, in_folder, NULL));
}

TEST(continued_lines_keep_their_numbers) {
    CHECK_ERROR(compile_text("kernel void k(out fl\\\noat r<>) \\\n{ r = \\\n y; }"),
                BR_ERROR_SOURCE, "test.br:4:2: error");
}

TEST_WITH_ARENA(options_reach_the_preprocessor) {
    check_same_as_clean(arena, (br_source){.path = "defined.br",
                                           .text = replaced(arena, KERNEL, "1.5", "GAIN"),
                                           .options = (const char *[]){"-DGAIN=1.5", NULL}});
}

TEST_WITH_ARENA(failures_name_their_cause) {
    CHECK_ERROR(compile(arena, (br_source){.path = "/no/such.br"}, NULL), BR_ERROR_FILE, "such.br");
    CHECK_ERROR(compile(arena, (br_source){.path = "/"}, NULL), BR_ERROR_FILE, "cannot read");
    CHECK_ERROR(compile_text("\n#include \"absent.h\"\n"), BR_ERROR_SOURCE, "test.br:2:");
    CHECK_CONTAINS(br_error_message(), "absent.h");
    br_source source = {.path = "a.br", .text = "#define A\n", .compiler = NO_COMPILER};
    CHECK_ERROR(compile(arena, source, NULL), BR_ERROR_COMPILER, NO_COMPILER);
    source.compiler = "false";
    CHECK_ERROR(compile(arena, source, NULL), BR_ERROR_COMPILER, "failed with status 1");
}
