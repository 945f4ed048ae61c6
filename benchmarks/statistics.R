# The R side of statistics.sh.
#   statistics.R FOLDER write       writes the tables, with their categories as codes from 0
#   statistics.R FOLDER WORKLOAD    prints the best of three times, a figure to compare, and the peer's name
arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[1], paste0("statistics_", name, ".csv"))
if (arguments[2] == "write") {
  write <- function(table, categories, name) {
    for (column in categories) table[[column]] <- as.integer(factor(table[[column]])) - 1
    write.csv(table, path(name), row.names = FALSE)
  }
  flights <- as.data.frame(nycflights13::flights)
  flights$date <- 100 * flights$month + flights$day
  categories <- c("carrier", "dest", "date", "tailnum")
  write(na.omit(flights[c("arr_delay", "dep_delay", "air_time", "hour", "distance", categories)]), categories, "flights")
  write(lme4::InstEval[c("y", "service", "s", "d")], c("service", "s", "d"), "lectures")
  set.seed(1)
  X <- matrix(rnorm(300000 * 30), ncol = 30)
  time <- rexp(nrow(X), exp(X %*% (0.3 * 0.85^(0:29) * (-1)^(0:29))))
  write(data.frame(time = ceiling(1000 * time / mean(time)), event = rbinom(nrow(X), 1, 0.7), round(X, 4)), c(), "cohort")
  quit()
}

read <- function(name, categories = c()) {
  table <- read.csv(path(name))
  for (column in categories) table[[column]] <- factor(table[[column]])
  table
}
report <- function(peer, fit, figure) {
  seconds <- Inf
  for (run in 1:3) seconds <- min(seconds, system.time(model <- fit())[["elapsed"]])
  cat(seconds, format(figure(model), digits = 10), peer, "\n")
}
invisible(switch(arguments[2],
  additive_flights = {
    table <- read("flights", c("carrier", "dest"))
    report("mgcv::bam", function() mgcv::bam(arr_delay > 15 ~ s(dep_delay) + s(air_time) + s(hour) + carrier + s(dest, bs = "re"),
                                             binomial, table, discrete = TRUE), deviance)
  },
  instruments_flights = {
    table <- read("flights")
    report("fixest::feols", function() fixest::feols(arr_delay ~ air_time | tailnum + date | dep_delay ~ hour, table, cluster = ~ tailnum + date,
                                                     ssc = fixest::ssc(cluster.df = "conventional"), fixef.rm = "none", nthreads = 1),
           function(model) fixest::se(model)[[1]])
  },
  cox_cohort = {
    table <- as.matrix(read("cohort"))
    X <- table[, -(1:2)]
    y <- survival::Surv(table[, 1], table[, 2])
    report("survival::coxph.fit", function() survival::coxph.fit(X, y, NULL, NULL, NULL, survival::coxph.control(), NULL, "efron", NULL),
           function(model) model$loglik[2])
  },
  cox_lasso_path = {
    table <- as.matrix(read("cohort"))[1:100000, ]
    X <- table[, -(1:2)]
    y <- survival::Surv(table[, 1], table[, 2])
    report("glmnet", function() glmnet::glmnet(X, y, "cox", lambda = 0.2 * 1e-3^(0:99 / 99), standardize = FALSE, cox.ties = "efron"),
           function(model) sum(abs(model$beta[, 100])))
  },
  ordinal_flights = {
    table <- read("flights", "carrier")
    table$late <- cut(table$arr_delay, c(-Inf, -15, 0, 15, 60, Inf), ordered_result = TRUE)
    report("ordinal::clm", function() suppressWarnings(ordinal::clm(late ~ dep_delay + air_time + carrier, data = table)), function(model) model$logLik)
  },
  mixed_lectures = {
    table <- read("lectures", c("s", "d"))
    report("lme4::lmer", function() lme4::lmer(y ~ service + (1 | s) + (1 | d), table, control = lme4::lmerControl(calc.derivs = FALSE)),
           function(model) sum(resid(model)^2))
  }))
