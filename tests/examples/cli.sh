#!/usr/bin/env bash
# Runs the example program as a user would.
source "$(dirname "$0")/expect.sh"

line='{"features":\["x"\],"coef":\[2.0\],"intercept":1.0,"status":"converged","rows":3'
with_file 0 "$line" 'x,y\n1,3\n2,5\n4,9\n'
with_file 0 "$line" '\xef\xbb\xbf"y"; "x"\r\n3; +1\r\n\r\n"5";2e0\r\n9;4\r\n;\r\n'
with_file 0 "$line" 'x\ty\r1\t3\r2\t5\r4\t9'
with_file 0 "$line" ',x,y\n0,1,3\n1,2,5\n2,4,9\n'
with_file 0 "$line" 'id;x;y\na;1,0;3\nb;;4\nc;2,0;5\nd;4,0;9\n' least-squares --drop id --missing drop
with_file 0 '"features":\["a, \\"b\\""\]' '"a, ""b""",y\n1,3\n2,5\n'
with_file 1 'line 3, column 2: "five" in "y" is not a finite number' 'x,y\n1,3\n2,five\n'
with_file 1 'line 4, column 1: "" in "x" is a missing value' 'x,y\n1,3\n\n,5\n'
with_file 1 'line 2, column 3: the row has 3 fields' 'x,y\n1,3,4\n'
with_file 1 'has no column "y"' 'x,z\n1,3\n'
with_file 1 'lambda must be >= 0, got -1' 'x,y\n1,3\n' ridge --lambda=-1
with_file 1 '--lambda does not apply' 'x,y\n1,3\n' least-squares --lambda 1
with_file 2 '"status":"separable"' 'x,y\n1,0\n2,0\n3,1\n' logistic --lambda 0
expect 1 'cannot open' fit "$work/absent.csv" --target y --model ridge
expect 1 'not in' fit "$data/diabetes.csv" --target progression --model forest
for model in least-squares ridge lasso elastic-net; do
  expect 0 'bmi*442 rows; converged' fit "$data/diabetes.csv" --target progression --model "$model"
done
expect 0 'mean_radius*569 rows; converged' fit "$data/breast_cancer.csv" --target malignant --model logistic

# Every model is saved, and then predicts and is scored; with a penalty, by cross-validation too.
iris=$data/iris.csv
model=$work/model.json
for kind in least-squares ridge lasso elastic-net huber absolute poisson bayesian-linear kernel-ridge gaussian-process; do
  [[ $kind == least-squares || $kind == bayesian-linear || $kind == gaussian-process ]] && lambda=() || lambda=(--lambda cv)
  expect 0 '150 rows' fit "$iris" --target petal_width --model $kind --standardize "${lambda[@]}" --output "$model"
  expect 0 'r_squared: 0.9' evaluate "$model" "$iris"
done
expect 0 'prediction,lower,upper'$'\n''0.2' predict "$model" "$iris" --intervals
for kind in 'sparse-gaussian-process --inducing 30' 'kernel-ridge --centers 60 --length-scale 3'; do
  read -ra words <<<"$kind"
  expect 0 '150 rows' fit "$iris" --target petal_width --model "${words[@]}" --output "$model"
  expect 0 'r_squared: 0.9' evaluate "$model" "$iris"
done
expect 1 '--inducing does not apply' fit "$iris" --target petal_width --model gaussian-process --inducing 5
{ echo x,y; seq 1000000 | sed 's/.*/&,-&/'; } >"$work/long.csv"
expect 1 'use --model sparse-gaussian-process' fit "$work/long.csv" --target y --model gaussian-process
# A kernel model has no coefficients to print.
expect 0 '150 rows; converged' fit "$iris" --target species --model gaussian-process-classifier --output "$model"
expect 0 'accuracy: 0.9' evaluate "$model" "$iris"
expect 0 'setosa*versicolor*virginica' predict "$model" "$iris"
for kind in softmax sparsemax svm lda multinomial-nb poisson-nb; do
  expect 0 'setosa*150 rows' fit "$iris" --target species --model $kind --output "$model"
  expect 0 'accuracy: 0.9' evaluate "$model" "$iris"
done
expect 0 'completed (Adam' fit "$iris" --target species --model softmax --optimizer adam --epochs 3
expect 0 'std. error*species=virginica*R^2' fit "$iris" --target petal_width --model least-squares
expect 1 '--optimizer sgd does not apply' fit "$iris" --target species --model lda --optimizer sgd

printf 'kind,x,w,y\nu,0,1,=A1\nv,1,2,b\nu,2,1,=A1\nv,3,1,b\n' >"$work/file.csv"
expect 0 'separate the classes*"features":\["kind=u","kind=v","x"\]' fit - --target y --weights w --model logistic --json -o "$model" <"$work/file.csv"
expect 0 "prediction,p(=A1),p(b)"$'\n'"'=A1,0.9" predict "$model" - --probabilities <<<$'x,kind\n1,u'
expect 0 'no effect of its own*"z" in "kind"' predict "$model" - <<<$'x,kind\n1,z'
expect 0 converged fit - --target y --model least-squares -o "$work/plain.json" <<<$'kind,y\nu,1\nu,2\nv,3'
expect 1 '"z" in "kind" is a category that the model has not seen' predict "$work/plain.json" - <<<$'x,kind\n1,z'
expect 1 'would overwrite the data' fit "$work/file.csv" --target y --model logistic -o "$work/file.csv"
expect 1 'was taken for LIBSVM' fit - --model ridge --skip 1 <<<'1 1:2'
expect 2 'was not written' fit "$work/file.csv" --target y --model logistic --lambda 0 -o "$model"
expect 0 '"accuracy":1.0' evaluate "$model" "$work/file.csv" --json

expect 0 '"features":\["0","1","2"\]' fit - --model least-squares --json -o "$model" <<<$'1 0:1\n2 1:1\n4 2:1\n0'
expect 0 $'prediction\n12' predict "$model" - <<<'0 1:6'
# A streamed fit predicts what the in-memory one does.
for job in 'ridge petal_width --lambda 1' 'lasso petal_width --lambda 0.01 --standardize' 'softmax species --balanced --lambda 1e-4'; do
  read -ra words <<<"$job"
  for way in --json --stream; do
    expect 0 converged fit "$iris" --model "${words[0]}" --target "${words[@]:1}" $way -o "$work/model$way"
  done
  whole=$("$program" evaluate "$work/model--json" "$iris")
  expect 0 "${whole//\\/\\\\}" evaluate "$work/model--stream" "$iris"
done
with_file 0 '"coef":\[[12].[09]*"rows":3' 'x,y\n1,3\n,4\n2,5\n4,9\n' least-squares --stream --missing drop
printf '1 1:1\n0 2:1\n' >"$work/file.svm"
expect 0 '"features":\["1","2"\]*converged' fit "$work/file.svm" --model logistic --stream --json
expect 1 '--stream does not apply' fit "$iris" --target species --model svm --stream
expect 1 'not stdin' fit - --target y --model ridge --stream </dev/null
{ echo x,y; seq -f '%g,1' 400000; echo 1,oops; } >"$work/file.csv"
cp "$model" "$work/before.json"
expect 1 'line 400002, column 2' fit "$work/file.csv" --target y --model ridge --stream -o "$model"
cmp "$model" "$work/before.json" || ((++failures))

expect 0 'bmi*held-out R^2*held-out accuracy' demo
exit $((failures > 0))
