# Reads a cohort from standard input, and prints the seconds of its fit and the log-likelihood.
library(nlme)

cohort <- read.csv(file("stdin"))
# nlme's own first range is the smallest gap, from which it seldom finds the optimum.
process <- corGaus(c(diff(range(cohort$t)) / 4, 0.25), form = ~ t | id, nugget = TRUE)
seconds <- system.time({
  fit <- lme(y ~ x1 + x2 + x3 + x4 + x5, cohort, random = list(id = pdDiag(~t)), correlation = process, method = "ML",
             control = lmeControl(apVar = FALSE, returnObject = TRUE))
})[["elapsed"]]
cat(sprintf("%.17g", c(seconds, logLik(fit))))
