# glmnet's side of a path: glmnet.R FOLDER wide|sparse TOLERANCE. Prints the seconds, and the last objective.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- function(name, what = "double", size = 8) {
  path <- file.path(arguments[1], name)
  readBin(path, what, file.size(path) / size, size)
}
if (arguments[2] == "wide") {
  X <- matrix(numbers("images"), nrow = 784)
  y <- numbers("test_image")
  ratio <- 1e-2
} else {
  X <- Matrix::sparseMatrix(j = numbers("gloss_columns", "integer", 4), p = numbers("gloss_starts", "integer", 4),
                            x = numbers("gloss_values"), index1 = FALSE)
  y <- numbers("is_noun")
  ratio <- 1e-3
}
lambdas <- max(abs(Matrix::crossprod(X, y - mean(y)))) / length(y) * ratio^seq(0, 1, length.out = 100)
glmnet.control(fdev = 0, devmax = 1, thresh = as.numeric(arguments[3]), maxit = 1e7)
seconds <- system.time(fit <- glmnet(X, y, lambda = lambdas, standardize = FALSE))[["elapsed"]]
w <- fit$beta[, 100]
residuals <- as.vector(X %*% w) + fit$a0[100] - y
cat(seconds, format(mean(residuals^2) / 2 + lambdas[100] * sum(abs(w)), digits = 15), "\n")
