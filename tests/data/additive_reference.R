# Writes additive_reference.json, what lme4 and mgcv give, and copies lme4's tables to tables/. Run it in this folder:
#   Rscript additive_reference.R
suppressMessages({library(lme4); library(mgcv); library(jsonlite)})

as_text <- function(table) {
  for (name in names(Filter(is.factor, table))) {
    text <- as.character(table[[name]])
    table[[name]] <- factor(text, levels = sort(unique(text), method = "radix"))
  }
  table
}
bundle <- function(table, file) {
  write.csv(table, if (endsWith(file, ".gz")) gzfile(file.path("tables", file), compression = 9) else file.path("tables", file),
            row.names = FALSE, quote = FALSE)
  as_text(table)
}
sleep <- bundle(sleepstudy, "sleepstudy.csv")
pastes <- bundle(Pastes, "pastes.csv")
lectures <- bundle(InstEval[order(InstEval$s, InstEval$d), c("s", "d", "service", "y")], "insteval.csv.gz")
herds <- bundle(cbpp, "cbpp.csv")
ticks <- bundle(grouseticks[c("INDEX", "TICKS", "BROOD", "HEIGHT", "YEAR", "LOCATION")], "grouseticks.csv")
ticks$height <- (ticks$HEIGHT - 450) / 100

exact <- lmerControl(optCtrl = list(xtol_abs = 1e-10, ftol_abs = 1e-12, xtol_rel = 1e-10), calc.derivs = FALSE)
mixed <- function(fit, groups) {
  deviations <- as.data.frame(VarCorr(fit))
  list(coef = unname(fixef(fit)), errors = unname(sqrt(diag(as.matrix(vcov(fit))))), noise = sigma(fit),
       deviations = deviations$sdcor[match(groups, deviations$grp)], effects = head(ranef(fit)[[groups[1]]][[1]], 10))
}
out <- list(
  sleepstudy = mixed(lmer(Reaction ~ Days + (Days || Subject), sleep, control = exact), c("Subject", "Subject.1")),
  weighted = mixed(lmer(Reaction ~ Days + (1 | Subject), sleep, weights = 1 / (1 + Days), offset = Days^2, control = exact), "Subject"),
  pastes = mixed(lmer(strength ~ (1 | batch) + (1 | sample), pastes, control = exact), c("batch", "sample")),
  insteval = mixed(lmer(y ~ service + (1 | s) + (1 | d), lectures, control = exact), c("s", "d")),
  cbpp = mixed(glmer(incidence / size ~ period + (1 | herd), herds, binomial, weights = size), "herd"),
  grouseticks = mixed(glmer(TICKS ~ height + YEAR + (1 | BROOD) + (1 | INDEX) + (1 | LOCATION), ticks, poisson),
                      c("BROOD", "INDEX", "LOCATION")))

# Every third row is held out.
read <- function(file) as_text(read.csv(file.path("tables", file), stringsAsFactors = TRUE))
held_out <- function(formula, family, table) {
  table <- na.omit(table[all.vars(formula)])
  is_held <- seq_len(nrow(table)) %% 3 == 0
  fit <- gam(formula, family, table[!is_held, ], method = "REML", drop.unused.levels = FALSE)
  y <- table[[1]][is_held]
  if (is.factor(y)) y <- as.integer(y) - 1
  mean(family$dev.resids(y, predict(fit, table[is_held, ], type = "response"), rep(1, length(y))))
}
auto <- read("autoclaim.csv.gz")
out$held_out <- list(
  credit_data = held_out(Status ~ s(Seniority) + s(Age) + s(Income) + s(Assets) + s(Amount) + s(Price) + Time + Records + Job +
                           s(Home, bs = "re"), binomial(), read("credit_data.csv.gz")),
  lending_club = held_out(Class ~ s(int_rate) + s(annual_inc) + s(revol_util) + s(funded_amnt) + inq_last_6mths + term +
                            s(addr_state, bs = "re") + s(sub_grade, bs = "re"), binomial(), read("lending_club.csv.gz")),
  autoclaim = held_out(CLM_AMT5 ~ s(AGE) + s(BLUEBOOK) + s(MVR_PTS) + s(TRAVTIME) + REVOLKED + AREA + s(JOBCLASS, bs = "re") +
                         s(CAR_TYPE, bs = "re"), Tweedie(1.5, "log"), auto))

# With a knot at each distinct value, a cubic regression spline is the same model as ours.
same <- function(fit, name, values) {
  curve <- predict(fit, setNames(data.frame(values), name), type = "terms", se.fit = TRUE, newdata.guaranteed = TRUE,
                   terms = paste0("s(", name, ")"))
  list(freedom = sum(fit$edf[fit$smooth[[1]]$first.para:fit$smooth[[1]]$last.para]), values = values,
       effect = as.vector(curve$fit), errors = as.vector(curve$se.fit), deviance = deviance(fit))
}
tight <- gam.control(epsilon = 1e-12, newton = list(conv.tol = 1e-10))
heights <- length(unique(ticks$HEIGHT))
at <- c(390, 403, 431.5, 470, 533, 560)
out$spline <- list(
  squared = same(gam(log1p(TICKS) ~ s(HEIGHT, bs = "cr", k = heights), gaussian, ticks, method = "REML", control = tight), "HEIGHT", at),
  logistic = same(gam(TICKS > 0 ~ s(HEIGHT, bs = "cr", k = heights), binomial, ticks, method = "REML", control = tight), "HEIGHT", at))
counts <- gam(TICKS ~ s(HEIGHT, bs = "cr", k = heights), nb(), ticks, method = "REML", control = tight)
out$spline$negative_binomial <- c(same(counts, "HEIGHT", at), theta = counts$family$getTheta(TRUE))

write_json(out, "additive_reference.json", auto_unbox = TRUE, digits = 10, pretty = TRUE)
