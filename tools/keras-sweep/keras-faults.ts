/** The only differences that are excused: those where Keras is plainly wrong. */

export interface KerasFault {
  /** Matches "TITLE DIRECTION: DETAIL", as the report prints a difference. */
  readonly pattern: RegExp;
  readonly reason: string;
}

export const KERAS_FAULTS: readonly KerasFault[] = [];
