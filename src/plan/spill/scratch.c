#include "plan/spill/scratch.h"

#include "base/error.h"
#include "plan/backing.h"

#include <stdlib.h>

struct br_scratch {
    br_store store, *file;
    br_scratch *next, **link;
};

static br_status read_scratch(br_store *store, const br_box *box, void *data) {
    br_store *file = ((br_scratch *)store)->file;
    return file->kind->read(file, box, data);
}

static br_status write_scratch(br_store *store, const br_box *box, const void *data) {
    br_store *file = ((br_scratch *)store)->file;
    return file->kind->write(file, box, data);
}

static void destroy_scratch(br_store *store) {
    br_scratch *s = (br_scratch *)store;
    if ((*s->link = s->next))
        s->next->link = s->link;
    br_store_drop(s->file);
    free(s);
}

br_status br_scratch_create(br_scratch **list, const br_box *box, int element_size,
                            br_store **store) {
    static const br_store_kind kind = {read_scratch, write_scratch, destroy_scratch};
    br_store *file;
    BR_TRY(br_backing_scratch(box, element_size, &file));
    br_scratch *made = malloc(sizeof *made);
    if (!made) {
        br_store_drop(file);
        return BR_FAIL_MEMORY();
    }
    *made = (br_scratch){{&kind, 1, .is_private = true}, file, *list, list};
    if (made->next)
        made->next->link = &made->next;
    *list = made;
    *store = &made->store;
    return BR_OK;
}

void br_scratch_freeze(br_scratch *list) {
    for (; list; list = list->next)
        list->store.is_private = false;
}
