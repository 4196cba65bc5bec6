/* What LLVM's C interface lacks, as plain C functions that decide nothing.
 *
 * Analyses are computed on demand and cached. Loops and SCEVs of a function are valid until
 * sp_forget(), which must be called after any change to its control flow. */
#ifndef SPECPAR_BRIDGE_H
#define SPECPAR_BRIDGE_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The pass itself, which the bridge calls. */
enum sp_stage {
  SP_STAGE_OPT,       /* named in a pipeline: the input may be in any form */
  SP_STAGE_PRINT,     /* print<spec-par> */
  SP_STAGE_START,     /* before a compile optimises */
  SP_STAGE_COMPILE,   /* before the vectoriser, in a compile or a ThinLTO link */
  SP_STAGE_PRE_LINK,  /* the same, with a link-time optimisation to follow */
  SP_STAGE_OPTIMISED, /* at the end of that compile */
  SP_STAGE_FULL_LINK, /* at the start of a full LTO link */
};
void specpar_run(LLVMModuleRef module, enum sp_stage stage, const char *options);

/* pipeline.cpp */
void sp_forget(LLVMValueRef function);
void sp_run_passes(LLVMValueRef function, const char *pipeline);
void sp_simplify_function(LLVMValueRef function);
void sp_simplify_module(LLVMModuleRef module);

/* report.cpp */
enum sp_remark { SP_REMARK_PASSED, SP_REMARK_MISSED, SP_REMARK_ANALYSIS };
void sp_remark(enum sp_remark kind, const char *name, LLVMMetadataRef location,
               LLVMBasicBlockRef block, const char *message);
void sp_error(LLVMModuleRef module, const char *message);
void sp_warning(LLVMModuleRef module, const char *message);
/* The results are valid UTF-8, for the caller to free. A location may be null. */
char *sp_demangle(const char *symbol);
char *sp_source_file(LLVMMetadataRef location, LLVMModuleRef module);
char *sp_main_file(LLVMModuleRef module);
char *sp_source_function(LLVMMetadataRef location, LLVMValueRef function);
unsigned sp_source_function_line(LLVMMetadataRef location);

/* loops.cpp */
typedef struct sp_loop sp_loop;
sp_loop *sp_loop_of(LLVMBasicBlockRef block);
sp_loop *sp_loop_parent(sp_loop *loop);
bool sp_loop_is_innermost(sp_loop *loop);
bool sp_loop_contains(sp_loop *loop, LLVMBasicBlockRef block);
LLVMBasicBlockRef sp_loop_header(sp_loop *loop);
LLVMBasicBlockRef sp_loop_preheader(sp_loop *loop);
LLVMBasicBlockRef sp_loop_latch(sp_loop *loop);
LLVMBasicBlockRef sp_loop_only_exiting_block(sp_loop *loop);
bool sp_loop_is_closed(sp_loop *loop); /* simplified, and in LCSSA form */
LLVMMetadataRef sp_loop_location(sp_loop *loop);
/* A note is metadata that copies of the loop keep. The result is empty for none, and to be freed.
 */
void sp_loop_set_note(sp_loop *loop, const char *key, const char *text);
char *sp_loop_note(sp_loop *loop, const char *key);
bool sp_block_dominates(LLVMBasicBlockRef first, LLVMBasicBlockRef second);
bool sp_edge_dominates(LLVMBasicBlockRef from, LLVMBasicBlockRef to, LLVMBasicBlockRef block);
LLVMBasicBlockRef sp_immediate_dominator(LLVMBasicBlockRef block);
bool sp_dominates(LLVMValueRef first, LLVMValueRef second);

/* scev.cpp. A function that cannot compute its SCEV returns null. */
typedef const struct sp_scev *Scev;
enum sp_scev_kind {
  SCEV_CONSTANT,
  SCEV_TRUNCATE,
  SCEV_ZERO_EXTEND,
  SCEV_SIGN_EXTEND,
  SCEV_POINTER_TO_INT,
  SCEV_ADD,
  SCEV_MULTIPLY,
  SCEV_DIVIDE,
  SCEV_RECURRENCE,
  SCEV_UMAX,
  SCEV_SMAX,
  SCEV_UMIN,
  SCEV_SMIN,
  SCEV_VALUE,
  SCEV_OTHER,
};
Scev sp_scev(LLVMValueRef function, LLVMValueRef value);
Scev sp_scev_as_integer(LLVMValueRef function, LLVMValueRef value);
enum sp_scev_kind sp_scev_kind(Scev scev);
unsigned sp_scev_operand_count(Scev scev);
Scev sp_scev_operand(Scev scev, unsigned index);
LLVMTypeRef sp_scev_type(Scev scev);
LLVMValueRef sp_scev_value(Scev scev); /* of a constant or a value */
sp_loop *sp_scev_loop(Scev recurrence);
bool sp_scev_is_invariant(Scev scev, sp_loop *loop);
/* The value as seen from `loop`, after any inner loop has ended. */
Scev sp_scev_at_scope(Scev scev, sp_loop *loop);
Scev sp_scev_minus(LLVMValueRef function, Scev left, Scev right);
Scev sp_scev_pointer_base(LLVMValueRef function, Scev pointer);
/* False if the type is wider than 64 bits. */
bool sp_scev_signed_range(LLVMValueRef function, Scev scev, int64_t *low, int64_t *high);
bool sp_scev_is_non_negative_on_entry(Scev scev, sp_loop *loop);
/* Back edges taken before leaving by `exiting`, or by any exit if that is null. */
Scev sp_exit_count(sp_loop *loop, LLVMBasicBlockRef exiting);
Scev sp_most_back_edges(sp_loop *loop);
bool sp_scev_can_expand(Scev scev, LLVMValueRef before);
LLVMValueRef sp_scev_expand(Scev scev, LLVMValueRef before);

/* queries.cpp */
/* Whether anything reached from one pointer may be reached from the other, in `function`. */
bool sp_pointers_may_alias(LLVMValueRef function, LLVMValueRef first, LLVMValueRef second);
bool sp_types_may_alias(LLVMValueRef first_access, LLVMValueRef second_access);
LLVMValueRef sp_strip_offset(LLVMModuleRef module, LLVMValueRef pointer, int64_t *offset);
bool sp_is_speculatable(LLVMValueRef instruction);
bool sp_is_identical(LLVMValueRef first, LLVMValueRef second);
bool sp_may_be_captured(LLVMValueRef pointer);
bool sp_is_promotable(LLVMValueRef alloca);
bool sp_is_thread_dependent(LLVMValueRef constant);
bool sp_is_interposable(LLVMValueRef global);
bool sp_allows_reassociation(LLVMValueRef instruction);
bool sp_call_touches_no_memory(LLVMValueRef call);
bool sp_call_is_builtin(LLVMValueRef call);
/* Whether the two are compiled alike; and whether one can also be inlined into the other. */
bool sp_can_copy_into(LLVMValueRef caller, LLVMValueRef callee);
bool sp_can_inline(LLVMValueRef caller, LLVMValueRef callee);
/* The same on every machine and in every run. */
uint64_t sp_hash(const void *bytes, size_t size);

/* edits.cpp */
void sp_move_before(LLVMValueRef instruction, LLVMValueRef position);
void sp_set_incoming_block(LLVMValueRef phi, unsigned index, LLVMBasicBlockRef block);
/* Updates the phis of `block` for an edge that is going away. */
void sp_remove_predecessor(LLVMBasicBlockRef block, LLVMBasicBlockRef predecessor);
/* Returns the new block that starts with `instruction`. */
LLVMBasicBlockRef sp_split_before(LLVMValueRef instruction);
void sp_remove_unreachable_blocks(LLVMValueRef function);
void sp_invoke_to_call(LLVMValueRef invoke);
bool sp_inline(LLVMValueRef call);
/* Drops the flags, attributes and metadata that make an unexpected value poison or undefined. */
void sp_drop_promises(LLVMValueRef instruction);
LLVMMetadataRef sp_new_alias_domain(LLVMContextRef context);
LLVMMetadataRef sp_new_alias_scope(LLVMContextRef context, LLVMMetadataRef domain);
void sp_append_metadata(LLVMValueRef instruction, const char *kind, LLVMMetadataRef *nodes,
                        size_t count);
void sp_add_constructor(LLVMValueRef function, int priority);
/* Gives code that was copied out of `origin` a subprogram of its own. The location may be null. */
void sp_adopt_debug_info(LLVMValueRef function, LLVMValueRef origin, LLVMMetadataRef location);

#ifdef __cplusplus
}
#endif

#endif
