#include "plan/spill/homes.h"

#include "plan/spill/host.h"
#include "plan/spill/operands.h"

/* Of a source that ends: a holding outside the pools that could become the value's. */
static br_holding *spare_holding(const br_wiring *wiring, int wire, const br_value *value) {
    const br_value *source = br_source_of(wiring, wire);
    if (!br_source_ends(wiring, wire) || source->element_size != value->element_size ||
        !br_shape_equal(&source->shape, &value->shape))
        return NULL;
    for (br_holding *holding = source->holdings; holding; holding = holding->next) {
        bool is_free = holding->wrap ? holding->wrap == value->destination
                                     : holding->store && br_can_write_over(holding);
        if (is_free && br_shape_equal(&holding->box.shape, &value->shape))
            return holding;
    }
    return NULL;
}

static bool is_lent(const br_home *homes, int count, const br_value *source) {
    for (int i = 0; i < count; i++)
        if (homes[i].lender == source)
            return true;
    return false;
}

/* A step's outputs are copied home after it has read its inputs, and later steps read others. */
static bool borrow(const br_wiring *wiring, int wire, br_home *homes) {
    bool is_target = wiring->wires[wire].role == BR_WIRE_TARGET;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (is_target ? i != wire : wiring->wires[i].role != BR_WIRE_INPUT)
            continue;
        br_holding *spare = spare_holding(wiring, i, wiring->values[wire]);
        if (spare && !is_lent(homes, wire, spare->value)) {
            homes[wire] = (br_home){spare, spare->value};
            return true;
        }
    }
    return false;
}

static br_status find_home(br_graph *graph, const br_wiring *wiring, int wire,
                           const br_sizing *sizing, bool may_borrow, br_home *homes) {
    br_value *value = wiring->values[wire];
    br_wire_role role = wiring->wires[wire].role;
    br_holding **home = &homes[wire].holding;
    br_box box = role == BR_WIRE_TARGET   ? br_whole_box(value)
                 : role == BR_WIRE_RESULT ? sizing->course.result_box
                                          : sizing->course.box;
    br_wrap *wrap = br_shape_equal(&box.shape, &value->shape) ? value->destination : NULL;
    if (sizing->is_whole[wire])
        return br_value_allocate(graph, value, &box, home);
    if (value->sink && role != BR_WIRE_TARGET && sizing->course.kind == wiring->kind)
        return br_value_add_store(value, &box, value->sink, home);
    if (wrap && !wrap->occupant)
        BR_TRY(br_value_add_holding(graph, value, &box, wrap, home));
    else if (may_borrow && (role == BR_WIRE_TARGET || !sizing->writes_at_home) &&
             borrow(wiring, wire, homes))
        return BR_OK;
    else
        BR_TRY(br_value_add_on_host(graph, value, &box, home));
    return role == BR_WIRE_TARGET ? br_holding_fill(graph, *home, br_source_of(wiring, wire))
                                  : BR_OK;
}

br_status br_find_homes(br_graph *graph, const br_wiring *wiring, const br_sizing *sizing,
                        bool may_borrow, br_home *homes) {
    for (int i = 0; i < wiring->group.wire_count; i++) {
        br_wire_role role = wiring->wires[i].role;
        homes[i] = (br_home){0};
        if (role >= BR_WIRE_OUTPUT && !br_is_vout(wiring, i) &&
            !(role == BR_WIRE_TARGET && sizing->is_whole[i]))
            BR_TRY(find_home(graph, wiring, i, sizing, may_borrow, homes));
    }
    return BR_OK;
}

/* Room that is never filled takes no pages, as long as it is not pinned. Growing by half keeps the
 * holdings few. */
static br_status add_room(br_graph *graph, br_value *vout, br_home *home, int64_t wanted) {
    br_box box = {{home->pushed}, {{br_max(wanted, home->pushed / 2), 1, 1, 1}}};
    br_store *store;
    BR_TRY(br_spill_store_create(graph, NULL, &box, vout->element_size, &store));
    home->room = box.shape.extent[0];
    box.shape.extent[0] = 0;
    br_status status = br_value_add_store(vout, &box, store, &home->holding);
    br_store_drop(store);
    return status;
}

br_status br_push_home(br_graph *graph, br_value *vout, br_home *home, br_buffer *pushes,
                       int64_t count, int64_t expected) {
    if (count == 0)
        return BR_OK;
    if (count > home->room)
        BR_TRY(add_room(graph, vout, home, count + br_min(expected + expected / 16, 64 * count)));
    br_holding step = {{{home->pushed}, {{count, 1, 1, 1}}}, graph->here, pushes, .value = vout};
    home->holding->box.shape.extent[0] += count;
    home->room -= count;
    home->pushed += count;
    return br_copy_pushes(graph, home->holding, &step);
}

void br_settle_homes(const br_wiring *wiring, const br_home *homes) {
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (homes[i].lender)
            br_value_take_holding(wiring->values[i], homes[i].lender, homes[i].holding);
        if (br_is_vout(wiring, i))
            wiring->values[i]->shape = (br_shape){{homes[i].pushed, 1, 1, 1}};
    }
}
