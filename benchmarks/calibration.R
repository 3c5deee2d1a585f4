# Rscript calibration.R Q_MATRIX RESPONSES MODEL: prints CDM's log-likelihood and CPU seconds, at its defaults.
suppressMessages(library(CDM))
arguments <- commandArgs(trailingOnly = TRUE)
q <- read.csv(arguments[1], row.names = 1, check.names = FALSE)
responses <- read.csv(arguments[2], check.names = FALSE)[, rownames(q)]
time <- system.time(
  fit <- if (arguments[3] == "gdina") {
    # By default gdina() would smooth the distribution of four skills or more, which is another model.
    gdina(responses, as.matrix(q), reduced.skillspace = FALSE, progress = FALSE)
  } else {
    din(responses, as.matrix(q), rule = toupper(arguments[3]), progress = FALSE)
  }
)
cat("\n", sprintf("%.3f", as.numeric(logLik(fit))), time[[1]] + time[[2]], "\n")
