#!/usr/bin/env bash
# The program on tables as users have them, and with the generalized linear models.
source "$(dirname "$0")/expect.sh"
model=$work/model.json
file=$work/file.csv

# Names, and all of a table's problems at once.
commas='"a,b",a,b,c,Y\n1,0,1,2,3\n2,1,0,0,5\n4,0,0,1,9\n3,1,1,5,1\n'
with_file 0 '"features":\["a","b","c"\]' "$commas" ridge --drop a,b
with_file 0 '"features":\["a,b","b"\]' "$commas" ridge --drop a,C
with_file 1 '"c" was not expected after --drop: write --drop a,c' "$commas" ridge --drop a c
expect 1 'write --drop a,c' fit --drop a, c "$file" --target y --model ridge
{ echo 'id,the price,x,empty,y'; for i in {1..24}; do echo "p$i,$i:$((i % 10)),$( ((i == 3)) || echo $((i % 7))),,$i"; done; } >"$file"
remedy="--drop id --drop 'the price' --drop empty --missing drop"
expect 1 "has 4 problems*add: $remedy" fit "$file" --target y --model ridge
expect 0 '23 rows*chose lambda*per standard deviation' fit "$file" --target y --model ridge --drop id --drop 'the price' --drop empty --missing drop
expect 0 'imputed 1 cell' fit "$file" --target y --model ridge --drop 'id,the price,empty' --missing impute
expect 1 'no column "q" or "r", only "id"' fit "$file" --target q --model ridge --weights r
with_file 0 '"features":\["k=café","k=tea"\]' 'k,y\ncaf\xc3\xa9,1\ncafe\xcc\x81,2\ntea,4\n' ridge
with_file 0 'read as days*"coef":\[2.0\]' 'day,y\n1970-01-02,3\n1970-01-03,5\n1970-01-05,9\n'
with_file 0 '"features":\["k=1","k=10","x","k=1:x","k=10:x"\]' 'k,x,y\n1,1,3\n2,2,5\n10,4,9\n' ridge --base k=2 --interaction k:x
with_file 0 converged 'k,y\nu,a\nv,b\nu,a\nv,b\n' multinomial-nb -o "$model"
expect 0 'accuracy: 1' evaluate "$model" "$file"

# The rates are 6/3 and 30/5, and the error of their log ratio is the root of 1/6 + 1/30.
rates='k,years,y\na,1,1\na,2,5\nb,1,10\nb,4,20\n'
with_file 0 '"coef":\[1.0986122886*"lambda":0.0*"standard_errors":\[0.447213595*"deviance":' "$rates" poisson --exposure years -o "$model"
expect 0 $'prediction\n''@(60|59.99999)' predict "$model" - <<<$'K,YEARS\nb,10'
expect 1 'no column "years"' predict "$model" - <<<$'k,x\nb,10'
expect 0 'deviance_explained: 0.' evaluate "$model" "$file"
with_file 0 '"coef":\[1.09861228' "$rates" poisson --exposure years --stream
for kind in gamma 'tweedie --power 1.2' 'negative-binomial --theta 3'; do
  read -ra words <<<"$kind"
  with_file 0 '"coef":\[1.6094379*"standard_errors"' "$rates" "${words[@]}" --drop years  # log(15 / 3)
done
with_file 0 '"coef":\[1[45].*"intercept":[45].' "$rates" quantile --quantile 0.9 --drop years
with_file 1 '--power does not apply' "$rates" poisson --power 1.5
with_file 1 '--exposure does not apply' "$rates" ridge --exposure years
with_file 1 'standard errors need --lambda 0' "$rates" poisson --lambda 1 --errors hc1
with_file 1 '2 problems*"0" in "y" is not above zero' 'x,y\nNA,2\n2,0\n3,1\n' gamma
with_file 1 '"y" on line 3 is 0, but --model gamma needs' 'x,n,y\n1,1,2\n2,1,0\n3,1,1\n' gamma --weights n
with_file 0 '"intercept":0.69314718*"rows":3' 'x,n,y\n0,1,2\n2,0,0\n3,2,1\n' gamma --weights n
with_file 2 'no finite coefficient is best for "k=b"' 'k,x,y\na,1,2\na,2,1\nb,1,0\nb,3,0\na,3,4\n' poisson
with_file 0 'left out "z"*"features":\["x"\]' 'x,z,y\n1,2,3\n2,4,5\n4,8,8\n5,10,1\n'

# Absorbed effects give the slope and the error of their indicators.
iris=$data/iris.csv
slope() { "$program" fit "$iris" --target petal_width --model least-squares "$@" | grep petal_length | cut -c14- | tr -s ' '; }
[[ -n $(slope) && $(slope) == "$(slope --absorb species)" ]] || fail 'absorbing changed a slope'
expect 0 'clustered by "species", with 3 clusters' fit "$iris" --target petal_width --model gamma --absorb species --cluster species
expect 0 'Log odds of "yes"*Absorbed: "k"' fit - --target y --model logistic --lambda 0 --absorb k <<<$'k,x,y\na,1,no\na,2,yes\na,3,no\nb,1,no\nb,2,no\nb,3,yes\nb,4,no'
# Here z and one level of k are constant within g, and y is 2 x plus the effects.
with_file 0 'left out "z" and "k=c"*"features":\["k=b","x"\]' 'g,z,k,x,y\nu,1,a,1,2\nu,1,b,2,5\nu,1,a,4,8\nv,3,c,1,7\nv,3,c,3,11\nw,2,a,1,3\nw,2,b,5,12\nu,1,b,7,15\nv,3,c,6,17\nw,2,a,3,7\n' least-squares --absorb g -o "$model"
expect 0 'r_squared: 1' evaluate "$model" "$file"
{ echo x,y; for i in {1..400}; do echo "$i,$((1000 * i + i % 2))"; done; } >"$file"
expect 0 'x *<1e-300' fit "$file" --target y --model least-squares

# Many categories stay compact, and their features keep the order of the file.
awk 'BEGIN { print "k,x,y"; for (i = 0; i < 3600; ++i) print "k" i % 600 "," i % 7 "," i % 600 + 2 * (i % 7) }' >"$file"
expect 0 '"features":\["k=k1","k=k10",*"x"\],"coef":\[@(1.0|0.9999999)*,@(2.0|1.9999999)*([0-9])\]' fit "$file" --target y --model least-squares --json -o "$model"
grep -q '"mixed":true' "$model" || fail 'the matrix was dense'
expect 0 $'prediction\n''@(17|16.999999)' predict "$model" - <<<$'x,k\n6,k5'

# Rows with gaps keep their place.
with_file 0 converged 'x,z,y\n1,0,3\n2,1,5\n6,0,13\n3,2,7\n' least-squares -o "$model"
gaps=$'x,z\n0.5,0\nNA,1\n,\n0.25,0'
expect 1 'give --missing drop or --missing impute' predict "$model" - <<<"$gaps"
expect 0 $'prediction\n''[12]*'$'\nNA\nNA\n1.[45]' predict "$model" - --missing drop <<<"$gaps"
expect 0 $'\n''@(7|6.999999)*imputed 1 cell' predict "$model" - --missing impute <<<"$gaps"
expect 0 'rows: 2*dropped 1 of 3' evaluate "$model" - --missing drop <<<$'x,z,y\n1,0,3\n,1,5\n2,0,5'

with_file 0 converged 'age group,y\nunder 20,1\nover 20,3\n' least-squares -o "$model"
expect 0 $'prediction\n''[23]' predict "$model" - <<<$'age group\nover 20\nunder 20'

# Cross-validation names its metric, and plots keep names as text.
plot=$work/plot.svg
expect 0 '"lambda":*"metric":"mean_deviance","curve":{"lambdas"' fit "$iris" --target petal_width --model gamma --lambda cv --json --plot "$plot"
grep -q 'The path' "$plot" || fail 'there is no path in the plot'
expect 0 'chose lambda*by log_loss' fit "$iris" --target species --model softmax --lambda cv
expect 0 'chose lambda*by log_loss' fit "$iris" --target species --model poisson-nb --lambda cv --plot "$plot"
grep -q 'Calibration' "$plot" || fail 'there is no calibration in the plot'
with_file 0 converged "\`echo run\`'<b>%s_~~0~,y\n1,3\n2,4\n4,9\n" least-squares --plot "$plot"
grep -qF '`echo run`&#39;&#60;b&#62;%s_~~0~' "$plot" || fail 'a name was not kept as text'

with_file 0 converged 'x,y\n1,2\n2,2\n3,2\n4,2\n5,2\n6,2\n' lasso --lambda cv --plot "$plot"

# Ctrl-C. With job control, a background job does not ignore it.
set -m
mkfifo "$work/slow"
"$program" fit "$work/slow" --target y --model ridge -o "$work/never.json" 2>"$work/said" &
exec 3>"$work/slow"
kill -INT $!
wait $!
[[ $? == 130 && $(<"$work/said") == 'ridgeline: interrupted' && ! -e $work/never.json ]] || fail 'Ctrl-C did not stop it cleanly'
exit $((failures > 0))
