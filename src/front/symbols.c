/* symbols.c: a unit's __device__ and __constant__ variables, as the devices will hold them. */
#include "front/outline.h"

enum { MAX_CONSTANT_BYTES = 64 << 10 };

static ir_symbol describe(br_parser *p, const ast_symbol *symbol, const specifiers *s) {
    return (ir_symbol){.name = symbol->name,
                       .location = {symbol->at->file, symbol->at->line},
                       .size = symbol->type->size,
                       .is_constant = symbol->storage == STORAGE_CONSTANT,
                       .is_managed = s->managed_word != NULL,
                       .initial = symbol->data ? br_data_bytes(p->arena, symbol->type, symbol->data)
                                               : NULL};
}

static void add_symbol(br_parser *p, br_unit *unit, file_name *global, int64_t *constant_bytes) {
    ast_symbol *symbol = br_resolve(p, global, global->at);
    const specifiers *s = &global->decl->specifiers;
    if (s->global_word)
        br_reject(p, s->global_word, "only a function can be __global__");
    if (symbol->storage < STORAGE_DEVICE)
        return;
    if (s->extern_word && !symbol->data)
        br_reject_feature(p, s->extern_word, "variables that another file defines",
                          "define it here, without 'extern'");
    if (symbol->storage == STORAGE_CONSTANT && *constant_bytes <= MAX_CONSTANT_BYTES) {
        *constant_bytes =
            br_round_up(*constant_bytes, br_type_alignment(symbol->type, p->is_cuda)) +
            symbol->type->size;
        if (*constant_bytes > MAX_CONSTANT_BYTES) {
            br_reject(p, symbol->at,
                      "with '%s' this file has %lld bytes of constant memory, and the limit is %d",
                      symbol->name, (long long)*constant_bytes, MAX_CONSTANT_BYTES);
            BR_HINT(p, "make large tables __device__");
        }
    }
    symbol->slot = (int)unit->symbols.count;
    BR_PUSH(p->arena, &unit->symbols, describe(p, symbol, s));
}

void br_collect_symbols(br_parser *p, br_unit *unit) {
    int64_t constant_bytes = 0;
    size_t next = 0;
    for (size_t i = 0; i < p->declarations.count; i++) {
        const file_decl *decl = p->declarations.items[i];
        if (!decl->is_device)
            continue;
        int first = (int)unit->symbols.count;
        for (; next < p->device_names.count && p->device_names.items[next]->decl == decl; next++)
            add_symbol(p, unit, p->device_names.items[next], &constant_bytes);
        BR_PUSH(p->arena, &unit->symbol_decls,
                (br_symbol_decl){decl->span, first, (int)unit->symbols.count - first});
    }
}
