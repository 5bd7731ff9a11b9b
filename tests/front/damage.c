/* damage.c: valid source, cut short or with tokens changed at random, either compiles to IR that
 * the verifier accepts or gets a diagnostic. DAMAGE_ROUNDS sets the length of the run. */
#include "compile.h"

#include "base/error.h"
#include "base/hash.h"

#include <stdlib.h>

enum { DEFAULT_ROUNDS = 600 };

static size_t pick(uint64_t *state, size_t count) {
    *state = br_hash_word(*state, 1);
    return (size_t)(*state >> 16) % count;
}

typedef struct trial {
    const char *path;
    bool is_brookgpu;
    br_tokens tokens;
    uint64_t seed;
    int compiled;
} trial;

static br_status try_damaged(br_arena *arena, void *data) {
    trial *t = data;
    size_t count = t->tokens.count;
    br_token *tokens = BR_NEW(arena, br_token, count);
    memcpy(tokens, t->tokens.items, count * sizeof *tokens);
    for (size_t changes = 1 + pick(&t->seed, 2); changes > 0; changes--) {
        size_t at = pick(&t->seed, count), other = pick(&t->seed, count), way = pick(&t->seed, 8);
        /* A near token of the same kind often keeps the source valid, and reaches the generator. */
        for (int tries = 0;
             way > 2 && tries < 50 && (!tries || tokens[other].kind != tokens[at].kind); tries++)
            other = (at + count - pick(&t->seed, 40) % count) % count;
        if (way == 0)
            count = at + 1;
        else if (way == 1)
            tokens[at].length = 0;
        else
            tokens[at] = tokens[other];
    }
    br_text text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        br_text_append(&text, tokens[i].text, (size_t)tokens[i].length);
        br_text_add(&text, br_token_is(&tokens[i], ";") ? "\n" : " ");
    }
    br_status status = compile(arena, (br_source){.path = t->path, .text = text.data},
                               &(compiled){.unit.is_brookgpu = t->is_brookgpu});
    if (status != BR_OK && (status != BR_ERROR_SOURCE || !strstr(br_error_message(), ": error: ")))
        FAIL("%s\n%s", text.data, br_error_message());
    t->compiled += status == BR_OK;
    return BR_OK;
}

TEST_WITH_ARENA(damaged_source_compiles_or_is_diagnosed) {
    static const struct {
        const char *path;
        bool is_brookgpu;
    } files[] = {{TESTS "/language/facts.br", false},   {TESTS "/language/like_c.br", false},
                 {TESTS "/language/streams.br", false}, {TESTS "/language/blocks.cu", false},
                 {TESTS "/language/blocks.br", false},  {TESTS "/language/outputs.br", false},
                 {TESTS "/language/outputs.br", true},  {TESTS "/language/old_facts.br", true}};
    const char *setting = getenv("DAMAGE_ROUNDS");
    long rounds = setting ? strtol(setting, NULL, 10) : DEFAULT_ROUNDS;
    for (size_t i = 0; i < BR_COUNTOF(files); i++) {
        compiled whole = {.unit.is_brookgpu = files[i].is_brookgpu};
        CHECK_OK(compile(arena, (br_source){.path = files[i].path}, &whole));
        trial t = {.path = files[i].path,
                   .is_brookgpu = files[i].is_brookgpu,
                   .tokens = whole.tokens,
                   .seed = i + 1};
        for (long round = 0; round < rounds / (1 + (long)whole.tokens.count / 4000); round++)
            CHECK_OK(br_with_arena(try_damaged, &t));
        CHECK(t.compiled > 0);
    }
}
