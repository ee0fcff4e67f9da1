/** Calls of keras.ops, in the form of tf-functions.ts. */
export const KERAS_CALLS = `
abs absolute fabs negative square ceil floor trunc exp exp2 expm1 sin cos tanh sinh cosh arctan arcsinh: x
copy stop_gradient convert_to_tensor array erf erfc deg2rad rad2deg sinc i0 signbit ravel ndim size: x
sigmoid softplus softsign log_sigmoid relu relu6 selu silu hard_sigmoid hard_silu hard_tanh tanh_shrink: x
sparse_plus sparse_sigmoid fliplr flipud: x
sqrt rsqrt cbrt log log2 log10 log1p reciprocal tan arccos arcsin arctanh erfinv: p
sign: j
arccosh: p + 1.5
isnan isinf isfinite isposinf isneginf: gaps
real imag conj conjugate angle isreal: x
add subtract multiply maximum minimum: x, y; > x, 2; > 2.0, x; > j, 2; > j, 2.0; > j, x; > x, np.float32([1, 2, 3, 4])
divide true_divide: x, q; > j, 2
divide_no_nan arctan2 hypot logaddexp logaddexp2 heaviside fmax fmin nextafter: x, q
mod fmod floor_divide gcd lcm: j, 3; > j, j * j + 2
ldexp: x, j
power: p, x; > x, 2
equal not_equal greater greater_equal less less_equal: j, 1; > x, y
logical_and logical_or logical_xor: b, c
logical_not: b; > j
bitwise_and bitwise_or bitwise_xor: j, j * j
left_shift right_shift bitwise_left_shift bitwise_right_shift: j, 2
bitwise_invert bitwise_not: j
isclose allclose: x, x + 0.01; rtol=0.5; atol=0.1; > gaps, gaps, 1e-5, 1e-8, True
isin: j, np.int32([1, 2]); invert=True; assume_unique=True
nan_to_num: gaps, posinf=5.0; nan=2.0; neginf=-5.0
round: x; decimals=1; > j * 7, -1
clip: x, -0.5, 1; > j, 0, 2
cast: x, "int32"; > j, "float32"
saturate_cast: x * 200, "uint8"
view: j; dtype="uint8"; dtype="float32"
where: b, x, y; > b, 1.0, 0.0; > b, 1, 0; > x, 1.0, 0.0
where nonzero: b
select: [b, c], [x, y]; default=2.0
zeros_like ones_like empty_like: x; dtype="int32"
full_like: x, 2.0; dtype="int32"
full: (2, 3), x[0, 0, 0]; dtype="int32"
linspace logspace: p, q, 3; endpoint=False; axis=-1; dtype="float32"
geomspace: p, q, 3; endpoint=False
logspace: x, y, 3, base=2
meshgrid: v[0], x[0, :, 0]; indexing="ij"
vander: v[0]; increasing=True
vander: v[0], N=2

sum prod mean max min amax amin logsumexp std var ptp median: x; axis=1; axis=(0, -1); keepdims=True
nansum nanprod nanmean nanmax nanmin nanstd nanvar nanmedian: holes; axis=1; axis=(0, -1); keepdims=True
sum mean prod: j; > b
prod: j, dtype="float32"
max min: x, 1, initial=0.1
all any: b; axis=1; keepdims=True
count_nonzero: j; axis=1
average: x; axis=1; weights=p; axis=1, weights=np.float32([1, 2, 3])
argmax argmin: x; axis=1; keepdims=True; axis=1, keepdims=True
nanargmax nanargmin: holes; axis=1; keepdims=True
cumsum cumprod: x; axis=1; dtype="int32"
nancumsum nancumprod: holes; axis=1; dtype="int32"
quantile: x, 0.3; axis=1; keepdims=True; method="lower"; method="higher"; method="nearest"; method="midpoint"; > x, [0.2, 0.9], -1
percentile: x, 30; axis=1; keepdims=True; method="lower"
nanquantile: holes, 0.3; axis=1; keepdims=True; method="higher"
nanpercentile: holes, 30; axis=1; keepdims=True; method="higher"
diff: x; n=2; axis=1
trapezoid: x; dx=0.5; axis=1; x=[0.0, 1.0, 3.0, 4.0]
corrcoef: x[0]
correlate: wave[0], v[0]; mode="same"; mode="full"
sort argsort: x; axis=1; axis=None; > j
top_k: x, 2; sorted=True
in_top_k: i[:, 0], v, 2
searchsorted: np.float32([-1, 0, 1]), v[0]; side="right"
digitize: x, np.float32([-1, 0, 1])
bincount: i[0]; minlength=9; weights=[1.5, 2.0, 4.0]; > i
unique: j; sorted=False; return_index=True; return_inverse=True; return_counts=True; size=12; size=12, fill_value=7
unravel_index: i[0], (2, 3)
segment_sum segment_max segment_min segment_prod: x[0], np.int32([0, 0, 1]); num_segments=2; sorted=True

reshape: x, (-1, 2, 6)
expand_dims: x, 1; > x, (1, 3)
squeeze: x[:, :1, :1], 1; > x[:, :1, :1], (1, 2)
transpose: x; axes=(0, 2, 1)
swapaxes: x, 1, -1
moveaxis: x, 0, -1; > x, (0, 1), (1, 2)
rearrange: ops.reshape(x, (3, 3, 4)), "b h (w c) -> b c (h w)", c=2; > ops.reshape(x, (3, 3, 4)), "b h w -> (w h) b"
concatenate stack: [x, y]; axis=1
hstack vstack dstack: [x, y]; > [v, v]
append: x, y; axis=1
unstack: x, axis=1; num=3
split: x, 2, axis=2; > x, [1, 3], 2
array_split: x, 3, axis=2
hsplit: x, 3
vsplit: x[0], [1]
dsplit: x, 2
tile: x, (1, 2, 1); > x, 2
broadcast_to: x[0], (2, 3, 4)
pad: x, ((0, 0), (1, 2), (0, 1)); mode="reflect"; mode="symmetric"; constant_values=1.5
repeat: x, 2; axis=1; > x, [1, 0, 2], 1
roll: x, 1; axis=1; > x, (1, -1), (1, 2)
flip: x; axis=1
rot90: m, axes=(1, 2); k=2
rot90: x, axes=(1, 2); k=3
tril triu: x; k=1
diag: v[0]; k=1; > x[0], -1
diagflat: x[0]; k=1
diagonal trace: x; offset=1; axis1=1, axis2=2
get_item: x, 1; > x, (..., slice(None, None, -1)); > x, (slice(None), None, slice(1, 3), -1)
slice: x, [0, 1, 1], [2, 2, 2]
slice_update: x, [0, 1, 1], y[:2, :2, :2]
take: x, np.int32([2, -1]); axis=1
take_along_axis: x, i[..., None] % 3, axis=1
scatter: np.int32([[1], [3], [0]]), x[0], (5, 4)
scatter_update: x, np.int32([[0, 1], [2, 0]]), y[0, :2]; reduction="add"; reduction="max"; reduction="min"
scatter_update: x, np.int32([[0, 1], [2, 0]]), y[0, :2], reduction="mul"

matmul dot: x, w42; > x, v[0]
inner: x, v[0]
outer vdot: v[0], v[1]
kron: x[0], w42
tensordot: x, y[0]; axes=[[1], [0]]
einsum: "bij,bkj->bik", x, y; > "bij->bji", x
cross: m, m * m; axisa=1; axisb=1; axisc=1; axis=1; > x[..., :2], y[..., :2]; > m, x[..., :2]
cdist: x, y
norm: v, axis=1; ord=1; ord=3; keepdims=True
norm: x, axis=(1, 2); ord="fro"; ord=1; ord=np.inf; ord=2; ord=-2; ord="nuc"; ord=2, keepdims=True
det slogdet logdet inv: spd
cholesky cholesky_inverse: spd; upper=True
solve: spd, x; > spd, v[:, :3]
solve_triangular: spd, x; lower=True
lstsq: spd[0], x[0]; rcond=0.9
pinv: spd; rcond=0.9
matrix_rank: x; tol=1.0
lu_factor: ops.stop_gradient(spd[0])
svd: x, compute_uv=False

keras.activations.relu: x; negative_slope=0.1; max_value=0.5; threshold=0.3
leaky_relu: x; negative_slope=0.5
elu celu: x; alpha=2.0
gelu: x; approximate=False
squareplus: x; b=2
hard_shrink soft_shrink: x; threshold=0.2
threshold: x, 0.3, 2.0
softmax log_softmax: x; axis=1; axis=None
sparsemax: x; axis=1
glu: seq; axis=1
normalize: x; axis=1; order=1; epsilon=10.0
moments: x, [1]; keepdims=True; synchronized=True
batch_normalization: x, v[0], p[0, 0], -1, v[1], v[2]; epsilon=0.5
rms_normalization: x; scale=v[0]; axis=1; epsilon=0.5
layer_normalization: x; gamma=v[0]; beta=v[1]; axis=1; epsilon=0.5
one_hot multi_hot: i, 4; axis=1; dtype="int32"
binary_crossentropy: q, p * 0.9; from_logits=True
categorical_crossentropy: ops.softmax(y), p * 0.9; from_logits=True
categorical_crossentropy: q, p * 0.9, axis=1
sparse_categorical_crossentropy: i, p * 0.9; from_logits=True
dot_product_attention: im, im * im, -im; bias=ops.ones((1, 1, 5, 1)) * im[:, :1, None, :5, 0]; mask=im[:, :1, None, :5, 0] < 9; scale=0.2; is_causal=True
conv: im, kernel(3, 2, 3, 2); strides=2; padding="same"; dilation_rate=2; > seq, kernel(2, 2, 1); > vol, kernel(2, 2, 2, 2, 1)
depthwise_conv: im, kernel(2, 2, 3, 2); strides=2; padding="same"; dilation_rate=2
separable_conv: im, kernel(2, 2, 3, 2), kernel(1, 1, 6, 2); strides=2; padding="same"; dilation_rate=2
max_pool average_pool: im, 2; strides=1; padding="same"; data_format="channels_first"
depth_to_space: ops.concatenate([im] * 4, -1), 2; > im[:, :4], 2, "channels_first"
space_to_depth: im[:, :4], 2; > im[..., :2], 2, "channels_first"
unfold: im, 2; dilation=2; padding=1; stride=2
fold: seq[:, :, :1] * v[:, None], 3, 2; > seq[:, :, :1] * v[:, None], 2, 2, 1, 1, 2; > seq[:, :, :1] * v[:, None], 4, 2, 2
psnr: x, y, 1.0
keras.quantizers.fake_quant_with_min_max_vars: x, -1.0, 1.0; num_bits=3; narrow_range=True

image.resize: im, (3, 9); interpolation="nearest"; interpolation="bicubic"; antialias=True; crop_to_aspect_ratio=True; pad_to_aspect_ratio=True; pad_to_aspect_ratio=True, fill_value=2.0; data_format="channels_first"
image.rgb_to_grayscale image.rgb_to_hsv: pic; > ops.moveaxis(pic, -1, 1), "channels_first"
image.hsv_to_rgb: ops.stop_gradient(pic)
image.pad_images: im, 1, 2, 0, 1; data_format="channels_first"; > im, 1, 2, None, None, 7, 9
image.crop_images: im, 1, 1, 0, 1; data_format="channels_first"; > im, 1, 2, None, None, 2, 3
image.extract_patches: im, 2; strides=1; strides=1, dilation_rate=2; padding="same"; data_format="channels_first"; > vol, (2, 2, 2)
image.affine_transform: ops.stop_gradient(im), np.float32([[1, 0.2, 1, 0.1, 1, -1, 0, 0]]); interpolation="nearest"; fill_mode="reflect"; fill_value=2.0; data_format="channels_first"
image.perspective_transform: ops.stop_gradient(im), corners, corners * 0.7 + 0.33; interpolation="nearest"; fill_value=2.0
image.map_coordinates: x[0], ops.stack([y, x]) * 3, 1; fill_mode="nearest"; fill_mode="wrap"; fill_mode="reflect"; fill_value=2.0; > x[0], ops.stack([y, x]) * 3, 0
image.gaussian_blur: im; kernel_size=(3, 5); sigma=(0.5, 2.0); data_format="channels_first"
image.sobel_edges: im; data_format="channels_first"
image.ssim: pic, pic * pic, 1.0, 3; filter_sigma=0.7; k1=0.2; k2=0.3; data_format="channels_first"

fft fft2 ifft2: (x, y)
rfft: wave; fft_length=20
irfft: (x, y); fft_length=9
extract_sequences: wave, 5, 3
stft: wave, 6, 3, 8; window="hamming"; window=None; center=False
istft: (x, y), 4, 2, 6; length=3; window="hamming"; window=None; center=False
`;
