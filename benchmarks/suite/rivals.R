# The peers in R: rivals.R NAME TOLERANCE, and then the arguments that run_program in statement.py describes.
suppressMessages(library(Matrix))
words <- as.list(commandArgs(trailingOnly = TRUE))
names(words) <- c("peer", "tolerance", "folder", "loss", "job", "rows", "features", "l1_ratio")
tolerance <- as.numeric(words$tolerance)
shape <- as.integer(c(words$rows, words$features))
numbers <- function(name, what = "double", size = 8) {
  path <- file.path(words$folder, name)
  readBin(path, what, file.size(path) / size, size)
}
y <- numbers("y")
lambdas <- numbers("lambdas")
X <- if (file.exists(file.path(words$folder, "dense"))) matrix(numbers("dense"), shape[1]) else sparseMatrix(
  j = numbers("columns", "integer", 4), p = numbers("starts", "integer", 4), x = numbers("values"), dims = shape, index1 = FALSE)

# Each peer has a `fit`, which is timed, and takes the `parameters` from its result, with the intercept last.
end_of_path <- function(path) c(path$beta[, length(lambdas)], c(path$a0, path$b0)[length(lambdas)])
if (words$peer == "glmnet") {
  glmnet::glmnet.control(fdev = 0, devmax = 1, thresh = tolerance, maxit = 1e7)
  settings <- list(X, y, family = switch(words$loss, squared = "gaussian", logistic = "binomial", "poisson"), alpha = as.numeric(words$l1_ratio),
                   lambda = lambdas, standardize = FALSE)
  folds <- list(foldid = (5 * (seq_along(y) - 1)) %/% length(y) + 1)
  invisible(glmnet::glmnet(if (is.matrix(X)) matrix(rnorm(250), 50) else rsparsematrix(50, 5, 0.5), seq_len(50), nlambda = 2))  # loads the code that it uses
  fit <- function() if (words$job == "cv") do.call(glmnet::cv.glmnet, c(settings, folds))$glmnet.fit else do.call(glmnet::glmnet, settings)
  parameters <- end_of_path
} else if (words$peer == "gglasso") {
  library(gglasso)
  fit <- function() gglasso(X, y, group = (seq_len(ncol(X)) + 4) %/% 5, lambda = lambdas, eps = tolerance)
  parameters <- end_of_path
} else if (words$peer == "fixest") {
  columns <- matrix(numbers("columns", "integer", 4), ncol = 3, byrow = TRUE)
  table <- data.frame(y, x = X[, 1], a = columns[, 2], b = columns[, 3])
  absorb <- function(rows) fixest::feols(y ~ x | a + b, rows, vcov = "iid", fixef.tol = tolerance, fixef.iter = 1e6, nthreads = 1)
  invisible(absorb(table[1:100, ]))
  fit <- function() absorb(table)
  parameters <- function(model) c(coef(model), unlist(fixest::fixef(model, sorted = TRUE, notes = FALSE)), 0)
} else {
  suppressMessages(library(quantreg))
  A <- cbind(X, 1)
  if (words$peer == "quantreg, sfn") {
    A <- as(A, "RsparseMatrix")
    A <- new("matrix.csr", ra = A@x, ja = A@j + 1L, ia = A@p + 1L, dimension = dim(A))
  }
  room <- list(tmpmax = 1e7, nnzlmax = 1e7, nsubmax = 1e7)
  fit <- function() switch(words$peer, "quantreg, fn" = rq.fit.fnb(A, y), "quantreg, pfn" = rq.fit.pfn(A, y), rq.fit.sfn(A, y, control = room))
  parameters <- function(model) model$coefficients
}

seconds <- system.time(result <- suppressWarnings(fit()))
writeBin(as.numeric(parameters(result)), file.path(words$folder, "parameters"))
cat(seconds[["user.self"]] + seconds[["sys.self"]], "\n")
