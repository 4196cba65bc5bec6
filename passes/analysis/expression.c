/* From SCEV to footprint nodes. Where SCEV gives up, as on a clamp, this looks at the IR. */
#include "analysis/expression.h"

#include "analysis/cost.h"

enum {
  MOST_NODES = 20000,
  MOST_BOUNDS = 3,        /* nested selects that are followed */
  WIDEST_RANGE = 1 << 20, /* of a value that is known only by its type or mask */
};

/* While translating one arm of a select: `scev` is at most, or at least, `limit`. */
struct bound {
  Scev scev;
  Node limit;
  enum specpar_op op;
};

static Node add_node(struct expressions *e, struct specpar_node node, enum precision precision) {
  if (arrlen(e->nodes) >= MOST_NODES)
    return 0;
  precision =
      MAX(MAX(precision, e->precisions[node.a]), MAX(e->precisions[node.b], e->precisions[node.c]));
  arrput(e->nodes, node);
  arrput(e->precisions, precision);
  return arrlen(e->nodes) - 1;
}

void expressions_begin(struct expressions *e, const struct kernel *kernel) {
  *e = (struct expressions){.kernel = kernel};
  arrput(e->nodes, (struct specpar_node){.op = SPECPAR_OP_CONSTANT});
  arrput(e->precisions, EXACT);
}

Node constant_node(struct expressions *e, int64_t value) {
  return add_node(e, (struct specpar_node){SPECPAR_OP_CONSTANT, .value = value}, EXACT);
}

static bool is_fixed(const struct expressions *e, Node node) {
  return e->nodes[node].op == SPECPAR_OP_CONSTANT || e->nodes[node].op == SPECPAR_OP_INPUT;
}

Node binary_node(struct expressions *e, enum specpar_op op, Node a, Node b) {
  bool exact =
      op == SPECPAR_OP_ADD || (op == SPECPAR_OP_MULTIPLY && (is_fixed(e, a) || is_fixed(e, b)));
  return a && b ? add_node(e, (struct specpar_node){op, a, b, 0, 0}, exact ? EXACT : VAGUE) : 0;
}

static unsigned width_of(Scev scev) {
  Type type = sp_scev_type(scev);
  return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 64;
}

static Node read_as(struct expressions *e, Scev scev, bool is_signed) {
  Node node = scev ? translate(e, scev) : 0;
  struct specpar_node cast = {is_signed ? SPECPAR_OP_SIGNED : SPECPAR_OP_UNSIGNED, node, 0, 0, 0};
  cast.value = node ? width_of(scev) : 0;
  return node ? add_node(e, cast, EXACT) : 0;
}

static Node signed_value(struct expressions *e, Value value) {
  return read_as(e, sp_scev(e->kernel->function, value), true);
}

/* The last value of an inner loop's counter. It may come out negative where the loop is skipped,
 * as long as it is right where the loop runs. No loop runs for 2^63 iterations. */
Node last_iteration(struct expressions *e, sp_loop *loop) {
  Scev count = sp_exit_count(loop, sp_loop_latch(loop));
  count = count ? count : useful_bound(loop);
  if (!count)
    return 0;
  bool is_signed = width_of(count) == 64 && count == sp_exit_count(loop, NULL);
  if (sp_scev_kind(count) == SCEV_ZERO_EXTEND) {
    count = sp_scev_operand(count, 0);
    is_signed = false;
  }
  return read_as(e, count, is_signed || sp_scev_is_non_negative_on_entry(count, loop));
}

uint32_t loop_number(struct expressions *e, const void *loop) {
  if (!map_get(e->loop_numbers, loop))
    map_put(&e->loop_numbers, loop, (void *)(uintptr_t)(hmlen(e->loop_numbers) + 1));
  return (uintptr_t)map_get(e->loop_numbers, loop);
}

static Node inner_node(struct expressions *e, const void *loop, Node start, Node stride, Node last,
                       enum precision precision) {
  struct specpar_node node = {SPECPAR_OP_INNER, start, stride, last, loop_number(e, loop)};
  return start && stride && last ? add_node(e, node, precision) : 0;
}

Node run_node(struct expressions *e, Node start, Scev length) {
  Node last = binary_node(e, SPECPAR_OP_ADD, read_as(e, length, width_of(length) == 64),
                          constant_node(e, -1));
  return inner_node(e, NEW(char), start, constant_node(e, 1), last,
                    sp_scev_is_invariant(length, e->kernel->loop) ? EXACT : TRIANGULAR);
}

static Node translate_recurrence(struct expressions *e, Scev scev) {
  if (sp_scev_operand_count(scev) != 2)
    return 0;
  sp_loop *loop = sp_scev_loop(scev);
  Node start = translate(e, sp_scev_operand(scev, 0)),
       step = translate(e, sp_scev_operand(scev, 1));
  if (loop == e->kernel->loop) {
    Node counter = add_node(e, (struct specpar_node){.op = SPECPAR_OP_COUNTER}, EXACT);
    return binary_node(e, SPECPAR_OP_ADD, start,
                       binary_node(e, SPECPAR_OP_MULTIPLY, step, counter));
  }
  Scev count = ends_at_latch(loop) ? sp_exit_count(loop, sp_loop_latch(loop)) : NULL;
  return inner_node(e, loop, start, step, last_iteration(e, loop),
                    !count || !is_fixed(e, step)                   ? VAGUE
                    : sp_scev_is_invariant(count, e->kernel->loop) ? EXACT
                                                                   : TRIANGULAR);
}

/* One arm of a select, given what its signed comparison says there about the left operand. */
static Node translate_arm(struct expressions *e, Value select, bool taken) {
  Value condition = operand(select, 0);
  LLVMIntPredicate test = LLVMGetICmpPredicate(condition);
  bool less = test == LLVMIntSLT || test == LLVMIntSLE;
  bool strict = (test == LLVMIntSLT || test == LLVMIntSGT) == taken;
  Node limit =
      less || test == LLVMIntSGT || test == LLVMIntSGE ? signed_value(e, operand(condition, 1)) : 0;
  if (limit && strict)
    limit = binary_node(e, SPECPAR_OP_ADD, limit, constant_node(e, less == taken ? -1 : 1));
  struct bound bound = {limit ? sp_scev(e->kernel->function, operand(condition, 0)) : NULL, limit,
                        less == taken ? SPECPAR_OP_MIN : SPECPAR_OP_MAX};
  Map outside = e->translated;
  e->translated = NULL;
  arrput(e->bounds, bound);
  Node arm = signed_value(e, operand(select, taken ? 1 : 2));
  arrsetlen(e->bounds, arrlenu(e->bounds) - 1);
  e->translated = outside;
  return arm;
}

/* A remainder has the dividend's sign, and is smaller than both operands. */
static Node translate_remainder(struct expressions *e, Value remainder) {
  Node zero = constant_node(e, 0), minus_one = constant_node(e, -1);
  Node dividend = signed_value(e, operand(remainder, 0));
  Node divisor = signed_value(e, operand(remainder, 1));
  Node most = binary_node(e, SPECPAR_OP_ADD, minus_one,
                          binary_node(e, SPECPAR_OP_MAX, divisor,
                                      binary_node(e, SPECPAR_OP_MULTIPLY, minus_one, divisor)));
  Node high = binary_node(e, SPECPAR_OP_MIN, binary_node(e, SPECPAR_OP_MAX, dividend, zero), most);
  Node low = binary_node(e, SPECPAR_OP_MAX, binary_node(e, SPECPAR_OP_MIN, dividend, zero),
                         binary_node(e, SPECPAR_OP_MULTIPLY, minus_one, most));
  return binary_node(e, SPECPAR_OP_BETWEEN, binary_node(e, SPECPAR_OP_BETWEEN, low, zero), high);
}

static Node translate_value(struct expressions *e, Value value) {
  if (!is_integer(value))
    return 0;
  if (opcode(value) == LLVMSelect && arrlen(e->bounds) < MOST_BOUNDS)
    return binary_node(e, SPECPAR_OP_BETWEEN, translate_arm(e, value, true),
                       translate_arm(e, value, false));
  if (opcode(value) == LLVMAShr && LLVMIsAConstantInt(operand(value, 1)) &&
      LLVMConstIntGetZExtValue(operand(value, 1)) < 32) {
    struct specpar_node shift = {SPECPAR_OP_FLOOR, signed_value(e, operand(value, 0)),
                                 .value = (int64_t)1
                                          << LLVMConstIntGetZExtValue(operand(value, 1))};
    return shift.a ? add_node(e, shift, TRIANGULAR) : 0;
  }
  if (opcode(value) == LLVMSDiv)
    return binary_node(e, SPECPAR_OP_DIVIDE, signed_value(e, operand(value, 0)),
                       signed_value(e, operand(value, 1)));
  return opcode(value) == LLVMSRem ? translate_remainder(e, value) : 0;
}

static Node fold_operands(struct expressions *e, Scev scev, enum specpar_op op, int signedness) {
  Node result = 0;
  for (unsigned index = 0; index < sp_scev_operand_count(scev); index++) {
    Scev part = sp_scev_operand(scev, index);
    Node node = signedness ? read_as(e, part, signedness < 0) : translate(e, part);
    result = index ? binary_node(e, op, result, node) : node;
  }
  return result;
}

/* SCEV writes abs(x) as the greater of x and -x. */
static bool is_magnitude(const struct expressions *e, Scev scev) {
  Value function = e->kernel->function;
  Scev zero = sp_scev(function, LLVMConstNull(sp_scev_type(scev)));
  return sp_scev_operand_count(scev) == 2 &&
         LLVMGetTypeKind(sp_scev_type(scev)) == LLVMIntegerTypeKind &&
         sp_scev_minus(function, zero, sp_scev_operand(scev, 0)) == sp_scev_operand(scev, 1);
}

static Node translate_varying(struct expressions *e, Scev scev) {
  enum { EITHER = 0, SIGNED = -1, UNSIGNED = 1 };
  switch (sp_scev_kind(scev)) {
  case SCEV_TRUNCATE:
  case SCEV_POINTER_TO_INT:
    return translate(e, sp_scev_operand(scev, 0));
  case SCEV_ZERO_EXTEND:
  case SCEV_SIGN_EXTEND:
    return read_as(e, sp_scev_operand(scev, 0), sp_scev_kind(scev) == SCEV_SIGN_EXTEND);
  case SCEV_ADD:
    return fold_operands(e, scev, SPECPAR_OP_ADD, EITHER);
  case SCEV_MULTIPLY:
    return fold_operands(e, scev, SPECPAR_OP_MULTIPLY, EITHER);
  case SCEV_DIVIDE:
    return fold_operands(e, scev, SPECPAR_OP_DIVIDE, UNSIGNED);
  case SCEV_SMAX:
    if (is_magnitude(e, scev))
      return binary_node(e, SPECPAR_OP_MAX, fold_operands(e, scev, SPECPAR_OP_MAX, SIGNED),
                         constant_node(e, 0));
    return fold_operands(e, scev, SPECPAR_OP_MAX, SIGNED);
  case SCEV_UMAX:
    return fold_operands(e, scev, SPECPAR_OP_MAX, UNSIGNED);
  case SCEV_UMIN:
  case SCEV_SMIN:
    return fold_operands(e, scev, SPECPAR_OP_MIN,
                         sp_scev_kind(scev) == SCEV_SMIN ? SIGNED : UNSIGNED);
  case SCEV_RECURRENCE:
    return translate_recurrence(e, scev);
  case SCEV_VALUE:
    return translate_value(e, sp_scev_value(scev));
  default:
    return 0;
  }
}

static Node translate_afresh(struct expressions *e, Scev scev) {
  const struct kernel *kernel = e->kernel;
  int64_t low = 0, high = 0;
  if (!sp_scev_signed_range(kernel->function, scev, &low, &high))
    return 0;
  if (sp_scev_kind(scev) == SCEV_CONSTANT)
    return constant_node(e, low);
  if (sp_scev_is_invariant(scev, kernel->loop) &&
      sp_scev_can_expand(scev, terminator(kernel->entry))) {
    arrput(e->inputs, scev);
    return add_node(e, (struct specpar_node){SPECPAR_OP_INPUT, .value = arrlen(e->inputs) - 1},
                    EXACT);
  }
  Node node = translate_varying(e, scev);
  if (!node && (uint64_t)high - (uint64_t)low < WIDEST_RANGE)
    return binary_node(e, SPECPAR_OP_BETWEEN, constant_node(e, low), constant_node(e, high));
  return node;
}

Node translate(struct expressions *e, Scev scev) {
  uintptr_t known = (uintptr_t)map_get(e->translated, scev);
  if (known)
    return known - 1;
  Node node = translate_afresh(e, scev);
  EACH(bound, e->bounds) {
    if (bound->scev == scev && node) {
      struct specpar_node cast = {SPECPAR_OP_SIGNED, node, .value = width_of(scev)};
      node = binary_node(e, bound->op, add_node(e, cast, EXACT), bound->limit);
    }
  }
  map_put(&e->translated, scev, (void *)((uintptr_t)node + 1));
  return node;
}
