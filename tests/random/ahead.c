/* ahead.c: the library's headers come first, since program.h takes names that they use. */
#include "cli/module/module.h"

#include "ahead.h"

br_status pretend_to_compile_ahead(const program *p, br_module *module) {
    br_ahead ahead = {.operations = p->has_operations ? ~0U : BR_VIEWS};
    for (size_t i = 0; i < p->actions.count; i++) {
        const action *a = &p->actions.items[i];
        if (a->type)
            BR_PUSH(p->arena, &ahead.types, a->type->name);
        for (int k = 0; k < MAX_PARAMETERS; k++)
            if (a->guises[k].type)
                BR_PUSH(p->arena, &ahead.types, a->guises[k].type->name);
    }
    br_ahead_target gpu = br_ahead_gpu("sm_90", 90);
    br_ahead_programs programs = {0};
    BR_TRY(br_rehearse(p->arena, &ahead, &gpu, module, &programs));
    br_text pack = {.arena = p->arena};
    br_pack_begin(&pack, gpu.name);
    for (size_t i = 0; i < programs.count; i++)
        br_pack_add(&pack, &programs.items[i].key, (br_bytes){"", 0});
    br_digest checksum = br_sha256(pack.data, pack.length);
    return br_precompiled_add((br_bytes){pack.data, pack.length}, &checksum);
}
