"""Answers requests, one JSON line each, so that TensorFlow is imported only once."""
import gc
import json
import os
import sys
import warnings

# Keras prints, so the answers get a channel of their own.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
warnings.simplefilter("ignore")

from generate import generate
from observe import reopen
from signatures import signatures

TASKS = {"generate": generate, "reopen": reopen, "signatures": signatures}

# Or every collection walks all of TensorFlow.
gc.freeze()
print(json.dumps("ready"), file=answers, flush=True)
for line in sys.stdin:
    task, arguments = json.loads(line)
    print(json.dumps(TASKS[task](**arguments)), file=answers, flush=True)
