/* Collects the accesses, and works out which objects may alias. */
#include "analysis/access.h"

#include "analysis/pointer.h"
#include "kernel/effects.h"

enum { MOST_OBJECTS = 600 };

Value fixed_root(const struct kernel *kernel, const struct object *object) {
  return arrlen(object->roots) == 1 && is_fixed_root(kernel, object->roots[0]) ? object->roots[0]
                                                                               : NULL;
}

bool has_root(const struct object *object, Value root) { return is_among(root, object->roots); }

bool share_a_root(const struct object *first, const struct object *second) {
  EACH(root, first->roots)
    if (has_root(second, *root))
      return true;
  return false;
}

bool is_beside_a_write(const struct object *object) {
  EACH(alias, object->aliases)
    if ((*alias)->is_written && share_a_root(object, *alias))
      return true;
  return false;
}

static Value type_tag(Value instruction) {
  return LLVMGetMetadata(instruction, metadata_kind("tbaa"));
}

static struct object *object_for(struct memory *memory, Value *roots, Value instruction) {
  EACH(known, memory->objects)
    if (arrlen((*known)->roots) == arrlen(roots) &&
        memcmp((void *)(*known)->roots, (void *)roots, arrlen(roots) * sizeof(Value)) == 0 &&
        type_tag((*known)->accesses[0]->instruction) == type_tag(instruction))
      return *known;
  struct object *object = NEW(struct object);
  object->roots = roots;
  arrput(memory->objects, object);
  return object;
}

static bool is_constant_memory(Value *roots) {
  EACH(root, roots)
    if (!LLVMIsAGlobalVariable(*root) || !LLVMIsGlobalConstant(*root))
      return false;
  return true;
}

static void add_access(struct memory *memory, Value instruction, int position, bool writes) {
  Value *roots = position < 0 ? NULL : roots_of(operand(instruction, position));
  if (!roots || (!writes && is_constant_memory(roots)))
    return;
  struct access *access = NEW(struct access);
  *access =
      (struct access){instruction, position, .size = access_size(instruction), .writes = writes};
  if (LLVMIsAMemIntrinsic(instruction) && (!access->size || access->size > INT32_MAX))
    access->length = operand(instruction, 2);
  access->is_steady = opcode(instruction) == LLVMLoad && LLVMGetVolatile(instruction);
  access->in_helper = is_helper(function_of(instruction));
  arrput(memory->accesses, access);
  if (is_local(roots[0]))
    return;
  access->object = object_for(memory, roots, instruction);
  access->object->is_written |= writes;
  arrput(access->object->accesses, access);
}

/* A store may change the type of allocated memory, as when an array of doubles is narrowed to
 * floats in place. So types do not separate two sweeps over plain arrays, whose ranges are cheap to
 * check. */
static bool may_change_type(const struct kernel *kernel, const struct object *object) {
  Value tag = type_tag(object->accesses[0]->instruction), root = fixed_root(kernel, object),
        parts[5];
  if (!root || LLVMIsAGlobalValue(root) || !tag || LLVMGetMDNodeNumOperands(tag) > 5)
    return false;
  LLVMGetMDNodeOperands(tag, parts);
  EACH(access, object->accesses)
    if ((*access)->is_steady || (*access)->in_helper ||
        !is_affine(kernel->loop, pointer_of(*access)))
      return false;
  return parts[0] == parts[1]; /* not a field */
}

bool types_may_alias(const struct object *first, const struct object *second) {
  return sp_types_may_alias(first->accesses[0]->instruction, second->accesses[0]->instruction);
}

static bool may_alias(const struct kernel *kernel, const struct object *first,
                      const struct object *second) {
  if (!(first->is_written || second->is_written) ||
      !(types_may_alias(first, second) ||
        (may_change_type(kernel, first) && may_change_type(kernel, second))))
    return false;
  EACH(a, first->roots)
    EACH(b, second->roots)
      if (roots_may_alias(kernel, *a, *b))
        return true;
  return false;
}

static void find_aliases(const struct kernel *kernel, struct memory *memory) {
  EACH(first, memory->objects) {
    for (struct object **second = memory->objects; second <= first; second++) {
      if (!may_alias(kernel, *first, *second))
        continue;
      arrput((*first)->aliases, *second);
      if (second != first)
        arrput((*second)->aliases, *first);
    }
  }
}

static bool add_block(const struct kernel *kernel, struct memory *memory, Block block,
                      struct refusal *refusal) {
  EACH_INSTRUCTION(instruction, block) {
    if (is_among(instruction, kernel->cells)) /* The loop's accesses stand for it. */
      continue;
    Value escape = is_local(instruction) ? find_escape(instruction) : NULL;
    if (escape)
      return reject(refusal, REASON_LOCAL_ESCAPES, escape);
    add_access(memory, instruction, read_operand(instruction), false);
    add_access(memory, instruction, written_operand(instruction), true);
  }
  return arrlen(memory->objects) <= MOST_OBJECTS || reject(refusal, REASON_TOO_LARGE, NULL);
}

bool find_accesses(const struct flow *flow, struct memory *memory, struct refusal *refusal) {
  if (!add_block(flow->kernel, memory, flow->kernel->entry, refusal))
    return false;
  EACH(block, flow->all_blocks)
    if (!add_block(flow->kernel, memory, *block, refusal))
      return false;
  EACH(access, memory->accesses)
    EACH(cell, flow->kernel->cells)
      (*access)->is_cell |= opcode((*access)->instruction) == LLVMStore && !(*access)->in_helper &&
                            pointer_of(*access) == operand(*cell, 0);
  find_aliases(flow->kernel, memory);
  return true;
}
