/* generate_statement.c: statements, as the IR's IF, BLOCK, LOOP and BREAK. */
#include "front/generate.h"

/* Longer chains of `else if` are laid out flat. */
enum { MOST_NESTED_ARMS = 8 };

static void gen_list(generator *g, const ast_list *list, bool is_declared);

/* `is_declared`: the variable exists already, and holds zeros. */
static void gen_declaration(generator *g, const ast_stmt *stmt, bool is_declared) {
    ast_symbol *symbol = stmt->symbol;
    const ast_expr *value = stmt->value;
    if (br_is_constant_data(symbol) || symbol->storage != STORAGE_LOCAL)
        return;
    bool is_sparse = value && value->kind == EXPR_AGGREGATE && symbol->type->has_array;
    if (!is_declared) {
        bool value_first = value && !is_sparse && !stmt->reads_itself;
        ir_inst **first = value_first ? br_gen_value(g, value) : NULL;
        br_gen_locate(g, stmt->at);
        place variable = br_gen_local(g, symbol, first, stmt->is_unwritten);
        br_gen_bind(g, symbol, (struct binding){.place = variable});
        if (value_first)
            return;
    }
    place variable = br_gen_symbol(g, symbol);
    for (int i = 0; is_sparse && i < value->count && !g->failed; i++)
        br_gen_store(g, variable, value->offsets[i], value->operands[i]->type->scalars,
                     br_gen_value(g, value->operands[i]));
    if (value && !is_sparse)
        br_gen_store(g, variable, 0, symbol->type->scalars, br_gen_value(g, value));
}

static void gen_if(generator *g, const ast_stmt *stmt) {
    int arms = 0;
    for (const ast_stmt *arm = stmt->body.first; arm; arm = arm->next)
        arms++;
    size_t depth = g->b.open.count;
    ir_inst *chain = arms > MOST_NESTED_ARMS ? br_ir_block(&g->b) : NULL;
    for (const ast_stmt *arm = stmt->body.first; arm && !g->failed; arm = arm->next) {
        ir_inst *condition = arm->value ? br_gen_value(g, arm->value)[0] : NULL;
        br_gen_locate(g, arm->at);
        ir_inst *branch = condition ? br_ir_if(&g->b, condition) : NULL;
        gen_list(g, &arm->body, false);
        if (branch && chain) {
            br_ir_break(&g->b, chain);
            br_ir_end(&g->b);
        } else if (branch) {
            br_ir_else(&g->b, branch);
        }
    }
    while (g->b.open.count > depth)
        br_ir_end(&g->b);
}

static void gen_loop_test(generator *g, const ast_stmt *stmt, ir_inst *loop) {
    if (stmt->value)
        br_ir_break_if(&g->b, br_ir_unary(&g->b, IR_NOT, br_gen_value(g, stmt->value)[0]), loop);
}

static void gen_loop(generator *g, const ast_stmt *stmt) {
    frame *f = g->frame;
    ir_inst *outer_break = f->break_target, *outer_continue = f->continue_target;
    ir_inst *loop = f->break_target = br_ir_loop(&g->b);
    loop->unroll = stmt->unroll;
    if (!stmt->tests_last)
        gen_loop_test(g, stmt, loop);
    if (stmt->has_continue)
        f->continue_target = br_ir_block(&g->b);
    gen_list(g, &stmt->body, false);
    if (stmt->has_continue)
        br_ir_end(&g->b);
    if (stmt->step)
        br_gen_value(g, stmt->step);
    if (stmt->tests_last)
        gen_loop_test(g, stmt, loop);
    br_ir_end(&g->b);
    f->break_target = outer_break;
    f->continue_target = outer_continue;
}

/* `so_far`, or the selector equals one of the section's labels. */
static ir_inst *or_matches(generator *g, ir_inst *so_far, const ast_stmt *section,
                           ir_inst *selector) {
    for (size_t i = 0; i < section->labels.count && br_gen_step(g); i++) {
        ir_inst *label = br_ir_bits(&g->b, selector->type, section->labels.items[i]->bits);
        so_far = br_ir_binary(&g->b, IR_OR, so_far, br_ir_binary(&g->b, IR_EQ, selector, label));
    }
    return so_far;
}

/* Whether the open list runs on past its end. A last BREAK from `block` says that it does not,
 * and is then not needed. */
static bool falls_through(generator *g, const ir_inst *block) {
    ir_list *list = g->b.list;
    if (!list->last || list->last->op != IR_BREAK)
        return true;
    if (list->last->ref == block) {
        ir_list kept = {0};
        for (ir_inst *inst = list->first, *next; inst != list->last; inst = next) {
            next = inst->next;
            br_ir_append(&kept, inst);
        }
        *list = kept;
    }
    return false;
}

/* A variable that is declared in one section is visible in the later ones. */
static void declare_ahead(generator *g, const ast_stmt *section) {
    for (const ast_stmt *stmt = section->body.first; stmt && br_gen_step(g); stmt = stmt->next)
        if (stmt->kind == STMT_DECLARE)
            gen_declaration(g, &(ast_stmt){.at = stmt->at, .symbol = stmt->symbol}, false);
}

/* Each section is an IF, taken if one of its labels matches or the one before it runs into it. */
static void gen_switch(generator *g, const ast_stmt *stmt) {
    ir_inst *selector = br_gen_value(g, stmt->value)[0];
    ir_inst *never = br_ir_int(&g->b, IR_BOOL, 0), *any_label = never, *taken = never;
    for (const ast_stmt *section = stmt->body.first; section; section = section->next) {
        declare_ahead(g, section);
        if (stmt->is_default)
            any_label = or_matches(g, any_label, section, selector);
    }
    ir_inst *outer_break = g->frame->break_target;
    ir_inst *block = g->frame->break_target = br_ir_block(&g->b);
    for (const ast_stmt *section = stmt->body.first; section && !g->failed;
         section = section->next) {
        if (section->labels.count == 0 && !section->is_default)
            continue;
        br_gen_locate(g, section->at);
        taken = or_matches(g, taken, section, selector);
        if (section->is_default)
            taken = br_ir_binary(&g->b, IR_OR, taken, br_ir_unary(&g->b, IR_NOT, any_label));
        br_ir_if(&g->b, taken);
        gen_list(g, &section->body, true);
        taken = falls_through(g, block) ? taken : never;
        br_ir_end(&g->b);
    }
    br_ir_end(&g->b);
    g->frame->break_target = outer_break;
}

static void gen_return(generator *g, const ast_stmt *stmt) {
    frame *f = g->frame;
    ir_inst **value = stmt->value ? br_gen_value(g, stmt->value) : NULL;
    if (!f->exit) {
        f->last_value = value;
        return;
    }
    if (value)
        br_gen_store(g, f->result, 0, f->result.type->scalars, value);
    br_ir_break(&g->b, f->exit);
}

static void gen_list(generator *g, const ast_list *list, bool is_declared) {
    g->depth++;
    for (const ast_stmt *stmt = list->first; stmt && br_gen_step(g); stmt = stmt->next) {
        br_gen_locate(g, stmt->at);
        switch (stmt->kind) {
        case STMT_EXPRESSION: br_gen_value(g, stmt->value); break;
        case STMT_DECLARE: gen_declaration(g, stmt, is_declared); break;
        case STMT_IF: gen_if(g, stmt); break;
        case STMT_LOOP: gen_loop(g, stmt); break;
        case STMT_SWITCH: gen_switch(g, stmt); break;
        case STMT_BREAK: br_ir_break(&g->b, g->frame->break_target); break;
        case STMT_CONTINUE: br_ir_break(&g->b, g->frame->continue_target); break;
        case STMT_RETURN: gen_return(g, stmt); break;
        case STMT_DISCARD:
            br_ir_set(&g->b, g->discarded, br_ir_int(&g->b, IR_BOOL, 1));
            br_ir_break(&g->b, g->kernel_exit);
            break;
        default: gen_list(g, &stmt->body, false);
        }
    }
    g->depth--;
}

ir_inst **br_gen_body(generator *g, const ast_function *function) {
    frame f = {0}, *caller = g->frame;
    g->frame = &f;
    if (function->returns_early) {
        f.result = br_gen_variable(g, function->name, function->result, NULL);
        f.exit = br_ir_block(&g->b);
    }
    gen_list(g, &function->body, false);
    g->frame = caller;
    if (!function->returns_early)
        return f.last_value ? f.last_value : br_gen_zeros(g, function->result);
    falls_through(g, f.exit);
    br_ir_end(&g->b);
    return br_gen_load(g, f.result);
}
