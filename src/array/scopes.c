/* scopes.c: who releases an array. Scopes belong to a thread, but another may release an array of
 * theirs, which is why the lists have a lock. */
#include "array/array.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local br_scope *innermost;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

void br_array_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static void guard_forks(void) {
    pthread_atfork(take_lock, br_array_unlock, br_array_unlock);
}

void br_array_lock(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    take_lock();
}

static void leave_list(br_link *link) {
    if (!link->next)
        return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    *link = (br_link){0};
}

static void join_list(br_link *list, br_link *link) {
    *link = (br_link){list, list->next};
    list->next->previous = link;
    list->next = link;
}

void br_array_join_scope(br_array *a) {
    if (!innermost)
        return;
    br_array_lock();
    join_list(&innermost->arrays, &a->link);
    br_array_unlock();
}

br_array *br_array_keep(br_array *a) {
    if (!a)
        return NULL;
    br_array_lock();
    leave_list(&a->link);
    br_array_unlock();
    return a;
}

const char *br_array_operation(void) {
    return innermost ? innermost->operation : NULL;
}

void br_array_enter(br_scope *scope, const char *operation) {
    const char *outer = br_array_operation();
    *scope = (br_scope){{&scope->arrays, &scope->arrays}, innermost, outer ? outer : operation};
    innermost = scope;
}

/* Takes the newest array out of the scope. `result` goes to the scope around it instead. */
static br_array *next_to_release(br_scope *scope, br_array *result) {
    br_array *found = NULL;
    br_array_lock();
    while (!found && scope->arrays.next != &scope->arrays) {
        br_array *a = (br_array *)scope->arrays.next;
        leave_list(&a->link);
        if (a != result)
            found = a;
        else if (scope->outer)
            join_list(&scope->outer->arrays, &a->link);
    }
    br_array_unlock();
    return found;
}

br_array *br_array_leave(br_array *result) {
    br_scope *scope = innermost;
    innermost = scope->outer;
    for (br_array *a; (a = next_to_release(scope, result));)
        br_array_release(a);
    return result;
}

/* Without memory for a scope, its arrays last as long as those around it. The outermost has none
 * around it, and takes this one. */
static _Thread_local br_scope spare;

void br_scope_begin(void) {
    br_scope *scope = innermost && innermost->unopened ? NULL : malloc(sizeof *scope);
    if (scope)
        br_array_enter(scope, NULL);
    else if (innermost)
        innermost->unopened++;
    else
        br_array_enter(&spare, NULL);
}

br_array *br_scope_end(br_array *result) {
    br_scope *scope = innermost;
    if (scope && scope->unopened) {
        scope->unopened--;
    } else if (scope) {
        br_array_leave(result);
        free(scope == &spare ? NULL : scope);
    }
    return result;
}
