/* Writing and copying IR. */
#include "support/ir.h"

void set_incoming(Value phi, Block block, Value value) {
  EACH_OPERAND(index, phi)
    if (LLVMGetIncomingBlock(phi, index) == block)
      LLVMSetOperand(phi, index, value);
}

void add_incoming(Value phi, Value value, Block block) { LLVMAddIncoming(phi, &value, &block, 1); }

Builder before(Value instruction) {
  LLVMPositionBuilderBefore(ir.builder, instruction);
  LLVMSetCurrentDebugLocation2(ir.builder, LLVMInstructionGetDebugLoc(instruction));
  return ir.builder;
}

Builder at_end(Block block) {
  LLVMPositionBuilderAtEnd(ir.builder, block);
  LLVMSetCurrentDebugLocation2(ir.builder, NULL);
  return ir.builder;
}

Block new_block(Value function, const char *name) {
  return LLVMAppendBasicBlockInContext(ir.context, function, name);
}

Value call(Builder builder, Value function, Value *arguments, size_t count) {
  return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

Value byte_offset(Builder builder, Value pointer, uint64_t offset) {
  return offset ? LLVMBuildGEP2(builder, ir.i8, pointer, VALUES(word(offset)), "") : pointer;
}

Value load_field(Builder builder, Type type, Value pointer, uint64_t offset) {
  Value load = LLVMBuildLoad2(builder, type, byte_offset(builder, pointer, offset), "");
  LLVMSetAlignment(load, MIN(LLVMGetAlignment(load), 8));
  return load;
}

Value store_field(Builder builder, Value value, Value pointer, uint64_t offset) {
  Value store = LLVMBuildStore(builder, value, byte_offset(builder, pointer, offset));
  LLVMSetAlignment(store, MIN(LLVMGetAlignment(store), 8));
  return store;
}

Value to_word(Builder builder, Value value, bool is_signed) {
  return is_pointer(value) ? LLVMBuildPtrToInt(builder, value, ir.i64, "")
                           : LLVMBuildIntCast2(builder, value, ir.i64, is_signed, "");
}

Value add_distance(Builder builder, Value value, Value distance) {
  return is_pointer(value) ? LLVMBuildGEP2(builder, ir.i8, value, &distance, 1, "")
                           : LLVMBuildAdd(builder, value, distance, "");
}

Value step_by(Builder builder, Value value, Value step, Value times) {
  times = LLVMBuildIntCast2(builder, times, LLVMTypeOf(step), false, "");
  return add_distance(builder, value, LLVMBuildMul(builder, times, step, ""));
}

Value least_signed(Type type) {
  Value top_bit = LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false);
  return LLVMBuildShl(ir.builder, LLVMConstInt(type, 1, false), top_bit, ""); /* a constant */
}

Value intrinsic(const char *name, Type overload) {
  return LLVMGetIntrinsicDeclaration(ir.module, LLVMLookupIntrinsicID(name, strlen(name)),
                                     &overload, 1);
}

void jump_to(Block block, Block target) {
  bool has_edge = false;
  EACH_SUCCESSOR(index, block) {
    if (successor(block, index) == target && !has_edge)
      has_edge = true;
    else
      sp_remove_predecessor(successor(block, index), block);
  }
  Value old = terminator(block), jump = LLVMBuildBr(before(old), target);
  unsigned loop = metadata_kind("llvm.loop");
  LLVMSetMetadata(jump, loop, has_edge ? LLVMGetMetadata(old, loop) : NULL);
  erase(old);
}

void retarget(Block block, Block from, Block to) {
  EACH_PHI(phi, block)
    EACH_OPERAND(index, phi)
      if (LLVMGetIncomingBlock(phi, index) == from)
        sp_set_incoming_block(phi, index, to);
}

Block split_edge(Block from, Block to) {
  Block between = new_block(LLVMGetBasicBlockParent(from), "");
  LLVMBuildBr(at_end(between), to);
  EACH_SUCCESSOR(index, from)
    if (successor(from, index) == to)
      LLVMSetSuccessor(terminator(from), index, between);
  retarget(to, from, between);
  return between;
}

void erase(Value instruction) {
  if (LLVMGetFirstUse(instruction))
    LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
  LLVMInstructionEraseFromParent(instruction);
}

void replace(Value instruction, Value replacement) {
  LLVMReplaceAllUsesWith(instruction, replacement);
  LLVMInstructionEraseFromParent(instruction);
}

/* Attributes that choose how code is generated, and say nothing about what it does. */
static bool shapes_code(LLVMAttributeRef attribute) {
  static const char *const NAMES[] = {"strictfp",  "optsize",         "minsize",
                                      "uwtable",   "noimplicitfloat", "null_pointer_is_valid",
                                      "noredzone", "vscale_range"};
  if (LLVMIsStringAttribute(attribute))
    return true;
  for (size_t n = 0; n < sizeof NAMES / sizeof *NAMES; n++)
    if (LLVMGetEnumAttributeKind(attribute) == attribute_kind(NAMES[n]))
      return true;
  return false;
}

Value new_function(const char *name, Type type, Value model) {
  Value function = LLVMAddFunction(ir.module, name, type);
  LLVMSetLinkage(function, LLVMInternalLinkage);
  add_attribute(function, "nounwind");
  unsigned attribute_count = LLVMGetAttributeCountAtIndex(model, LLVMAttributeFunctionIndex);
  LLVMAttributeRef *attributes = arena_allocate(attribute_count * sizeof *attributes);
  LLVMGetAttributesAtIndex(model, LLVMAttributeFunctionIndex, attributes);
  for (unsigned a = 0; a < attribute_count; a++)
    if (shapes_code(attributes[a]))
      LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attributes[a]);
  return function;
}

void delete_function(Value function) {
  sp_forget(function);
  LLVMDeleteFunction(function);
}

static void remap(Value instruction, Map map) {
  EACH_OPERAND(index, instruction) {
    Value copy = map_get(map, operand(instruction, index));
    if (copy)
      LLVMSetOperand(instruction, index, copy);
    copy = opcode(instruction) == LLVMPHI ? map_get(map, LLVMGetIncomingBlock(instruction, index))
                                          : NULL;
    if (copy)
      sp_set_incoming_block(instruction, index, LLVMValueAsBasicBlock(copy));
  }
}

/* The ID links a store or a local to debug records, which passes then edit wherever they are. */
Value clone_into(Value function, Value instruction) {
  Value clone = LLVMInstructionClone(instruction);
  if (function_of(instruction) != function)
    LLVMSetMetadata(clone, metadata_kind("DIAssignID"), NULL);
  return clone;
}

void copy_blocks(Block *blocks, Value function, Map *map) {
  Value *copies = NULL;
  EACH(block, blocks) {
    Block copy = new_block(function, LLVMGetBasicBlockName(*block));
    map_put(map, *block, copy);
    EACH_INSTRUCTION(instruction, *block) {
      if (map_get(*map, instruction))
        continue;
      Value clone = clone_into(function, instruction);
      LLVMInsertIntoBuilderWithName(at_end(copy), clone, name_of(instruction));
      map_put(map, instruction, clone);
      arrput(copies, clone);
    }
  }
  EACH(copy, copies)
    remap(*copy, *map);
}
