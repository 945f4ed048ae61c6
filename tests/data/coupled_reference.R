# Writes coupled_reference.json, what R's survival, ordinal, glm, glmnet and mgcv give, and copies the tables that it uses.
# Run it in this folder:
#   Rscript coupled_reference.R
suppressMessages({library(survival); library(ordinal); library(glmnet); library(sandwich); library(mgcv); library(jsonlite)})

bundle <- function(table, path) {
  write.csv(table, path, row.names = FALSE, quote = FALSE)
  read.csv(path, stringsAsFactors = TRUE)
}
patients <- bundle(na.omit(with(lung, data.frame(days = time, died = status - 1, age, sex = c("male", "female")[sex], ecog = ph.ecog,
                                                 weight_loss = wt.loss, clinic = inst))), "../../examples/data/lung.csv")
livers <- bundle(na.omit(pbc[c("time", "status", "age", "bili", "albumin", "protime", "edema", "stage")]), "tables/pbc.csv")
hearts <- bundle(heart[c("start", "stop", "event", "age", "year", "surgery", "transplant", "id")], "tables/heart.csv")
wines <- bundle(wine[c("rating", "temp", "contact", "judge")], "../../examples/data/wine.csv")
homes <- read.csv("tables/housing.csv", stringsAsFactors = TRUE)
births <- read.csv("../../examples/data/births.csv", stringsAsFactors = TRUE)
errors <- function(covariance) unname(sqrt(diag(covariance)))

cox <- function(fit, rows, times) {
  plain <- update(fit, robust = FALSE)
  zph <- cox.zph(plain, terms = FALSE)$table
  curves <- survfit(plain, rows)
  list(coef = unname(coef(fit)), classical = errors(vcov(plain)), robust = errors(vcov(fit)), log_likelihood = fit$loglik[2], aic = AIC(plain),
       concordance = fit$concordance[["concordance"]], trends = unname(zph[, "chisq"]), residuals = unname(residuals(plain)[1:8]),
       survival = as.vector(summary(curves, times = times, extend = TRUE)$surv), median = as.vector(quantile(curves, 0.5, conf.int = FALSE)))
}
exact <- coxph.control(eps = 1e-13, toler.chol = 1e-14, iter.max = 100)
patients$repeats <- 1 + patients$clinic %% 3 / 2
out <- list(
  lung = cox(coxph(Surv(days, died) ~ age + ecog + weight_loss + sex, patients, robust = TRUE, control = exact), patients[1:3, ], c(100, 365, 2000)),
  weighted = cox(coxph(Surv(days, died) ~ age + ecog + offset(weight_loss / 50) + strata(sex), patients, weights = repeats, cluster = clinic, control = exact),
                 patients[c(1, 6, 7), ], c(100, 365, 700)),
  pbc = cox(coxph(Surv(time, status == 2) ~ age + bili + albumin + protime + edema + factor(stage), livers, robust = TRUE, control = exact),
            livers[c(1, 3, 4), ], c(500, 2000, 4000)),
  heart = cox(coxph(Surv(start, stop, event) ~ age + year + surgery + transplant, hearts, cluster = id, control = exact), hearts[1:3, ], c(10, 100, 1000)))
out$stages <- unname(cox.zph(coxph(Surv(time, status == 2) ~ age + bili + albumin + protime + edema + factor(stage), livers, control = exact))$table[6, "chisq"])

# glmnet has Breslow's rule for ties, so these times have none.
X <- as.matrix(livers[c("age", "bili", "albumin", "protime", "edema")])
y <- Surv(livers$time + seq_len(nrow(X)) / 1000, livers$status == 2)
lambdas <- c(0.3, 0.1, 0.03, 0.003)
out$lasso <- as.vector(as.matrix(glmnet(X, y, "cox", lambda = lambdas, standardize = FALSE, cox.ties = "breslow", control = list(thresh = 1e-22, maxit = 1e7))$beta))
fold <- seq_len(nrow(X)) %% 4
out$folds <- rowSums(sapply(0:3, function(k) {
  w <- as.matrix(glmnet(X[fold != k, ], y[fold != k], "cox", lambda = lambdas, standardize = FALSE, cox.ties = "breslow", control = list(thresh = 1e-22, maxit = 1e7))$beta)
  likelihood <- function(rows, beta) coxph(y[rows] ~ offset(X[rows, ] %*% beta))$loglik
  apply(w, 2, function(beta) likelihood(fold != k, beta) - likelihood(rep(TRUE, nrow(X)), beta))
})) / nrow(X)

ranks <- function(fit, rows) list(coef = unname(coef(fit)), classical = errors(vcov(fit)), log_likelihood = fit$logLik, aic = AIC(fit),
                                  probabilities = as.vector(predict(fit, rows)$fit))
tight <- clm.control(gradTol = 1e-12, relTol = 1e-12)
homes$Sat <- ordered(homes$Sat, c("Low", "Medium", "High"))
out$housing <- ranks(clm(Sat ~ Infl + Type + Cont, data = homes, weights = Freq, control = tight), homes[c(1, 40), 2:4])
wines$rank <- ordered(wines$rating)
rated <- clm(rank ~ temp + contact, data = wines, control = tight)
out$wine <- ranks(rated, wines[c(1, 7), 2:3])
slopes <- numDeriv::jacobian(function(w) {
  cuts <- c(-Inf, w[1:4], Inf)
  score <- model.matrix(~ temp + contact, wines)[, -1] %*% w[5:6]
  log(plogis(cuts[wines$rating + 1] - score) - plogis(cuts[wines$rating] - score))
}, coef(rated))
out$wine$robust <- errors(vcov(rated) %*% crossprod(slopes) %*% vcov(rated))
out$wine$clustered <- errors(9 / 8 * 71 / 66 * vcov(rated) %*% crossprod(rowsum(slopes, wines$judge)) %*% vcov(rated))
# Laplace's approximation of the restricted likelihood, written out: clmm's is not restricted.
Z <- model.matrix(~ temp + contact + factor(judge), wines, contrasts.arg = list(`factor(judge)` = diag(9)))[, -1]
penalized <- function(w, deviation) {
  cuts <- c(-Inf, w[1:4], Inf)
  score <- Z %*% w[-(1:4)]
  sum(w[-(1:6)]^2) / (2 * deviation^2) - sum(log(plogis(cuts[wines$rating + 1] - score) - plogis(cuts[wines$rating] - score)))
}
laplace <- function(deviation) {
  w <- c(coef(rated), rep(0, 9))
  for (step in 1:8) {
    H <- numDeriv::hessian(penalized, w, method.args = list(d = 0.01, eps = 0.01, zero.tol = 0.5), deviation = deviation)
    w <- w - solve(H, numDeriv::grad(penalized, w, deviation = deviation))
  }
  # The thresholds are at their best. Only their common shift, which is the intercept, is integrated out.
  V <- solve(H)[-(1:4), -(1:4)]
  list(value = penalized(w, deviation) + 9 * log(deviation) + (log(sum(H[1:4, 1:4])) - determinant(V)$modulus) / 2, w = unname(w), errors = errors(V)[1:2])
}
deviation <- optimize(function(one) laplace(one)$value, c(0.5, 2), tol = 1e-6)$minimum
out$judges <- with(laplace(deviation), list(thresholds = w[1:4], coef = w[5:6], errors = errors, deviation = deviation))

probit <- glm(low ~ age + weight + race, binomial("probit"), births, control = glm.control(epsilon = 1e-16, maxit = 200))
mean_slope <- function(w) w[2] * mean(dnorm(model.matrix(probit) %*% w))
J <- numDeriv::jacobian(mean_slope, coef(probit))
out$probit <- list(coef = unname(coef(probit)), classical = errors(vcov(probit)), robust = errors(vcovHC(probit, "HC3")), aic = AIC(probit),
                   fitted = unname(fitted(probit)[1:5]), residuals = unname(residuals(probit)[1:5]),
                   effect = c(unname(mean_slope(coef(probit))), errors(J %*% vcov(probit) %*% t(J))))

curved <- gam(y[, 1] ~ age + s(bili, bs = "cr", k = 20) + s(stage, bs = "re"), cox.ph(), transform(livers, stage = factor(stage)), weights = y[, 2], method = "REML")
out$curved <- list(age = unname(coef(curved)[1]), error = errors(vcov(curved))[1], freedom = sum(curved$edf[2:20]), deviation = unname(1 / sqrt(curved$sp[2])))

write_json(out, "coupled_reference.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
