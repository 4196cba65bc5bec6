/* What tracked code reports: accesses, the lives of objects, values that iterations hand on in
 * registers, and how much work it stands for. */
#include "analysis/cost.h"
#include "analysis/pointer.h"
#include "kernel/effects.h"
#include "profile/instrument.h"

struct tracking {
  struct profiler *profiler;
  Value *effects;
};

/* Functions that end a block's life, by the start of their names. */
static const struct releaser {
  const char *name;
  bool is_prefix;
  enum { BLOCK, BLOCK_AND_SIZE, DESCRIPTOR } operands;
} RELEASERS[] = {
    {"free", false, BLOCK},
    {"realloc", false, BLOCK},
    {"munmap", false, BLOCK_AND_SIZE},
    {"_ZdlPvm", true, BLOCK_AND_SIZE},
    {"_ZdaPvm", true, BLOCK_AND_SIZE},
    {"_FortranAAllocatableDeallocate", true, DESCRIPTOR},
};

bool is_real_call(Value instruction) {
  return (opcode(instruction) == LLVMCall || opcode(instruction) == LLVMInvoke) &&
         !calls(instruction, "llvm.") && !calls(instruction, "__specpar_profile_") &&
         !is_math_call(instruction) && !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

static void report(struct tracking *tracking, const char *name, Value *arguments, size_t count) {
  arrput(tracking->effects, call_profiler(ir.builder, name, ir.none, arguments, count));
}

/* The builder must be in position, as for all that follow. */
static void forget(struct tracking *tracking, Value pointer, Value size) {
  report(tracking, "forget",
         VALUES(to_word(ir.builder, pointer, false), to_word(ir.builder, size, false)));
}

static Value place_number(struct tracking *tracking, Value instruction) {
  return build_number(ir.builder, tracking->profiler, &tracking->profiler->places,
                      json_text(source_place(instruction)));
}

static bool is_constant_data(Value pointer) {
  while (opcode(pointer) == LLVMGetElementPtr)
    pointer = operand(pointer, 0);
  return LLVMIsAGlobalVariable(pointer) && LLVMIsGlobalConstant(pointer);
}

static void track_access(struct tracking *tracking, Value access, int position, const char *name) {
  if (position < 0 || LLVMTypeOf(operand(access, position)) != ir.pointer ||
      is_constant_data(operand(access, position)))
    return;
  Builder builder = before(access);
  const bool is_update = opcode(access) == LLVMAtomicRMW || opcode(access) == LLVMAtomicCmpXchg;
  Value size = LLVMIsAMemIntrinsic(access) ? to_word(builder, operand(access, 2), false)
               : is_update                 ? word(size_of(LLVMTypeOf(operand(access, 1))))
                                           : word(access_size(access));
  report(tracking, name,
         VALUES(to_word(builder, operand(access, position), false), size,
                place_number(tracking, access)));
}

static void forget_local(struct tracking *tracking, Value alloca) {
  Value each = word(LLVMABISizeOfType(ir.layout, LLVMGetAllocatedType(alloca)));
  forget(tracking, alloca,
         LLVMBuildMul(ir.builder, each, to_word(ir.builder, operand(alloca, 0), false), ""));
}

static void track_release(struct tracking *tracking, Value call) {
  const struct releaser *found = NULL;
  for (size_t r = 0; r < sizeof RELEASERS / sizeof *RELEASERS; r++)
    if (calls(call, RELEASERS[r].name) &&
        (RELEASERS[r].is_prefix || strcmp(name_of(callee_of(call)), RELEASERS[r].name) == 0))
      found = &RELEASERS[r];
  if (!found || !LLVMGetNumArgOperands(call) || LLVMTypeOf(operand(call, 0)) != ir.pointer)
    return;
  Value block = operand(call, 0);
  before(call);
  if (found->operands == BLOCK_AND_SIZE) {
    if (is_integer(operand(call, 1)))
      forget(tracking, block, operand(call, 1));
  } else if (LLVMIsDeclaration(callee_of(call))) { /* not the program's own function of that name */
    report(tracking, "free",
           VALUES(found->operands == BLOCK ? block : load_field(ir.builder, ir.pointer, block, 0)));
  }
}

/* From the attribute that LLVM gives malloc, new and the like; or null. */
static LLVMAttributeRef size_attribute(Value call) {
  const unsigned kind = attribute_kind("allocsize");
  LLVMAttributeRef own = LLVMGetCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, kind);
  return own || !callee_of(call)
             ? own
             : LLVMGetEnumAttributeAtIndex(callee_of(call), LLVMAttributeFunctionIndex, kind);
}

/* The attribute holds the positions of two factors, of which the second may be absent. */
static void forget_allocation(struct tracking *tracking, Value call) {
  const uint64_t positions = LLVMGetEnumAttributeValue(size_attribute(call));
  Value size = to_word(ir.builder, operand(call, positions >> 32), false);
  if ((uint32_t)positions != UINT32_MAX)
    size = LLVMBuildMul(ir.builder, size,
                        to_word(ir.builder, operand(call, (uint32_t)positions), false), "");
  forget(tracking, call, size);
}

/* Nothing may follow a call that could be a jump, or a chain of them would fill the stack. */
static bool may_be_jump(Value call) {
  return opcode(call) == LLVMCall && LLVMIsTailCall(call) &&
         LLVMIsATerminatorInst(LLVMGetNextInstruction(call)) && !sp_loop_of(block_of(call));
}

static void track_call(struct tracking *tracking, Value call) {
  const bool is_timed = !callee_of(call) || LLVMIsDeclaration(callee_of(call)),
             allocates = size_attribute(call) && LLVMTypeOf(call) == ir.pointer;
  track_release(tracking, call);
  if (!allocates && (!is_timed || may_be_jump(call)))
    return;
  before(call);
  if (is_timed)
    report(tracking, "call", NULL, 0);
  before(opcode(call) == LLVMCall
             ? LLVMGetNextInstruction(call)
             : terminator(split_edge(block_of(call), LLVMGetNormalDest(call))));
  if (is_timed)
    report(tracking, "return", NULL, 0);
  if (allocates)
    forget_allocation(tracking, call);
}

static void track_instruction(struct tracking *tracking, Value instruction) {
  const bool is_update =
      opcode(instruction) == LLVMAtomicRMW || opcode(instruction) == LLVMAtomicCmpXchg;
  track_access(tracking, instruction, is_update ? 0 : read_operand(instruction), "read");
  track_access(tracking, instruction, is_update ? 0 : written_operand(instruction), "write");
  if (opcode(instruction) == LLVMAlloca) {
    before(LLVMGetNextInstruction(instruction));
    forget_local(tracking, instruction);
  } else if (calls(instruction, "llvm.lifetime.start") &&
             LLVMIsAAllocaInst(operand(instruction, 0))) {
    before(instruction);
    forget_local(tracking, operand(instruction, 0));
  } else if (is_real_call(instruction)) {
    track_call(tracking, instruction);
  }
}

/* The frame lies where earlier ones did. */
static void forget_frame(struct tracking *tracking, Value function, Block start) {
  before(LLVMGetFirstInstruction(start));
  EACH_INSTRUCTION(alloca, LLVMGetEntryBasicBlock(function))
    if (opcode(alloca) == LLVMAlloca)
      forget_local(tracking, alloca);
  for (unsigned p = 0; p < LLVMCountParams(function); p++) {
    LLVMAttributeRef copied = LLVMGetEnumAttributeAtIndex(function, p + 1, attribute_kind("byval"));
    if (copied)
      forget(tracking, LLVMGetParam(function, p),
             word(LLVMABISizeOfType(ir.layout, LLVMGetTypeAttributeValue(copied))));
  }
}

/* Null for a type that has no bits to compare. */
static Value bits_of(Value value) {
  Type type = LLVMTypeOf(value);
  const LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind ||
      (kind == LLVMVectorTypeKind && LLVMGetElementType(type) == ir.pointer))
    return NULL;
  return is_pointer(value)
             ? value
             : LLVMBuildBitCast(
                   ir.builder, value,
                   LLVMIntTypeInContext(ir.context, LLVMSizeOfTypeInBits(ir.layout, type)), "");
}

/* The optimiser keeps `a[i + 1]` in a register for the next iteration's `a[i]`. */
static bool is_saved_load(sp_loop *loop, Value value) {
  while (LLVMIsACastInst(value))
    value = operand(value, 0);
  return opcode(value) == LLVMLoad && is_affine(loop, operand(value, 0));
}

/* That is no dependence, and neither is a counter, since any iteration can compute them. */
static void track_carried(struct tracking *tracking, sp_loop *loop, Value phi) {
  Scev scev = sp_scev(function_of(phi), phi);
  Value next = incoming_from(phi, sp_loop_latch(loop)), first_user = NULL;
  EACH_USER(user, phi)
    if (sp_loop_contains(loop, block_of(user)) && (!first_user || sp_dominates(user, first_user)))
      first_user = user;
  if (!first_user || !LLVMIsAInstruction(next) || LLVMIsATerminatorInst(next) ||
      is_saved_load(loop, next) || (scev && sp_scev_kind(scev) == SCEV_RECURRENCE))
    return;
  Builder builder = before(terminator(sp_loop_latch(loop)));
  Value from = place_number(tracking, next), to = place_number(tracking, first_user),
        old = bits_of(phi);
  if (!old)
    return;
  Value differs = LLVMBuildICmp(builder, LLVMIntNE, old, bits_of(next), "");
  report(
      tracking, "carry",
      VALUES(from, to, LLVMBuildZExt(builder, LLVMBuildFreeze(builder, differs, ""), ir.i32, "")));
}

/* A call's work is its callee's to add. */
static void add_work(struct tracking *tracking, Block block, Value *instructions) {
  uint64_t work = 0;
  EACH(instruction, instructions)
    work += is_real_call(*instruction) ? 1 : instruction_cost(*instruction);
  Builder builder = before(first_after_landing(block));
  Value total = profiler_variable(builder, "work", ir.i64),
        sum = LLVMBuildAdd(builder, load_field(builder, ir.i64, total, 0), word(work), "");
  arrput(tracking->effects, store_field(builder, sum, total, 0));
}

Value *add_tracking(struct profiler *profiler, Value function, Block start, Map named_headers) {
  struct tracking tracking = {profiler, NULL};
  Block *blocks = reverse_post_order(function);
  Map originals = NULL;
  arrdel(blocks, 0); /* The entry block is in neither copy. */
  EACH(block, blocks) {
    Value *instructions = NULL;
    EACH_INSTRUCTION(instruction, *block)
      arrput(instructions, instruction);
    map_put(&originals, *block, instructions);
  }
  sp_loop **loops = loops_of(function);
  EACH(loop, loops)
    if (map_get(named_headers, sp_loop_header(*loop)))
      EACH_PHI(phi, sp_loop_header(*loop))
        track_carried(&tracking, *loop, phi);
  forget_frame(&tracking, function, start);
  EACH(block, blocks) {
    Value *instructions = map_get(originals, *block);
    add_work(&tracking, *block, instructions);
    EACH(instruction, instructions)
      track_instruction(&tracking, *instruction);
  }
  return tracking.effects;
}
