/* The C API, in C99. It takes the same model strings as the C++ API, and gives the same bits.
 *
 * Every call that can fail returns a status, and then leaves its outputs alone but for a handle, which becomes NULL.
 * Each handle that a call makes is the caller's to destroy, in any order; destroying NULL does nothing. Strings are
 * UTF-8 and are copied. A NULL context is the default one. Threads may share any handle that they do not change.
 * An output array comes with its length, which must be exactly the number of values. */
#ifndef TAILGP_H
#define TAILGP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum tailgp_status {
  TAILGP_OK = 0,
  TAILGP_INPUT_ERROR = 1,  /* the data, the model or an argument cannot be used as given */
  TAILGP_DEVICE_ERROR = 2, /* the GPU is missing, or a CUDA call failed; the CPU backend still works */
  TAILGP_OUT_OF_MEMORY = 3,
  TAILGP_OTHER_ERROR = 4
} tailgp_status;

/* The message of this thread's latest failure, valid until its next; "" before the first. */
const char* tailgp_last_error(void);

/* ---- Where work runs ---- */

typedef struct tailgp_context tailgp_context;

/* `backend` is "auto", "cpu" or "cuda", `stream` a cudaStream_t and `memory_limit` in bytes. 0 and NULL are defaults.
 */
tailgp_status tailgp_context_create(const char* backend, int threads, int device, void* stream, size_t memory_limit,
                                    tailgp_context** context);
void tailgp_context_destroy(tailgp_context* context);

/* ---- Tables: the input, and the results of tailgp_predict and tailgp_diagnose ---- */

typedef struct tailgp_table tailgp_table;

tailgp_status tailgp_table_create(tailgp_table** table);
tailgp_status tailgp_table_read_csv(const char* path, const tailgp_context* context, tailgp_table** table);
void tailgp_table_destroy(tailgp_table* table);

/* Both add a column that views the caller's array, on the host or the GPU. It must stay alive and unchanged while this
 * table, or a result that repeats its columns, is in use. NaN is a missing value. */
tailgp_status tailgp_table_view_doubles(tailgp_table* table, const char* name, const double* values, size_t rows);
tailgp_status tailgp_table_view_integers(tailgp_table* table, const char* name, const int64_t* values, size_t rows);
/* Adds a copy of a categorical column on the host: row i holds levels[codes[i]], and -1 is a missing value. */
tailgp_status tailgp_table_add_labels(tailgp_table* table, const char* name, const int32_t* codes, size_t rows,
                                      const char* const* levels, size_t level_count);

tailgp_status tailgp_table_rows(const tailgp_table* table, size_t* rows);
/* Copies a column's numbers to the host's memory. */
tailgp_status tailgp_table_numbers(const tailgp_table* table, const char* name, double* values, size_t rows);
/* One cell as text, valid as long as the table; "" if it is missing. */
tailgp_status tailgp_table_text(const tailgp_table* table, const char* name, size_t row, const char** text);

/* ---- Models ---- */

typedef struct tailgp_model tailgp_model;

/* `mean` is the response and X, as an R formula: "log(bili) ~ bs(years, 6) + trt". */
tailgp_status tailgp_model_create(const char* mean, tailgp_model** model);
void tailgp_model_destroy(tailgp_model* model);

/* Sets "mean", "subject", "random", "kernel", "family", "random_structure", "error_sd" or "solver". */
tailgp_status tailgp_model_set(tailgp_model* model, const char* name, const char* text);
/* Holds "nu", "gamma" or "noise" at a value, or sets "reml" (0 or 1) or "neighbours". */
tailgp_status tailgp_model_set_number(tailgp_model* model, const char* name, double value);

/* ---- Fits ---- */

typedef struct tailgp_fit tailgp_fit;

/* Maximises the likelihood. `start` is NULL, or an earlier fit of the same model. A search that does not converge is
 * no error: see tailgp_fit_status. */
tailgp_status tailgp_fit_create(const tailgp_model* model, const tailgp_table* table, const tailgp_fit* start,
                                const tailgp_context* context, tailgp_fit** fit);
tailgp_status tailgp_fit_load(const char* path, tailgp_fit** fit);
tailgp_status tailgp_fit_save(const tailgp_fit* fit, const char* path);
void tailgp_fit_destroy(tailgp_fit* fit);

/* Each text is valid as long as the fit. The status is "converged", or the reason why not. */
tailgp_status tailgp_fit_status(const tailgp_fit* fit, const char** text);
tailgp_status tailgp_fit_summary(const tailgp_fit* fit, const char** text);
tailgp_status tailgp_fit_json(const tailgp_fit* fit, const char** text);
tailgp_status tailgp_fit_loglik(const tailgp_fit* fit, double* loglik);

/* The estimates are the coefficients and then all others, as in the summary. Any output of tailgp_fit_estimate may be
 * NULL. The standard error is NaN for a value that is held, on a boundary or not determined. */
tailgp_status tailgp_fit_estimate_count(const tailgp_fit* fit, size_t* count);
tailgp_status tailgp_fit_estimate(const tailgp_fit* fit, size_t index, const char** name, double* estimate, double* se);

/* The points' columns, then "estimate", "sd", "lower" and "upper", with intervals at `level`. It conditions on `given`;
 * NULL predicts the population. `target` is "mean", "curve" or "observation", `uncertainty` is "none", "mean" or
 * "all", and NULL stands for "observation" and "mean". */
tailgp_status tailgp_predict(const tailgp_fit* fit, const tailgp_table* points, const tailgp_table* given,
                             const char* target, const char* uncertainty, double level, const tailgp_context* context,
                             tailgp_table** result);
/* What a reader should know of a prediction or a diagnosis, a sentence to a line, valid as long as the table. */
tailgp_status tailgp_table_notes(const tailgp_table* table, const char** text);

/* `by` is "subject" (or NULL) or "observation". The columns are those of the command `tailgp diagnose`. */
tailgp_status tailgp_diagnose(const tailgp_fit* fit, const tailgp_table* table, const char* by,
                              const tailgp_context* context, tailgp_table** result);

/* ---- The likelihood on resident data, for the caller's own optimiser, sampler or time steps ---- */

typedef struct tailgp_likelihood tailgp_likelihood;

/* The table and its arrays need not outlive the call. */
tailgp_status tailgp_likelihood_create(const tailgp_model* model, const tailgp_table* table,
                                       const tailgp_context* context, tailgp_likelihood** likelihood);
void tailgp_likelihood_destroy(tailgp_likelihood* likelihood);

/* Either output may be NULL. */
tailgp_status tailgp_likelihood_sizes(const tailgp_likelihood* likelihood, size_t* parameters, size_t* subjects);
/* The name of an entry of a parameter vector, valid as long as the likelihood. */
tailgp_status tailgp_likelihood_name(const tailgp_likelihood* likelihood, size_t index, const char** name);
/* The estimates of a fit of the same model, as a parameter vector. */
tailgp_status tailgp_likelihood_parameters(const tailgp_likelihood* likelihood, const tailgp_fit* fit,
                                           double* parameters, size_t count);

/* `gradient` is NULL or has `count` entries. `weights` is NULL or has one for each of the `subjects`, in order of first
 * appearance. A parameter outside its range is no error, and gives NaN. */
tailgp_status tailgp_likelihood_evaluate(const tailgp_likelihood* likelihood, const double* parameters, size_t count,
                                         double* loglik, double* gradient, double* weights, size_t subjects);

/* Replaces the modelled response: a value for each row, or row by row for each output, on the host or the GPU. */
tailgp_status tailgp_likelihood_set_response(tailgp_likelihood* likelihood, const double* values, size_t count);
/* As tailgp_fit_create, on the resident data. */
tailgp_status tailgp_likelihood_fit(tailgp_likelihood* likelihood, const tailgp_fit* start, tailgp_fit** fit);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
