"""Python's peers: bench.py < JOB_JSON, run from the set-up directory. Same rules as measure.ts.

In TensorFlow, ops run eagerly (GELU as a tf.function), SavedModels as exported, and training as a
tf.function. LiteRT is tf.lite.Interpreter with XNNPACK, its default, on the converted models.
"""
import json, math, resource, statistics, sys, time
import numpy as np
import tensorflow as tf
import decoder
from files import load, mismatch

job = json.load(sys.stdin)
tf.config.threading.set_intra_op_parallelism_threads(job['threads'])
tf.config.threading.set_inter_op_parallelism_threads(1)
now = lambda: time.perf_counter() * 1e3
EAGER = {'add4': tf.add, 'matmul1024': tf.matmul, 'matmul128': tf.matmul, 'softmax1024': tf.nn.softmax}
PASSES = 4


def load_all(specs):
    return {spec['name']: load(spec) for spec in specs}


def litert_ports(interpreter, work):
    """The details of the inputs and of the outputs, by the work's names for them."""
    if work.get('signature'):
        runner = interpreter.get_signature_runner(work['signature'])
        return runner.get_input_details(), runner.get_output_details()
    inputs, outputs = interpreter.get_input_details(), interpreter.get_output_details()
    if work['kind'] == 'tflite':
        return ({detail['name']: detail for detail in details} for details in (inputs, outputs))
    # The converter reorders inputs, and adds to their names.
    return ({spec['name']: detail for detail in inputs for spec in work['inputs'] if spec['name'] in detail['name']},
            {work['outputs'][0]['name']: outputs[0]})


def prepare_litert(work):
    interpreter = tf.lite.Interpreter(work.get('model', f"models/{work['name']}/model.tflite"), num_threads=job['threads'])
    inputs, outputs = litert_ports(interpreter, work)
    feeds = [(inputs[name]['index'], values) for name, values in load_all(work['inputs']).items()]
    fetches = [outputs[spec['name']]['index'] for spec in work['outputs']]
    for spec in work['inputs']:
        if spec['shape'] != list(inputs[spec['name']]['shape']):
            interpreter.resize_tensor_input(inputs[spec['name']]['index'], spec['shape'])
    interpreter.allocate_tensors()

    def read():
        for index, values in feeds:
            interpreter.set_tensor(index, values)
        interpreter.invoke()
        return [interpreter.get_tensor(index) for index in fetches]
    return read, interpreter.invoke if work['kind'] == 'op' else read


def prepare_tensorflow(work):
    step = tensorflow_step(work)
    if work['kind'] == 'train':
        return lambda: [[step() for _ in range(work['outputs'][0]['shape'][0])]], step
    return lambda: [step()], step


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


def median_ms(step):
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
    return statistics.median(samples)


def timed(step):
    start = now()
    result = step()
    return now() - start, result


def check(work, results, outputs):
    shares = []
    for got, spec in zip(results, outputs, strict=True):
        got, wanted = (np.asarray(values, 'f8').ravel()[spec.get('only', ...)] for values in (got, load(spec)))
        shares.append(mismatch(got, wanted))
        is_quantized = 'steps' in work and spec['dtype'] != 'float32'
        if not (np.abs(got - wanted).max() <= work['steps'] if is_quantized else shares[-1] <= work['tolerance']):
            raise ValueError(f"{spec['name']} is off by {shares[-1]:.2g}")
    return max(shares)


def repeatedly(work):
    read, step = {'tensorflow': prepare_tensorflow, 'litert': prepare_litert}[job['adapter']](work)
    results = read()
    cold = {'firstResultAt': time.time() * 1e3, 'peakMiB': resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}
    return {'offBy': check(work, results, work['outputs']), **(cold if job.get('cold') else {'ms': median_ms(step)})}


def at_changing_sizes(work):
    model = tf.saved_model.load(work['model'])
    run = model.signatures['serving_default']
    for call in work['calls']:
        arrays = load_all(call['inputs'])
        results = run(**{name: tf.constant(values) for name, values in arrays.items()})
        check(work, [results[spec['name']] for spec in call['outputs']], call['outputs'])

    def time_at(shapes):
        feeds = {name: tf.constant(np.resize(values, shape)) for (name, values), shape in zip(arrays.items(), shapes)}
        return timed(lambda: run(**feeds))[0]
    repeated, *fresh = work['shapes']
    again, until = [], now() + job['budgetMs']
    while len(again) < len(fresh) or now() < until:
        again.append(time_at(repeated))
    return {'firstMs': statistics.median(map(time_at, fresh)), 'ms': statistics.median(again[len(again) // 2:])}


def generating(work):
    model, text = tf.saved_model.load(work['model']), load(work['inputs'][0])
    prompt = len(text) - work['outputs'][0]['shape'][0] + 1
    (first, best), *later = (timed(lambda: decoder.generate(model.signatures['serving_default'], text, prompt)) for _ in range(PASSES))
    return {'offBy': check(work, [best], work['outputs']), 'firstMs': first, 'ms': statistics.median(ms for ms, _ in later)}


def fitting_lengths(work):
    import keras, train
    batches = [load_all(call['inputs']) for call in work['calls']]
    seconds, losses = zip(*train.fit_lengths(keras.saving.load_model(work['model']), batches))
    first, *later = (1e3 * each / len(batches) for each in seconds)
    return {'offBy': check(work, [losses], work['outputs']), 'firstMs': first, 'ms': statistics.median(later)}


METHODS = {'sizes': at_changing_sizes, 'generate': generating, 'lengths': fitting_lengths}
for work in job['works']:
    try:
        figures = METHODS.get(work['kind'], repeatedly)(work)
    except Exception as error:
        figures = {'error': str(error)[:300]}
    print('ROW', json.dumps({'work': work['name'], **figures}), flush=True)
