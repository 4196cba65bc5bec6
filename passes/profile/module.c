/* Instruments a module's functions, and describes its loops and places to the runtime. */
#include "profile/instrument.h"

#include "profile/notes.h"

/* The first that programs may not use, so that their own constructors are profiled. */
enum { CONSTRUCTOR_PRIORITY = 100 };

static const char *symbol(const char *name) { return format("__specpar_profile_%s", name); }

Value call_profiler(Builder builder, const char *name, Type result, Value *arguments,
                    size_t count) {
  Value function = LLVMGetNamedFunction(ir.module, symbol(name));
  if (!function) {
    Type *types = NULL;
    for (size_t a = 0; a < count; a++)
      arrput(types, LLVMTypeOf(arguments[a]));
    function = LLVMAddFunction(ir.module, symbol(name), LLVMFunctionType(result, types, count, 0));
    add_attribute(function, "nounwind");
    add_attribute(function, "nonlazybind"); /* A signal handler may make the first call. */
  }
  return call(builder, function, arguments, count);
}

Value profiler_variable(Builder builder, const char *name, Type type) {
  Value variable = LLVMGetNamedGlobal(ir.module, symbol(name));
  if (!variable) {
    variable = LLVMAddGlobal(ir.module, type, symbol(name));
    LLVMSetThreadLocalMode(variable, LLVMInitialExecTLSModel);
  }
  return call(builder, intrinsic("llvm.threadlocal.address", ir.pointer), VALUES(variable));
}

Value build_number(Builder builder, const struct profiler *profiler, struct catalogue *catalogue,
                   const char *entry) {
  if (!json_object_get(catalogue->numbers, entry)) {
    specpar_set_count(catalogue->numbers, entry, json_array_size(catalogue->entries));
    json_array_append_new(catalogue->entries, json_loads(entry, 0, NULL));
  }
  return LLVMBuildAdd(builder, load_field(builder, ir.i32, profiler->bases, catalogue->base_offset),
                      enumerator(specpar_count(catalogue->numbers, entry)), "");
}

static Value new_variable(const char *name, Value contents) {
  Value variable = LLVMAddGlobal(ir.module, LLVMTypeOf(contents), name);
  LLVMSetLinkage(variable, LLVMPrivateLinkage);
  LLVMSetInitializer(variable, contents);
  return variable;
}

static json_t *source_names(void) {
  const unsigned count = LLVMGetNamedMetadataNumOperands(ir.module, PROFILED_SOURCES);
  Value *nodes = arena_allocate(count * sizeof *nodes);
  json_t *names = json_array();
  LLVMGetNamedMetadataOperands(ir.module, PROFILED_SOURCES, nodes);
  for (unsigned n = 0; n < count; n++)
    json_array_append_new(names, json_string(text_of_node(nodes[n])));
  return names;
}

static void add_registration(const struct profiler *profiler, Value model) {
  const char *text =
      json_text(json_pack("{so sO sO}", "sources", source_names(), "loops", profiler->loops.entries,
                          "places", profiler->places.entries));
  Value description = new_variable(
      "specpar.description", LLVMConstStringInContext2(ir.context, text, strlen(text), false));
  LLVMSetGlobalConstant(description, true);
  Value constructor =
      new_function("specpar.register", LLVMFunctionType(ir.none, NULL, 0, false), model);
  Builder builder = at_end(new_block(constructor, ""));
  call_profiler(builder, "register_v1", ir.none,
                VALUES(profiler->bases, enumerator(json_array_size(profiler->loops.entries)),
                       enumerator(json_array_size(profiler->places.entries)), description));
  LLVMBuildRetVoid(builder);
  sp_add_constructor(constructor, CONSTRUCTOR_PRIORITY);
}

void instrument_for_profile(Value *functions) {
  if (!functions)
    return;
  Value unregistered = enumerator(SPECPAR_UNREGISTERED);
  struct profiler profiler = {
      new_variable("specpar.bases", LLVMConstArray2(ir.i32, VALUES(unregistered, unregistered))),
      {json_object(), json_array(), offsetof(struct specpar_bases, loop)},
      {json_object(), json_array(), offsetof(struct specpar_bases, place)}};
  EACH(function, functions) {
    struct arena scratch;
    arena_open(&scratch);
    if (can_be_profiled(*function))
      make_two_copies(&profiler, *function);
    arena_leave(&scratch);
    arena_free(&scratch);
  }
  add_registration(&profiler, functions[0]);
  json_decref(json_pack("[oooo]", profiler.loops.numbers, profiler.loops.entries,
                        profiler.places.numbers, profiler.places.entries));
}
