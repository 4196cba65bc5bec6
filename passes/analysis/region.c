/* Splits addresses into their fixed and varying parts, and merges those that adjoin. */
#include "analysis/region.h"

#include <stdlib.h>

/* Constants beyond this stay in the offset, so that sums of them cannot overflow. */
static const int64_t LARGEST_CONSTANT = INT32_MAX / 4;

/* The summands of the address in the first iteration that are the same in all. */
static void find_fixed_terms(const struct kernel *kernel, Scev scev, Scev **terms) {
  if (sp_scev_kind(scev) == SCEV_ADD) {
    for (unsigned index = 0; index < sp_scev_operand_count(scev); index++)
      find_fixed_terms(kernel, sp_scev_operand(scev, index), terms);
  } else if (sp_scev_kind(scev) == SCEV_RECURRENCE) {
    find_fixed_terms(kernel, sp_scev_operand(scev, 0), terms);
  } else if (sp_scev_is_invariant(scev, kernel->loop)) {
    arrput(*terms, scev);
  }
}

static void split_address(struct expressions *e, const struct access *access,
                          struct region *region) {
  Value function = e->kernel->function;
  Scev address = sp_scev(function, pointer_of(access)), *terms = NULL;
  region->base = sp_scev_pointer_base(function, address);
  Scev offset = sp_scev_minus(function, address, region->base), whole = offset;
  if (!offset || !sp_scev_is_invariant(region->base, e->kernel->loop))
    return;
  find_fixed_terms(e->kernel, offset, &terms);
  EACH(term, terms) {
    int64_t value = 0;
    offset = sp_scev_minus(function, offset, *term);
    if (sp_scev_kind(*term) == SCEV_CONSTANT &&
        sp_scev_signed_range(function, *term, &value, &value) && value > -LARGEST_CONSTANT &&
        value < LARGEST_CONSTANT && !region->low) {
      region->low = value;
      whole = sp_scev_minus(function, whole, *term);
    }
  }
  region->shift = sp_scev_minus(function, whole, offset);
  region->offset = translate(e, offset);
  if (access->length)
    region->offset = run_node(e, region->offset, sp_scev(function, access->length));
  region->high = region->low + (access->length ? 1 : (int64_t)access->size);
  if (!translate(e, region->base) || !translate(e, region->shift) ||
      access->size > (uint64_t)LARGEST_CONSTANT)
    region->offset = 0;
}

/* Any access to an array whose definition is here lies somewhere inside it. */
static void cover_variable(struct expressions *e, const struct access *access,
                           struct region *region) {
  Value root = fixed_root(e->kernel, access->object), function = e->kernel->function;
  if (!root || !LLVMIsAGlobalVariable(root) || LLVMIsDeclaration(root) || sp_is_interposable(root))
    return;
  int64_t size = (int64_t)LLVMABISizeOfType(ir.layout, LLVMGlobalGetValueType(root));
  region->base = sp_scev(function, root);
  region->shift = sp_scev(function, word(0));
  region->offset =
      binary_node(e, SPECPAR_OP_BETWEEN, constant_node(e, 0), constant_node(e, size - 1));
  region->low = 0;
  region->high = 1;
}

/* As in `if (x > 0) sum += a[x - 1]`. */
static bool is_guarded_by_indices(const struct flow *flow, Block block) {
  Map slice = NULL;
  if (!sp_loop_of(block) || sp_block_dominates(block, sp_loop_latch(sp_loop_of(block))))
    return false;
  slice_block(flow, &slice, block);
  for (ptrdiff_t member = 0; member < hmlen(slice); member++)
    if (opcode((Value)slice[member].key) == LLVMLoad)
      return false;
  return true;
}

static int compare(int64_t a, int64_t b) { return (a > b) - (a < b); }

static int64_t kind_of(const struct region *region) {
  return region->writes | region->is_steady << 1 | region->is_ahead << 2 | region->is_certain << 3 |
         region->is_guarded << 4 | region->accesses[0]->is_deferred << 5 |
         region->accesses[0]->is_cell << 6 | region->accesses[0]->place << 7;
}

/* `address` holds a number for the pair of base and shift while regions are being merged. */
static int compare_streams(const struct region *a, const struct region *b) {
  int order = compare(a->offset, b->offset);
  order = order ? order : compare(a->address, b->address);
  return order ? order : compare(kind_of(a), kind_of(b));
}

static int compare_regions(const void *first, const void *second) {
  const struct region *a = first, *b = second;
  int order = compare_streams(a, b);
  return order ? order : compare(a->low, b->low);
}

static struct region *merge_neighbours(struct region *regions) {
  struct region *merged = NULL;
  qsort(regions, arrlenu(regions), sizeof *regions, compare_regions);
  EACH(region, regions) {
    struct region *last = merged ? &arrlast(merged) : NULL;
    if (last && compare_streams(last, region) == 0 &&
        (!region->offset || (region->low <= last->high && region->base == last->base))) {
      last->high = MAX(last->high, region->high);
      arrput(last->accesses, region->accesses[0]);
    } else {
      arrput(merged, *region);
    }
  }
  EACH(region, merged)
    region->address = 0;
  return merged;
}

struct region *find_regions(const struct flow *flow, struct expressions *e,
                            const struct object *object, Map ahead) {
  struct region *regions = NULL;
  EACH(entry, object->accesses) {
    struct access *access = *entry;
    struct region region = {.writes = access->writes, .is_steady = access->is_steady};
    arrput(region.accesses, access);
    if (!access->in_helper)
      split_address(e, access, &region);
    access->has_footprint = region.offset && e->precisions[region.offset] != VAGUE;
    if (!region.offset)
      cover_variable(e, access, &region);
    region.is_ahead = map_get(ahead, access->instruction);
    region.is_certain = region.offset && e->precisions[region.offset] == EXACT &&
                        is_unconditional(flow, block_of(access->instruction));
    region.is_guarded =
        access->has_footprint && is_guarded_by_indices(flow, block_of(access->instruction));
    region.address = region.offset ? translate(e, region.shift) : 0;
    arrput(regions, region);
  }
  return regions ? merge_neighbours(regions) : NULL;
}

Node region_address(struct expressions *e, struct region *region) {
  if (!region->address) {
    Node origin =
        binary_node(e, SPECPAR_OP_ADD, translate(e, region->base), translate(e, region->shift));
    origin = binary_node(e, SPECPAR_OP_ADD, origin, constant_node(e, region->low));
    region->address = binary_node(e, SPECPAR_OP_ADD, origin, region->offset);
  }
  return region->address;
}
