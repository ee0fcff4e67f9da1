"""One step of a GPT with a cache of keys and values, as a SavedModel and as the same graph in ONNX."""
import numpy as np
import tensorflow as tf
import graphs

BLOCKS, WIDTH, HEADS, WORDS, PLACES = 4, 256, 4, 8000, 512
DEPTH = WIDTH // HEADS
EPSILON = 1e-5
HIDDEN = -1e9


def cache_shape(length):
    return [BLOCKS, 2, 1, HEADS, length, DEPTH]


def make_weights(rng):
    normal = lambda *shape, scale: (rng.standard_normal(shape) * scale).astype('f4')
    dense = lambda n, m: [normal(n, m, scale=n ** -0.5), normal(m, scale=0.02)]
    norm = lambda: [1 + normal(WIDTH, scale=0.1), normal(WIDTH, scale=0.1)]
    block = lambda: {'norm1': norm(), 'qkv': dense(WIDTH, 3 * WIDTH), 'out': dense(WIDTH, WIDTH),
                     'norm2': norm(), 'up': dense(WIDTH, 4 * WIDTH), 'down': dense(4 * WIDTH, WIDTH)}
    return {'words': normal(WORDS, WIDTH, scale=1), 'places': normal(PLACES, WIDTH, scale=1),
            'blocks': [block() for _ in range(BLOCKS)], 'norm': norm(), 'head': dense(WIDTH, WORDS)}


def write_saved_model(weights, path):
    """Gives the step: (ids, past) -> {logits, present}."""
    w = tf.nest.map_structure(tf.Variable, weights)
    dense = lambda x, layer: x @ layer[0] + layer[1]

    def norm(x, layer):
        mean, variance = tf.nn.moments(x, [-1], keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + EPSILON) * layer[0] + layer[1]

    @tf.function(autograph=False, input_signature=[tf.TensorSpec([1, None], tf.int32, 'ids'),
                                                   tf.TensorSpec(cache_shape(None), tf.float32, 'past')])
    def step(ids, past):
        start = tf.shape(past)[4]
        end = start + tf.shape(ids)[1]
        places = tf.range(start, end)
        mask = tf.where(tf.range(end) <= places[:, None], 0.0, HIDDEN)
        x, present = tf.gather(w['words'], ids) + tf.gather(w['places'], places), []
        for index, block in enumerate(w['blocks']):
            qkv = tf.reshape(dense(norm(x, block['norm1']), block['qkv']), [1, -1, 3 * HEADS, DEPTH])
            q, k, v = tf.split(tf.transpose(qkv, [0, 2, 1, 3]), 3, 1)
            k, v = tf.concat([past[index, 0], k], 2), tf.concat([past[index, 1], v], 2)
            present.append(tf.stack([k, v]))
            shares = tf.nn.softmax(tf.matmul(q, k, transpose_b=True) * DEPTH ** -0.5 + mask)
            x += dense(tf.reshape(tf.transpose(shares @ v, [0, 2, 1, 3]), [1, -1, WIDTH]), block['out'])
            x += dense(tf.nn.gelu(dense(norm(x, block['norm2']), block['up'])), block['down'])
        return {'logits': dense(norm(x[:, -1], w['norm']), w['head']), 'present': tf.stack(present)}

    module = tf.Module()
    module.state, module.step = tf.nest.flatten(w), step
    tf.saved_model.save(module, path, signatures=step)
    return step


def write_onnx(w, path):
    """The cache is split and joined once each, and layer norm is ONNX's own op."""
    o = graphs.Onnx()
    op, floats, sizes = o.op, lambda value: o.const(value, 'f4'), lambda value: o.const(value, 'i8')
    dense = lambda x, layer: op('Add', [op('MatMul', [x, floats(layer[0])]), floats(layer[1])])
    norm = lambda x, layer: op('LayerNormalization', [x, *map(floats, layer)])
    reshape = lambda x, shape: op('Reshape', [x, sizes(shape)])
    size_of = lambda x, axis: op('Gather', [op('Shape', [x]), sizes(axis)])

    def split(x, count, axis):
        parts = [o.fresh() for _ in range(count)]
        op('Split', [x], parts, axis=axis)
        return parts

    def gelu(x):
        erf = op('Erf', [op('Div', [x, floats(2 ** 0.5)])])
        return op('Mul', [op('Mul', [x, op('Add', [erf, floats(1)])]), floats(0.5)])

    o.port(11, 'ids', 'int32', [1, 'new'])
    o.port(11, 'past', 'float32', cache_shape('old'))
    start = size_of('past', 4)
    end = op('Add', [start, size_of('ids', 1)])
    places = op('Range', [start, end, sizes(1)])
    is_seen = op('LessOrEqual', [op('Range', [sizes(0), end, sizes(1)]), op('Unsqueeze', [places, sizes([1])])])
    mask = op('Where', [is_seen, floats(0), floats(HIDDEN)])
    x = op('Add', [op('Gather', [floats(w['words']), 'ids']), op('Gather', [floats(w['places']), places])])
    past, present = split(reshape('past', [2 * BLOCKS, HEADS, -1, DEPTH]), 2 * BLOCKS, 0), []
    for index, block in enumerate(w['blocks']):
        qkv = reshape(dense(norm(x, block['norm1']), block['qkv']), [1, -1, 3 * HEADS, DEPTH])
        q, *fresh = split(op('Transpose', [qkv], perm=[0, 2, 1, 3]), 3, 1)
        k, v = (op('Concat', [past[2 * index + side], fresh[side]], axis=2) for side in (0, 1))
        present += [k, v]
        scores = op('Mul', [op('MatMul', [q, op('Transpose', [k], perm=[0, 1, 3, 2])]), floats(DEPTH ** -0.5)])
        mixed = op('MatMul', [op('Softmax', [op('Add', [scores, mask])]), v])
        x = op('Add', [x, dense(reshape(op('Transpose', [mixed], perm=[0, 2, 1, 3]), [1, -1, WIDTH]), block['out'])])
        x = op('Add', [x, dense(gelu(dense(norm(x, block['norm2']), block['up'])), block['down'])])
    op('Identity', [dense(norm(op('Gather', [x, sizes(-1)], axis=1), w['norm']), w['head'])], ['logits'])
    op('Reshape', [op('Concat', present, axis=0), sizes(cache_shape(-1))], ['present'])
    o.port(12, 'logits', 'float32', [1, WORDS])
    o.port(12, 'present', 'float32', cache_shape('all'))
    o.save(path)


def generate(step, ids, prompt):
    """Each step's best logit. The next token is the text's, so that no near tie sends a peer down another path."""
    past, best, start = tf.zeros(cache_shape(0)), [], 0
    for end in range(prompt, len(ids) + 1):
        results = step(ids=tf.constant(ids[None, start:end]), past=past)
        best.append(results['logits'].numpy().max())
        past, start = results['present'], end
    return np.array(best)
