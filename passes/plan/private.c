/* Picks the work arrays: memory that every iteration writes at the same addresses, and seems to
 * write before it reads. That it does is checked at run time, by the inspector or by the buffer. */
#include "plan/plan.h"

#include "analysis/pointer.h"

enum { FIXED = 1, MOVING = 2 };

/* How the pointer's offset from `root` behaves across iterations; 0 if it is never based on it. */
static unsigned motion(const struct loop_plan *plan, Value pointer, Value root, Map *seen) {
  if (pointer == root)
    return FIXED;
  if (!set_add(seen, pointer))
    return 0;
  unsigned found = 0;
  if (is_indexing(pointer)) {
    found = motion(plan, operand(pointer, 0), root, seen);
    for (int index = 1; found && index < LLVMGetNumOperands(pointer); index++)
      found |= map_get(plan->varying, operand(pointer, index)) ? MOVING : 0;
  } else if (opcode(pointer) == LLVMPHI || opcode(pointer) == LLVMSelect) {
    for (int index = opcode(pointer) == LLVMSelect; index < LLVMGetNumOperands(pointer); index++)
      found |= motion(plan, operand(pointer, index), root, seen);
    if (found && block_of(pointer) == plan->kernel.header)
      found |= MOVING;
  }
  return found;
}

static bool stays_in_place(const struct loop_plan *plan, const struct access *store, Value root) {
  Map seen = NULL;
  return arrlen(store->object->roots) == 1 ? !map_get(plan->varying, pointer_of(store))
                                           : motion(plan, pointer_of(store), root, &seen) == FIXED;
}

/* Whether a path that repeats no loop joins the blocks. */
static bool leads_to(Block from, Block to, Map *seen) {
  if (from == to || !set_add(seen, from))
    return from == to;
  EACH_SUCCESSOR(index, from)
    if (!sp_block_dominates(successor(from, index), from) &&
        leads_to(successor(from, index), to, seen))
      return true;
  return false;
}

/* If every store to an array does, some read sees an earlier iteration's data. */
static bool follows_a_read(const struct access *store, const struct access **earlier) {
  Map seen = NULL;
  EACH(read, earlier)
    if (leads_to(block_of((*read)->instruction), block_of(store->instruction), &seen))
      return true;
  return false;
}

static bool is_work_array(const struct loop_plan *plan, Value root) {
  bool stores_first = false, is_read = false, in_inner_loop = false, always = false;
  const struct access **early_reads = NULL;
  EACH(entry, plan->memory.accesses) {
    const struct access *access = *entry;
    if (!access->object || access->is_steady || !has_root(access->object, root))
      continue;
    if (access->in_helper || is_deferred(&plan->deferral, access->instruction))
      return false;
    Block block = block_of(access->instruction);
    is_read |= !access->writes;
    if (!access->writes && !stores_first && access->object->is_written &&
        arrlen(access->object->roots) == 1)
      arrput(early_reads, access);
    if (!access->writes || !stays_in_place(plan, access, root))
      continue;
    stores_first = stores_first || !follows_a_read(access, early_reads);
    in_inner_loop |= sp_loop_of(block) != plan->kernel.loop;
    always |= !map_get(plan->varying, block);
  }
  /* A rare store that nothing reads, such as a flag, is cheaper to defer. */
  return stores_first && (always || (is_read && in_inner_loop));
}

void plan_private_objects(struct loop_plan *plan) {
  Map considered = NULL;
  EACH(object, plan->memory.objects)
    EACH(root, (*object)->roots)
      if ((*object)->is_written && is_fixed_root(&plan->kernel, *root) &&
          set_add(&considered, *root) && arrlen(plan->private_roots) < SPECPAR_MAX_PRIVATE &&
          is_work_array(plan, *root))
        arrput(plan->private_roots, *root);
  /* Fields of another type that the loop only reads need no copy. */
  EACH(object, plan->memory.objects)
    EACH(root, plan->private_roots)
      if (has_root(*object, *root))
        EACH(alias, (*object)->aliases)
          (*object)->is_private |= has_root(*alias, *root);
  EACH(access, plan->memory.accesses)
    if ((*access)->writes && is_private_access(*access) && !plan->work_array_store)
      plan->work_array_store = (*access)->instruction;
}
