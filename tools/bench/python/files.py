"""What the exporters write for the driver, in the forms of work.ts. Paths start at the benchmark's folder."""
import json
import numpy as np

TOLERANCE = 1e-3


def dump(stem, name, array):
    array, file = np.asarray(array), f'{stem}{name}.bin'
    array.tofile(file)
    return {'name': name, 'shape': list(array.shape), 'dtype': array.dtype.name, 'file': file}


def dump_call(stem, inputs, outputs):
    return {side: [dump(stem, name, array) for name, array in arrays.items()]
            for side, arrays in {'inputs': inputs, 'outputs': outputs}.items()}


def load(spec):
    return np.fromfile(spec['file'], spec['dtype']).reshape(spec['shape'])


def mismatch(got, wanted):
    """The largest difference, as a share of the largest expected value."""
    got, wanted = (np.asarray(values, 'f8').ravel() for values in (got, wanted))
    return float(np.abs(got - wanted).max() / max(np.abs(wanted).max(), 1e-300))


def write_works(folder, works):
    defaults = {'inputs': [], 'weights': [], 'outputs': [], 'tolerance': TOLERANCE}
    with open(f'{folder}/works.json', 'w') as f:
        json.dump([{**defaults, **work} for work in works], f)
