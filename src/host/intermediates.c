/* intermediates.c: finds the call that reads a stream for the last time, and lets it spend the
 * stream. What only passes from one kernel to the next is then not stored, though it is in scope.
 *
 * That is certain if each mention of the stream is a whole argument of a kernel call, these calls
 * are statements of one block, and no jump can land among them. If the stream is declared outside
 * that block, which may run again, the first of them must overwrite it. */
#include "host/walk.h"

#include <string.h>

enum {
    SPENDABLE_ARGUMENTS = 64,
    DEEPEST_SCOPE = 32 /* a token is read again for each enclosing block that has such streams */
};

typedef struct spending_call {
    size_t name;
    uint64_t spent;
} spending_call;

typedef struct intermediate {
    int mentions; /* the declaration, and those in such calls */
    int labels;   /* the function's count where the stream's elements begin */
    size_t block; /* the brace before the calls */
    bool is_refused;
    spending_call *first, *last;
    uint64_t inputs; /* a bit for each input of the last call that is this stream */
} intermediate;

void br_walk_follow_stream(walker *w, const c_declarator *declarator) {
    c_symbol *symbol = symbol_at(w, declarator->place);
    if (!symbol || w->is_brookgpu || w->scopes.depth > DEEPEST_SCOPE)
        return;
    symbol->intermediate = BR_NEW(w->arena, intermediate, 1);
    *symbol->intermediate = (intermediate){.mentions = 1, .labels = w->jumps.label_count};
}

/* The stream that an argument consists of, if it is followed and is this function's own. */
static c_symbol *followed_argument(const walker *w, size_t at) {
    c_symbol *symbol = is_among(w, at + 1, ", )") ? symbol_at(w, at) : NULL;
    return symbol && symbol->intermediate && symbol->depth >= w->jumps.depth ? symbol : NULL;
}

static size_t next_argument(const walker *w, size_t at, size_t close) {
    while (at < close && !is_at(w, at, ","))
        at = after(w, at);
    return at + 1;
}

/* A comma between `?` and `:` counts as well, so that such a call is not followed. */
static int count_arguments(const walker *w, size_t open) {
    int count = 0;
    for (size_t at = open + 1; at < w->partner[open]; at = next_argument(w, at, w->partner[open]))
        count++;
    return count;
}

static void note_argument(walker *w, const c_symbol *stream, size_t block, spending_call *call,
                          const br_kernel_decl *decl, int index) {
    intermediate *it = stream->intermediate;
    const ir_param *param = &decl->kernel->params[index];
    bool overwrites =
        param->kind == IR_PARAM_OUTPUT && decl->is_definition && !param->reads_previous;
    if (!it->block) {
        it->block = block;
        it->first = call;
        if (stream->depth != w->scopes.depth)
            it->labels = w->jumps.label_count;
    }
    it->is_refused |= it->block != block || it->labels != w->jumps.label_count ||
                      (call == it->first && stream->depth != w->scopes.depth && !overwrites);
    if (call != it->last)
        it->inputs = 0;
    if (param->kind == IR_PARAM_INPUT && index < SPENDABLE_ARGUMENTS)
        it->inputs |= UINT64_C(1) << index;
    it->last = call;
    it->mentions++;
}

void br_walk_note_statement(walker *w, size_t block, size_t first) {
    const c_symbol *callee = symbol_at(w, first);
    if (!callee || callee->kind != SYMBOL_KERNEL || !callee->kernel->kernel || callee->hidden ||
        !is_at(w, first + 1, "("))
        return;
    size_t close = w->partner[first + 1], at = first + 2;
    /* After anything else, such as `for (;;) [[attribute]]`, it is part of another statement. */
    if (!is_among(w, first - 1, "; { }") || !is_at(w, close + 1, ";") ||
        count_arguments(w, first + 1) != callee->kernel->kernel->param_count)
        return;
    spending_call *call = BR_NEW(w->arena, spending_call, 1);
    call->name = first;
    for (int i = 0; at < close; i++) {
        const c_symbol *stream = followed_argument(w, at);
        if (stream)
            note_argument(w, stream, block, call, callee->kernel, i);
        at = next_argument(w, at, close);
    }
}

static bool may_be_spent(const c_symbol *symbol) {
    const intermediate *it = symbol->intermediate;
    return it && it->inputs && !it->is_refused;
}

/* A statement may run again with no label: by longjmp or setcontext, or on OpenMP's threads. */
static bool may_repeat_unseen(const walker *w, size_t block) {
    static const char *const signs[] = {"setjmp", "getcontext", "swapcontext", "pragma"};
    const char *text = token_at(w, block)->text, *end = token_at(w, w->partner[block])->text;
    for (size_t i = 0; i < BR_COUNTOF(signs); i++)
        if (memmem(text, (size_t)(end - text), signs[i], strlen(signs[i])))
            return true;
    return false;
}

/* By tokens, since the walk passes over what it does not understand. A name of an inner block
 * counts too, which is safe. */
static void take_off_mentions(const walker *w, size_t block) {
    for (size_t at = block + 1; at < w->partner[block]; at++) {
        if (token_at(w, at)->kind != TOKEN_NAME || is_among(w, at - 1, ". ->"))
            continue;
        const c_symbol *symbol = symbol_at(w, at);
        if (symbol && symbol->intermediate && symbol->depth == w->scopes.depth)
            symbol->intermediate->mentions--;
    }
}

void br_walk_spend_streams(walker *w, size_t block) {
    const c_symbol *symbol = w->scopes.latest;
    while (symbol->depth == w->scopes.depth && !may_be_spent(symbol))
        symbol = symbol->declared_before;
    if (w->gave_up || symbol->depth != w->scopes.depth || may_repeat_unseen(w, block))
        return;
    take_off_mentions(w, block);
    for (; symbol->depth == w->scopes.depth; symbol = symbol->declared_before) {
        const intermediate *it = symbol->intermediate;
        if (!may_be_spent(symbol) || it->mentions != 0)
            continue;
        it->last->spent |= it->inputs;
        br_walk_open_kernel_call(w, it->last->name, it->last->spent);
    }
}
