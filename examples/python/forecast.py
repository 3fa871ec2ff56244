"""python forecast.py examples/data/pbcseq.csv MODEL.json"""

import sys

import pandas as pd

import tailgp

visits = pd.read_csv(sys.argv[1])
fit = tailgp.fit(
    visits,
    mean="log_bili ~ years + trt + sex + age",
    subject="id",
    random="0 + years",
    kernel="matern32(years)",
    family="t",
)
fit.save(sys.argv[2])

# Patient 2, ten years after enrolment.
next_visit = pd.DataFrame({"id": [2], "years": [10], "trt": [1], "sex": ["f"], "age": [56.45]})
forecast = fit.predict(next_visit, given=visits)
print(f"loglik   {fit.loglik:16.10f}\nestimate {forecast.estimate[0]:16.10f}\nsd       {forecast.sd[0]:16.10f}")
