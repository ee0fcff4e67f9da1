/** WebGPU's flags, by value, since Node has no globals for them. */

export const [MAP_READ, COPY_SOURCE, COPY_DESTINATION, UNIFORM, STORAGE] = [1, 4, 8, 64, 128];
export const COMPUTE_STAGE = 4;
export const [TEXTURE_DESTINATION, TEXTURE_BINDING, RENDER_ATTACHMENT] = [2, 4, 16];
