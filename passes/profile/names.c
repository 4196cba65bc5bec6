/* Builds the names. */
#include "profile/names.h"

#include <inttypes.h>

sp_loop **loops_of(Value function) {
  sp_loop **loops = NULL;
  Block *order = reverse_post_order(function);
  EACH(block, order)
    if (sp_loop_of(*block) && sp_loop_header(sp_loop_of(*block)) == *block)
      arrput(loops, sp_loop_of(*block));
  return loops;
}

static json_t *position(LLVMMetadataRef location, Value function) {
  return json_pack("{ss ss sI sI}", "file", adopt(sp_source_file(location, ir.module)), "function",
                   adopt(sp_source_function(location, function)), "line",
                   (json_int_t)(location ? LLVMDILocationGetLine(location) : 0), "column",
                   (json_int_t)(location ? LLVMDILocationGetColumn(location) : 0));
}

static const char *hexadecimal(uint64_t hash) { return format("%016" PRIx64, hash); }

struct named_loop *name_loops(struct hashes *hashes, Value function) {
  struct named_loop *named = NULL;
  sp_loop **loops = loops_of(function);
  if (!loops)
    return NULL;
  const char *file = adopt(sp_source_file(sp_loop_location(loops[0]), ir.module)),
             *origin = format("%s/%s", basename(file), name_of(function)),
             *hash = hexadecimal(hash_function(hashes, function));
  EACH(loop, loops) {
    json_t *name = json_pack("{ss ss sI}", "origin", hexadecimal(sp_hash(origin, strlen(origin))),
                             "hash", hash, "number", (json_int_t)(loop - loops));
    json_object_update_new(name, position(sp_loop_location(*loop), function));
    arrput(named, ((struct named_loop){*loop, name}));
  }
  return named;
}

/* The terminators of the loop's blocks that are in no inner one; or only those that leave it. */
static Value *own_branches(sp_loop *loop, bool only_exits) {
  Value *branches = NULL;
  Block *blocks = NULL;
  Map seen = NULL;
  arrput(blocks, sp_loop_header(loop));
  while (arrlen(blocks)) {
    Block block = arrpop(blocks);
    bool is_wanted = !only_exits;
    if (!set_add(&seen, block))
      continue;
    EACH_SUCCESSOR(index, block)
      if (sp_loop_contains(loop, successor(block, index)))
        arrput(blocks, successor(block, index));
      else
        is_wanted = true;
    if (is_wanted && sp_loop_of(block) == loop)
      arrput(branches, terminator(block));
  }
  return branches;
}

/* The loop's metadata is on its back edges, and some passes lose it. So its other branches get a
 * copy. That is only trusted on an exit, since any other may be left of an unrolled inner loop. */
void set_note(sp_loop *loop, const char *key, const char *text) {
  Value *branches = own_branches(loop, false), node = text_node(text);
  sp_loop_set_note(loop, key, text);
  EACH(branch, branches)
    LLVMSetMetadata(*branch, metadata_kind(key), node);
}

const char *note_of(sp_loop *loop, const char *key) {
  const char *note = adopt(sp_loop_note(loop, key));
  Value *branches = *note ? NULL : own_branches(loop, true);
  EACH(branch, branches)
    if (LLVMGetMetadata(*branch, metadata_kind(key)))
      return text_of_node(LLVMGetMetadata(*branch, metadata_kind(key)));
  return note;
}

static bool has_line(Value value) {
  return LLVMIsAInstruction(value) && LLVMGetDebugLocLine(value);
}

/* An instruction that was merged or moved has lost its line, and borrows one. */
static Value located(Value instruction) {
  if (has_line(instruction))
    return instruction;
  EACH_OPERAND(index, instruction)
    if (has_line(operand(instruction, index)))
      return operand(instruction, index);
  EACH_USER(user, instruction)
    if (has_line(user))
      return user;
  return instruction;
}

json_t *source_place(Value instruction) {
  Value model = located(instruction);
  LLVMMetadataRef location = has_line(model) ? LLVMInstructionGetDebugLoc(model) : NULL;
  json_t *place = position(location, function_of(instruction));
  if (!location) /* In a kernel, the function would be another. */
    json_object_set_new(place, "function", json_string(""));
  specpar_set_count(place, "function_line", location ? sp_source_function_line(location) : 0);
  return place;
}

const char *source_name(void) { return basename(adopt(sp_main_file(ir.module))); }

const char *json_text(json_t *value) {
  const char *text = adopt(json_dumps(value, JSON_COMPACT));
  json_decref(value);
  return text;
}

Value text_node(const char *text) {
  LLVMMetadataRef string = LLVMMDStringInContext2(ir.context, text, strlen(text));
  return LLVMMetadataAsValue(ir.context, LLVMMDNodeInContext2(ir.context, &string, 1));
}

const char *text_of_node(Value node) {
  unsigned length = 0;
  const char *text = LLVMGetMDString(operand(node, 0), &length);
  return format("%.*s", (int)length, text);
}
