"""Frozen TF graph -> a flat node list -> TF.js graph model, ONNX, or a folded GraphDef.

Covers only the ops that the workloads in export.py use; anything else raises.
"""
import json, os, struct
from collections import defaultdict
import numpy as np
import tensorflow as tf
from google.protobuf.json_format import MessageToDict
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

Attr, NodeDef = tf.compat.v1.AttrValue, tf.compat.v1.NodeDef
F32 = Attr(type=tf.float32.as_datatype_enum)
LINEAR = ('Conv2D', 'DepthwiseConv2dNative', 'MatMul')


class Flat:
    """nodes: NodeDefs in execution order; consts: name -> ndarray; shapes: tensor name -> list."""

    def __init__(self, concrete):
        frozen = convert_variables_to_constants_v2(concrete)
        ref = lambda t: t.name.removesuffix(':0')
        self.inputs = [ref(t) for t in frozen.inputs]
        self.dtypes = {ref(t): t.dtype for t in frozen.inputs}
        self.nodes, self.shapes = [], {}
        live, alias, wanted = set(self.inputs), {}, set()
        for op in frozen.graph.get_operations():
            self.shapes.update({ref(t): t.shape.as_list() for t in op.outputs if t.shape.rank is not None})
            args = [alias.get(ref(t), ref(t)) for t in op.inputs]
            if not any(a in live for a in args):
                continue
            if op.type == 'Identity':
                alias[op.name] = args[0]
                continue
            node = NodeDef(name=op.name, op=op.type, input=args)
            for key, value in op.node_def.attr.items():
                if not key.startswith('_'):
                    node.attr[key].CopyFrom(value)
            self.nodes.append(node)
            live.update(ref(t) for t in op.outputs)
            wanted.update(a for a in args if a not in live)
        self.output = alias.get(ref(frozen.outputs[0]), ref(frozen.outputs[0]))
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            tf.import_graph_def(frozen.graph.as_graph_def(), name='')
            values = session.run({w: w if ':' in w else w + ':0' for w in wanted}) if wanted else {}
        self.consts = {k: np.asarray(v) for k, v in values.items()}
        self._fold_affine()

    def only_user(self):
        users = defaultdict(list)
        for node in self.nodes:
            for name in node.input:
                users[name].append(node)
        return {name: found[0] for name, found in users.items() if len(found) == 1}

    def _fold_affine(self):
        """Per-channel scales and shifts after a conv or matmul (batch norm) become weights + BiasAdd."""
        user, gone, out = self.only_user(), set(), []
        for node in self.nodes:
            if node.name in gone:
                continue
            out.append(node)
            if node.op not in LINEAR or node.input[1] not in self.consts:
                continue
            channels = self.shapes[node.name][-1]
            scale, shift, last = np.ones(channels), np.zeros(channels), node
            while (step := user.get(last.name)) is not None and step.op in ('Mul', 'AddV2', 'BiasAdd'):
                other = self.consts.get(next(i for i in step.input if i != last.name))
                if other is None or other.size != channels:
                    break
                other = other.ravel()
                scale, shift = (scale * other, shift * other) if step.op == 'Mul' else (scale, shift + other)
                gone.add(step.name)
                last = step
            if last is node:
                continue
            w = self.consts[node.input[1]]
            self.consts[node.name + '_w'] = (w * (scale[:, None] if node.op[0] == 'D' else scale)).astype('f4')
            self.consts[node.name + '_b'] = shift.astype('f4')
            node.input[1] = node.name + '_w'
            out.append(NodeDef(name=last.name, op='BiasAdd', input=[node.name, node.name + '_b'], attr={'T': F32}))
        self.nodes = out
        used = {i for n in out for i in n.input}
        self.consts = {k: v for k, v in self.consts.items() if k in used}

    def placeholders(self):
        return [NodeDef(name=n, op='Placeholder', attr={
            'dtype': Attr(type=self.dtypes[n].as_datatype_enum),
            'shape': Attr(shape=tf.TensorShape(self.shapes[n]).as_proto())}) for n in self.inputs]

    def const_nodes(self, with_data):
        for name, value in self.consts.items():
            tensor = tf.make_tensor_proto(value)
            if not with_data:
                tensor = type(tensor)(dtype=tensor.dtype, tensor_shape=tensor.tensor_shape)
            yield NodeDef(name=name, op='Const', attr={'dtype': Attr(type=tensor.dtype), 'value': Attr(tensor=tensor)})


def write_tfjs(g, folder):
    """Conv/depthwise/matmul + bias + relu are written as the fused ops that TF.js executes."""
    fused_name = dict(zip(LINEAR, ('_FusedConv2D', 'FusedDepthwiseConv2dNative', '_FusedMatMul')))
    user, gone, nodes = g.only_user(), set(), []
    for node in g.nodes:
        if node.name in gone:
            continue
        bias = user.get(node.name)
        if node.op in LINEAR and bias is not None and bias.op == 'BiasAdd':
            act = user.get(bias.name)
            tail = [bias, act] if act is not None and act.op in ('Relu', 'Relu6') else [bias]
            gone.update(t.name for t in tail)
            node = NodeDef(name=tail[-1].name, op=fused_name[node.op], input=[*node.input, bias.input[1]], attr=dict(node.attr))
            node.attr['fused_ops'].list.s.extend(t.op.encode() for t in tail)
            node.attr['num_args'].i = 1
        nodes.append(node)
    os.makedirs(folder, exist_ok=True)
    with open(f'{folder}/weights.bin', 'wb') as f:
        for value in g.consts.values():
            f.write(value.tobytes())
    manifest = [{'name': k, 'shape': list(v.shape), 'dtype': v.dtype.name} for k, v in g.consts.items()]
    topology = {'node': [MessageToDict(n) for n in (*g.placeholders(), *g.const_nodes(False), *nodes)],
                'library': {}, 'versions': {'producer': tf.version.GRAPH_DEF_VERSION}}
    with open(f'{folder}/model.json', 'w') as f:
        json.dump({'format': 'graph-model', 'modelTopology': topology,
                   'weightsManifest': [{'paths': ['weights.bin'], 'weights': manifest}]}, f)


# ONNX is written as raw protobuf, so that the onnx package is not needed.
def varint(n):
    n &= (1 << 64) - 1
    out = bytearray()
    while n > 127:
        out.append(n & 127 | 128)
        n >>= 7
    return bytes(out) + bytes([n])


def message(*fields):
    parts = []
    for number, value in fields:
        if isinstance(value, float):
            parts += [varint(number << 3 | 5), struct.pack('<f', value)]
        elif isinstance(value, (int, np.integer)):
            parts += [varint(number << 3), varint(int(value))]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [varint(number << 3 | 2), varint(len(data)), data]
    return b''.join(parts)


class Onnx:
    TYPES = {'float32': 1, 'int32': 6, 'int64': 7}

    def __init__(self):
        self.fields, self.count = [], 0

    def fresh(self):
        self.count += 1
        return f't{self.count}'

    def const(self, value, dtype=None):
        value, name = np.asarray(value, dtype), self.fresh()
        self.fields.append((5, message(*[(1, d) for d in value.shape], (2, self.TYPES[value.dtype.name]), (8, name), (9, value.tobytes()))))
        return name

    def op(self, kind, args, outs=None, **attrs):
        outs = outs or [self.fresh()]
        encoded = [message((1, k), *([(8, i) for i in v] + [(20, 7)] if isinstance(v, list) else [(3, v), (20, 2)]))
                   for k, v in attrs.items()]
        self.fields.append((1, message(*[(1, a) for a in args], *[(2, o) for o in outs], (3, self.fresh()), (4, kind), *[(5, e) for e in encoded])))
        return outs[0]

    def port(self, field, name, dtype, shape):
        dims = message(*[(1, message((2 if isinstance(d, str) else 1, d))) for d in shape])
        self.fields.append((field, message((1, name), (2, message((1, message((1, self.TYPES[dtype]), (2, dims))))))))

    def save(self, path):
        with open(path, 'wb') as f:
            f.write(message((1, 8), (8, message((1, ''), (2, 17))), (7, message((2, 'graph'), *self.fields))))


def write_onnx(g, path, basic=False):
    """Image graphs get one transpose at the input and then stay NCHW. basic: only ops that @jax-js/onnx has."""
    o, names, user = Onnx(), {}, g.only_user()
    image = any(n.op == 'Conv2D' for n in g.nodes)
    for name in g.inputs:
        o.port(11, name, g.dtypes[name].name, g.shapes[name])
        names[name] = o.op('Transpose', [name], perm=[0, 3, 1, 2]) if image else name

    def arg(name):
        if name not in names:
            names[name] = o.const(g.consts[name])
        return names[name]

    def padding(node, kernel):
        if node.attr['padding'].s == b'VALID':
            return [0] * 4
        size, result, stride = g.shapes[node.input[0]], g.shapes[node.name], node.attr['strides'].list.i
        total = [max(0, (result[a] - 1) * stride[a] + kernel[a - 1] - size[a]) for a in (1, 2)]
        return [t // 2 for t in total] + [t - t // 2 for t in total]

    plain = {'AddV2': 'Add', 'BiasAdd': 'Add', 'RealDiv': 'Div', 'BatchMatMulV2': 'MatMul',
             **{k: k for k in ('MatMul', 'Sub', 'Mul', 'Relu', 'Tanh', 'Sigmoid', 'Erf', 'Sqrt', 'Softmax')}}
    for n in g.nodes:
        if n.name in names:
            continue
        const = lambda k: g.consts[n.input[k]]
        assert not any(n.attr[k].b for k in ('transpose_a', 'transpose_b', 'adj_x', 'adj_y') if k in n.attr)
        if n.op in ('Conv2D', 'DepthwiseConv2dNative'):
            w, depthwise, bias = const(1), n.op != 'Conv2D', user[n.name]
            assert bias.op == 'BiasAdd'
            y = names[bias.name] = o.op(
                'Conv', [arg(n.input[0]), o.const(w.transpose((2, 3, 0, 1) if depthwise else (3, 2, 0, 1))), arg(bias.input[1])],
                group=w.shape[2] if depthwise else 1, kernel_shape=list(w.shape[:2]),
                strides=list(n.attr['strides'].list.i[1:3]), pads=padding(n, w.shape))
        elif n.op in plain:
            y = o.op(plain[n.op], [arg(i) for i in n.input])
        elif n.op == 'MaxPool':
            kernel = list(n.attr['ksize'].list.i[1:3])
            y = o.op('MaxPool', [arg(n.input[0])], kernel_shape=kernel, strides=list(n.attr['strides'].list.i[1:3]), pads=padding(n, kernel))
        elif n.op == 'Relu6':
            y = o.op('Clip', [arg(n.input[0]), o.const(0, 'f4'), o.const(6, 'f4')])
        elif n.op == 'Pad':
            y = o.op('Pad', [arg(n.input[0]), o.const(const(1)[[0, 3, 1, 2]].T.ravel(), 'i8')])
        elif n.op == 'Split':
            outs = [o.fresh() for _ in range(n.attr['num_split'].i)]
            axis = int(const(0))
            y = o.op('Split', [arg(n.input[1]), o.const([g.shapes[n.name][axis]] * len(outs), 'i8')], outs, axis=axis)
            names.update({f'{n.name}:{k}': out for k, out in enumerate(outs)})
        elif n.op == 'Mean' and image and basic:
            y = o.op('ReduceMean', [arg(n.input[0])], axes=[2, 3], keepdims=0)
        elif n.op == 'Mean' and image:
            y = o.op('Flatten', [o.op('GlobalAveragePool', [arg(n.input[0])])])
        elif n.op == 'Mean':
            y = o.op('ReduceMean', [arg(n.input[0])], axes=const(1).ravel().tolist(), keepdims=int(n.attr['keep_dims'].b))
        elif n.op == 'Square':
            y = o.op('Pow', [arg(n.input[0]), o.const(2, 'f4')])
        elif n.op == 'Reshape':
            y = o.op('Reshape', [arg(n.input[0]), o.const(const(1), 'i8')])
        elif n.op == 'Transpose':
            y = o.op('Transpose', [arg(n.input[0])], perm=const(1).tolist())
        elif n.op == 'GatherV2':
            y = o.op('Gather', [arg(n.input[0]), arg(n.input[1])], axis=int(const(2)))
        else:
            raise NotImplementedError(f'{n.op} ({n.name})')
        names[n.name] = y
    o.op('Identity', [names[g.output]], ['y'])
    o.port(12, 'y', 'float32', g.shapes[g.output])
    o.save(path)


def write_onnx_lstm(path, steps, w, u, b):
    """ONNX has its own LSTM op. Keras gate order i,f,c,o becomes i,o,f,c."""
    o, units = Onnx(), u.shape[0]
    regate = lambda a: np.concatenate([np.split(a, 4, -1)[k] for k in (0, 3, 1, 2)], -1)
    o.port(11, 'x0', 'float32', [steps, w.shape[0]])
    x = o.op('Reshape', ['x0', o.const([steps, 1, -1], 'i8')])
    o.op('LSTM', [x, o.const(regate(w).T[None]), o.const(regate(u).T[None]), o.const(np.concatenate([regate(b), 0 * b])[None])],
         ['', 'h'], hidden_size=units)
    o.op('Reshape', ['h', o.const([1, units], 'i8')], ['y'])
    o.port(12, 'y', 'float32', [1, units])
    o.save(path)
