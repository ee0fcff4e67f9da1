"""Python TF as a peer: bench.py < JOB_JSON, run from the set-up directory. Same rules as measure.ts.

Ops run eagerly (GELU as a tf.function), SavedModels as exported, and training as a tf.function.
"""
import json, math, resource, statistics, sys, time
import numpy as np
import tensorflow as tf

job = json.load(sys.stdin)
tf.config.threading.set_intra_op_parallelism_threads(job['threads'])
tf.config.threading.set_inter_op_parallelism_threads(1)
now = lambda: time.perf_counter() * 1e3
EAGER = {'add4': tf.add, 'matmul1024': tf.matmul, 'matmul128': tf.matmul, 'softmax1024': tf.nn.softmax}


def load(spec):
    return np.fromfile(spec['file'], spec['dtype']).reshape(spec['shape'])


def prepare(work):
    folder, kind = f"models/{work['name']}", work['kind']
    inputs = [load(s) for s in work['inputs']]
    xs = [tf.constant(x) for x in inputs]
    if kind == 'train':
        import train
        model = train.build(work['name'])
        model.set_weights([load(s) for s in work['weights']])
        step = train.stepper(model)
        return lambda: step(*xs).numpy()
    if work['name'] in EAGER:
        fn = EAGER[work['name']]
    else:
        module = tf.saved_model.load(f'{folder}/saved_model')
        fn = tf.function(lambda *a: module.serve(*a)['y'], autograph=False).get_concrete_function(*xs)
        fn.variables_owner = module
    return (lambda: fn(*xs)) if kind == 'op' else (lambda: fn(tf.constant(inputs[0])).numpy())


def timed(step):
    def batch(count):
        start = now()
        for _ in range(count):
            step()
        return (now() - start) / count
    count, until = 1, now() + job['budgetMs'] / 2
    while True:
        count = math.ceil(2 / max(batch(count), 0.001))
        if now() >= until:
            break
    samples, until = [], now() + job['budgetMs']
    while len(samples) < 5 or now() < until:
        samples.append(batch(count))
    return {'ms': statistics.median(samples)}


for work in job['works']:
    row = {'work': work['name']}
    try:
        step = prepare(work)
        got = np.array([step() for _ in range(work['outputs'][0]['shape'][0])] if work['kind'] == 'train' else step())
        if job.get('cold'):
            row['firstResultAt'] = time.time() * 1e3
            row['peakMiB'] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        want = load(work['outputs'][0])
        mismatch = float(np.abs(got - want).max() / np.abs(want).max())
        if not mismatch <= work['tolerance']:
            raise ValueError(f'output differs from the reference by {mismatch}')
        if not job.get('cold'):
            row.update(timed(step))
    except Exception as error:
        row['error'] = str(error)[:300]
    print('ROW', json.dumps(row), flush=True)
