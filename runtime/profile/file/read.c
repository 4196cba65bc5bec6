/* Reads a profile and checks it against the format, so that no other code has to. */
#include "specpar/profile.h"

#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An object has a shape, and so have the elements of an array, unless they are strings. */
struct member {
  const char *name;
  json_type type;
  const struct member *shape;
};

#define COUNT(name) {name, JSON_INTEGER, NULL}
#define TEXT(name) {name, JSON_STRING, NULL}
#define POSITION TEXT("file"), TEXT("function"), COUNT("line"), COUNT("column")

static const struct member PLACE[] = {POSITION, COUNT("function_line"), {0}};
static const struct member DEPENDENCE[] = {TEXT("kind"),
                                           {"from", JSON_OBJECT, PLACE},
                                           {"to", JSON_OBJECT, PLACE},
                                           COUNT("iterations"),
                                           COUNT("near_iterations"),
                                           COUNT("least_distance"),
                                           {0}};
static const struct member LOOP[] = {TEXT("origin"),
                                     TEXT("hash"),
                                     COUNT("number"),
                                     POSITION,
                                     COUNT("program_ns"),
                                     COUNT("time_ns"),
                                     COUNT("calls"),
                                     COUNT("iterations"),
                                     COUNT("most_iterations"),
                                     COUNT("tracked_iterations"),
                                     COUNT("near_iterations"),
                                     {"dependences", JSON_ARRAY, DEPENDENCE},
                                     {0}};
static const struct member PROFILE[] = {COUNT("runs"),
                                        COUNT("time_ns"),
                                        {"sources", JSON_ARRAY, NULL},
                                        {"loops", JSON_ARRAY, LOOP},
                                        {0}};

bool specpar_fail(struct specpar_cause *cause, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(cause->text, sizeof cause->text, pattern, arguments);
  va_end(arguments);
  return false;
}

/* `path` names the value in a message, as jq would. */
static bool check(const json_t *value, struct member expected, const char *path,
                  struct specpar_cause *cause) {
  static const char *const TYPES[] = {[JSON_OBJECT] = "an object",
                                      [JSON_ARRAY] = "an array",
                                      [JSON_STRING] = "a string",
                                      [JSON_INTEGER] = "a whole number of 0 or more"};
  char inner[128];
  if (!value)
    return specpar_fail(cause, "it is damaged: %s is missing", path);
  if (json_typeof(value) != expected.type || json_integer_value(value) < 0)
    return specpar_fail(cause, "it is damaged: %s is not %s", path, TYPES[expected.type]);
  EACH_JSON(element, value) {
    const struct member each = {NULL, expected.shape ? JSON_OBJECT : JSON_STRING, expected.shape};
    snprintf(inner, sizeof inner, "%s[%zu]", path, element_index);
    if (!check(element, each, inner, cause))
      return false;
  }
  for (const struct member *member = expected.shape;
       member && json_is_object(value) && member->name; member++) {
    snprintf(inner, sizeof inner, "%s.%s", path, member->name);
    if (!check(json_object_get(value, member->name), *member, inner, cause))
      return false;
  }
  if (expected.shape == DEPENDENCE && json_is_object(value) &&
      specpar_kind_of(value) == SPECPAR_KIND_COUNT)
    return specpar_fail(cause, "it is damaged: %s.kind is not flow, anti, output or value", path);
  return true;
}

static bool is_profile(const json_t *root, struct specpar_cause *cause) {
  const char *format = specpar_text(root, "format");
  const json_t *version = json_object_get(root, "version");
  if (!format || strcmp(format, SPECPAR_PROFILE_FORMAT) != 0)
    return specpar_fail(cause, "it is not a SpecPar profile: it lacks \"format\": \"%s\"",
                        SPECPAR_PROFILE_FORMAT);
  if (json_integer_value(version) < 1)
    return specpar_fail(cause, "it is damaged: .version is not a whole number of 1 or more");
  if (json_integer_value(version) > SPECPAR_PROFILE_VERSION)
    return specpar_fail(cause,
                        "it has version %lld, and this SpecPar reads up to version %d; record it "
                        "again, or use a newer SpecPar",
                        json_integer_value(version), SPECPAR_PROFILE_VERSION);
  return check(root, (struct member){NULL, JSON_OBJECT, PROFILE}, "", cause);
}

static bool has_fit_size(FILE *file, struct specpar_cause *cause) {
  struct stat status;
  if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode))
    return specpar_fail(cause, "it is not a regular file");
  if (status.st_size > (off_t)SPECPAR_PROFILE_MOST_MIB << 20)
    return specpar_fail(cause, "it is larger than the limit of %d MiB", SPECPAR_PROFILE_MOST_MIB);
  return status.st_size || specpar_fail(cause, "it is empty");
}

static json_t *parse(FILE *file, struct specpar_cause *cause) {
  json_error_t error;
  (void)!fscanf(file, "\xEF\xBB\xBF"); /* An editor may have put a byte order mark. */
  json_t *root = json_loadf(file, JSON_REJECT_DUPLICATES, &error);
  if (root)
    return root;
  /* Jansson takes the start of a last token or character for a wrong one. */
  if (feof(file) && error.position > 1 &&
      json_error_code(&error) != json_error_end_of_input_expected)
    specpar_fail(cause, "it is cut off at line %d", error.line);
  else
    specpar_fail(cause, "it is not a SpecPar profile, which is JSON in UTF-8: line %d: %s",
                 error.line, error.text);
  return NULL;
}

json_t *specpar_profile_read(const char *path, struct specpar_cause *cause) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* It may be a pipe. */
  FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
  if (!file) {
    specpar_fail(cause, "%m");
    if (descriptor >= 0)
      close(descriptor);
    return NULL;
  }
  json_t *root = has_fit_size(file, cause) ? parse(file, cause) : NULL;
  fclose(file);
  if (!root || is_profile(root, cause))
    return root;
  json_decref(root);
  return NULL;
}
