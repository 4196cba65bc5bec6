/* The first step of either kind of build, before the optimiser runs: leaving notes on loops. */
#ifndef SPECPAR_PROFILE_NOTES_H
#define SPECPAR_PROFILE_NOTES_H

/* The module's named metadata that lists its source files. A link joins the lists. */
#define PROFILED_SOURCES "specpar.sources"

/* Gives each loop its name. */
void note_names(void);
/* Gives each loop its entry in the profile, if that has one that is up to date. Reports a file that
 * cannot be used as an error, and entries that do not fit as warnings. */
void note_profile(const char *path);

#endif
