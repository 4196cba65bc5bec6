/* A body loads its pointers from the context, so LLVM no longer sees what they are. Alias scopes
 * give that back, and add what the guards establish, so that values can stay in registers. */
#include "analysis/pointer.h"
#include "transform/variant.h"

enum { MOST_SCOPES = 32 };

static Value root_of(const struct loop_plan *plan, const struct access *access) {
  if (access->is_steady || access->in_helper || access->is_deferred ||
      LLVMIsAMemIntrinsic(access->instruction))
    return NULL;
  return access->object ? fixed_root(&plan->kernel, access->object) : local_of(pointer_of(access));
}

static bool are_distinct(const struct loop_plan *plan, Value first, Value second,
                         enum knowledge knowledge) {
  if (knowledge == KNOWN_COPIES)
    return first != second &&
           (is_among(first, plan->shadow_roots) || is_among(second, plan->shadow_roots));
  return !roots_may_alias(&plan->kernel, first, second) ||
         (knowledge == KNOWN_APART && first != second &&
          !map_get(map_get(plan->entangled, first), second));
}

void add_alias_scopes(struct variant *variant, enum knowledge knowledge) {
  const struct loop_plan *plan = variant->plan;
  LLVMMetadataRef domain = sp_new_alias_domain(ir.context);
  Value *roots = NULL;
  Map scopes = NULL, exclusions = NULL;
  EACH(access, plan->memory.accesses) {
    Value root = root_of(plan, *access);
    if (root && !map_get(scopes, root) && arrlen(roots) < MOST_SCOPES) {
      arrput(roots, root);
      map_put(&scopes, root, sp_new_alias_scope(ir.context, domain));
    }
  }
  EACH(root, roots) {
    LLVMMetadataRef *others = NULL;
    EACH(other, roots)
      if (are_distinct(plan, *root, *other, knowledge))
        arrput(others, map_get(scopes, *other));
    map_put(&exclusions, *root, others);
  }
  EACH(access, plan->memory.accesses) {
    Value root = root_of(plan, *access), instruction = copy_of(variant, (*access)->instruction);
    LLVMMetadataRef scope = map_get(scopes, root), *others = map_get(exclusions, root);
    if (others && LLVMIsAInstruction(instruction)) {
      sp_append_metadata(instruction, "alias.scope", &scope, 1);
      sp_append_metadata(instruction, "noalias", others, arrlenu(others));
    }
  }
}
