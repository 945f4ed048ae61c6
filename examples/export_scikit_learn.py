"""Writes a scikit-learn pipeline as a Ridgeline model file: export_scikit_learn.py FILE.csv TARGET MODEL.json"""

import csv
import json
import sys
from pathlib import Path

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

source, target, output = sys.argv[1:]
rows = list(csv.DictReader(Path(source).read_text(encoding="utf-8").splitlines()))
features = [name for name in rows[0] if name != target]
X = [[float(row[name]) for name in features] for row in rows]
pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, [row[target] for row in rows])

scaler, model = pipeline
steps = [
    {"type": "scaling", "center": scaler.mean_.tolist(), "scale": scaler.scale_.tolist()},
    {
        "type": "linear_classifier",
        "classes": model.classes_.tolist(),
        "coef": model.coef_.tolist(),
        "intercept": model.intercept_.tolist(),
        "link": "logistic" if len(model.classes_) == 2 else "softmax",
    },
]
document = {"format": "ridgeline", "version": 1, "features": features, "target": target}
Path(output).write_text(json.dumps(document | {"model": {"type": "pipeline", "steps": steps}}) + "\n")
print("The last row's probabilities:", pipeline.predict_proba(X[-1:])[0].tolist())
