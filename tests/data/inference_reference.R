# Writes inference_reference.json, what R's glm, car, sandwich, AER, quantreg, nnet, fixest and mgcv give, and copies
# the tables that it uses. Run it in this folder:
#   Rscript inference_reference.R
suppressMessages({library(AER); library(quantreg); library(nnet); library(fixest); library(jsonlite); library(statmod)})

bundle <- function(table, path) {
  write.csv(table, path, row.names = FALSE, quote = FALSE)
  read.csv(path, stringsAsFactors = TRUE)
}
data(birthwt, housing, package = "MASS")
data(PSID1976, Fatalities, FrozenJuice, package = "AER")
data(engel, package = "quantreg")
births <- bundle(with(birthwt, data.frame(low, age, weight = lwt, race = c("white", "black", "other")[race], smokes = smoke, visits = ftv, grams = bwt)),
                 "../../examples/data/births.csv")
wages <- bundle(with(subset(PSID1976, participation == "yes"),
                     data.frame(log_wage = round(log(wage), 5), education, experience, city, mother = meducation, father = feducation, husband = heducation)),
                "../../examples/data/wages.csv")
roads <- bundle(with(Fatalities, data.frame(state, year, fatal, people = round(pop), beertax = round(beertax, 5), spirits, unemp = round(unemp, 2),
                                            income = round(income), drinkage = round(drinkage, 2))), "tables/fatalities.csv")
juice <- bundle(with(as.data.frame(FrozenJuice), data.frame(price = round(price / ppi, 5), frost = fdd)), "tables/frozen_juice.csv")
food <- bundle(round(engel, 4), "tables/engel.csv")
homes <- bundle(housing, "tables/housing.csv")
roads$rate <- 1e4 * roads$fatal / roads$people

errors <- function(covariance) unname(sqrt(diag(covariance)))
wald <- function(fit, R, q, covariance, test) {
  row <- linearHypothesis(fit, R, q, vcov. = covariance, test = test)[2, ]
  c(row[[test]], row[[ncol(row)]])
}
# The mean's average response to each column, and its errors by the delta method.
effects <- function(fit, level_columns) {
  X <- model.matrix(fit)
  share <- fit$prior.weights / sum(fit$prior.weights)
  all <- function(w) sapply(2:ncol(X), function(j) {
    if (!(j %in% level_columns)) return(w[j] * sum(share * fit$family$mu.eta(X %*% w)))
    base <- X[, -level_columns, drop = FALSE] %*% w[-level_columns]
    sum(share * (fit$family$linkinv(base + w[j]) - fit$family$linkinv(base)))
  })
  J <- numDeriv::jacobian(all, coef(fit))
  list(estimates = unname(all(coef(fit))), errors = errors(J %*% vcov(fit) %*% t(J)))
}
after <- function(fit, test) {
  R <- rbind(c(0, 1, 2, 0, 0), c(1, 0, 0, 1, -1))
  link <- predict(fit, births[1:5, ], se.fit = TRUE)
  half <- (if (test == "F") qt(0.95, df.residual(fit)) else qnorm(0.95)) * link$se.fit
  out <- list(log_likelihood = as.numeric(logLik(fit)), aic = AIC(fit), race = wald(fit, diag(5)[4:5, ], c(0, 0), vcov(fit), test),
              robust = wald(fit, R, c(0.1, 1), vcovHC(fit, "HC3"), test), residuals = unname(residuals(fit)[1:8]),
              leverage = unname(hatvalues(fit)[1:8]), cooks = unname(cooks.distance(fit)[1:8]),
              lower = unname(family(fit)$linkinv(link$fit - half)), upper = unname(family(fit)$linkinv(link$fit + half)))
  if (inherits(fit, "glm")) out$effects <- effects(fit, 4:5)
  out
}
exact <- glm.control(epsilon = 1e-15, maxit = 200)
repeats <- 1 + births$smokes
out <- list(
  squared = after(lm(grams ~ age + weight + race, births, weights = repeats), "F"),
  logistic = after(glm(low ~ age + weight + race, binomial, births, control = exact), "Chisq"),
  binomial = after(glm(visits / (6 * repeats) ~ age + weight + race, binomial, births, weights = 6 * repeats, control = exact), "Chisq"),
  poisson = after(glm(visits ~ age + weight + race, poisson, births, weights = repeats, control = exact), "Chisq"),
  gamma = after(glm(grams ~ age + weight + race, Gamma("log"), births, weights = repeats, control = exact), "F"))
counts <- MASS::glm.nb(visits ~ age + weight + race, births, control = glm.control(epsilon = 1e-13, maxit = 500))
out$negative_binomial <- list(log_likelihood = as.numeric(logLik(counts)), aic = AIC(counts))
amounts <- glm(visits ~ age + weight + race, tweedie(1.3, 0), births, control = exact)
out$tweedie <- sum(mgcv::ldTweedie(births$visits, fitted(amounts), p = 1.3, phi = deviance(amounts) / nrow(births))[, 1])

two_way <- function(fit) errors(vcovCL(fit, cluster = roads[c("state", "year")], type = "HC1", fix = TRUE))
lagged <- function(fit, lag = 3) errors(NeweyWest(fit, lag = lag, prewhite = FALSE, adjust = TRUE))
both <- function(fit) list(coef = unname(coef(fit)), two_way = two_way(fit), newey_west = lagged(fit))
years <- lm(rate ~ beertax + unemp + factor(year), roads)
stopifnot(min(eigen(vcovCL(years, cluster = roads[c("state", "year")], type = "HC1"))$values) < 0)
out$roads <- list(squared = both(lm(rate ~ beertax + unemp, roads, weights = people)), repaired = both(years),
                  poisson = both(glm(fatal ~ beertax + unemp + offset(log(people)), poisson, roads, control = exact)),
                  logistic = both(glm(rate > 2 ~ beertax + unemp, binomial, roads, control = exact)),
                  states = lagged(lm(rate ~ beertax + unemp + state, roads))[2:3],
                  by_year = errors(vcovPL(lm(rate ~ beertax + unemp, roads), cluster = ~ state + year, lag = 2, adjust = TRUE)))
out$juice <- lagged(lm(price ~ frost, juice), 14)

each <- ssc(cluster.df = "conventional")
absorbed <- function(fit) list(coef = unname(coef(fit)), classical = errors(vcov(fit, "iid")), two_way = errors(vcov(fit, ~ state + year, ssc = each)))
within <- feols(rate ~ beertax + unemp | state + year, roads, fixef.tol = 1e-10)
two_stages <- feols(rate ~ unemp | state + year | spirits ~ beertax + drinkage, roads, fixef.tol = 1e-10)
out$absorbed <- list(squared = c(absorbed(within), within = r2(within, "wr2")[[1]], log_likelihood = as.numeric(logLik(within))),
                     instruments = c(absorbed(two_stages), first_stage = summary(lm(spirits ~ unemp + beertax + drinkage + state + factor(year), roads)) |>
                       (\(s) { w <- coef(s)[3:4, 1]; drop(w %*% solve(vcov(s)[3:4, 3:4], w)) / 2 })()))

instrumented <- function(fit) {
  tests <- summary(fit, diagnostics = TRUE)$diagnostics
  robust <- summary(fit, vcov. = \(x) vcovHC(x, "HC1"), diagnostics = TRUE)$diagnostics
  weak <- grep("Weak", rownames(tests))
  list(coef = unname(coef(fit)), classical = errors(vcov(fit)), hc1 = errors(vcovHC(fit, "HC1")), newey_west = lagged(fit),
       clustered = errors(vcovCL(fit, cluster = wages$husband, type = "HC1")), first_stage = unname(tests[weak, 3]),
       robust_first_stage = unname(robust[weak, 3]), sargan = unname(tests["Sargan", 3:4]), residuals = unname(residuals(fit)[1:8]))
}
plain <- ivreg(log_wage ~ education + experience + city | mother + father + experience + city, data = wages)
out$instruments <- list(
  one = c(instrumented(plain), list(hc3 = errors(vcovHC(plain, "HC3")), leverage = unname(hatvalues(plain)[1:8]))),
  two = instrumented(ivreg(log_wage ~ education + experience + city | mother + father + husband + city, data = wages, weights = 1 + father %% 3)))

quantiles <- function(fit) list(coef = unname(coef(fit)), errors = unname(coef(summary(fit, se = "nid"))[, 2]),
                                p_values = unname(coef(summary(fit, se = "nid"))[, 4]))
upper <- rq(foodexp ~ income, 0.9, food)
out$quantile <- list(upper = c(quantiles(upper), aic = AIC(upper)[[1]]), weighted = quantiles(rq(foodexp ~ income, 0.5, food, weights = 1000 / income)))
classes <- multinom(Sat ~ Infl + Cont, homes, weights = Freq, reltol = 1e-16, abstol = 0, maxit = 5000, Hess = TRUE, trace = FALSE)
out$softmax <- list(coef = as.vector(t(coef(classes))), errors = errors(vcov(classes)), aic = AIC(classes))

write_json(out, "inference_reference.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
