/* Gives a function its plain and its tracked copy, and the places where it passes between them:
 *
 *   entry     to the tracked copy if the thread is in a burst
 *   a loop    either copy's preheader and latch call the runtime and meet in one block, which goes
 *             on to the header of the copy that the runtime chose
 *
 * The plain copy of a loop without inner loops or calls asks only once in thousands of iterations,
 * and stays a loop that can be vectorised. While the copies are made, all values are in memory. */
#include "profile/instrument.h"

enum { MOST_BLOCKS = 20000 }; /* Promoting their values again takes quadratic time. */

struct profiled_loop {
  const char *name;
  Block preheader, header, latch, *exits;
  unsigned depth;
  bool is_leaf;
  Value done, allowed; /* variables: iterations since the runtime was last told, and their limit */
};

/* Where control may arrive without having left the loops that were running. */
struct landing {
  Value after;
  unsigned depth;
};

struct copies {
  struct profiler *profiler;
  Value function;
  struct profiled_loop *loops;
  struct landing *landings;
  Map tracked; /* each plain block's and instruction's copy */
};

static bool can_be_copied(Value instruction) {
  if (LLVMIsACallInst(instruction)) {
    Value assembly = LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
    size_t length = 0;
    const char *text = assembly ? LLVMGetInlineAsmAsmString(assembly, &length) : "";
    if (memchr(text, ':', length) || /* a label */
        LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail)
      return false;
  }
  const LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(instruction));
  return opcode(instruction) != LLVMIndirectBr && opcode(instruction) != LLVMCallBr &&
         kind != LLVMTokenTypeKind && kind != LLVMX86_AMXTypeKind;
}

/* The loader calls an ifunc's resolver before thread-local variables work. */
bool can_be_profiled(Value function) {
  EACH_USER(user, function)
    if (LLVMIsAGlobalIFunc(user))
      return false;
  EACH_IN_FUNCTION(instruction, function)
    if (!can_be_copied(instruction))
      return false;
  return !has_attribute(function, "naked") && LLVMCountBasicBlocks(function) <= MOST_BLOCKS;
}

/* Empty for a loop that is left out. */
static const char *note_of_profiled(sp_loop *loop) {
  return sp_loop_preheader(loop) && sp_loop_latch(loop) &&
                 !LLVMIsALandingPadInst(first_after_phis(sp_loop_header(loop)))
             ? note_of(loop, NOTE_NAME)
             : "";
}

/* Leaves only the fixed locals in the entry block, and returns the block after it. Other locals
 * lose their lifetime markers, which cannot name a value that either copy may have made. */
static Block isolate_locals(Value function) {
  Block entry = LLVMGetEntryBasicBlock(function),
        start = sp_split_before(LLVMGetFirstInstruction(entry));
  EACH_INSTRUCTION(alloca, start)
    if (opcode(alloca) == LLVMAlloca && LLVMIsAConstantInt(operand(alloca, 0)))
      sp_move_before(alloca, terminator(entry));
  EACH_IN_FUNCTION(marker, function)
    if (calls(marker, "llvm.lifetime.") && LLVMIsAInstruction(operand(marker, 0)) &&
        block_of(operand(marker, 0)) != entry)
      erase(marker);
  sp_forget(function);
  return start;
}

static unsigned depth_of(sp_loop *loop) {
  return loop ? MIN(1 + depth_of(sp_loop_parent(loop)), SPECPAR_POSITION_SCALE - 1) : 0;
}

static struct profiled_loop describe_loop(Value function, sp_loop *loop, const char *name) {
  struct profiled_loop described = {name,
                                    sp_loop_preheader(loop),
                                    sp_loop_header(loop),
                                    sp_loop_latch(loop),
                                    .depth = depth_of(loop),
                                    .is_leaf = sp_loop_is_innermost(loop)};
  Map seen = NULL;
  EACH_BLOCK(block, function) {
    if (!sp_loop_contains(loop, block))
      continue;
    EACH_INSTRUCTION(instruction, block)
      described.is_leaf &= !is_real_call(instruction);
    EACH_SUCCESSOR(index, block)
      if (!sp_loop_contains(loop, successor(block, index)) &&
          set_add(&seen, successor(block, index)))
        arrput(described.exits, successor(block, index));
  }
  return described;
}

static bool returns_twice(Value call) {
  return callee_of(call) && has_attribute(callee_of(call), "returns_twice");
}

static void survey(struct copies *copies, Map names) {
  sp_loop **loops = loops_of(copies->function);
  EACH(loop, loops)
    if (map_get(names, sp_loop_header(*loop)))
      arrput(copies->loops,
             describe_loop(copies->function, *loop, map_get(names, sp_loop_header(*loop))));
  EACH_IN_FUNCTION(instruction, copies->function)
    if (opcode(instruction) == LLVMLandingPad ||
        (opcode(instruction) == LLVMCall && returns_twice(instruction)))
      arrput(copies->landings,
             ((struct landing){instruction, depth_of(sp_loop_of(block_of(instruction)))}));
}

static Value build_position(Builder builder, unsigned depth) {
  Value frame = call(builder, intrinsic("llvm.addressofreturnaddress", ir.pointer), NULL, 0);
  return LLVMBuildSub(
      builder,
      LLVMBuildMul(builder, to_word(builder, frame, false), word(SPECPAR_POSITION_SCALE), ""),
      word(depth), "");
}

static Value *identify(Builder builder, struct copies *copies, const struct profiled_loop *loop) {
  Value *arguments = NULL;
  arrput(arguments, build_number(builder, copies->profiler, &copies->profiler->loops, loop->name));
  arrput(arguments, build_position(builder, loop->depth));
  return arguments;
}

/* Counts the iteration that is ending. */
static Value build_done(Builder builder, const struct profiled_loop *loop) {
  return LLVMBuildAdd(builder, load_field(builder, ir.i64, loop->done, 0), word(1), "");
}

/* A block that asks the runtime which copy is to run. */
static Block add_question(struct copies *copies, const struct profiled_loop *loop, bool is_first,
                          Block choice) {
  Block block = new_block(copies->function, "");
  Builder builder = at_end(block);
  Value *arguments = identify(builder, copies, loop);
  if (!is_first)
    arrput(arguments, build_done(builder, loop));
  store_field(
      builder,
      call_profiler(builder, is_first ? "enter" : "next", ir.i64, arguments, arrlenu(arguments)),
      loop->allowed, 0);
  store_field(builder, word(0), loop->done, 0);
  LLVMBuildBr(builder, choice);
  return block;
}

static Block add_counter(struct copies *copies, const struct profiled_loop *loop, Block question) {
  Block test = new_block(copies->function, ""), count = new_block(copies->function, "");
  Builder builder = at_end(test);
  Value done = build_done(builder, loop), allowed = load_field(builder, ir.i64, loop->allowed, 0);
  LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, done, allowed, ""), count, question);
  store_field(at_end(count), done, loop->done, 0);
  LLVMBuildBr(builder, loop->header);
  return test;
}

static void redirect(Block from, Block to, Block instead) {
  EACH_SUCCESSOR(index, from)
    if (successor(from, index) == to)
      LLVMSetSuccessor(terminator(from), index, instead);
}

static void join_copies(struct copies *copies, const struct profiled_loop *loop) {
  Block choice = new_block(copies->function, ""), header = map_get(copies->tracked, loop->header);
  Builder builder = at_end(choice);
  LLVMBuildCondBr(builder,
                  LLVMBuildIsNull(builder, load_field(builder, ir.i64, loop->allowed, 0), ""),
                  header, loop->header);
  Block first = add_question(copies, loop, true, choice),
        next = add_question(copies, loop, false, choice);
  redirect(loop->preheader, loop->header, first);
  redirect(map_get(copies->tracked, loop->preheader), header, first);
  redirect(loop->latch, loop->header, loop->is_leaf ? add_counter(copies, loop, next) : next);
  redirect(map_get(copies->tracked, loop->latch), header, next);
}

static Value new_counter(Value function) {
  Builder builder = before(terminator(LLVMGetEntryBasicBlock(function)));
  Value counter = LLVMBuildAlloca(builder, ir.i64, "");
  store_field(builder, word(0), counter, 0);
  return counter;
}

/* Each call goes in front of those that are there, so an exit leaves inner loops first. */
static void report_exits(struct copies *copies) {
  EACH(landing, copies->landings) {
    Builder builder = before(LLVMGetNextInstruction(landing->after));
    call_profiler(builder, "land", ir.none, VALUES(build_position(builder, landing->depth)));
  }
  EACH(loop, copies->loops) {
    loop->done = new_counter(copies->function);
    loop->allowed = new_counter(copies->function);
    EACH(exit, loop->exits) {
      Builder builder = before(first_after_landing(*exit));
      Value *arguments = identify(builder, copies, loop);
      arrput(arguments, build_done(builder, loop));
      call_profiler(builder, "leave", ir.none, arguments, arrlenu(arguments));
    }
  }
}

static void copy_body(struct copies *copies, Value *tracking) {
  Block *blocks = reverse_post_order(copies->function), entry = blocks[0], start = blocks[1];
  arrdel(blocks, 0);
  EACH(block, blocks) /* A request to vectorise or unroll could no longer be met. */
    LLVMSetMetadata(terminator(*block), metadata_kind("llvm.loop"), NULL);
  copy_blocks(blocks, copies->function, &copies->tracked);
  EACH(effect, tracking)
    erase(*effect);
  erase(terminator(entry));
  Builder builder = at_end(entry);
  Value in_burst = load_field(builder, ir.i8, profiler_variable(builder, "tracking", ir.i8), 0);
  LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, in_burst, ""), start,
                  map_get(copies->tracked, start));
}

void make_two_copies(struct profiler *profiler, Value function) {
  struct copies copies = {.profiler = profiler, .function = function};
  sp_remove_unreachable_blocks(function);
  sp_run_passes(function, "loop-simplify");
  Block start = isolate_locals(function);
  Map names = NULL; /* by header, which outlasts the changes to come */
  sp_loop **loops = loops_of(function);
  EACH(loop, loops)
    if (*note_of_profiled(*loop))
      map_put(&names, sp_loop_header(*loop), note_of_profiled(*loop));
  Value *tracking = add_tracking(profiler, function, start, names);
  sp_run_passes(function, "reg2mem");
  survey(&copies, names);
  report_exits(&copies);
  copy_body(&copies, tracking);
  EACH(loop, copies.loops)
    join_copies(&copies, loop);
  sp_run_passes(function, "mem2reg,adce,simplifycfg");
  remove_attribute(function, "memory");
  remove_attribute(function, "speculatable");
  if (copies.loops || copies.landings) { /* Its positions need a frame of its own. */
    remove_attribute(function, "alwaysinline");
    add_attribute(function, "noinline");
  }
}
