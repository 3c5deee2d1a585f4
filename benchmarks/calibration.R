# Rscript calibration.R Q_MATRIX RESPONSES MODEL TARGET: prints CDM's log-likelihood and CPU seconds at its defaults.
# For DINA and DINO a second line gives the same for just as many iterations as it needs to reach TARGET, if it does.
suppressMessages(library(CDM))
arguments <- commandArgs(trailingOnly = TRUE)
q <- as.matrix(read.csv(arguments[1], row.names = 1, check.names = FALSE))
responses <- read.csv(arguments[2], check.names = FALSE)[, rownames(q)]
model <- arguments[3]

fit <- function(...) {
  if (model == "gdina") {
    # By default gdina() would smooth the distribution of four skills or more, which is another model.
    gdina(responses, q, reduced.skillspace = FALSE, progress = FALSE, ...)
  } else {
    din(responses, q, rule = toupper(model), progress = FALSE, ...)
  }
}

report <- function(...) {
  time <- system.time(fitted <- fit(...))
  cat("\nfitted", sprintf("%.3f", as.numeric(logLik(fitted))), time[[1]] + time[[2]], "\n")
  flush(stdout())
}

invisible(fit(maxit = 2)) # What a first call loads is not timed.
report()
for (tolerance in if (model != "gdina") 10^-(4:7)) {
  history <- fit(conv.crit = tolerance, maxit = 5000, param.history = TRUE)$param.history$likelihood.history
  needed <- which(history >= as.numeric(arguments[4]))[1]
  if (!is.na(needed)) {
    report(conv.crit = tolerance, maxit = needed)
    break
  }
}
