/* Short names for everyday uses of LLVM's C interface. */
#ifndef SPECPAR_SUPPORT_IR_H
#define SPECPAR_SUPPORT_IR_H

#include "bridge/bridge.h"
#include "support/arena.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <sys/param.h>

typedef LLVMValueRef Value;
typedef LLVMBasicBlockRef Block;
typedef LLVMTypeRef Type;
typedef LLVMBuilderRef Builder;

/* The module being worked on. */
extern _Thread_local struct ir {
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMTargetDataRef layout;
  Builder builder;
  Type none, i1, i8, i32, i64, pointer;
} ir;

void ir_open(LLVMModuleRef module);
void ir_close(void);

#define EACH_DEFINITION(function)                                                                  \
  for (Value function = LLVMGetFirstFunction(ir.module); function;                                 \
       function = LLVMGetNextFunction(function))                                                   \
    if (!LLVMIsDeclaration(function))
#define EACH_BLOCK(block, function)                                                                \
  for (Block block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
/* The current instruction may be erased or moved. */
#define EACH_INSTRUCTION(instruction, block)                                                       \
  for (Value instruction = LLVMGetFirstInstruction(block), instruction##_next = NULL;              \
       instruction && (instruction##_next = LLVMGetNextInstruction(instruction), true);            \
       instruction = instruction##_next)
#define EACH_IN_FUNCTION(instruction, function)                                                    \
  EACH_BLOCK(instruction##_block, function)                                                        \
    EACH_INSTRUCTION(instruction, instruction##_block)
#define EACH_PHI(phi, block)                                                                       \
  for (Value phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);                            \
       phi = LLVMGetNextInstruction(phi))
#define EACH_USER(user, value)                                                                     \
  for (struct user_cursor user##_at = {LLVMGetFirstUse(value)}; user##_at.use;                     \
       user##_at.use = LLVMGetNextUse(user##_at.use))                                              \
    for (Value user = LLVMGetUser(user##_at.use); user; user = NULL)
#define EACH_OPERAND(index, user)                                                                  \
  for (unsigned index = 0; index < (unsigned)LLVMGetNumOperands(user); index++)
#define EACH_SUCCESSOR(index, block)                                                               \
  for (unsigned index = 0; index < LLVMGetNumSuccessors(terminator(block)); index++)

struct user_cursor {
  LLVMUseRef use;
};

/* An array of values and its length, as two arguments. */
#define VALUES(...) (Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value)

static inline Value operand(Value user, unsigned index) { return LLVMGetOperand(user, index); }
static inline Value terminator(Block block) { return LLVMGetBasicBlockTerminator(block); }
static inline Block block_of(Value instruction) { return LLVMGetInstructionParent(instruction); }
static inline Value function_of(Value instruction) {
  return LLVMGetBasicBlockParent(block_of(instruction));
}
static inline Block successor(Block block, unsigned index) {
  return LLVMGetSuccessor(terminator(block), index);
}
static inline Value word(uint64_t value) { return LLVMConstInt(ir.i64, value, false); }
static inline Value flag(bool value) { return LLVMConstInt(ir.i1, value, false); }
static inline Value enumerator(unsigned value) { return LLVMConstInt(ir.i32, value, false); }
static inline uint64_t size_of(Type type) { return LLVMStoreSizeOfType(ir.layout, type); }
static inline bool is_pointer(Value value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}
static inline bool is_integer(Value value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
}
/* 0 for a value that is not an instruction. */
static inline LLVMOpcode opcode(Value value) { return LLVMGetInstructionOpcode(value); }
static inline bool is_conditional_branch(Value value) {
  return opcode(value) == LLVMBr && LLVMIsConditional(value);
}

bool is_among(Value value, Value *values);
const char *name_of(Value value);
/* The function that a call or invoke names, or null. */
Value callee_of(Value instruction);
/* Whether it calls a function whose name starts with `prefix`. */
bool calls(Value instruction, const char *prefix);
bool is_division(Value instruction);
/* The operand that an instruction reads or writes memory through, or -1. */
int read_operand(Value instruction);
int written_operand(Value instruction);
/* How many bytes it accesses there; 0 if that is not a constant. */
uint64_t access_size(Value instruction);
/* The parameter's position among those of its function. */
unsigned parameter_number(Value parameter);
/* The size in bytes of an alloca of constant length. */
uint64_t alloca_size(Value alloca);
/* Whether every other exit of the loop ends the function. */
bool ends_at_latch(sp_loop *loop);
/* The block that then follows the loop and nothing else, if there is one. */
Block exit_of(sp_loop *loop);
Value first_after_phis(Block block);
Value incoming_from(Value phi, Block block);
void set_incoming(Value phi, Block block, Value value);
void add_incoming(Value phi, Value value, Block block);
/* The reachable blocks, each before its successors except along back edges. */
Block *reverse_post_order(Value function);
unsigned metadata_kind(const char *name);

unsigned attribute_kind(const char *name);
bool has_attribute(Value function, const char *name);
void add_attribute(Value function, const char *name);
void remove_attribute(Value function, const char *name);
/* The value of a string attribute, or null. */
const char *text_attribute(Value function, const char *key);
void set_text_attribute(Value function, const char *key, const char *value);
/* The contents of a constant string, or null if the pointer is not one. */
const char *constant_text(Value pointer);

/* Position the builder, which takes the instruction's source location. */
Builder before(Value instruction);
Builder at_end(Block block);
Block new_block(Value function, const char *name);
Value call(Builder builder, Value function, Value *arguments, size_t count);
Value byte_offset(Builder builder, Value pointer, uint64_t offset);
/* Fields are aligned to 8 bytes, or to their size if that is less. */
Value load_field(Builder builder, Type type, Value pointer, uint64_t offset);
Value store_field(Builder builder, Value value, Value pointer, uint64_t offset);
/* Integers are extended or truncated, and pointers converted. */
Value to_word(Builder builder, Value value, bool is_signed);
/* An integer plus an integer, or a pointer plus so many bytes. */
Value add_distance(Builder builder, Value value, Value distance);
Value step_by(Builder builder, Value value, Value step, Value times);
Value least_signed(Type type);
Value intrinsic(const char *name, Type overload);
/* Replaces the block's terminator, updating the phis of the successors that it loses. */
void jump_to(Block block, Block target);
/* Makes the block's phis name another predecessor. */
void retarget(Block block, Block from, Block to);
/* Puts a new block on the one edge between the two. */
Block split_edge(Block from, Block to);
void erase(Value instruction);
void replace(Value instruction, Value replacement);

/* An internal function that is compiled for the same target as `model`. */
Value new_function(const char *name, Type type, Value model);
void delete_function(Value function);
/* Appends copies of the blocks to `function`, records them in `map` and applies it to the copies.
 */
void copy_blocks(Block *blocks, Value function, Map *map);
/* Not yet inserted, and with the same operands. */
Value clone_into(Value function, Value instruction);
/* The value's copy, or the value itself if it has none. */
Value mapped(Map map, Value value);

#endif
