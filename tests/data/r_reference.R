# Writes r_reference.json: what R's glm, sandwich, glmnet, quantreg and fixest give on some of tables/. Run it in this folder:
#   Rscript r_reference.R > r_reference.json
suppressMessages({library(sandwich); library(glmnet); library(quantreg); library(fixest); library(statmod)})

read <- function(file, categories) {
  table <- read.csv(file.path("tables", file))
  for (name in categories) {
    text <- as.character(table[[name]])
    table[[name]] <- factor(text, levels = sort(unique(text), method = "radix"))
  }
  table
}
mass <- read("mass_insurance.csv", c("District", "Group", "Age"))
motor <- read("motorins.csv", c("Kilometres", "Zone", "Make"))
auto <- read("autoclaim.csv.gz", c("CAR_TYPE", "REVOLKED", "AREA", "JOBCLASS"))
credit <- read("credit_data.csv.gz", c("Status", "Records"))

errors <- function(covariance) unname(sqrt(diag(covariance)))
summarize <- function(fit, clusters) {
  list(coef = unname(coef(fit)), classical = errors(vcov(fit)),
       hc0 = errors(vcovHC(fit, "HC0")), hc1 = errors(vcovHC(fit, "HC1")),
       hc2 = errors(vcovHC(fit, "HC2")), hc3 = errors(vcovHC(fit, "HC3")),
       clustered = errors(vcovCL(fit, cluster = clusters, type = "HC1")),
       p_values = unname(coef(summary(fit))[, 4]),
       deviance = deviance(fit), null_deviance = fit$null.deviance, dispersion = summary(fit)$dispersion)
}
exact <- glm.control(epsilon = 1e-15, maxit = 200)
claims <- Claims ~ Bonus + Kilometres + Zone + Make + offset(log(Insured))
out <- suppressWarnings(list(
  poisson = summarize(glm(Claims ~ District + Group + Age + offset(log(Holders)), poisson, mass, control = exact), mass$District),
  binomial = summarize(glm(Claims / Holders ~ District + Group + Age, binomial, mass, weights = Holders, control = exact), mass$District),
  quasi_poisson = summarize(glm(claims, quasipoisson, motor, control = exact), motor$Zone),
  gamma = summarize(glm(perd ~ Bonus + Kilometres + Zone + Make, Gamma("log"), motor, weights = Claims, control = exact), motor$Zone),
  tweedie = summarize(glm(CLM_AMT5 ~ AGE + MVR_PTS + BLUEBOOK + CAR_TYPE + REVOLKED + AREA, tweedie(1.5, 0), auto, control = exact), auto$JOBCLASS),
  logistic = summarize(glm(Status ~ Seniority + Time + Expenses + Price + Records, binomial, credit, control = exact), credit$Age)))
linear <- lm(Amount ~ Seniority + Time + Expenses + Price + Records, credit)
out$least_squares <- list(coef = unname(coef(linear)), clustered = errors(vcovCL(linear, cluster = credit$Age, type = "HC1")))
counts <- glm(claims, MASS::negative.binomial(20), motor, control = exact)
out$negative_binomial <- list(coef = unname(coef(counts)), classical = errors(summary(counts, dispersion = 1)$cov.scaled),
                              deviance = deviance(counts))

glmnet.control(fdev = 0, devmax = 1, thresh = 1e-24, maxit = 1e8, epsnr = 1e-14, mxitnr = 1000)
path <- function(X, y, ...) {
  first <- glmnet(X, y, standardize = FALSE, nlambda = 5, lambda.min.ratio = 1e-3, ...)$lambda
  fit <- glmnet(X, y, standardize = FALSE, lambda = first, ...)
  parameters <- if (is.list(coef(fit))) do.call(rbind, coef(fit)) else coef(fit)
  list(lambdas = first, parameters = unname(as.matrix(parameters)))
}
X_motor <- model.matrix(~ Bonus + Kilometres + Zone + Make, motor)[, -1]
X_credit <- model.matrix(~ Seniority + Time + Expenses + Price + Records, credit)[, -1]
out$poisson_path <- path(X_motor, motor$Claims, family = "poisson", offset = log(motor$Insured), alpha = 0.5)
out$logistic_path <- path(X_credit, credit$Status, family = "binomial", penalty.factor = c(2, 0.5, 0.5, 1, 1),
                          lower.limits = c(-Inf, -0.005, 0, -Inf, -1), upper.limits = c(0.05, Inf, Inf, Inf, 0))
out$positive_path <- path(X_motor, log(motor$Claims), lower.limits = 0)
out$joint_path <- path(X_motor, log(cbind(motor$Claims, motor$perd)), family = "mgaussian")

for (q in c(25, 90)) {
  fit <- rq(Amount ~ Seniority + Time + Expenses + Price + Records, q / 100, credit)
  out[[paste0("quantile_", q)]] <- list(coef = unname(coef(fit)), loss = fit$rho / nrow(credit))
}

# Unlike glm, fixest would also multiply a Poisson fit's classical covariance by (n - 1) / (n - k).
absorbed <- function(fit) {
  list(coef = unname(coef(fit)), classical = errors(vcov(fit, "iid", ssc = ssc(K.adj = fit$method == "feols"))),
       hc1 = errors(vcov(fit, "hetero")),
       clustered = errors(vcov(fit, cluster = ~Zone)), p_values = unname(pvalue(fit, cluster = ~Zone)))
}
out$absorbed_least_squares <- absorbed(feols(perd ~ Bonus + Insured | Kilometres + Zone + Make, motor, fixef.tol = 1e-11))
out$absorbed_poisson <- absorbed(fepois(Claims ~ Bonus + Insured | Kilometres + Zone + Make, motor, offset = ~log(Insured),
                                        fixef.tol = 1e-11, glm.tol = 1e-11))

out$versions <- sapply(c("base", "sandwich", "glmnet", "quantreg", "fixest"), function(name) as.character(packageVersion(name)), simplify = FALSE)
cat(jsonlite::toJSON(out, digits = I(13), auto_unbox = TRUE, pretty = TRUE), "\n", sep = "")
