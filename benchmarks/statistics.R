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
  mixed_lectures = {
    table <- read("lectures", c("s", "d"))
    report("lme4::lmer", function() lme4::lmer(y ~ service + (1 | s) + (1 | d), table, control = lme4::lmerControl(calc.derivs = FALSE)),
           function(model) sum(resid(model)^2))
  }))
