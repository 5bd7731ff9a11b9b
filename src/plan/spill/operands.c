#include "plan/spill/operands.h"

#include "base/error.h"
#include "plan/reach.h"

#include <stdlib.h>

int64_t br_use_sources(const br_graph *graph, const br_wiring *wiring) {
    int64_t bytes = 0;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        const br_value *source = br_source_of(wiring, i);
        for (br_holding *holding = source ? source->holdings : NULL; holding;
             holding = holding->next) {
            if (!holding->buffer || holding->station != graph->here)
                continue;
            if (holding->used != graph->turn && !holding->buffer->is_extra)
                bytes += holding->buffer->size;
            br_holding_use(graph, holding);
        }
    }
    return bytes;
}

bool br_bind_in_place(const br_graph *graph, const br_value *value, const br_part *part,
                      br_binding *binding) {
    for (const br_holding *holding = value->holdings; holding; holding = holding->next)
        if (br_flow_reaches(graph, holding) && br_bind_part(holding, part, binding))
            return true;
    return false;
}

br_status br_find_reach_of_part(const br_graph *graph, const br_wiring *wiring, const br_part *part,
                                br_box *reach) {
    br_box boxes[BR_MAX_PART_BOXES];
    int count = br_part_boxes(part, boxes), wires = wiring->group.wire_count;
    BR_TRY(br_find_reach(graph, wiring, boxes, reach));
    br_box *more = count > 1 ? calloc((size_t)wires, sizeof *more) : NULL;
    br_status status = count > 1 && !more ? BR_FAIL_MEMORY() : BR_OK;
    for (int box = 1; box < count && status == BR_OK; box++) {
        status = br_find_reach(graph, wiring, &boxes[box], more);
        for (int i = 0; i < wires && status == BR_OK; i++)
            if (br_is_indexed(&wiring->wires[i]))
                reach[i] = br_box_around_both(&reach[i], &more[i], &wiring->values[i]->shape);
    }
    free(more);
    return status;
}
