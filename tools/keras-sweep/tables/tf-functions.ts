/**
 * Calls of TensorFlow's functions in Keras 2. A line is "functions: arguments; variation; variation".
 * A variation is keywords that are added, or after ">" other arguments. generators/functions.ts has
 * the names of the inputs.
 */
export const TF_CALLS = `
abs math.negative square math.ceil floor round math.rint exp math.expm1 sin cos tanh sinh cosh atan asinh: x
sigmoid math.softplus math.log_sigmoid math.erf math.erfc nn.relu nn.relu6 nn.elu nn.selu nn.softsign: x
identity stop_gradient convert_to_tensor math.bessel_i0 math.bessel_i0e math.bessel_i1 math.bessel_i1e: x
math.special.dawsn math.special.fresnel_cos math.special.fresnel_sin math.special.bessel_j0 math.special.bessel_j1: x
sqrt math.rsqrt math.log math.log1p math.reciprocal math.reciprocal_no_nan tan acos asin atanh math.lgamma: p
math.digamma math.erfinv math.erfcinv math.ndtri math.lbeta math.special.expint math.special.spence: p
math.special.bessel_k0 math.special.bessel_k0e math.special.bessel_k1 math.special.bessel_k1e: p
math.special.bessel_y0 math.special.bessel_y1: p
acosh: p + 1.5
math.is_nan math.is_inf math.is_finite: gaps
add subtract multiply maximum minimum math.squared_difference: x, y; > x, 2; > 2.0, x; > x, [1.0, 2, 3, 4]; > j, 2
divide truediv compat.v1.div: x, q; > j, 2; > u8, u8
math.floordiv math.floormod truncatediv truncatemod: j, 3; > j, -2
realdiv math.divide_no_nan math.multiply_no_nan math.xdivy math.xlogy math.xlog1py atan2 math.nextafter: x, q
pow: p, x; > x, 2; > 2.0, x
math.igamma math.igammac: p, q
math.zeta: tf.stop_gradient(p) + 2, q + 1
math.polygamma: 1.0, p + 1
math.betainc: tf.stop_gradient(p), tf.stop_gradient(q), p
math.scalar_mul: 2.0, x
add: x, kernel(3, 3, 4); > free, kernel(5, 4)
sign: j
equal not_equal greater greater_equal less less_equal: j, 1; > x, y
logical_and logical_or math.logical_xor: b, c
logical_not: b
bitwise.bitwise_and bitwise.bitwise_or bitwise.bitwise_xor bitwise.left_shift bitwise.right_shift: j, 2
bitwise.invert: j
add_n math.accumulate_n: [x, y, x]
math.polyval: [1.0, 2.0, -1.0], x
math.real math.imag math.conj math.angle abs: z; > x
complex: x, y
clip_by_value: x, -0.5, 1; > x, y, 3.0; > j, 0, 2
clip_by_norm: x, 1.5; axes=[1]; axes=-1
cast: x, "int32"; > j, tf.float32; > x, tf.float64; > x, tf.bool; > b, "uint8"
saturate_cast: x * 200, tf.uint8
bitcast: j, tf.uint8
compat.v1.to_float compat.v1.to_double compat.v1.to_int32 compat.v1.to_int64: j
reduce_sum reduce_prod reduce_mean reduce_max reduce_min reduce_logsumexp: x; axis=1; axis=[0, -1]; keepdims=True
math.reduce_std math.reduce_variance math.reduce_euclidean_norm: x; axis=1; axis=[0, -1]; keepdims=True
reduce_sum reduce_mean: j; axis=1
reduce_all reduce_any: b; axis=1; keepdims=True
compat.v1.reduce_sum compat.v1.reduce_max: x; reduction_indices=1; keep_dims=True; axis=2, keepdims=True
math.count_nonzero: j; axis=1; keepdims=True; dtype=tf.float32
math.zero_fraction: j
argmax argmin: x; axis=-1; output_type=tf.int32
compat.v1.argmax: x; dimension=1
cumsum math.cumprod: x; axis=1; exclusive=True; reverse=True; axis=-1, exclusive=True, reverse=True
math.cumulative_logsumexp: x; axis=1; reverse=True
math.segment_sum math.segment_mean math.segment_max math.segment_min math.segment_prod: x[0], [0, 0, 1]
math.unsorted_segment_sum math.unsorted_segment_mean math.unsorted_segment_sqrt_n math.unsorted_segment_max: x[0], [1, 0, 1], 2
math.bincount: i; minlength=9; maxlength=2; dtype=tf.float32; axis=-1; binary_output=True; minlength=6, maxlength=6; weights=x[:, :, 0]
histogram_fixed_width: tf.stop_gradient(x), [-1.0, 1.0]; nbins=4; dtype=tf.int64
debugging.check_numerics: x, "x"
quantization.fake_quant_with_min_max_args: x; min=-1; max=1; num_bits=3; narrow_range=True

shape: free; out_type=tf.int64
rank: x
shape_n: [x, free]
ensure_shape: x, [None, 3, 4]
zeros ones: tf.shape(free); dtype=tf.int32; > [tf.shape(x)[0], 2]
fill: tf.shape(x), 2.0; > tf.shape(x), 2; > [2, 3], x[0, 0, 0]
zeros_like ones_like: x; dtype=tf.int32
range: tf.shape(free)[1]; > 2, tf.shape(free)[1], 2; dtype=tf.float32; > 0.0, tf.cast(tf.shape(free)[1], "float32")
linspace: x, y, 3; axis=-1; > 0.0, 1.0, tf.shape(free)[1]
eye: tf.shape(free)[1]; num_columns=2; batch_shape=[2]; dtype=tf.int32
one_hot: i, 4; on_value=2.0; on_value=1.0, off_value=0.0; on_value=5, off_value=1; axis=1; dtype=tf.int32
sequence_mask: i; maxlen=6; dtype=tf.float32
sequence_mask: i, tf.shape(free)[1]
reshape: x, [-1, 12]; > x, (-1, 2, 6); > x, [tf.shape(x)[0], -1]; > x, [tf.shape(x)[0], tf.shape(x)[2], -1]
reshape: free, tf.concat([tf.shape(free)[:2], [2, 2]], 0); > free * 2, tf.shape(free)
reshape: x, [3, 12]; > x, [4, -1]
expand_dims: x, 1; > x, -1
compat.v1.expand_dims: x, dim=1
squeeze: x[:, :1, :1], 1; > x[:, :1, :1], [1, 2]
transpose: x; perm=[0, 2, 1]
transpose: z, conjugate=True
concat: [x, y], 1; > [x, y, x], -1
stack: [x, y]; axis=-1
unstack: x, axis=1; num=3
split: x, 2, axis=2; num=2; > x, [1, -1, 1], 2; > x, [1, 2], 1
tile: x, [1, 2, 1]
tile: x[:1], [tf.shape(free)[0], 1, 2]
broadcast_to: x[0], [2, 3, 4]
broadcast_to: x[0], tf.shape(y)
pad: x, [[0, 0], [1, 2], [0, 1]]; mode="REFLECT"; mode="symmetric"; constant_values=1.5
pad: free, [[0, 0], [0, -tf.shape(free)[1] % 4], [0, 0]]
repeat: x, 2; axis=1; > x, [1, 0, 2], 1
repeat: x, tf.shape(free)[1], 1; > x, i[0], 1
roll: x, 1, 1; > x, [1, -1], [1, 2]
reverse: x, [1, -1]
reverse_sequence: x, i[:, 0], 1; batch_axis=0
space_to_batch space_to_batch_nd: im, [2, 2], [[1, 0], [0, 0]]
batch_to_space: tf.concat([im] * 4, 0), [2, 2], [[1, 0], [0, 0]]

__operators__.getitem: x, 1; > x, (..., slice(None, None, -1)); > x, (slice(None), None, slice(1, 3), -1); > x, slice(1, None)
__operators__.getitem: free, (slice(None), slice(tf.shape(free)[1] // 2)); > free, (slice(None), tf.shape(free)[1] - 1)
__operators__.getitem: x, (slice(None), slice(i[0, 0] + 1)); > x, b
boolean_mask: x, b; > x, b[:, :, 0]
boolean_mask: x, [True, False, True], axis=1
slice: x, [0, 1, 1], [-1, 2, 2]
slice: free, [0, 0, 0], tf.shape(free) - 1
strided_slice: x, [0, 0, 1], [3, 3, 4]; strides=[1, 2, 2]; begin_mask=4; end_mask=2; shrink_axis_mask=2; new_axis_mask=1; ellipsis_mask=2
gather: x, [2, 0]; axis=-1; > tf.constant([[1.0, 2.0], [3, 4], [5, 6], [7, 8]]), i; > x, i % 3, None, 1, 1
gather: x, i, axis=2, batch_dims=1
gather_nd: x, [[0, 1], [2, 2]]; > x, i[..., None] % 3, 1
compat.v1.batch_gather: x, i % 3
scatter_nd: [[1], [3], [0]], x[0], [5, 4]
tensor_scatter_nd_update tensor_scatter_nd_add tensor_scatter_nd_sub tensor_scatter_nd_max tensor_scatter_nd_min: x, [[0, 1], [2, 0]], y[0, :2]
where: b, x, y; > b, 1.0, 0.0; > b, 1, 0; > b, x, 0
where: b
compat.v1.where: b, x, y; > b[:, 0, 0], x, y
sort argsort: x; axis=1; direction="DESCENDING"; > j
argsort: j, stable=True; direction="DESCENDING"
math.top_k: x; k=3; k=2, index_type=tf.int64
math.in_top_k: i[:, 0], v, 2
searchsorted: tf.sort(j), j; side="right"; out_type=tf.int64
unique unique_with_counts: i[0]; out_idx=tf.int64

matmul: x, w42; > x, y, True; > x, y, False, True; > x, y, False, False, True; > x, y, False, False, False, True
linalg.matvec: x, v; > m, v[:, :3], True; > m, v[:, :3], False, True
tensordot: x, w42, 1
tensordot: x, y, [[1], [1]]; > x, y[0], 2; > v, v, 0
linalg.matrix_transpose linalg.adjoint: x; > z
norm: x; ord=1; ord=np.inf; ord=3; axis=1; axis=[-2, -1]; keepdims=True; ord=1, axis=[-2, -1]; ord="fro", axis=[1, 2]
norm: x, ord=2, axis=[-2, -1]
linalg.normalize: x; ord=1; axis=1
linalg.global_norm: [x, y]
linalg.trace linalg.det linalg.inv linalg.cholesky linalg.logdet linalg.eigvalsh: spd
linalg.band_part: x, -1, 0; > x, 1, 1
linalg.diag: v; k=1; num_rows=5; num_cols=6; padding_value=2.0
linalg.diag_part: x; k=1; k=(-1, 1); k=(-1, 1), padding_value=2.0, align="LEFT_RIGHT"
linalg.set_diag: x, y[:, :, 0]; k=1
linalg.tensor_diag: v[0]
linalg.tensor_diag_part: m[0]
linalg.cross: m, m * m
linalg.solve: spd, x; adjoint=True
linalg.triangular_solve: spd, x; lower=False; adjoint=True
linalg.cholesky_solve: tf.linalg.cholesky(spd), x
linalg.lstsq: spd, x; l2_regularizer=0.5
linalg.svd: x, compute_uv=False
linalg.pinv: spd; rcond=0.9
linalg.matrix_rank: x; tol=1.0

nn.leaky_relu: x; alpha=0.5
nn.gelu: x; approximate=True
nn.silu: x; beta=2.0
nn.crelu nn.softmax nn.log_softmax: x; axis=1
compat.v1.nn.softmax: x; dim=1
math.l2_normalize: x; axis=1; epsilon=100.0; dim=-1; > x * 1e-7
nn.bias_add: x, [1.0, 2, 3, 4]; > im, tf.range(5.0), "NCHW"
compat.v1.nn.xw_plus_b compat.v1.nn.relu_layer: v, w42, [1.0, -1.0]
nn.moments: x, [1]; keepdims=True
nn.weighted_moments: x, [1], p; keepdims=True
nn.batch_normalization: x, y, p, None, None, 0.1; > x, y, p, q, [1.0, 2, 3, 4], 0.001
compat.v1.nn.fused_batch_norm: im, [1.0, 2, 3], [0.0, 1, 2]; epsilon=0.1; mean=[0.0, 1, 0], variance=[1.0, 2, 1], is_training=False
nn.local_response_normalization: im; depth_radius=1; bias=2.0; alpha=0.5; beta=1.0
nn.l2_loss: x
nn.sigmoid_cross_entropy_with_logits: labels=p, logits=x
nn.softmax_cross_entropy_with_logits: tf.nn.softmax(y), x; > tf.nn.softmax(y, 1), x, 1
nn.sparse_softmax_cross_entropy_with_logits: i, x
nn.weighted_cross_entropy_with_logits: p, x, 2.0
nn.log_poisson_loss: tf.stop_gradient(p) * 3, x; compute_full_loss=True
nn.conv1d: seq, kernel(3, 2, 4), 1, "SAME"; dilations=2; > seq, kernel(2, 2, 1), 2, "VALID"
nn.conv2d: im, kernel(3, 2, 3, 2), 1, "SAME"; > im, kernel(2, 2, 3, 2), [1, 2, 1, 1], "VALID"; > im, kernel(2, 2, 3, 1), 2, [[0, 0], [1, 0], [2, 1], [0, 0]]
nn.conv2d: im, kernel(2, 2, 3, 2), 1, "SAME", dilations=[2, 1]
nn.conv3d: vol, kernel(2, 2, 2, 2, 3), [1, 1, 2, 1, 1], "SAME"
nn.convolution: im, kernel(2, 2, 3, 2); strides=2; padding="SAME"; dilations=2
nn.atrous_conv2d: im, kernel(2, 2, 3, 2), 2, "SAME"
nn.depthwise_conv2d: im, kernel(2, 2, 3, 2), [1, 1, 1, 1], "SAME"; dilations=[2, 2]; > im, kernel(2, 2, 3, 1), [1, 2, 2, 1], "VALID"
nn.depthwise_conv2d: im, kernel(2, 2, 3, 2), [1, 2, 2, 1], "SAME"
nn.conv2d: im, kernel(3, 2, 3, 2), [1, 2, 1, 1], "SAME"
nn.conv1d: seq, kernel(3, 2, 4), 2, "SAME"
image.resize: im, [3, 9]; method="nearest"; method="bicubic"
nn.separable_conv2d: im, kernel(2, 2, 3, 2), kernel(1, 1, 6, 2), [1, 1, 1, 1], "SAME"; dilations=[2, 2]
nn.conv1d_transpose: seq, kernel(3, 4, 2), [tf.shape(seq)[0], 16, 4], 2; > seq, kernel(3, 4, 2), [3, 17, 4], 2, "VALID"
nn.conv2d_transpose: im, kernel(3, 3, 2, 3), [tf.shape(im)[0], 10, 11, 2], 2; > im, kernel(2, 2, 1, 3), [3, 6, 7, 1], 1, "VALID"
nn.conv3d_transpose: vol, kernel(2, 2, 2, 1, 2), [3, 6, 8, 8, 1], 2
nn.atrous_conv2d_transpose: im, kernel(2, 2, 2, 3), [3, 5, 6, 2], 2, "SAME"
nn.max_pool nn.max_pool2d nn.avg_pool nn.avg_pool2d compat.v1.nn.max_pool compat.v1.nn.avg_pool: im, 2, 2, "SAME"; > im, [1, 3, 2, 1], [1, 1, 2, 1], "VALID"
nn.max_pool2d: im, 2, 1, [[0, 0], [1, 0], [0, 1], [0, 0]]
nn.max_pool1d nn.avg_pool1d: seq, 3, 2, "SAME"
nn.max_pool3d nn.avg_pool3d: vol, 2, [1, 2, 1], "VALID"
nn.pool: im, [2, 2], "AVG"; strides=[2, 1]; padding="SAME"; dilations=[2, 1]; > seq, [3], "MAX"
nn.max_pool_with_argmax: im, 2, 2, "SAME"; include_batch_in_index=True
nn.dilation2d nn.erosion2d: im, kernel(2, 2, 3), [1, 1, 1, 1], "SAME", "NHWC", [1, 2, 1, 1]
nn.depth_to_space: tf.concat([im] * 4, -1), 2
nn.space_to_depth: im[:, :4], 2
keras.backend.batch_flatten keras.backend.cast_to_floatx: x
keras.backend.binary_crossentropy: q, p * 0.9; from_logits=True
keras.backend.categorical_crossentropy: tf.nn.softmax(y), p * 0.9; from_logits=True
keras.backend.categorical_crossentropy: q, p * 0.9, axis=1
keras.backend.sparse_categorical_crossentropy: i, p * 0.9; from_logits=True; ignore_class=1
keras.backend.dot: x, w42
keras.backend.batch_dot: x, y, 2
keras.backend.switch: b, x, y
keras.backend.resize_images: im, 2, 3, "channels_last"; interpolation="bilinear"
keras.backend.repeat_elements: x, 2, 1
keras.backend.pool2d: im, (2, 2); pool_mode="avg"
keras.backend.conv2d: im, kernel(2, 2, 3, 2); strides=(2, 2)
keras.backend.relu: x; alpha=0.1; max_value=0.5; threshold=0.3
keras.backend.hard_sigmoid keras.backend.softmax keras.backend.l2_normalize keras.backend.std keras.backend.flatten: x
keras.backend.spatial_2d_padding: im
keras.losses.mse keras.losses.huber keras.losses.kld keras.losses.cosine_similarity keras.losses.log_cosh keras.losses.msle: p, q
keras.applications.resnet50.preprocess_input keras.applications.densenet.preprocess_input keras.applications.mobilenet.preprocess_input: pic * 3
keras.applications.imagenet_utils.preprocess_input: tf.transpose(pic, [0, 3, 1, 2]), "channels_first"; mode="torch"; mode="tf"

image.resize: im, [3, 9]; method="nearest"; method="bicubic"; preserve_aspect_ratio=True; > u8, [4, 4]; > u8, [4, 4], "nearest"; > im[0], [2, 2]
image.resize: im, [3, 4], antialias=True; method="lanczos3"; method="gaussian"; method="mitchellcubic"; method="bicubic"
image.resize: u8, [3, 4], "area"
image.resize: freeim, [7, 4], preserve_aspect_ratio=True; > freeim, tf.shape(freeim)[1:3] * 2
compat.v1.image.resize: im, [3, 9]; method=1; method=2; align_corners=True; preserve_aspect_ratio=True
compat.v1.image.resize_bilinear compat.v1.image.resize_bicubic compat.v1.image.resize_nearest_neighbor: im, [3, 9]; align_corners=True; half_pixel_centers=True
image.resize_with_pad: im, 4, 9; method="nearest"; antialias=True; > freeim, 9, 4
compat.v1.image.resize_image_with_pad: im, 4, 9; align_corners=True
image.resize_with_crop_or_pad: im, 2, 9; > im, 8, 3
image.resize_with_crop_or_pad: freeim, 2, 9
image.central_crop: im, 0.5; > freeim, 0.4
image.crop_to_bounding_box: im, 1, 2, 3, 3
image.pad_to_bounding_box: im, 1, 2, 7, 9
image.crop_and_resize: im, [[0.1, 0.2, 0.9, 1.2]], [1], [3, 3]; method="nearest"; extrapolation_value=2.0
image.extract_glimpse: tf.stop_gradient(im), [2, 2], [[0.1, 0.1]] * 3, noise="zero"; centered=False; normalized=False
image.extract_patches: im, [1, 2, 2, 1], [1, 2, 1, 1], [1, 1, 1, 1], "SAME"
image.flip_left_right image.flip_up_down image.transpose image.per_image_standardization image.total_variation: im; > im[0]
image.rot90: im; k=2; k=3
image.sobel_edges image.image_gradients image.rgb_to_yiq image.yiq_to_rgb image.rgb_to_yuv image.yuv_to_rgb image.rgb_to_hsv: pic
image.hsv_to_rgb: tf.stop_gradient(pic)
image.rgb_to_grayscale: pic; > u8
image.grayscale_to_rgb: pic[..., :1]
image.convert_image_dtype: u8, tf.float32; > pic, tf.uint8; > im, tf.uint8, True; > u8, tf.uint16; > u8, tf.int8
image.adjust_brightness: pic, 0.2; > u8, 0.3
image.adjust_contrast image.adjust_hue image.adjust_saturation: tf.stop_gradient(pic), 0.3
image.adjust_gamma: pic; gamma=2.0; gain=0.5
image.psnr: pic, pic * pic, 1.0; > u8, u8 // 2, 255
image.ssim: pic, pic * pic, 1.0, 3; filter_sigma=0.7; k1=0.2; k2=0.3; return_index_map=True
image.non_max_suppression image.non_max_suppression_with_scores: boxes[0], scores[0], 3; iou_threshold=0.1; score_threshold=0.5
image.non_max_suppression_with_scores: boxes[0], scores[0], 3, soft_nms_sigma=0.5
image.combined_non_max_suppression: boxes[:, :, None], scores[..., None], 2, 3; iou_threshold=0.1; score_threshold=0.5; pad_per_class=True; clip_boxes=False

signal.fft signal.ifft signal.fft2d signal.ifft2d: z
signal.fftshift signal.ifftshift: x; axes=1
signal.frame: wave, 5, 3; pad_end=True; pad_end=True, pad_value=2.0; > seq, 3, 2, False, 0, 1
signal.overlap_and_add: x, 2
signal.stft: wave, 6, 3; fft_length=12; window_fn=None; pad_end=True; > wave, 5, 2
signal.inverse_stft: z, 4, 2; fft_length=6; window_fn=None
signal.dct signal.idct: wave; type=1; type=3; type=4; n=9; norm="ortho"; type=3, norm="ortho"; type=4, norm="ortho"
signal.mfccs_from_log_mel_spectrograms: x

strings.lower strings.upper: s; encoding="utf-8"
strings.strip: s
strings.length: s; unit="UTF8_CHAR"
strings.join: [s, "x", s]; separator="-"
add equal: s, "b"; > s, b"b"
strings.reduce_join: s; axis=1; keepdims=True; separator=", "
strings.substr: s, 0, 2; unit="UTF8_CHAR"
strings.regex_full_match: s, "[a-z]+"
strings.regex_replace: s, "[a-z]", "_"; replace_global=False
strings.to_hash_bucket strings.to_hash_bucket_fast: s, 7
strings.to_hash_bucket_strong: s, 7, [1, 2]
strings.as_string: j; width=4; width=4, fill="0"
strings.to_number: tf.strings.as_string(j); out_type=tf.int32

random.normal random.truncated_normal: tf.shape(x); mean=x; stddev=3.0
random.uniform: tf.shape(x); minval=-2.0; maxval=5.0; maxval=5, dtype=tf.int32
random.categorical: v, 5
nn.dropout: x, 0.4; noise_shape=[1, 1, 4]
compat.v1.nn.dropout: x, 0.7
image.random_brightness image.random_hue: tf.stop_gradient(pic), 0.3
image.random_contrast image.random_saturation: tf.stop_gradient(pic), 0.2, 0.9
image.random_flip_left_right image.random_flip_up_down: im
`;

/** What TensorFlow 2.3 and earlier made of a call: "op: inputs; attributes". A constant input is no string. */
export const NODE_DEFS = `
Mul: "x", np.float32(2); T=F
Sub: np.float32([1, 2, 3, 4]), "x"; T=F
Mean: "x", np.int32([1]); T=F, Tidx=I, keep_dims=True
StridedSlice: "x", np.int32([0, 1]), np.int32([0, 3]), np.int32([1, 1]); T=F, Index=I, begin_mask=1, end_mask=1
ConcatV2: "x", "y", np.int32(-1); T=F, Tidx=I, N=2
Split: np.int32(2), "x"; T=F, num_split=2
Einsum: "x", "y"; T=F, N=2, equation="bij,bkj->bik"
Cast: "j"; SrcT=I, DstT=F
Shape: "free"; T=F, out_type=I
Reshape: "free", "tf.shape(free) * [1, 2, 1] // [1, 1, 2]"; T=F, Tshape=I
BiasAdd: "im", np.float32([1, 2, 3]); T=F, data_format="NHWC"
MaxPool: "im"; T=F, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="SAME"
ResizeBilinear: "im", np.int32([3, 4]); T=F, half_pixel_centers=True
LeakyRelu: "x"; T=F, alpha=0.3
RandomStandardNormal: "tf.shape(x)"; T=I, dtype=F
`;
