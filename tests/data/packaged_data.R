# Copies tables of R's packages faraway, MASS, cplm, modeldata and bestglm to tables/, with the columns that the tests use.
# It also writes textbook.json: figures that The Elements of Statistical Learning prints, beside R's with all digits.
#   Rscript packaged_data.R
library(jsonlite)
copy <- function(name, package, file, columns = TRUE) {
  table <- as.data.frame(get(data(list = name, package = package, envir = environment())))[columns]
  write.csv(table, (if (endsWith(file, ".gz")) gzfile else base::file)(file.path("tables", file)), row.names = FALSE, quote = FALSE)
  invisible(table)
}
copy("motorins", "faraway", "motorins.csv")
copy("Insurance", "MASS", "mass_insurance.csv")
copy("AutoClaim", "cplm", "autoclaim.csv.gz",
     c("CLM_AMT5", "AGE", "BLUEBOOK", "MVR_PTS", "TRAVTIME", "REVOLKED", "AREA", "JOBCLASS", "CAR_TYPE"))
copy("credit_data", "modeldata", "credit_data.csv.gz")
copy("lending_club", "modeldata", "lending_club.csv.gz",
     c("Class", "int_rate", "annual_inc", "revol_util", "funded_amnt", "inq_last_6mths", "term", "addr_state", "sub_grade"))
prostate <- copy("zprostate", "bestglm", "prostate.csv")
heart <- copy("SAheart", "bestglm", "saheart.csv")

# `misprints` counts the printed z that are off by more than their last digit.
beside <- function(fit, coef, std_error, z, misprints) {
  own <- unname(coef(summary(fit)))
  list(terms = c("Intercept", attr(terms(fit), "term.labels")), coef = coef, std_error = std_error, z = z, misprints = misprints,
       recomputed = list(coef = own[, 1], std_error = own[, 2], z = own[, 3]))
}
# The second fit starts at the answer, so that its standard errors use the final weights.
logistic <- function(formula) glm(formula, binomial, heart, start = coef(glm(formula, binomial, heart, epsilon = 1e-14)))
write_json(list(
  table_3_2 = beside(lm(lpsa ~ ., prostate[prostate$train, 1:9]),
                     c(2.46, 0.68, 0.26, -0.14, 0.21, 0.31, -0.29, -0.02, 0.27), c(0.09, 0.13, 0.10, 0.10, 0.10, 0.12, 0.15, 0.15, 0.15),
                     c(27.60, 5.37, 2.75, -1.40, 2.06, 2.47, -1.87, -0.15, 1.74), 0),
  table_4_2 = beside(logistic(chd ~ sbp + tobacco + ldl + famhist + obesity + alcohol + age),
                     c(-4.130, 0.006, 0.080, 0.185, 0.939, -0.035, 0.001, 0.043), c(0.964, 0.006, 0.026, 0.057, 0.225, 0.029, 0.004, 0.010),
                     c(-4.285, 1.023, 3.034, 3.219, 4.178, -1.187, 0.136, 4.184), 4),
  table_4_3 = beside(logistic(chd ~ tobacco + ldl + famhist + age),
                     c(-4.204, 0.081, 0.168, 0.924, 0.044), c(0.498, 0.026, 0.054, 0.223, 0.010), c(-8.45, 3.16, 3.09, 4.14, 4.52), 1)
), "textbook.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
