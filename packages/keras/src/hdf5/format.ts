/** The facts of HDF5's format that the light reader and the writer share. */

/** The signature, with no user block before it, and the oldest superblock. */
export const PLAIN_START = "\x89HDF\r\n\x1a\n\0";

/** The types of the messages in an object's header. */
export const MESSAGE = {
  dataspace: 0x01,
  linkInfo: 0x02,
  datatype: 0x03,
  fillValue: 0x05,
  link: 0x06,
  externalFiles: 0x07,
  layout: 0x08,
  groupInfo: 0x0a,
  attributeInfo: 0x15,
} as const;
