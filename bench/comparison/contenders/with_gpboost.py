"""GPBoost, with its own starting values and its default L-BFGS."""

import numpy as np
from gpboost import GPModel

from ..data import fixed_effects, held_out_score, places
from ..task import Result, Task, time_once


def whole_fit(task: Task) -> Result:
    ids, t, x = task.data["id"], task.data["t"], fixed_effects(task.data)

    def fit() -> GPModel:
        random_effects = {"group_data": ids, "group_rand_coef_data": t, "ind_effect_group_rand_coef": [1]}
        model = GPModel(gp_coords=t, cov_function="gaussian", cluster_ids=ids, **random_effects)
        model.fit(task.data["y"], x)
        model.get_cov_pars(std_err=True, format_pandas=False)
        model.get_coef(std_err=True, format_pandas=False)
        return model

    seconds, model = time_once(fit)
    return Result(seconds, [-model.get_current_neg_log_likelihood()])


def field_fit(task: Task) -> Result:
    def fit() -> GPModel:
        vecchia = {"gp_approx": "vecchia", "num_neighbors": task.model.arguments["neighbours"]}
        model = GPModel(gp_coords=places(task.data), cov_function="matern", cov_fct_shape=1.5, **vecchia)
        model.fit(task.data["y"])
        return model

    seconds, model = time_once(fit)
    law = model.predict(gp_coords_pred=places(task.held_out), predict_var=True)
    return Result(seconds, held_out_score(task.held_out["y"], law["mu"], np.sqrt(law["var"])), "no standard errors")
