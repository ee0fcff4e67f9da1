"""Python's peers: bench.py < JOB_JSON, run from the set-up directory. Same rules as measure.ts.

In TensorFlow, ops run eagerly (GELU as a tf.function), SavedModels as exported, and training as a
tf.function. LiteRT is tf.lite.Interpreter with XNNPACK, its default, on the converted models.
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


def prepare_litert(work):
    interpreter = tf.lite.Interpreter(f"models/{work['name']}/model.tflite", num_threads=job['threads'])
    interpreter.allocate_tensors()
    # The converter reorders inputs, so they are matched by name.
    feeds = [(detail['index'], load(spec)) for detail in interpreter.get_input_details()
             for spec in work['inputs'] if spec['name'] in detail['name']]
    output = interpreter.get_output_details()[0]['index']

    def read():
        for index, values in feeds:
            interpreter.set_tensor(index, values)
        interpreter.invoke()
        return interpreter.get_tensor(output)
    return read, interpreter.invoke if work['kind'] == 'op' else read


def prepare_tensorflow(work):
    step = tensorflow_step(work)
    return step, step


def tensorflow_step(work):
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
        read, step = {'tensorflow': prepare_tensorflow, 'litert': prepare_litert}[job['adapter']](work)
        got = np.array([read() for _ in range(work['outputs'][0]['shape'][0])] if work['kind'] == 'train' else read())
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
